// Everything about one row, in a dialog.

function factsOf(row) {
  const interval =
    row.low_us > 0 && row.high_us > 0 && ` (${duration(row.low_us)} to ${duration(row.high_us)})`;
  const facts = [
    ["Cause", row.detail],
    ["Known as", row.known],
    [
      "Time",
      row.timed && [
        duration(row.median_us),
        interval,
        row.samples && `, ${plural(row.samples, "round")}`,
      ],
    ],
    [
      "Timed again",
      row.retimed_us > 0 && [
        duration(row.retimed_us),
        row.retimed_low_us > 0 &&
          row.retimed_high_us > 0 &&
          ` (${duration(row.retimed_low_us)} to ${duration(row.retimed_high_us)})`,
      ],
    ],
    ["Tuning", row.tuning],
    ["Baseline", row.baseline_us > 0 && duration(row.baseline_us)],
    ["Builds", row.baseline_code && buildsOf(row)],
    ["Change", row.baseline_ratio > 0 && changeWithInterval(row)],
    [
      "Speed",
      joined([
        row.gflops > 0 && `${figure(row.gflops)} GFLOP/s`,
        row.gbps > 0 && `${figure(row.gbps)} GB/s`,
      ]),
    ],
    ["Roofline", row.roofline_share > 0 && `${(100 * row.roofline_share).toFixed(0)}% of the roof`],
    ["Speedup", row.speedup > 0 && `${row.speedup.toFixed(2)}×`],
    ["Error", row.error_ratio !== null && `${row.error_ratio.toPrecision(2)} of its bound`],
    ["Algorithm", row.algorithm],
    ["Math", row.math],
    ["Case", row.yaml && html("code", {}, `--case '${row.yaml}'`)],
    ["Reproduce", row.reproduce && html("code", { class: "command" }, row.reproduce)],
    ["Run", joined([row.label, moment(row.time), row.seed && `seed ${row.seed}`])],
    [
      "Machine",
      joined([row.host, row.device, row.threads && plural(row.threads, "thread"), row.cache]),
    ],
    ["Versions", row.versions],
  ];
  return html(
    "dl",
    {},
    facts.map(([name, value]) => value && [html("dt", {}, name), html("dd", {}, value)]),
  );
}

function pastOf(row, width) {
  const { ratios, us, marks } = row.series;
  const readout = explain(
    "Point at a run for its figures. A dashed line is a new baseline, and × a failure.",
  );
  function point(at) {
    const mark = marks.find((each) => each.at === at);
    readout.textContent = joined([
      moment(runAt(row, at).time),
      runAt(row, at).label,
      us[at] > 0 ? duration(us[at]) : "not timed",
      ratios[at] > 0 && `${change(ratios[at])} from the baseline`,
      mark?.accepted && "accepted",
      mark?.rebased && "new baseline",
      mark?.failed && "failed",
    ]);
  }
  const step = (mark) => {
    const run = runAt(row, mark.at);
    return html(
      "div",
      { class: "night" },
      span("soft", day(run.time)),
      html("b", {}, run.label),
      mark.step > 0 && span(stepTone(mark), change(mark.step)),
      mark.accepted && span("", `accepted at ${change(mark.accepted)}`),
    );
  };
  return [
    ratios.length > 0 && [
      html("h3", {}, "Change in time from the first baseline"),
      seriesChart(row, true, width, 190, point),
    ],
    html("h3", {}, "Time ", ratios.length > 0 && span("soft", "(moves with the machine, too)")),
    seriesChart(row, false, width, ratios.length ? 130 : 190, point),
    readout,
    eventsOf(row).length > 0 && [html("h3", {}, "Steps"), eventsOf(row).reverse().map(step)],
  ];
}

function openDetails(row) {
  const body = html("div", {});
  const dialog = show("details", body);
  const close = html("button", { class: "control", onclick: () => dialog.close() }, "Close");
  fill(body, {}, [
    heading(caseName(row), close),
    html(
      "p",
      { class: "legend" },
      badge(row),
      backendLabel(row),
      span("soft", joined([row.type, row.shape])),
    ),
    factsOf(row),
  ]);
  dialog.showModal();
  if (hasPast(row)) fill(body, {}, pastOf(row, innerWidthOf(body)));
}

const caseLink = (row, name) =>
  html("button", { class: "link", onclick: () => openDetails(row) }, name);
