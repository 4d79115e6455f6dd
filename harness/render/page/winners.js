// The winner on each layer, and the totals, in the words of winner_table.c.

function gridOf({ titles, kinds, cells }) {
  const cell = (tag, text, column) =>
    html(tag, { class: kinds[column] }, text || (kinds[column] === "name" && "–"));
  const line = (texts, tag) =>
    html(
      "tr",
      {},
      texts.map((text, column) => cell(tag, text, column)),
    );
  const lines = [];
  for (let at = 0; at < cells.length; at += titles.length)
    lines.push(line(cells.slice(at, at + titles.length), "td"));
  return html("div", { class: "sheet" }, html("table", {}, line(titles, "th"), lines));
}

function drawWinners() {
  show(
    "winners",
    data.tunings.length > 0 && heading("Winners"),
    data.tunings.map(({ title, totals, layers, notes }) => [
      html("h3", {}, title),
      gridOf(totals),
      gridOf(layers),
      notes.map((note) => explain(`${note}.`)),
    ]),
  );
}
