// Line charts, on Chart.js, and the small curves in tables, as SVG.

const allCharts = [];
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// A canvas keeps its colours and its size, so it is drawn again for another theme, and for paper.
const redrawCharts = () => allCharts.forEach((chart) => chart.draw());

class LineChart {
  constructor(title) {
    this.title = title;
    this.canvas = element("canvas", { role: "img" });
    this.aside = element("span.muted");
    const caption = element("figcaption", element("strong", title), this.aside);
    this.node = element("figure", caption, element("div.plot", this.canvas));
    allCharts.push(this);
  }

  // `plot` has `lines`, each {label, points, colour, dash, width, fill}, where `fill` is a target of Chart.js;
  // `x` and `y`, each {spell, step, suggestedMax}; an `aside` for the caption, and a `description` to read aloud.
  show(plot) {
    this.plot = plot;
    this.aside.textContent = plot.aside ?? "";
    this.canvas.setAttribute("aria-label", `${this.title}: ${plot.description ?? plot.aside}`);
    this.draw();
  }

  draw() {
    if (!this.plot || !this.canvas.isConnected) return;
    const { lines, x, y } = this.plot;
    const dataset = (line) => ({
      label: line.label,
      data: line.points,
      borderColor: colour(line.colour),
      backgroundColor: `${colour(line.colour)}2e`,
      borderDash: line.dash ?? [],
      borderWidth: line.width ?? 2,
      fill: line.fill ?? false,
      pointRadius: line.points.filter((point) => point.y !== null).length === 1 ? 3 : 0,
    });
    const axis = ({ spell, step }, grid) => ({
      type: "linear",
      grid: { color: colour("rule"), drawBorder: false, ...grid },
      ticks: {
        color: colour("muted"),
        callback: (value) => spell(value),
        stepSize: step,
        maxRotation: 0,
        precision: 0,
      },
    });
    const across = lines
      .flatMap((line) => [line.points[0]?.x, line.points.at(-1)?.x])
      .filter(Number.isFinite);
    const label = (item) => `${item.dataset.label}: ${y.spell(item.parsed.y)}`;
    const title = (items) => items.length > 0 && (x.spellInFull ?? x.spell)(items[0].parsed.x);
    const scales = {
      x: { ...axis(x, { drawOnChartArea: false }), min: Math.min(...across), max: Math.max(...across) },
      y: { ...axis(y, { drawTicks: false }), beginAtZero: true, suggestedMax: y.suggestedMax },
    };
    // Chart.js would count its ticks from the first point, and so miss the whole hours.
    scales.x.afterBuildTicks = (scale) => {
      scale.ticks = [];
      for (let at = Math.ceil(scale.min / x.step); at * x.step <= scale.max; at++)
        scale.ticks.push({ value: at * x.step });
    };
    Object.assign(scales.y.ticks, { maxTicksLimit: 7, padding: 8 });
    this.chart?.destroy();
    this.chart = new Chart(this.canvas, {
      type: "line",
      data: { datasets: lines.map(dataset) },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", axis: "x", intersect: false },
        plugins: { legend: { display: false }, tooltip: { callbacks: { label, title } } },
        scales,
      },
    });
  }
}

const pointsOf = (values, start, step, scale = 1) =>
  values.map((value, at) => ({ x: start + at * step, y: value === null ? null : value * scale }));

function elapsed(seconds) {
  const [size, unit] = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
  ].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return seconds === 0 ? "0" : `${tenths(seconds / size)} ${unit}`;
}

// A distance between ticks that a clock would use, for about five of them.
function clockStep(seconds) {
  const steps = [1, 10, 60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 172800, 604800];
  return steps.find((step) => seconds / step <= 6) ?? 4 * 604800;
}

// `area` is shaded, `curve` is drawn over it, and `level` is a line across. `top` is the value at the top edge.
function sparkline({ area, curve, level, top }) {
  const [width, height] = [96, 26];
  const y = (value) => (height - 1 - ((height - 2) * value) / (top || 1)).toFixed(1);
  const trace = (values) =>
    values.flatMap((value, at) =>
      value === null ? [] : `${(width * at) / Math.max(values.length - 1, 1)},${y(value)}`,
    );
  return shape(
    "svg",
    { class: "spark", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    shape("polygon", { points: `0,${height} ${trace(area).join(" ")} ${width},${height}` }),
    shape("polyline", { points: trace(curve).join(" ") }),
    level !== undefined && shape("line", { x1: 0, x2: width, y1: y(level), y2: y(level) }),
  );
}
