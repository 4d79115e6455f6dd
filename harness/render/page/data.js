// The results as html.c wrote them, and what all the sections ask of them.

const data = JSON.parse(document.getElementById("data").textContent);
const rows = data.rows.map((cells, index) => {
  const row = Object.fromEntries(data.columns.map((name, column) => [name, cells[column]]));
  const colon = row.backend.includes(":") ? row.backend.indexOf(":") : row.backend.length;
  row.family = row.backend.slice(0, colon);
  row.variant = row.backend.slice(colon + 1);
  row.timed = row.status === "pass" && row.median_us > 0;
  row.series = data.series[index];
  row.words = [row.suite + "/" + row.case, row.type, row.backend, row.shape, row.finding, row.host]
    .join(" ")
    .toLowerCase();
  return row;
});

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const distinct = (items, valueOf) => [...new Set(items.map(valueOf))].filter(Boolean);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

// A setup is named by whatever tells it from the others. Shards are one setup, on any hosts.
const coldRuns = new Set(rows.filter((row) => row.cache === "cold").map((row) => row.run_id));
const setupParts = [
  (row) => (row.shards > 1 ? "sharded" : row.host),
  (row) => row.threads && plural(row.threads, "thread"),
  (row) => (coldRuns.has(row.run_id) ? "cold" : "warm"),
].filter((part) => distinct(rows, part).length > 1);
const joined = (parts) => parts.filter(Boolean).join(" · ");
const setupOf = (row) => joined(setupParts.map((part) => part(row)));

const severalSuites = distinct(rows, (row) => row.suite).length > 1;
const caseName = (row) =>
  (severalSuites ? row.suite + "/" : "") + (row.case || row.shape || "(unnamed)");

const families = new Map(
  distinct(rows, (row) => row.family).map((family, index) => [family, index]),
);
const colourOf = (row) => `--colour: var(--c${(families.get(row.family) ?? 0) % 8})`;
const backendLabel = (row, name = row.backend) =>
  span("", html("span", { class: "dot", style: colourOf(row) }), name);

const tones = {
  failed: "bad",
  lost: "bad",
  slower: "bad",
  skipped: "warn",
  known: "warn",
  accepted: "warn",
  unsure: "warn",
  faster: "good",
  passed: "good",
  unavailable: "warn",
  unsupported: "soft",
};

function badge(row) {
  const byStatus = ["failed", "skipped", "passed"].includes(row.finding);
  return span(`badge ${tones[row.finding]}`, byStatus ? shortened(row.status, 11) : row.finding);
}

function changeWithInterval(row) {
  const known = row.baseline_low !== null && row.baseline_high !== null;
  const interval = known && ` (${change(row.baseline_low)} to ${change(row.baseline_high)})`;
  return [
    html(
      "b",
      { class: row.finding === "passed" ? "" : tones[row.finding] },
      change(row.baseline_ratio),
    ),
    interval,
  ];
}

const buildsOf = (row) => `${row.baseline_label || row.baseline_code} → ${row.label || row.code}`;

const stepsOf = (row) => row.series.marks.filter((mark) => mark.step);
const eventsOf = (row) => row.series.marks.filter((mark) => mark.step || mark.accepted);
const runAt = (row, at) => data.runs[row.series.runs[at]];
const runName = (run) => run.label || day(run.time);
const stepTone = (mark) => (mark.step > 1 ? "bad" : "good");

// What the reader has chosen.
const view = { filter: [], group: null, unit: "GFLOP/s", variants: false, run: null };
const matches = (row) => view.filter.every((word) => row.words.includes(word));
