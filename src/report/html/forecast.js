// The pages of a forecast, with a band for each pod, and of a backtest, which ranks the models.

// CPU arrives in millicores, and memory in kibibytes.
const FORECAST_SCALE = { cpu: 1, memory: 1024 };
const dayAndMonth = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" })
  .format;

function bandPlot({ past, median, high }, { key, spell }, { start, secondsAPoint }) {
  const points = (values, from) => pointsOf(values, from, secondsAPoint, FORECAST_SCALE[key]);
  const peak = (values) => highest(values) * FORECAST_SCALE[key];
  const step = clockStep(secondsAPoint * (past.length + median.length));
  const top = peak([...past, ...high]);
  return {
    aside: `forecast to peak at ${spell(peak(median))}, and its band at ${spell(peak(high))}`,
    lines: [
      { label: "Median", points: points(median, start), colour: "cpu" },
      { label: "95th percentile", points: points(high, start), colour: "cpu", width: 0.5, fill: "-1" },
      {
        label: "Usage",
        points: points(past, start - secondsAPoint * past.length),
        colour: "muted",
        width: 1.25,
      },
    ],
    x: {
      step,
      spell: (time) => (time % 86400 ? utc(time).slice(11) : dayAndMonth(1000 * time)),
      spellInFull: utc,
    },
    y: { spell, step: key === "memory" && top > 0 ? 2 ** Math.ceil(Math.log2(top / 5)) : undefined },
  };
}

// The first sentence of a page is its title, and the others explain it.
function titleAndLead(parts) {
  const [title, ...rest] = paragraphs(parts)[0].split(". ");
  return [title, rest.join(". ")];
}

function forecastView(data) {
  const [title, lead] = titleAndLead(data.parts);
  const charts = METRICS.map((metric) => new LineChart(metric.title));
  const name = element("h3", { "aria-live": "polite" });
  const pick = (pod) => {
    name.textContent = pod.name;
    METRICS.forEach((metric, at) => charts[at].show(bandPlot(pod[metric.key], metric, data)));
  };
  const figures = ({ key, title, spell }) => {
    const peak = (values) =>
      values.every((value) => value === null) ? "–" : spell(highest(values) * FORECAST_SCALE[key]);
    const band = ({ median, high }) => sparkline({ area: high, curve: median, top: highest(high) });
    return [
      {
        title,
        kind: "figure",
        value: (pod) => highest(pod[key].median),
        draw: (pod) => peak(pod[key].median),
      },
      {
        title: `${title} 95%`,
        kind: "figure",
        value: (pod) => highest(pod[key].high),
        draw: (pod) => element("span.beside", peak(pod[key].high), band(pod[key])),
      },
    ];
  };
  const columns = [{ title: "Pod", kind: "name", value: (pod) => pod.name }, ...METRICS.flatMap(figures)];
  const keys = legend(
    ["stroke", `Usage, highest in each ${elapsed(data.secondsAPoint)} (UTC)`],
    ["stroke cpu", "Median forecast"],
    ["band", "Up to the 95th percentile"],
  );
  const rest = "The others use less CPU; -o csv gives every step of every pod.";
  return [
    opening("Forecast", [`from ${utc(data.start)} UTC`], title),
    element(
      "div.card",
      name,
      element(
        "div.pair",
        charts.map((chart) => chart.node),
      ),
      keys,
    ),
    section(
      "Pods",
      "Pods",
      `${lead} Choose a pod to chart it.`,
      listTable({ noun: "pod", columns, rows: data.pods, total: data.total, rest, pick }),
    ),
  ];
}

function rankingView({ parts }) {
  const [title, lead] = titleAndLead(parts);
  const rankings = parts.filter((part) => part.kind === "columns").map((part) => part.cells);
  const score = (text) => parseFloat(text) || 0;
  const winner = ([titles, best, second], at) => {
    const meaning = `has the least MAE: ${best[1]} ${titles[0].split(", ")[1]}`;
    return second && best[1] !== "-" && verdict("good", METRICS[at].title, best[0], meaning);
  };
  const ranking = ([titles, ...rows], at) => {
    const worst = highest(rows.map((row) => score(row[1])));
    const column = (title, place) => ({
      title,
      kind: "figure",
      value: (row) => score(row[place + 1]),
      draw: (row) => row[place + 1],
    });
    const columns = [
      { title: "Model", kind: "name", value: ([model]) => model },
      ...titles.slice(1, -1).map(column),
    ];
    columns[1].draw = (row) =>
      element("span.beside", row[1], bar(score(row[1]) / worst, row === rows[0] ? "good" : ""));
    return section(
      METRICS[at].title,
      titles[0],
      "",
      listTable({ noun: "model", columns, rows, pageSize: rows.length }),
    );
  };
  return [
    opening("Backtest", [], title),
    element("p.lead", lead),
    element("div.pair.verdicts", rankings.map(winner)),
    rankings.map(ranking),
  ];
}
