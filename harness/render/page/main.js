// The top of the page, and drawing it all again when the filter or the width changes.

function drawHeader() {
  const headline = document.getElementById("headline").textContent;
  const toneOf = (part) => (part.startsWith("Not") ? "bad" : tones[part.split(" ")[1]]);
  const quiet = (part) =>
    toneOf(part) === "soft" ||
    (part.endsWith("passed") && rows.some((row) => tones[row.finding] === "bad"));
  // The counts have even indices, and the punctuation between them odd ones.
  show(
    "headline",
    headline
      .split(/(\)?, | \(|\)$)/)
      .map((part, i) => (i % 2 || !part ? part : span(quiet(part) ? "" : toneOf(part), part))),
  );

  const fact = (name, valueOf) => {
    const values = distinct(rows, valueOf);
    const others = values.length > 3 && ` and ${values.length - 3} more`;
    return values.length > 0 && span("", span("soft", name), values.slice(0, 3).join(", "), others);
  };
  show(
    "facts",
    fact("label", (row) => row.label),
    fact("baseline", (row) => row.baseline_label),
    fact("started", (row) => moment(row.time)),
    fact("host", (row) => row.host),
    fact("device", (row) => row.device),
    fact("threads", (row) => row.threads),
  );

  const notes = data.notes.map((note) => html("p", {}, html("b", {}, "Note: "), note));
  const folded = notes.splice(5);
  show(
    "notes",
    notes,
    folded.length > 0 && html("details", {}, html("summary", {}, `${folded.length} more`), folded),
  );
  show("footer", `Drawn by convrig ${data.version}. Choose any case for its details.`);
}

function drawSections() {
  const shown = rows.filter(matches);
  drawFindings(shown);
  drawWinners();
  drawSpeed(shown);
  drawHistory(shown);
  for (const link of document.querySelectorAll("nav a"))
    link.hidden = document.querySelector(link.hash).hidden;
}

document.getElementById("filter").addEventListener("input", (event) => {
  view.filter = event.target.value.toLowerCase().split(/\s+/);
  view.run = null;
  drawSections();
});
document.getElementById("details").addEventListener("click", (event) => {
  if (event.target === event.currentTarget) event.target.close();
});
let drawnWidth = window.innerWidth;
window.addEventListener("resize", () => {
  if (drawnWidth !== window.innerWidth) drawSpeed(rows.filter(matches));
  drawnWidth = window.innerWidth;
});

drawHeader();
drawSections();
