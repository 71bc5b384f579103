// The table of tests: searched, sorted, and shown a page at a time.

const ROWS_PER_PAGE = 25;

const testCell = ({ name, className, method }) =>
  html("span", { title: name }, withoutPackage(className), html("wbr"), method && `#${method}`);

const reasonsCell = ({ reasons: [first = "", ...others] }) =>
  others.length ? html("details", {}, html("summary", {}, first), ...others.map((reason) => html("div", {}, reason))) : first;

// `sign` is the direction of a column's first sort: -1 puts the greatest first.
const COLUMNS = [
  { title: "#", style: "number", sign: 1, key: (test) => test.place, cell: (test) => number(test.place) },
  { title: "Test", style: "name", sign: 1, key: (test) => test.name, cell: testCell },
  { title: "State", style: "", sign: 1, key: severity, cell: (test) => badge(test.state) },
  { title: "Priority", style: "number", sign: -1, key: (test) => test.priority, cell: (test) => priorityText(test.priority) },
  { title: "Time", style: "number", sign: -1, key: (test) => test.seconds, cell: (test) => duration(test.seconds) },
  { title: "Why", style: "quiet", sign: 1, key: (test) => test.reasons[0] ?? "", cell: reasonsCell },
];
if (data.probabilities.length) {
  const cell = (test) => chanceText(test.probability);
  COLUMNS.splice(4, 0, { title: "Probability", style: "number", sign: -1, key: (test) => test.probability, cell });
}

const table = { rows: tests, column: COLUMNS[0], sign: 1 };

function drawRows(start) {
  const row = (test) => html("tr", {}, ...COLUMNS.map(({ style, cell }) => html("td", { class: style }, cell(test))));
  redraw(byId("tests-table").tBodies[0], ...table.rows.slice(start, start + ROWS_PER_PAGE).map(row));
  redraw(byId("tests-pager"), pager("rows", "tests", { start, size: ROWS_PER_PAGE, total: table.rows.length }, drawRows));
}

function heading(column, place) {
  const onclick = () => {
    table.sign = table.column === column ? -table.sign : column.sign;
    table.column = column;
    drawTable();
  };
  const order = table.sign > 0 ? "ascending" : "descending";
  const attributes = { scope: "col", class: column.style === "number" ? "number" : "", "aria-sort": table.column === column ? order : "none" };
  return html("th", attributes, html("button", { id: `sort-${place}`, onclick }, column.title));
}

function drawTable() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const state = byId("state").value;
  const text = (test) => (test.text ??= [test.name, inWords(test.state), ...test.reasons].join(" ").toLowerCase());
  const { key } = table.column;
  table.rows = tests
    .filter((test) => (!state || test.state === state) && words.every((word) => text(test).includes(word)))
    .sort((a, b) => table.sign * ((key(a) > key(b)) - (key(a) < key(b))));
  redraw(byId("tests-table").tHead.rows[0], ...COLUMNS.map(heading));
  drawRows(0);
}

for (const state of STATES.filter((present) => tests.some((test) => test.state === present))) {
  byId("state").append(html("option", { value: state }, inWords(state)));
}
byId("search").addEventListener("input", drawTable);
byId("state").addEventListener("change", drawTable);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
drawTable();
