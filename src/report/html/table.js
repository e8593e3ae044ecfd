// A table that sorts, searches and turns pages. It draws one page at a time, so its length costs nothing.
//
// A column has a `title`, a `value(row)` to sort by, and optionally `draw(row)` and a `kind`, which is its cells'
// class. Columns of kind "figure" sort from the largest, and the others are searched.

const ROWS_IN_PRINT = 100;
const collator = new Intl.Collator("en", { numeric: true });

class ListTable {
  // `total` exceeds the rows when the list was cut short, and `rest` then says where the others are.
  // With `pick`, each row's first cell is a button that chooses it.
  constructor({
    noun,
    columns,
    rows,
    total = rows.length,
    rest = "-o json lists them all.",
    pick,
    pageSize = 12,
  }) {
    Object.assign(this, { noun, columns, rows, pick, pageSize, matches: rows, first: 0 });
    this.headers = columns.map((column) => this.header(column));
    this.body = element("tbody");
    this.status = element("span.status", { role: "status" });
    this.back = element("button", { type: "button", click: () => this.turn(-1) }, "Previous");
    this.next = element("button", { type: "button", click: () => this.turn(1) }, "Next");
    const label = `Search ${noun}s`;
    this.query = element("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      input: () => this.filter(),
    });
    const table = element("table", element("thead", element("tr", this.headers)), this.body);
    this.node = element(
      "div.card.list",
      rows.length > pageSize && element("div.tools", this.query, this.status, this.back, this.next),
      scrolling(`${noun}s`, table),
      total > rows.length &&
        element(
          "p.cut",
          sentence(`These are the first ${whole(rows.length)} of ${counted(total, noun)}. ${rest}`),
        ),
    );
    addEventListener("beforeprint", () => this.draw(ROWS_IN_PRINT));
    addEventListener("afterprint", () => this.draw());
    this.draw();
    if (pick && rows.length > 0) this.choose(rows[0]);
  }

  header(column) {
    const button = element("button", { type: "button", click: () => this.sort(column) }, column.title);
    return element("th", { scope: "col", class: column.kind }, button);
  }

  sort(column) {
    const ascends = this.sorted === column ? !this.ascends : column.kind !== "figure";
    Object.assign(this, { sorted: column, ascends });
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    this.headers[this.columns.indexOf(column)].setAttribute(
      "aria-sort",
      ascends ? "ascending" : "descending",
    );
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    const keyed = this.rows.map((row) => [column.value(row), row]);
    this.rows = keyed.sort(([a], [b]) => (ascends ? compare(a, b) : compare(b, a))).map(([, row]) => row);
    this.filter();
  }

  filter() {
    const words = this.query.value.toLowerCase().split(/\s+/).filter(Boolean);
    const searched = this.columns.filter((column) => column.kind !== "figure");
    const hasAll = (text) => words.every((word) => text.includes(word));
    const matches = (row) =>
      hasAll(
        searched
          .map((column) => column.value(row))
          .join(" ")
          .toLowerCase(),
      );
    this.matches = words.length > 0 ? this.rows.filter(matches) : this.rows;
    this.first = 0;
    this.draw();
  }

  turn(pages) {
    const first = this.first + pages * this.pageSize;
    if (first < 0 || first >= this.matches.length) return;
    this.first = first;
    this.draw();
  }

  choose(row) {
    this.chosen = row;
    this.markChosen();
    this.pick(row);
  }

  markChosen() {
    this.body.querySelectorAll("button").forEach((button, at) => {
      button.setAttribute("aria-pressed", this.matches[this.first + at] === this.chosen);
    });
  }

  cell(row, column, at) {
    const content = (column.draw ?? column.value)(row);
    if (at > 0 || !this.pick) return element("td", { class: column.kind }, content);
    const button = element("button", { type: "button", click: () => this.choose(row) }, content);
    return element("td", { class: column.kind }, button);
  }

  draw(most = this.pageSize) {
    const shown = this.matches.slice(this.first, this.first + most);
    const end = this.first + shown.length;
    this.body.replaceChildren(
      ...shown.map((row) =>
        element(
          "tr",
          this.columns.map((column, at) => this.cell(row, column, at)),
        ),
      ),
    );
    this.status.textContent =
      shown.length > 0
        ? `${whole(this.first + 1)}–${whole(end)} of ${counted(this.matches.length, this.noun)}`
        : `No ${this.noun} matches`;
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    this.back.setAttribute("aria-disabled", this.first === 0);
    this.next.setAttribute("aria-disabled", end === this.matches.length);
    this.markChosen();
  }
}

const listTable = (options) => new ListTable(options).node;

// A table that is wider than the screen scrolls by itself, with the keyboard too.
function scrolling(label, table) {
  return element("div.scroll", { role: "group", "aria-label": label, tabindex: 0 }, table);
}

// The first cell of each row names it.
function plainTable(titles, rows) {
  const line = ([name, ...cells]) =>
    element(
      "tr",
      element("th", { scope: "row" }, name),
      cells.map((cell) => element("td", cell)),
    );
  const head =
    titles &&
    element(
      "thead",
      element(
        "tr",
        titles.map((title) => element("th", { scope: "col" }, title)),
      ),
    );
  return element("table.plain", head, element("tbody", rows.map(line)));
}
