// Speed by layer and backend, for one suite, type and setup at a time.

const groupName = (row) => joined([row.suite, row.type, setupOf(row)]);
const sweptFamilies = new Set(rows.filter((row) => row.tuning).map((row) => row.family));
// A peer that shares a swept backend's name is none of its combinations.
const familyName = (row) =>
  !row.tuning && row.backend === row.relative_to && sweptFamilies.has(row.family)
    ? `${row.backend} (peer)`
    : row.family;
const columnName = (row) => (view.variants ? row.backend : familyName(row));

// As row_beats in times.c. Without intervals nothing shows.
const beats = (a, b) =>
  a.high_us > 0 && a.high_us < b.low_us && a.median_us * data.least_lead <= b.median_us;
const beatsAll = (one, all) => all.every((other) => other === one || beats(one, other));
const spreadOf = (row) =>
  row.high_us > 0
    ? Math.max(row.high_us - row.median_us, row.median_us - row.low_us) / row.median_us
    : 0;
const isNoisy = (row) => spreadOf(row) > 0.1;

// The fastest of many is partly the luckiest, so it and the peer are shown as they were timed again.
function retimed(row) {
  if (!(row.retimed_us > 0) || view.variants) return row;
  const gflops = (row.gflops * row.median_us) / row.retimed_us;
  const { retimed_us: median_us, retimed_low_us: low_us, retimed_high_us: high_us } = row;
  return { ...row, median_us, low_us, high_us, gflops, stored: row };
}

// The row that stands for a column's variants: the fastest, or else one that says why none was timed.
function bestOf(variants) {
  const timed = variants.filter((row) => row.timed).sort((a, b) => a.median_us - b.median_us);
  const best = timed.find((row) => ["chosen", "winner"].includes(row.tuning));
  if (best) return { ...retimed(best), wins: best.tuning === "winner" };
  return timed.length ? { ...retimed(timed[0]), wins: beatsAll(timed[0], timed) } : variants[0];
}

function layersOf(group) {
  return [...groupBy(group, (row) => row.key).values()].map(
    (list) =>
      new Map([...groupBy(list, columnName)].map(([name, variants]) => [name, bestOf(variants)])),
  );
}

function totalsOf(layers, columns) {
  const common = layers.filter((layer) => columns.every(({ name }) => layer.get(name)?.timed));
  if (!common.length)
    return explain("No layer was timed on every backend, so there are no totals.");
  const total = (name, valueOf, over = common) =>
    sum(over, (layer) => (layer.get(name).count ?? 1) * valueOf(layer.get(name)));
  const time = (name, over) => total(name, (row) => row.median_us, over);
  const sums = new Map(
    columns.map(({ name }) => [
      name,
      {
        median_us: time(name),
        low_us: total(name, (row) => row.low_us ?? NaN),
        high_us: total(name, (row) => row.high_us ?? NaN),
      },
    ]),
  );
  const best = [...sums.values()].reduce((a, b) => (b.median_us < a.median_us ? b : a));
  const rankOf = (own) =>
    beatsAll(own, [...sums.values()])
      ? "fastest"
      : beats(best, own)
        ? `${(own.median_us / best.median_us).toFixed(2)}× the time`
        : "too close to call";
  const tile = ({ name, label }) => {
    const gflops = total(name, (row) => row.gflops * row.median_us) / time(name);
    const own = sums.get(name);
    const rank = rankOf(own);
    const words = joined([gflops > 0 && `${figure(gflops)} GFLOP/s`, columns.length > 1 && rank]);
    const ranMore =
      common.length < layers.length && layers.every((layer) => layer.get(name)?.timed);
    return html(
      "div",
      { class: "total" },
      label(),
      html("b", {}, duration(time(name))),
      own.low_us > 0 && own.high_us > 0 &&
        html("div", { class: "soft interval" }, `${duration(own.low_us)} to ${duration(own.high_us)}`),
      span("soft", words),
      ranMore &&
        html(
          "p",
          { class: "soft" },
          `${duration(time(name, layers))} for all ${layers.length} layers`,
        ),
    );
  };
  return [
    html("div", { class: "totals" }, columns.map(tile)),
    explain(
      `Totals over the ${common.length} of ${plural(layers.length, "layer")} that every backend ran, weighted by count. A layer's figure is bold only where its interval is narrow, and lies clear of all the others.`,
    ),
  ];
}

