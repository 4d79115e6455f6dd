// The runs at which cases stepped, and a small chart of each case.

const MOST_RUNS_IN_STRIP = 400;

function runStrip() {
  const runs = data.runs.slice(-MOST_RUNS_IN_STRIP);
  function toneOf(run) {
    if (run.failed) return "bad";
    if (run.worse) return "amber";
    if (run.accepted) return "link";
    return run.unsure || run.undone ? "soft" : "good";
  }
  const block = (run) =>
    html("span", {
      class: toneOf(run),
      title: joined([
        moment(run.time),
        run.label,
        `${run.failed} failed`,
        `${run.worse} slower or lost`,
        run.accepted > 0 && `${run.accepted} slower and accepted`,
        `${run.unsure} too noisy to tell`,
        run.undone > 0 && `${run.undone} skipped or unavailable`,
      ]),
    });
  const key = span(
    "",
    span("bad", "■"),
    " failed ",
    span("amber", "■"),
    " slower or lost ",
    span("link", "■"),
    " slower and accepted ",
    span("soft", "■"),
    " too noisy to tell, or not run",
  );
  return [
    html("div", { class: runs.length < 60 ? "nights few" : "nights" }, runs.map(block)),
    html(
      "div",
      { class: "ends soft" },
      span("", day(runs[0].time)),
      key,
      span("", day(runs.at(-1).time)),
    ),
  ];
}

function steppedRunLine([index, marks]) {
  const run = data.runs[index];
  // Of the marks' steps, or of the changes that were accepted.
  const tallies = (kind, lead) =>
    [
      ["slower", "bad", most, (ratio) => ratio > 1],
      ["faster", "good", least, (ratio) => ratio > 0 && ratio < 1],
    ].map(([word, tone, extreme, applies]) => {
      const list = marks.map((mark) => mark[kind]).filter(applies);
      const size = `${list.length > 1 ? "up to" : "by"} ${change(extreme(list))}`;
      return list.length > 0 && span(lead ? "" : tone, `${lead}${list.length} ${word}, ${size}`);
    });
  const onclick = () => {
    view.run = index;
    drawCards(rows.filter(matches).filter(hasPast));
    document.getElementById("cards").scrollIntoView({ block: "nearest" });
  };
  return html(
    "div",
    { class: "night" },
    span("soft", day(run.time)),
    html("button", { class: "link", onclick }, run.label || "(no label)"),
    tallies("step", ""),
    tallies("accepted", "accepted: "),
  );
}

function card(row) {
  const ofRatios = row.series.ratios.length > 0;
  return html(
    "button",
    { class: "card", onclick: () => openDetails(row) },
    html("b", {}, caseName(row)),
    span("soft", backendLabel(row, joined([row.backend, row.type, setupOf(row)]))),
    seriesChart(row, ofRatios, 250, 92),
  );
}

// The latest step first, and among those the largest.
function drawCards(shown) {
  const stepped = (row, mark) => view.run === null || row.series.runs[mark.at] === view.run;
  const ranked = shown
    .map((row) => {
      const mark = eventsOf(row)
        .filter((each) => stepped(row, each))
        .pop();
      return {
        row,
        run: mark ? row.series.runs[mark.at] : -1,
        size: mark ? Math.abs(Math.log(mark.step || mark.accepted)) : 0,
      };
    })
    .filter(({ run }) => view.run === null || run === view.run)
    .sort((a, b) => b.run - a.run || b.size - a.size);
  const showAll = () => {
    view.run = null;
    drawCards(shown);
  };
  const title =
    view.run === null
      ? ["Every case ", span("soft", "(the latest steps first)")]
      : [
          `Cases that changed at ${runName(data.runs[view.run])} `,
          html("button", { class: "link soft", onclick: showAll }, "(show all)"),
        ];
  show(
    "cards",
    html("h3", {}, title),
    paged(ranked, 12, ({ row }) => card(row), "cards"),
  );
}

function drawHistory(matching) {
  const shown = matching.filter(hasPast);
  if (!shown.length) return show("history");
  const steps = shown.flatMap((row) =>
    eventsOf(row).map((mark) => ({ ...mark, run: row.series.runs[mark.at] })),
  );
  const stepped = [...groupBy(steps, (step) => step.run)].sort((a, b) => b[0] - a[0]);
  show(
    "history",
    heading("History", span("soft", plural(data.runs.length, "run"))),
    runStrip(),
    html("h3", {}, "Runs where times stepped, or a change was accepted"),
    stepped.length
      ? paged(stepped, 6, steppedRunLine)
      : html("p", { class: "soft" }, "None stands out from the noise."),
    html("div", { id: "cards" }),
    explain(
      shown.some((row) => row.series.ratios.length)
        ? "A chart in percent shows the change in time from the first baseline: higher is slower. At a dashed line a new baseline was accepted, and its own change is carried over."
        : "These are stored times, which drift with the machine, so only steps that are large and last three runs are marked.",
    ),
  );
  drawCards(shown);
}
