// A plan's nodes: the two maps, the list, and each node's day. Shares arrive in thousandths of allocatable.

const MOST_ZONES_APART = 8;
const thousandths = (share) => `${whole(share / 10)}%`;

function readNodes({ nodes, phrases }) {
  const gauge = ([allocatable, before, after, line, forecast, past]) => {
    const peak = forecast && highest([...forecast, ...past]);
    return {
      allocatable,
      before,
      after,
      line,
      forecast,
      past,
      peak,
      depth: forecast ? peak / Math.max(line, 1) : -1,
    };
  };
  return nodes.map(([name, zone, type, isFreed, podsBefore, podsAfter, reasons, cpuRow, memoryRow]) => {
    const [cpu, memory] = [gauge(cpuRow), gauge(memoryRow)];
    const isOver = [cpu, memory].some(({ peak, line }) => peak > line);
    const fate = isFreed ? "Freed" : isOver ? "Past its line" : "Kept";
    return {
      name,
      zone,
      type,
      isFreed,
      fate,
      podsBefore,
      podsAfter,
      cpu,
      memory,
      reasons: reasons.map((at) => phrases[at]),
    };
  });
}

// One tile for each node, as a few paths, so that thousands are quick. `side` is "before" or "after".
function nodeTiles(nodes, side, columns, point) {
  const [pitch, size] = [12, 10.4];
  const paths = { vessel: "", freed: "", cpu: "", memory: "" };
  const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
  nodes.forEach((node, at) => {
    const [x, y] = [0.3 + pitch * (at % columns), 0.3 + pitch * Math.floor(at / columns)];
    const isGone = side === "after" && node.isFreed;
    paths[isGone ? "freed" : "vessel"] += box(x, y, size, size);
    if (isGone) return;
    METRICS.forEach(({ key }, half) => {
      paths[key] += box(
        x + (half * size) / 2,
        y + size,
        size / 2,
        (-size * Math.min(node[key][side], 1000)) / 1000,
      );
    });
  });
  const pointermove = ({ offsetX, offsetY, currentTarget }) => {
    const tile = currentTarget.clientWidth / columns;
    point(nodes[Math.floor(offsetY / tile) * columns + Math.floor(offsetX / tile)]);
  };
  const viewBox = `0 0 ${pitch * columns} ${pitch * Math.ceil(nodes.length / columns)}`;
  const drawn = Object.entries(paths).map(([kind, d]) => shape("path", { class: kind, d }));
  return shape(
    "svg",
    { class: "tiles", viewBox, "aria-hidden": "true", pointermove, pointerleave: () => point() },
    drawn,
  );
}

// `start` names the cluster before the plan.
function nodeMaps(nodes, start) {
  const names = [...new Set(nodes.map((node) => node.zone))].sort(collator.compare);
  const groups = (names.length > MOST_ZONES_APART ? [null] : names).map((zone) => [
    zone || (zone === null || names.length === 1 ? "" : "No zone"),
    nodes.filter((node) => zone === null || node.zone === zone).sort((a, b) => a.isFreed - b.isFreed),
  ]);
  const columns = Math.max(12, Math.ceil(1.3 * Math.sqrt(nodes.length)));
  const pointed = element("p.pointed");
  const map = (side, title) => {
    const point = (node) => {
      const shares =
        node && METRICS.map(({ key, title }) => `${title} ${thousandths(node[key][side])}`).join(", ");
      pointed.textContent = node
        ? `${node.name}: ${side === "after" && node.isFreed ? "freed" : shares}`
        : "";
    };
    const group = ([zone, members]) => {
      const freed = side === "after" ? members.filter((node) => node.isFreed).length : 0;
      const count = counted(members.length - freed, "node") + (freed > 0 ? `, ${whole(freed)} freed` : "");
      return [
        element("p.zone", zone, element("span.muted", count)),
        nodeTiles(members, side, columns, point),
      ];
    };
    return element("figure", element("figcaption", element("strong", title)), groups.map(group));
  };
  const keys = legend(
    ["cpu", "CPU requested"],
    ["memory", "Memory requested"],
    ["freed", "Freed: safe to remove"],
  );
  return element(
    "div.card",
    element("div.pair", map("before", start), map("after", "After this plan")),
    element("div.keys", keys, pointed),
  );
}