function remarksOn(row, name) {
  const variant = row.variant !== row.backend && row.backend !== name && (row.wins ? row.variant : "no clear winner");
  const noise = isNoisy(row) && span("warn", ` ±${Math.ceil(100 * spreadOf(row))}%`);
  return (variant || noise) && span("variant soft", variant, noise);
}

// Speeds share one scale. Times differ too much between layers, so each layer has its own.
function layerLine(layer, columns, topSpeed) {
  const timed = [...layer.values()].filter((row) => row.timed);
  const times = timed.map((row) => row.median_us);
  const byTime = view.unit === "time" || !timed.every((row) => row.gflops > 0);
  const first = timed[0] ?? [...layer.values()][0];
  const cell = ({ name }) => {
    const row = layer.get(name);
    if (!row) return span("");
    const share = byTime ? row.median_us / most(times) : row.gflops / topSpeed;
    return html(
      "button",
      {
        class: row.timed && beatsAll(row, timed) && !isNoisy(row) ? "cell best" : "cell",
        style: colourOf(row),
        onclick: () => openDetails(row.stored ?? row),
      },
      span("whose soft", name),
      row.timed
        ? [
            span("value", byTime ? duration(row.median_us) : figure(row.gflops)),
            html("span", { class: "bar", style: `width: ${100 * share}%` }),
          ]
        : span("untimed", badge(row)),
      row.timed && remarksOn(row, name),
    );
  };
  const name = html(
    "div",
    {},
    first.case,
    first.count > 1 && span("soft", ` ×${first.count}`),
    html("p", { class: "soft shape" }, first.shape),
  );
  return html("div", { class: "layer" }, name, columns.map(cell));
}

function speedControls(names, chosen, hasVariants) {
  const set = (key) => (value) => {
    view[key] = value;
    drawSpeed(rows.filter(matches));
  };
  const toggle = (event) => {
    set("variants")(event.target.checked);
    document.getElementById("variants").focus();
  };
  return [
    hasVariants &&
      html(
        "label",
        {},
        html("input", {
          id: "variants",
          type: "checkbox",
          checked: view.variants,
          onchange: toggle,
        }),
        " Every variant",
      ),
    choice("unit", "Unit", ["GFLOP/s", "time"], view.unit, set("unit")),
    names.length > 1
      ? choice("group", "Suite and type", names, chosen, set("group"))
      : span("soft", chosen),
  ];
}

function drawSpeed(shown) {
  const groups = groupBy(shown, groupName);
  const names = [...groups.keys()].filter((name) => groups.get(name).some((row) => row.timed));
  const chosen = names.includes(view.group) ? view.group : names[0];
  const group = groups.get(chosen) ?? [];
  const timed = group.filter((row) => row.timed);
  const layers = layersOf(group);
  drawRoofline(
    layers.flatMap((layer) => [...layer.values()]),
    chosen,
  );
  if (!timed.length) return show("speed");

  const byColumn = [...groupBy(group, columnName)].filter(([, list]) =>
    list.some((row) => row.timed),
  );
  const columns = byColumn.map(([name, list]) => {
    const variants = distinct(list, (row) => row.backend).length;
    return {
      name,
      label: () =>
        span("", backendLabel(list[0], name), variants > 1 && span("soft", ` best of ${variants}`)),
    };
  });
  const hasVariants =
    distinct(timed, (row) => row.backend).length > distinct(timed, (row) => row.family).length;
  const topSpeed = most(timed.map((row) => row.gflops));
  const [list, more] = paged(layers, 40, (layer) => layerLine(layer, columns, topSpeed));
  const titles = html(
    "div",
    { class: "layer titles" },
    span("soft", "layer"),
    columns.map(({ label }) => label()),
  );
  show(
    "speed",
    heading("Speed by layer", speedControls(names, chosen, hasVariants)),
    totalsOf(layers, columns),
    html("div", { class: "layers", style: `--columns: ${columns.length}` }, titles, list),
    more,
  );
}
