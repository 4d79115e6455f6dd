// The winner on each layer, and the totals, in the words of winner_table.c.

function sheetOf({ titles, kinds, cells }, isShown = () => true) {
  const cell = (tag) => (text, column) =>
    html(tag, { class: kinds[column] }, text || (kinds[column] === "name" && "–"));
  const lines = [];
  for (let at = 0; at < cells.length; at += titles.length)
    lines.push(cells.slice(at, at + titles.length));
  const draw = (texts) => html("tr", {}, texts.map(cell("td")));
  const [list, more] = paged(lines.filter(isShown), 60, draw, "lines");
  const table = html("table", {}, html("tr", {}, titles.map(cell("th"))), list);
  return html("div", { class: "sheet" }, table, more);
}

function drawWinners() {
  const draw = ({ title, totals, layers, notes }) => [
    html("h3", {}, title),
    sheetOf(totals),
    sheetOf(layers, (texts) => matches({ words: [title, ...texts].join(" ").toLowerCase() })),
    notes.map((note) => explain(`${note}.`)),
  ];
  show("winners", data.tunings.length > 0 && heading("Winners"), data.tunings.map(draw));
}
