// Speed by layer and backend, for one suite, type and setup at a time.

const groupName = (row) => joined([row.suite, row.type, setupOf(row)]);
const columnName = (row) => (view.variants ? row.backend : row.family);

// A layer maps each column to its fastest row, or else to one that says why there is no time.
function layersOf(group) {
  const fastest = (list) =>
    list.reduce((a, b) => (b.timed && !(a.timed && a.median_us <= b.median_us) ? b : a));
  return [...groupBy(group, (row) => row.key).values()].map(
    (list) =>
      new Map([...groupBy(list, columnName)].map(([name, variants]) => [name, fastest(variants)])),
  );
}

function totalsOf(layers, columns) {
  const common = layers.filter((layer) => columns.every(({ name }) => layer.get(name)?.timed));
  if (!common.length)
    return explain("No layer was timed on every backend, so there are no totals.");
  const total = (name, valueOf, over = common) =>
    sum(over, (layer) => (layer.get(name).count ?? 1) * valueOf(layer.get(name)));
  const time = (name, over) => total(name, (row) => row.median_us, over);
  const best = least(columns.map(({ name }) => time(name)));
  const tile = ({ name, label }) => {
    const gflops = total(name, (row) => row.gflops * row.median_us) / time(name);
    const rank = time(name) === best ? "fastest" : `${(time(name) / best).toFixed(2)}× the time`;
    const words = joined([gflops > 0 && `${figure(gflops)} GFLOP/s`, columns.length > 1 && rank]);
    const ranMore =
      common.length < layers.length && layers.every((layer) => layer.get(name)?.timed);
    return html(
      "div",
      { class: "total" },
      label(),
      html("b", {}, duration(time(name))),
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
      `Totals over the ${common.length} of ${plural(layers.length, "layer")} that every backend ran, weighted by count.`,
    ),
  ];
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
        class: row.timed && row.median_us === least(times) ? "cell best" : "cell",
        style: colourOf(row),
        onclick: () => openDetails(row),
      },
      span("whose soft", name),
      row.timed
        ? [
            span("value", byTime ? duration(row.median_us) : figure(row.gflops)),
            html("span", { class: "bar", style: `width: ${100 * share}%` }),
          ]
        : span("untimed", badge(row)),
      row.timed && row.backend !== name && span("variant soft", row.variant),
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
