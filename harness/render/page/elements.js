// Building the page. Strings only ever become text nodes, so that no name can be markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const span = (classes, ...children) => html("span", { class: classes }, children);
const explain = (text) => html("p", { class: "soft explain" }, text);
const heading = (title, ...controls) =>
  html("div", { class: "heading" }, html("h2", {}, title), controls);

// Replaces what an element of page.html holds, and hides it if that is nothing.
function show(id, ...children) {
  const node = document.getElementById(id);
  node.replaceChildren();
  node.hidden = !fill(node, {}, children).hasChildNodes();
  return node;
}

function innerWidthOf(node) {
  const style = getComputedStyle(node);
  return node.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
}

// Draws only the first items, so that the page stays quick however many there are.
function paged(items, first, draw, classes = "") {
  const list = html("div", { class: classes });
  const more = html("button", { class: "control more", onclick: () => extend(200) });
  let drawn = 0;
  function extend(count) {
    fill(list, {}, items.slice(drawn, (drawn += count)).map(draw));
    more.textContent = `Show more (${items.length - drawn} left)`;
    more.hidden = drawn >= items.length;
  }
  extend(first);
  return [list, more];
}

function choice(id, label, names, chosen, choose) {
  const options = names.map((name) => html("option", { selected: name === chosen }, name));
  const onchange = (event) => {
    choose(names[event.target.selectedIndex]);
    document.getElementById(id)?.focus();
  };
  return html("select", { id, "aria-label": label, onchange }, options);
}

const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const change = (ratio) => `${ratio < 1 ? "−" : "+"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
const shortened = (text, most) =>
  [...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text;
const duration = (us) =>
  us >= 1e6 ? `${figure(us / 1e6)} s` : us >= 1e3 ? `${figure(us / 1e3)} ms` : `${figure(us)} µs`;
const day = (time) => (time ? new Date(1000 * time).toISOString().slice(0, 10) : "undated");
const moment = (time) =>
  time ? `${day(time)} ${new Date(1000 * time).toISOString().slice(11, 16)} UTC` : "";
