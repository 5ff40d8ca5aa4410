// @ts-check
"use strict";

/**
 * Orders two cells: numbers by value and before any text, text alphabetically.
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @returns {number}
 */
function compareCells(a, b) {
  const [x, y] = [Number(a.dataset.n), Number(b.dataset.n)];
  if (!isNaN(x) && !isNaN(y)) return x - y;
  if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
  return (a.textContent ?? "").localeCompare(b.textContent ?? "");
}

/**
 * Turns each heading into a button that sorts by its column.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function makeSortable(table) {
  const headings = [...table.rows[0].cells];
  const body = table.tBodies[0];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      body.append(...[...body.rows].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])));
    });
  });
}

/**
 * Adds a box that hides the rows which lack any of the words typed.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function makeFilterable(table) {
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  const status = document.createElement("output");
  input.setAttribute("aria-label", "Filter rows");
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
    status.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
  bar.append(input, status);
  table.parentElement?.before(bar);
}

const results = document.getElementById("results");
if (results instanceof HTMLTableElement) {
  makeSortable(results);
  makeFilterable(results);
}
