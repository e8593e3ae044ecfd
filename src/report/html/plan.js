// The page of a plan. Its sentences are the rows of the terminal's table, sorted into sections by their labels;
// a row that no section claims is listed under the saving and the risk.

function verdict(kind, title, figure, meaning, ...children) {
  const head = element("p.figure", element("strong", figure), element("span", meaning));
  return element("div.card.verdict", { "data-tone": kind }, element("h2", title), head, children);
}

// What falls, as [figure, meaning], with the one that best speaks for the plan first.
function savings({ footprint: { before, after }, traffic, energy }, hoursInAMonth) {
  const less = (from, to, meaning) =>
    from > 0 && to < 0.995 * from && [percent(1 - to / from), meaning(from - to)];
  const fewer = before.nodes - after.nodes;
  const crossing = (key, area) =>
    less(traffic?.before[key], traffic?.after[key], () => `less traffic between ${area}`);
  return [
    less(
      before.hourlyPrice,
      after.hourlyPrice,
      (saved) => `lower cost: ${money(saved * hoursInAMonth)} a month`,
    ),
    fewer > 0 && [percent(fewer / before.nodes), `fewer nodes: ${whole(fewer)} of ${whole(before.nodes)}`],
    crossing("crossZoneBytesPerSecond", "zones") || crossing("crossNodeBytesPerSecond", "nodes"),
    less(energy?.before.watts, energy?.after.watts, () => `less power, ${energy.basis}`),
  ].filter(Boolean);
}

function savingCard({ findings, hoursInAMonth }, [titles, ...rows]) {
  const [saving] = savings(findings, hoursInAMonth);
  const count = (row) => Number(row[1].replaceAll(",", ""));
  const most = highest(rows.map(count));
  const line = (row, at) => [
    [row[0], rows.length > 2 && element("small", row.at(-1).replaceAll("-", "−"))],
    element("span.beside", bar(count(row) / most, saving && at === rows.length - 1 ? "good" : ""), row[1]),
    ...row.slice(2, -1).map((cell) => cell.replace(/\/ */, "/ ")),
  ];
  const table = plainTable(
    titles.slice(0, -1).map((title) => title.replace("/", " / ")),
    rows.map(line),
  );
  const [figure, meaning] = saving ?? [
    "None",
    findings.footprint.before.hourlyPrice ? "in nodes or in cost" : "in nodes",
  ];
  return verdict(saving ? "good" : "", "Saving", figure, meaning, scrolling("Nodes by approach", table));
}

function riskCard({ usage, survival }, heedsLines, rows) {
  const inDoubt = survival?.worst || survival?.tied || survival?.unverified;
  const details = definitions(rows, inDoubt && "Failure");
  const backtest = heedsLines && usage?.backtest;
  if (!backtest) {
    const state = !usage ? "Not measured" : heedsLines ? "Not backtested" : "Not capped";
    return verdict("warn", "Risk", state, "", details);
  }
  const holds = backtest.cpuOverloadBound <= usage.riskCeiling && backtest.memoryOverload === 0;
  const tone = holds && usage.nodesOverLineAfter === 0 ? "good" : "warn";
  const meaning = "of node-time with CPU overloaded";
  return verdict(tone, "Risk", `≤ ${percent(backtest.cpuOverloadBound)}`, meaning, details);
}

