// The page of a simulation: how each policy stands against the first, every measure, and one run over time.

const SERIES_COLOURS = 8;
const POLICIES_SHOWN_AT_FIRST = 4;
const policyColour = (at) => `series-${at % SERIES_COLOURS}`;
const swatch = (at) => element("i.swatch", { style: `background:var(--${policyColour(at)})` });

function standingsCard({ policies, measures }) {
  const clear = (at, standing) =>
    measures.flatMap(({ title, results }) => {
      if (results[at]?.standing !== standing) return [];
      // A difference from zero has no percentage.
      const { difference } = results[at];
      const share = (difference.match(/\((.*)\)/)?.[1] ?? difference.split(" ")[0]).replace("-", "−");
      return element("li", title, " ", element(`strong.${standing}`, share));
    });
  const list = (items) => (items.length > 0 ? element("ul.chips", items) : element("span.muted", "Nothing"));
  const rows = policies.map(({ name }, at) => [
    [swatch(at), name],
    list(clear(at, "better")),
    list(clear(at, "worse")),
  ]);
  const titles = [`Against ${policies[0].name}`, "Clearly better", "Clearly worse"];
  const isJudged = measures.some(({ results }) =>
    results.some((result) => result && result.standing !== "level"),
  );
  return isJudged && element("div.card.standings", scrolling("Standings", plainTable(titles, rows.slice(1))));
}

function measureCard({ title, better, results }, policies) {
  const top = highest(results.map((result) => result && Math.abs(result.mean) + result.margin)) || 1;
  const across = (value) => `${(100 * Math.max(value, 0)) / top}%`;
  const line = (result, at) => {
    if (!result) return [policies[at].name, "", "–"];
    const [size, margin] = [Math.abs(result.mean), result.margin];
    const interval = `left:${across(size - margin)};right:${across(top - size - margin)}`;
    const drawn = element(
      "span.bar",
      { "aria-hidden": "true" },
      element("span", { style: `width:${across(size)};background:var(--${policyColour(at)})` }),
      margin > 0 && element("i.interval", { style: interval }),
    );
    const difference = element("small", { class: result.standing }, result.difference.replaceAll("-", "−"));
    return [policies[at].name, drawn, [result.text, difference]];
  };
  const caption = element(
    "figcaption",
    element("strong", title),
    better && element("span.muted", `${better} is better`),
  );
  return element("figure.card.measure", caption, plainTable(null, results.map(line)));
}

function caseSection(played, at, cases) {
  const { name, policies, measures } = played;
  const isZero = ({ results }) => results.every((result) => result?.mean === 0 && result.margin === 0);
  const zeros = measures.filter(isZero).map((measure) => measure.title);
  const doers = (key, verb) => {
    const names = policies.filter((policy) => policy[key]).map((policy) => policy.name);
    return names.length > 0 ? `${verb}: ${names.join(", ")}.` : [];
  };
  return section(
    cases.length > 1 ? `Case ${at + 1}` : "Policies",
    name || "Policies side by side",
    [doers("rebalances", "With rebalancing"), doers("resizes", "With resizing")].flat().join(" "),
    standingsCard(played),
    element(
      "div.grid",
      measures.filter((measure) => !isZero(measure)).map((measure) => measureCard(measure, policies)),
    ),
    zeros.length > 0 && element("p.muted", `Zero in every run: ${zeros.join(", ")}`),
  );
}

function leagueSection(cases) {
  const marks = { better: " +", worse: " −", level: "" };
  const column = ({ name, measures: [measure] }) => ({
    title: [name, element("small", measure && `${measure.title}, ${measure.better} is better`)],
    kind: "figure",
    value: (at) =>
      measure?.results[at]
        ? measure.results[at].mean * (measure.better === "lower" ? -1 : 1)
        : -Number.MAX_VALUE,
    draw: (at) => {
      const result = measure?.results[at];
      if (!result) return "?";
      const margin = element("small", result.text.match(/±.*/)?.[0]);
      return element(
        "span.standing",
        { "data-standing": result.standing },
        result.meanText + marks[result.standing],
        margin,
      );
    },
  });
  const { policies } = cases[0];
  const columns = [{ title: "Policy", kind: "name", value: (at) => policies[at].name }, ...cases.map(column)];
  const list = listTable({
    noun: "contender",
    columns,
    rows: [...policies.keys()],
    pageSize: policies.length,
  });
  return section(
    "League",
    "The league",
    "Choose a case's heading to rank the policies by it.",
    element("div.league", list),
  );
}

function timeSection(cases, firstSeed) {
  const readings = [
    { key: "nodes", title: "Nodes awake" },
    { key: "cpuUsed", title: "CPU used, of allocatable", spell: thousandths },
    { key: "overloaded", title: "Nodes overloaded" },
    { key: "waiting", title: "Pods waiting" },
    { key: "evictions", title: "Evictions so far" },
    { key: "watts", title: "Watts, modelled" },
  ];
  const charts = readings.map(({ title }) => new LineChart(title));
  const toggles = element("div.toggles", { role: "group", "aria-label": "Policies to chart" });
  const chooser = element(
    "select",
    { "aria-label": "Case", change: () => choose() },
    cases.map(({ name }) => element("option", name)),
  );
  const draw = () => {
    const { policies, secondsAPoint } = cases[chooser.selectedIndex];
    const shown = [...toggles.querySelectorAll("input")].flatMap((box, at) => (box.checked ? at : []));
    const span = secondsAPoint * highest(policies.map(({ series }) => series.nodes.length));
    readings.forEach(({ key, spell = whole }, chart) => {
      const line = (at) => ({
        label: policies[at].name,
        colour: policyColour(at),
        points: pointsOf(policies[at].series[key], 0, secondsAPoint),
      });
      const description = shown
        .map((at) => `${policies[at].name} peaks at ${spell(highest(policies[at].series[key]))}`)
        .join(", ");
      charts[chart].show({
        lines: shown.map(line),
        description,
        x: { spell: elapsed, step: clockStep(span) },
        y: { spell },
      });
    });
  };
  const choose = () => {
    const box = (at) =>
      element("input", {
        type: "checkbox",
        checked: at < POLICIES_SHOWN_AT_FIRST ? "" : undefined,
        change: draw,
      });
    toggles.replaceChildren(
      ...cases[chooser.selectedIndex].policies.map(({ name }, at) =>
        element("label", box(at), swatch(at), name),
      ),
    );
    draw();
  };
  choose();
  const plots = element(
    "div.pair",
    charts.map((chart) => chart.node),
  );
  const lead = `The run with seed ${firstSeed}. Each point is the highest reading of its interval.`;
  return section(
    "Over time",
    "Over time",
    lead,
    element("div.card", cases.length > 1 && chooser, toggles, plots),
  );
}

function sweepView({ parts, synthetic, notes, cases, isLeague, firstSeed }) {
  const timed = cases.filter(({ secondsAPoint }) => secondsAPoint > 0);
  return [
    opening("Simulation", [], paragraphs(parts)[0], synthetic),
    notice(notes),
    element("p.lead", sentence(closingWords(parts).join(" "))),
    isLeague ? leagueSection(cases) : cases.map(caseSection),
    timed.length > 0 && timeSection(timed, firstSeed),
  ];
}
