// Builds elements and spells figures. Data enters the page only as text nodes and attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// element("p.note", {id: "a", click: handler}, "text", child). The attributes may be left out.
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return fill(
    document.createElement(tag),
    { class: classes.join(" ") || undefined, ...attributes },
    children,
  );
}

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const digits = (most) => new Intl.NumberFormat("en", { maximumFractionDigits: most }).format;
const [whole, tenths, hundredths] = [0, 1, 2].map(digits);
const smallShare = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 }).format;
const percent = (share) => (Math.abs(share) < 0.0995 ? smallShare(share) : `${whole(100 * share)}%`);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const money = (amount) => (amount < 100 ? amount.toFixed(2) : whole(amount));
const signed = (amount, spell) => (amount === 0 ? "0" : (amount < 0 ? "−" : "+") + spell(Math.abs(amount)));
const highest = (values) => values.reduce((most, value) => Math.max(most, value ?? 0), 0);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const utc = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 16).replace("T", " ");

const MEBIBYTE = 2 ** 20;
const GIBIBYTE = 2 ** 30;
const METRICS = [
  {
    key: "cpu",
    title: "CPU",
    spell: (milli) => (milli < 1000 ? `${whole(milli)}m` : hundredths(milli / 1000)),
    spellInFull: (milli) => `${hundredths(milli / 1000)} ${milli === 1000 ? "core" : "cores"}`,
  },
  {
    key: "memory",
    title: "Memory",
    spell: (bytes) =>
      bytes < GIBIBYTE ? `${Math.round(bytes / MEBIBYTE)}Mi` : `${hundredths(bytes / GIBIBYTE)}Gi`,
  },
];

// A sentence of the terminal's report, with its arrows drawn and its commands and flags set as code.
function sentence(text) {
  const pieces = text
    .replaceAll(" -> ", " → ")
    .split(/(`[^`]+`|(?<=^|[ (])(?:(?:-o|--goal|--survive) [a-z]+|--[a-z][a-z-]+(?: [A-Z]{3,})?))/);
  return pieces.map((piece, at) => (at % 2 ? element("code", piece.replaceAll("`", "")) : piece));
}

function change(before, after) {
  if (before === after) return element("span.muted", before);
  return element("span.change", element("span.muted", before, " → "), after);
}

function bar(share, kind = "") {
  const style = `width:${100 * Math.min(Math.max(share || 0, 0), 1)}%`;
  return element("span.bar", { "aria-hidden": "true" }, element("span", { class: kind, style }));
}

// Each key is [the class of its swatch, its meaning].
function legend(...keys) {
  return element(
    "ul.legend",
    keys.map(([kind, text]) => element("li", element("i", { class: kind }), text)),
  );
}

// `name` is its link in the header, and its address.
function section(name, title, lead, ...children) {
  const id = name.toLowerCase().replace(/\W+/g, "-");
  const attributes = { id, "data-name": name, "aria-labelledby": `${id}-title` };
  const heading = element("h2", { id: `${id}-title` }, title);
  return element("section", attributes, heading, lead && element("p.lead", sentence(lead)), children);
}

function opening(kind, details, title, isSynthetic) {
  document.title = `plimsoll ${kind.toLowerCase()}: ${title.replaceAll(" -> ", " → ")}`;
  const badge = isSynthetic && element("strong.badge", "Synthetic data");
  const heading = isSynthetic ? title.replace(/^Synthetic demo: | \(synthetic data\)/, "") : title;
  return [element("p.kicker", badge, [kind, ...details].join(" · ")), element("h1", sentence(heading))];
}

// The rows of a terminal page, as [label, texts]. A row without a label continues the one before.
function labelledRows(parts) {
  const rows = [];
  for (const { label, text } of parts.filter((part) => part.kind === "row")) {
    if (label || rows.length === 0) rows.push([label, []]);
    rows.at(-1)[1].push(text);
  }
  return rows;
}

function definitions(rows, labelToWarnOf) {
  const entry = ([label, texts]) =>
    element(
      label === labelToWarnOf ? "div.raised" : "div",
      element("dt", label),
      texts.map((text) => element("dd", sentence(text))),
    );
  return rows.length > 0 && element("dl", rows.map(entry));
}

// The terminal indents a command that the reader should run.
function notice(texts, rows = []) {
  const line = (text) => (text.startsWith("  ") ? element("pre", text.trim()) : element("p", sentence(text)));
  return texts.length > 0 && element("div.notice", { role: "note" }, texts.map(line), definitions(rows));
}

function betweenBlanks(parts) {
  const blocks = [[]];
  for (const part of parts) {
    if (part.kind === "blank") blocks.push([]);
    else blocks.at(-1).push(part);
  }
  return blocks;
}

const paragraphs = (parts) => parts.filter((part) => part.kind === "paragraph").map((part) => part.text);
const closingWords = (parts) => paragraphs(betweenBlanks(parts).at(-1));
const footer = (texts) =>
  element(
    "footer",
    texts.map((text) => element("p", sentence(text))),
  );