function waveSection({ waves, steps, phrases }, nodes) {
  if (waves.length === 0) return null;
  const kinds = ["resize", "placement", "move"];
  const most = highest(waves.map(total));
  const wave = (counts, at) => {
    const segment = (count, kind) =>
      element("span", { class: kinds[kind], style: `width:${(100 * count) / most}%` });
    const words = counts.flatMap((count, kind) => (count > 0 ? counted(count, kinds[kind]) : []));
    const stack = element(
      "span.bar",
      { "aria-hidden": "true" },
      counts.map((count, kind) => count > 0 && segment(count, kind)),
    );
    return element("li", element("strong", `Wave ${at + 1}`), stack, element("span", words.join(", ")));
  };
  const columns = [
    { title: "Wave", kind: "figure", value: ([number]) => number },
    { title: "Pod", kind: "name", value: ([, pod]) => pod },
    { title: "From", kind: "name", value: ([, , from]) => nodes[from]?.name ?? "(pending)" },
    { title: "To", kind: "name", value: ([, , , to]) => nodes[to].name },
    { title: "Why", kind: "prose", value: (row) => phrases[row[4]] },
  ];
  const used = kinds.filter((_, kind) => waves.some((counts) => counts[kind] > 0));
  const keys =
    used.length > 1 && legend(...used.map((kind) => [kind, `${kind[0].toUpperCase()}${kind.slice(1)}s`]));
  return section(
    "Waves",
    "The waves",
    "A wave starts when the one before is complete. None overspends a disruption budget, and the plan can stop after any of them.",
    element("div.card", element("ol.waves", { tabindex: 0, "aria-label": "Waves" }, waves.map(wave)), keys),
    steps.total > 0 && listTable({ noun: "step", columns, ...steps, pageSize: 8 }),
  );
}

function reasonTable(noun, title, listing, phrases) {
  const columns = [
    { title, kind: "name", value: ([name]) => name },
    { title: "Why", kind: "prose", value: ([, reason]) => phrases[reason] },
  ];
  return listTable({ noun, columns, ...listing, pageSize: 8 });
}

function resizeSection({ resizes, leftAlone, phrases }) {
  if (resizes.total + leftAlone.total === 0) return null;
  const request = ([now, planned, change, patched]) => ({ now, planned, change, patched });
  const rows = resizes.rows.map(([workload, container, replicas, cpu, memory]) => {
    return { workload, container, replicas, cpu: request(cpu), memory: request(memory) };
  });
  const figures = ({ key, title, spell }) => [
    {
      title,
      value: (row) => row[key].planned,
      draw: (row) => change(spell(row[key].now), spell(row[key].planned)),
    },
    {
      title: `${title} in all`,
      value: (row) => -row[key].change,
      draw: ({ [key]: { change } }) =>
        element(
          change < 0 ? "span.better" : change > 0 ? "span.raised" : "span.muted",
          signed(change, spell),
        ),
    },
    {
      title: `${title} as a patch`,
      value: (row) => row[key].patched,
      draw: (row) => spell(row[key].patched),
    },
  ];
  const columns = [
    {
      title: "Workload",
      kind: "name",
      value: (row) => `${row.workload} ${row.container}`,
      draw: (row) => [
        row.workload,
        !row.workload.endsWith(`/${row.container}`) && element("span.muted", " · ", row.container),
      ],
    },
    { title: "Replicas", kind: "figure", value: (row) => row.replicas },
    ...METRICS.flatMap(figures).map((column) => ({ ...column, kind: "figure" })),
  ];
  const lead =
    "Each container's request for one replica, and the change over all of them. The plan's requests are safe where " +
    "plimsoll places the pods. Those of -o patch are safe under any scheduler.";
  return section(
    "Resizes",
    "Resizes",
    resizes.total > 0 && lead,
    resizes.total > 0 && listTable({ noun: "container", columns, rows, total: resizes.total }),
    leftAlone.total > 0 && [
      element("h3", "Left alone"),
      reasonTable("workload", "Workload", leftAlone, phrases),
    ],
  );
}

function blockedList(blocked) {
  const columns = [
    { title: "Node", kind: "name", value: (row) => row.node },
    { title: "Why", kind: "prose", value: (row) => row.reason },
  ];
  return listTable({ noun: "node", columns, rows: blocked, pageSize: 8 });
}

// Under --drain, only the nodes that were named matter.
function blockerSection({ blockers, blocked }, isDrain) {
  if (isDrain)
    return blocked.length > 0 && section("Blocked", "Nodes that cannot be emptied", "", blockedList(blocked));
  const most = highest(blockers.map((blocker) => blocker.nodes));
  const columns = [
    { title: "Cause", kind: "prose", value: (row) => row.cause, draw: (row) => sentence(row.cause) },
    {
      title: "Nodes held",
      kind: "figure",
      value: (row) => row.nodes,
      draw: (row) => element("span.beside", whole(row.nodes), bar(row.nodes / most, "warn")),
    },
    {
      title: "By this alone",
      kind: "figure",
      value: (row) => row.nodesAlone,
      draw: (row) => whole(row.nodesAlone),
    },
    { title: "Fix", kind: "prose", value: (row) => row.remedy, draw: (row) => sentence(row.remedy) },
  ];
  const list = listTable({ noun: "cause", columns, rows: blockers });
  const held = blocked.length > 0 && [element("h3", "The nodes that they hold"), blockedList(blocked)];
  return blockers.length > 0 && section("Blockers", "What blocks more savings", "", list, held);
}

