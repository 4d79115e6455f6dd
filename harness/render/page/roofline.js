// Speed against arithmetic intensity, under each device's measured peaks.

const MOST_ROOFLINE_POINTS = 3000;
const intensityOf = (row) => row.intensity ?? row.gflops / row.gbps;

// Shards measure the peaks on their own nodes, so a device's roof is their median.
function roofsOf(points) {
  const measured = points.filter((row) => row.peak_gflops > 0 && row.peak_gbps > 0);
  return [...groupBy(measured, (row) => row.device)].map(([device, list]) => ({
    device,
    gflops: median(list.map((row) => row.peak_gflops)),
    gbps: median(list.map((row) => row.peak_gbps)),
  }));
}

function rooflineChart(points, roofs, width) {
  const height = 290;
  const box = { left: 48, right: width - 8, top: 20, bottom: height - 36 };
  const intensities = points.map(intensityOf).concat(roofs.map((roof) => roof.gflops / roof.gbps));
  const x = logScale(least(intensities) / 2, most(intensities) * 1.5, box.left, box.right);
  const speeds = points
    .map((row) => row.gflops)
    .concat(roofs.flatMap((roof) => [roof.gflops, roof.gbps * x.low]));
  const y = logScale(least(speeds) / 1.3, most(speeds) * 1.3, box.bottom, box.top);
  const tickName = (value) => String(Number(value.toPrecision(3)));
  const roofLine = ({ device, gflops, gbps }) => [
    svg("path", {
      class: "roof",
      d: `M${box.left} ${y(gbps * x.low)}L${x(gflops / gbps)} ${y(gflops)}H${box.right}`,
    }),
    text(
      box.right,
      y(gflops) - 6,
      "end",
      joined([
        roofs.length > 1 && shortened(device, 20),
        `${figure(gflops)} GFLOP/s`,
        `${figure(gbps)} GB/s`,
      ]),
    ),
  ];
  const dot = (row) =>
    svg(
      "circle",
      {
        class: "point",
        cx: x(intensityOf(row)),
        cy: y(row.gflops),
        r: 4.5,
        style: colourOf(row),
        onclick: () => openDetails(row),
      },
      svg("title", {}, joined([caseName(row), row.backend, `${figure(row.gflops)} GFLOP/s`])),
    );
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "GFLOP/s against FLOPs per byte",
    },
    ticksOf(x, width < 500 ? 5 : 12).map((value) => [
      line("grid", x(value), box.top, x(value), box.bottom),
      text(x(value), box.bottom + 14, "middle", tickName(value)),
    ]),
    ticksOf(y, 8).map((value) => [
      line("grid", box.left, y(value), box.right, y(value)),
      text(box.left - 6, y(value) + 4, "end", tickName(value)),
    ]),
    text(0, 11, "start", "GFLOP/s"),
    text((box.left + box.right) / 2, height - 4, "middle", "FLOPs per byte"),
    roofs.map(roofLine),
    points.slice(0, MOST_ROOFLINE_POINTS).map(dot),
  );
}

function drawRoofline(best, title) {
  const points = best.filter(
    (row) => row.timed && row.gflops > 0 && intensityOf(row) > 0 && intensityOf(row) < Infinity,
  );
  if (!points.length) return show("roofline");
  const roofs = roofsOf(points);
  const legend = [...groupBy(points, columnName)].map(([name, list]) => {
    const share = median(list.map((row) => row.roofline_share).filter(Boolean));
    return span(
      "",
      backendLabel(list[0], name),
      share && span("soft", ` median ${(100 * share).toFixed(0)}% of the roof`),
    );
  });
  const section = show(
    "roofline",
    heading("Roofline", span("soft", title)),
    html("div", { class: "legend" }, legend),
  );
  fill(section, {}, [
    rooflineChart(points, roofs, Math.max(innerWidthOf(section), 200)),
    explain(
      roofs.length
        ? "The roof is the bandwidth and the arithmetic peak that the run measured. A layer can pass it by staying in cache, or by doing fewer multiplications, as Winograd does."
        : "These rows have no measured peaks, so there is no roof.",
    ),
    points.length > MOST_ROOFLINE_POINTS &&
      explain(
        `Only the first ${MOST_ROOFLINE_POINTS} of ${points.length} rows are drawn. The filter narrows them.`,
      ),
  ]);
}