function nodeColumns(hasDays) {
  const requested = ({ key, title }) => ({
    title: `${title} requested`,
    kind: "figure",
    value: (node) => (node.isFreed ? -1 : node[key].after),
    draw: (node) => change(thousandths(node[key].before), node.isFreed ? "–" : thousandths(node[key].after)),
  });
  const day = ({ key, title }) => ({
    title: `${title} peak / line`,
    kind: "figure",
    value: (node) => node[key].depth,
    draw: ({ [key]: { past, forecast, line, peak } }) =>
      past &&
      element(
        "span.beside",
        `${whole(peak / 10)} / ${thousandths(line)}`,
        sparkline({ area: past, curve: forecast, level: Math.max(line, 0), top: Math.max(peak, 1000) }),
      ),
  });
  const tone = { Freed: "tag good", Kept: "tag", "Past its line": "tag bad" };
  return [
    {
      title: "Node",
      kind: "name",
      value: (node) => `${node.name} ${node.zone} ${node.type}`,
      draw: (node) => [node.name, element("small", [node.type, node.zone].filter(Boolean).join(" · "))],
    },
    {
      title: "Plan",
      value: (node) => node.fate,
      draw: (node) => element("span", { class: tone[node.fate] }, node.fate),
    },
    {
      title: "Pods",
      kind: "figure",
      value: (node) => node.podsAfter,
      draw: (node) => change(whole(node.podsBefore), whole(node.podsAfter)),
    },
    ...METRICS.map(requested),
    ...(hasDays
      ? METRICS.map(day)
      : [{ title: "Kept because", kind: "prose", value: (node) => node.reasons.join("; ") }]),
  ];
}

function dayPlot({ allocatable, line, forecast, past, peak }, spell) {
  const hourly = (values) => pointsOf([...values, values[0]], 0, 1, 0.1);
  const level = (share) => hourly(past.map(() => share));
  return {
    aside: `peaks at ${thousandths(peak)} of ${spell(allocatable)}; load line at ${thousandths(line)}`,
    lines: [
      { label: "Load line", points: level(line), colour: "line", dash: [7, 4] },
      { label: "Forecast", points: hourly(forecast), colour: "cpu", width: 2.5 },
      { label: "Highest in the history", points: hourly(past), colour: "muted", width: 1, fill: "origin" },
    ],
    x: { spell: (hour) => `${String(hour).padStart(2, "0")}:00`, step: 6 },
    y: { spell: (share) => `${whole(share)}%`, suggestedMax: 100, step: 25 },
  };
}

function loadSection(nodes, heedsLines) {
  const charts = METRICS.map(({ title }) => new LineChart(title));
  const [name, reasons] = [element("h3", { "aria-live": "polite" }), element("p.muted")];
  const plots = element(
    "div.pair",
    charts.map((chart) => chart.node),
  );
  const pick = (node) => {
    name.textContent = node.name;
    reasons.textContent = node.isFreed
      ? "Freed, so it carries no load."
      : `Kept because: ${node.reasons.join("; ")}`;
    plots.classList.toggle("blank", node.isFreed);
    if (!node.isFreed)
      METRICS.forEach(({ key, spell, spellInFull = spell }, at) =>
        charts[at].show(dayPlot(node[key], spellInFull)),
      );
  };
  const depth = (node) => Math.max(node.cpu.depth, node.memory.depth);
  const rows = [...nodes].sort((a, b) => depth(b) - depth(a));
  const keys = legend(
    ["stroke cpu", "Forecast"],
    ["past", "Highest in the history"],
    ["stroke line", "Load line"],
  );
  const lead =
    "The summed usage of the pods that the plan gives each node, by hour (UTC). The load line is the node's size " +
    `less the headroom kept for surges${heedsLines ? "" : ", which this policy does not heed"}. ` +
    "The nodes nearest their line come first; choose one to chart it.";
  const list = listTable({ noun: "node", columns: nodeColumns(true), rows, pick, pageSize: 8 });
  return section(
    "Load",
    "Load against the line",
    lead,
    element("div.card", name, reasons, plots, keys),
    list,
  );
}

function nodeSections(nodes, start, heedsLines) {
  const hasDays = nodes.some((node) => node.cpu.forecast);
  const lead = "Each tile is a node, filled to the share of it that pods request.";
  const list = !hasDays && listTable({ noun: "node", columns: nodeColumns(false), rows: nodes });
  return [
    section("Nodes", "Nodes before and after", lead, nodeMaps(nodes, start), list),
    hasDays && loadSection(nodes, heedsLines),
  ];
}