function trafficSection({ findings: { traffic }, hoursInAMonth }, start, rows) {
  if (rows.length === 0) return null;
  const tiers = ["Zone", "Rack", "Node"].map((area) => [area, `cross${area}BytesPerSecond`]);
  const crosses = (key, wider) =>
    ["before", "after"].some((side) => traffic[side][key] > (traffic[side][wider] ?? 0));
  const tier = ([area, key]) => {
    const line = (title, side, kind) => {
      const share = traffic[side][key] / traffic.bytesPerSecond;
      return [title, element("span.beside", bar(share, kind), percent(share))];
    };
    const falls = traffic.after[key] < traffic.before[key];
    const caption = element("figcaption", element("strong", `Between ${area.toLowerCase()}s`));
    return element(
      "figure",
      caption,
      plainTable(null, [line(start, "before"), line("After", "after", falls ? "good" : "")]),
    );
  };
  const shown =
    traffic?.bytesPerSecond > 0 ? tiers.filter(([, key], at) => crosses(key, tiers[at - 1]?.[1])) : [];
  const columns = [
    { title: "Calls to", kind: "name", value: (row) => row.workload },
    { title: "Service", kind: "name", value: (row) => row.services.join(", ") || "(not read)" },
    { title: "Set trafficDistribution", value: (row) => row.trafficDistribution },
    {
      title: "Saves a month",
      kind: "figure",
      value: (row) => row.saving.hourlyPrice,
      draw: (row) => money(row.saving.hourlyPrice * hoursInAMonth),
    },
  ];
  return section(
    "Traffic",
    "Traffic between zones",
    "",
    element("div.card", element("div.pair.crossings", shown.map(tier)), definitions(rows)),
    traffic?.routingAdvice.length > 1 &&
      listTable({ noun: "route", columns, rows: traffic.routingAdvice, pageSize: 8 }),
  );
}

function planView(data) {
  const { parts, findings, heedsLines, unplaced, phrases } = data;
  const comparison = parts.findIndex((part) => part.kind === "columns");
  const notices = betweenBlanks(parts.slice(0, comparison - 1));
  const [headline] = paragraphs(notices.pop());
  let rows = labelledRows(parts.slice(comparison));
  const claim = (pattern) => {
    const claimed = rows.filter(([label]) => pattern.test(label));
    rows = rows.filter((row) => !claimed.includes(row));
    return claimed;
  };
  const isDrain = claim(/^(Blockers|\d+ of \d+)$/).length === 0;
  const risk = riskCard(findings, heedsLines, claim(/^(Risk|Usage|Failure)$/));
  const start = parts[comparison].cells[1][0];
  const traffic = trafficSection(data, start, claim(/^(Traffic|Routing|Ignored)$/));
  const nodes = readNodes(data);
  const details = [
    `policy ${data.policy}`,
    ...(data.time > 0 && !findings.synthetic ? [`cluster as of ${utc(data.time)} UTC`] : []),
  ];
  return [
    notices.map((block) => notice(paragraphs(block), labelledRows(block))),
    opening(findings.hypothetical ? "Hypothetical plan" : "Plan", details, headline, findings.synthetic),
    element("div.pair.verdicts", savingCard(data, parts[comparison].cells), risk),
    element("div.card", definitions(rows)),
    nodeSections(nodes, start, heedsLines),
    waveSection(data, nodes),
    resizeSection(data),
    blockerSection(findings, isDrain),
    unplaced.total > 0 &&
      section("Unplaced", "Pods that cannot be placed", "", reasonTable("pod", "Pod", unplaced, phrases)),
    traffic,
    footer(closingWords(parts)),
  ];
}
