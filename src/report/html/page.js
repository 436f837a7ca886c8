"use strict";
// Lays out the tables, and lets a legend hide lines. Data enters the document only as text nodes, as titles,
// and as links to http and https addresses.
//
// A cell is a count, a string, or the three strings before, in and after a mark.

const PAGE_ROWS = 25;
/** A table with no more rows than this is shown whole, with no search box. */
const FEW_ROWS = 12;
/** A column with a text longer than this holds prose, and is wrapped. */
const LONG_TEXT = 45;

const grouped = new Intl.NumberFormat("en").format;
const collator = new Intl.Collator("en");
const textOf = (cell) => (Array.isArray(cell) ? cell.join("") : String(cell));
/** The form in which a search compares: no capitals and no accents. */
const plain = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A link that shows its host, or plain text if `address` is not on the web. */
function link(address) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return address;
  const { href, host } = new URL(address);
  const properties = { href, title: href, target: "_blank", rel: "noopener noreferrer nofollow" };
  return element("a", properties, host.replace(/^www\./, ""));
}

function content(cell, column) {
  if (Array.isArray(cell)) return [cell[0], element("mark", {}, cell[1]), cell[2]];
  if (typeof cell === "number") return [grouped(cell)];
  return [column.name === "url" ? link(cell) : cell];
}

/** The rows of a table, and which of them a search and a sort leave in what order. */
class Rows {
  constructor(rows) {
    this.all = rows;
    this.sort(null);
  }

  /** Sorts by the column with this number, or restores the first order. Ties keep it, and blanks come last. */
  sort(number, numeric, descending) {
    this.order = Array.from(this.all.keys());
    if (number === null) return;
    const keys = this.all.map((row) => (numeric ? parseFloat(row[number]) : textOf(row[number])));
    const isBlank = (row) => keys[row] === "" || Number.isNaN(keys[row]);
    const compare = numeric ? (a, b) => a - b : collator.compare;
    const filled = this.order.filter((row) => !isBlank(row));
    filled.sort((a, b) => (descending ? compare(keys[b], keys[a]) : compare(keys[a], keys[b])));
    this.order = filled.concat(this.order.filter(isBlank));
  }

  /** The numbers of the rows that have every word of `query`. */
  matching(query) {
    const words = plain(query).match(/\S+/g);
    if (!words) return this.order;
    this.texts ??= this.all.map((row) => plain(row.map(textOf).join("\n")));
    return this.order.filter((row) => words.every((word) => this.texts[row].includes(word)));
  }
}

class TableView {
  constructor(section) {
    const data = section.querySelector("script");
    const { columns, rows } = JSON.parse(data.textContent);
    data.remove();
    const caption = section.querySelector("h3");
    const name = caption.textContent;
    this.rows = new Rows(rows);
    this.columns = columns;
    columns.forEach((column, number) => {
      const isLong = column.name !== "url" && rows.some((row) => textOf(row[number]).length > LONG_TEXT);
      column.className = column.numeric ? "number" : column.name === "url" ? "url" : isLong ? "prose" : "";
    });

    this.search = element("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${name}` });
    this.search.oninput = () => this.select();
    this.status = element("output", {});
    const button = (label, rows) => element("button", { onclick: () => this.show(this.first + rows) }, label);
    this.previous = button("Previous", -PAGE_ROWS);
    this.next = button("Next", PAGE_ROWS);
    const controls = [this.search, this.status, this.previous, this.next];
    this.headers = columns.map(({ name, className }, number) => {
      const button = element("button", { onclick: () => this.sortBy(number) }, name.replaceAll("_", " "));
      return element("th", { className, scope: "col" }, button);
    });
    this.body = element("tbody", {});
    const head = element("thead", {}, element("tr", {}, ...this.headers));
    section.append(
      element("div", { className: "controls" }, caption, ...(rows.length > FEW_ROWS ? controls : [])),
      element("div", { className: "scroll" }, element("table", { ariaLabel: name }, head, this.body)),
    );
    this.select();
  }

  /** Steps through the natural direction of a column, the other one, and the first order. */
  sortBy(number) {
    const { numeric } = this.columns[number];
    const steps = numeric ? [null, "descending", "ascending"] : [null, "ascending", "descending"];
    const direction = steps[(steps.indexOf(this.headers[number].ariaSort) + 1) % steps.length];
    this.headers.forEach((header, other) => (header.ariaSort = other === number ? direction : null));
    this.rows.sort(direction && number, numeric, direction === "descending");
    this.select();
  }

  select() {
    this.selected = this.rows.matching(this.search.value);
    this.show(0);
  }

  show(first) {
    const total = this.selected.length;
    if (first < 0 || first >= Math.max(total, 1)) return;
    this.first = first;
    const end = Math.min(first + PAGE_ROWS, total);
    const cell = (value, number) => {
      const column = this.columns[number];
      return element("td", { className: column.className, dir: "auto" }, ...content(value, column));
    };
    const row = (number) => element("tr", {}, ...this.rows.all[number].map(cell));
    const none = element("tr", {}, element("td", { colSpan: this.columns.length, className: "none" }, "No rows"));
    this.body.replaceChildren(...(total ? this.selected.slice(first, end).map(row) : [none]));
    this.status.value = total ? `${grouped(first + 1)}–${grouped(end)} of ${grouped(total)}` : "0 rows";
    // A button that was really disabled would drop the keyboard's focus.
    this.previous.ariaDisabled = first === 0;
    this.next.ariaDisabled = end === total;
  }
}

for (const section of document.querySelectorAll("section.table")) new TableView(section);

for (const figure of document.querySelectorAll("figure")) {
  const lines = figure.querySelectorAll("g.series");
  figure.querySelectorAll(".legend button").forEach((button, number) => {
    button.onclick = () => (button.ariaPressed = !lines[number].classList.toggle("hidden"));
  });
}
