// Failures and regressions, and folded below them the lesser news.

const changeSize = (row) => (row.baseline_ratio > 0 ? Math.abs(Math.log(row.baseline_ratio)) : 0);

function causeOf(row) {
  if (row.known) return [row.known, span("soft", " ", row.detail)];
  if (row.finding === "lost") return ["Only the baseline takes it. ", span("soft", row.detail)];
  if (!row.timed) return row.detail;
  const before = row.baseline_us > 0 && `${duration(row.baseline_us)} → `;
  return [
    row.baseline_ratio > 0 && changeWithInterval(row),
    span("soft", " ", before, duration(row.median_us)),
    row.reproduce && span("soft", " · ", buildsOf(row)),
  ];
}

const findingLine = (row) =>
  html(
    "div",
    { class: "finding" },
    span("", badge(row)),
    span("", caseLink(row, caseName(row)), span("soft", " ", joined([row.type, setupOf(row)]))),
    backendLabel(row),
    span("", causeOf(row)),
    row.timed && row.reproduce && html("code", { class: "command" }, row.reproduce),
  );

function allClear(shown) {
  if (!shown.some((row) => row.status === "pass"))
    return shown.length ? "No row passed." : "No rows.";
  const failed = shown.some((row) => row.finding === "known")
    ? "Nothing new failed"
    : "Nothing failed";
  if (shown.some((row) => row.baseline_ratio > 0))
    return `${failed}, and nothing was found slower than the baseline.`;
  return `${failed}. ${shown.some((row) => row.timed) ? "There was no baseline to compare speeds with." : "Nothing was timed."}`;
}

function drawFindings(shown) {
  const groups = groupBy(shown, (row) => row.finding);
  const found = (name) => (groups.get(name) ?? []).sort((a, b) => changeSize(b) - changeSize(a));
  const urgent = ["failed", "lost", "slower", "skipped", "accepted"]
    .map(found)
    .filter((list) => list.length);
  const lesser = [
    ["Known failures", found("known")],
    [
      "Listed as known failures, but passed",
      shown.filter((row) => row.known && row.status === "pass"),
    ],
    ["Too noisy to tell", found("unsure")],
    ["Faster", found("faster")],
    ["New since the baseline", shown.filter((row) => row.verdict === "new")],
    ["Unavailable", found("unavailable")],
    ["Unsupported", found("unsupported")],
    ["Passed, not timed", found("passed").filter((row) => !row.timed)],
  ].filter(([, list]) => list.length);

  show(
    "findings",
    heading("Failures and regressions"),
    urgent.length
      ? urgent.map((list) => paged(list, 8, findingLine))
      : html("p", {}, allClear(shown)),
    lesser.map(([title, list]) =>
      html(
        "details",
        {},
        html("summary", {}, `${title} (${list.length})`),
        paged(list, 20, findingLine),
      ),
    ),
  );
}
