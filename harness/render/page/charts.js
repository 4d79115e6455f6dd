// Axes, and the chart of one series.

function logScale(low, high, from, to) {
  const scale = (value) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low);
  return Object.assign(scale, { low, high });
}

// At most `room` round values. `origin` is what they count from where the range is narrow.
function ticksOf({ low, high }, room, origin = 0) {
  const inside = (values) => values.filter((value) => value >= low && value <= high);
  if (high / low < 6) {
    const unit = 10 ** Math.floor(Math.log10((high - low) / room));
    const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= room);
    const first = Math.ceil((low - origin) / step);
    return inside(Array.from({ length: room + 1 }, (_, i) => origin + (first + i) * step));
  }
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.log10(high) - first + 1 }, (_, i) => 10 ** (first + i));
  const fine = inside(decades.flatMap((decade) => [decade, 2 * decade, 5 * decade]));
  const stride = Math.ceil(fine.length / room);
  return stride > 2
    ? inside(decades.filter((_, i) => i % Math.ceil(stride / 3) === 0))
    : fine.filter((_, i) => i % stride === 0);
}

const line = (classes, x1, y1, x2, y2) => svg("line", { class: classes, x1, y1, x2, y2 });
const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);

// The line breaks where a run has no value.
function trace(values, x, y) {
  const path = values.map((value, at) => {
    if (!(value > 0)) return "";
    const place = `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
    return values[at - 1] > 0 ? `L${place}` : `M${place}h0`;
  });
  const dots = values.length <= 40 ? values : [];
  return [
    svg("path", { class: "trace", d: path.join("") }),
    dots.map(
      (value, at) =>
        value > 0 && svg("circle", { cx: x(at), cy: y(value), r: 2, fill: "var(--colour)" }),
    ),
  ];
}

// The latest steps get their labels first, and a label that has no room is left out.
function stepMarks(row, x, box) {
  let freeUntil = box.right;
  return stepsOf(row)
    .reverse()
    .map((mark) => {
      const words = `${shortened(runName(runAt(row, mark.at)), 14)} ${change(mark.step)}`;
      const width = 6.8 * words.length;
      const end = Math.min(box.right, Math.max(x(mark.at) + width / 2, width));
      const fits = end <= freeUntil;
      if (fits) freeUntil = end - width - 6;
      return svg(
        "g",
        { class: `mark step ${stepTone(mark)}` },
        line("", x(mark.at), box.top - 2, x(mark.at), box.bottom),
        fits && text(end - width / 2, box.top - 6, "middle", words),
      );
    });
}

// Each baseline's own change is carried over, so that a change stays in view once it is accepted.
function ratiosToFirstBaseline({ ratios, marks }) {
  const changes = new Map(marks.filter((mark) => mark.rebased).map((mark) => [mark.at, mark]));
  let carried = 1;
  return ratios.map((ratio, at) => {
    carried = changes.get(at)?.carried ?? carried;
    return ratio && ratio * carried;
  });
}

// Of the ratios to the first baseline, or of the times. `point` hears which run the pointer is over.
function seriesChart(row, ofRatios, width, height, point) {
  const { us, marks } = row.series;
  const values = ofRatios ? ratiosToFirstBaseline(row.series) : us;
  const known = values.filter((value) => value > 0).concat(ofRatios ? [1] : []);
  const box = { left: 50, right: width - 5, top: 20, bottom: height - (point ? 20 : 6) };
  const x = (at) =>
    box.left + 4 + ((box.right - box.left - 8) * at) / Math.max(values.length - 1, 1);
  const y = logScale(least(known) / 1.03, most(known) * 1.03, box.bottom, box.top);
  const tickName = (value) =>
    ofRatios ? change(value).replace(".0", "").replace(/^.0%/, "0%") : duration(value);
  const rebased = marks.filter((mark) => ofRatios && mark.rebased).map((mark) => mark.at);
  const cursor = point && line("rule", -9, box.top, -9, box.bottom);

  function follow(event) {
    const share = (event.clientX - chart.getBoundingClientRect().left - x(0)) / (x(1) - x(0));
    const at = Math.min(values.length - 1, Math.max(0, Math.round(share)));
    fill(cursor, { x1: x(at), x2: x(at) }, []);
    point(at);
  }
  const chart = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      style: colourOf(row),
      "aria-label": ofRatios ? "Change from the first baseline, run by run" : "Time, run by run",
    },
    ticksOf(y, point ? 5 : 4, ofRatios ? 1 : 0).map((value) => [
      line("grid", box.left, y(value), box.right, y(value)),
      text(box.left - 5, y(value) + 4, "end", tickName(value)),
    ]),
    rebased.map((at) => line("rule rebased", x(at - 0.5), box.top, x(at - 0.5), box.bottom)),
    stepMarks(row, x, box),
    trace(values, x, y),
    marks.map(
      (mark) =>
        mark.failed &&
        svg("g", { class: "mark bad" }, text(x(mark.at), box.bottom + 4, "middle", "×")),
    ),
    point && [
      cursor,
      text(box.left, height - 3, "start", day(runAt(row, 0).time)),
      text(box.right, height - 3, "end", day(runAt(row, values.length - 1).time)),
    ],
  );
  return point ? fill(chart, { onpointermove: follow, onpointerdown: follow }, []) : chart;
}

const hasPast = (row) => row.series?.runs.length > 1 && row.series.us.some((value) => value > 0);
