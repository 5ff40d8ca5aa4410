// Sorts and filters the table of results, and offers a citation for the row that the URL names.
// The URL holds all state: ?backend=rocksdb|guava&n=27k&sort=-measured#row-12

/** What a letter or sign after a typed number stands for. @type {Record<string, string>} */
const EXPONENTS = { "%": "e-2", k: "e3", m: "e6", g: "e9", b: "e9", t: "e12" };

/**
 * Whether a cell holds exactly the value typed: the same words, or the same number in any spelling.
 * @param {HTMLTableCellElement} cell
 * @param {string} typed in lower case
 * @returns {boolean}
 */
function holds(cell, typed) {
  const number = Number(typed.replaceAll(",", "").replace(/[%kmgbt]$/, (unit) => EXPONENTS[unit]));
  return cell.textContent.toLowerCase() === typed || number === Number(cell.dataset.n);
}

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
  return a.textContent.localeCompare(b.textContent);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function enliven(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.rows[0].cells];
  const filters = table.createTHead().insertRow();
  const status = element("output");
  const reset = element("button", { textContent: "Show all", onclick: () => visit(new URLSearchParams()) });
  const bar = element("p", { className: "status" });
  const citation = element("p", { id: "row-citation", className: "callout citation" });
  filters.className = "filters";
  bar.append(status, reset);
  table.parentElement?.before(bar);
  table.parentElement?.after(citation);

  const columns = headings.map((heading, index) => {
    const key = heading.dataset.key ?? "";
    const input = element("input", { type: "search", ariaLabel: `Filter by ${heading.textContent}` });
    const choices = element("datalist", { id: `values-${key}` });
    const button = element("button", { textContent: heading.textContent });
    const values = new Set(rows.map((row) => row.cells[index].textContent));
    choices.append(...[...values].slice(0, 100).map((value) => new Option(value)));
    input.setAttribute("list", choices.id);
    input.onchange = () => change(key, input.value.trim());
    // Clearing the box with its button or with Escape is no change until it loses the focus.
    input.oninput = () => input.value || change(key, "");
    button.onclick = () => change("sort", heading.ariaSort === "ascending" ? `-${key}` : key);
    filters.insertCell().append(input, choices);
    heading.replaceChildren(button);
    return { key, index, heading, input };
  });

  /** @type {(key: string, value: string) => void} */
  function change(key, value) {
    const query = new URLSearchParams(location.search);
    if (value === (query.get(key) ?? "")) return;
    if (value) query.set(key, value);
    else query.delete(key);
    visit(query);
  }

  /** @type {(query: URLSearchParams) => void} */
  function visit(query) {
    history.pushState(null, "", Object.assign(new URL(location.href), { search: query, hash: "results" }));
    show();
  }

  /** @type {() => void} */
  function show() {
    const query = new URLSearchParams(location.search);
    const sort = query.get("sort");
    let [shown, ordered] = [rows, rows];
    for (const { key, index, heading, input } of columns) {
      input.value = query.get(key) ?? "";
      const wanted = input.value.toLowerCase().split("|").map((value) => value.trim()).filter(Boolean);
      if (wanted.length) shown = shown.filter((row) => wanted.some((value) => holds(row.cells[index], value)));
      const sign = Number(sort === key) - Number(sort === `-${key}`);
      heading.ariaSort = sign ? (sign > 0 ? "ascending" : "descending") : null;
      if (sign) ordered = [...rows].sort((a, b) => sign * compareCells(a.cells[index], b.cells[index]));
    }
    const kept = new Set(shown);
    // A link to a row works whatever the filter.
    const cited = rows.find((row) => location.hash === `#${row.id}`);
    for (const row of rows) {
      row.hidden = !kept.has(row) && row !== cited;
      row.classList.toggle("cited", row === cited);
    }
    if (ordered.some((row, place) => body.rows[place] !== row)) body.append(...ordered);
    reset.hidden = shown === rows;
    status.value = reset.hidden
      ? "Filter a column by an exact value, or by several with | between them. A row's number gives its citation."
      : `${shown.length} of ${rows.length} rows`;
    citation.hidden = !cited;
    if (cited) {
      // A path on the reader's disk would mean nothing to anybody else.
      const page = location.protocol === "file:" ? "index.html" : location.origin + location.pathname;
      citation.textContent = `${cited.dataset.cite} ${table.dataset.source} ${page}#${cited.id}`;
      cited.scrollIntoView({ block: "center", inline: "start" });
    }
  }

  addEventListener("popstate", show);
  show();
}

const results = document.querySelector("table[data-source]");
if (results instanceof HTMLTableElement) enliven(results);
