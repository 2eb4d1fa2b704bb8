// What the page's views share. Items are numbered by their row in the tree, from the top.
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const count = data.ids.length;
const { ink: INK, muted: MUTED, rule: RULE, none: NEUTRAL, pale: PALE } = data.colours;
const HIGHLIGHT = "#ffec8a";
const CURRENT_MATCH = "#ffc94d";
const MOST_LISTED = 6;

const state = {
  level: data.levels.find((level) => level.name === data.headline),
  matches: [],
  current: -1,
  first: 0,
  end: count,
  cursor: null,
};

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });
const counted = (size, noun) => `${number(size)} ${noun}${size === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const colourOf = (strip, item) => strip.colours[strip.codes[item]];
const classOf = (strip, item) => strip.classes[strip.codes[item]];
const shortId = (item) => data.short[item] ?? data.ids[item];
const nameOf = (item) => `${data.ids[item]}  ${aboutItem(item)}`.trim();

function aboutItem(item) {
  const origin = [data.genes[item], data.species[item]].filter(Boolean).join(", ");
  return [data.descriptions[item], origin && `(${origin})`].filter(Boolean).join(" ");
}

// An element with these properties. Children that are strings stay text.
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const action = (text, onclick, className = "") => make("button", { onclick, className }, text);

// The items of each class of a strip, by code.
function membersOf(strip) {
  if (!strip.members) {
    strip.members = strip.classes.map(() => []);
    strip.codes.forEach((code, item) => strip.members[code].push(item));
  }
  return strip.members;
}

function groupName(level, code) {
  if (!code) return "In no group";
  return `Cluster ${level.classes[code]}${level.names[code] ? `: ${level.names[code]}` : ""}`;
}

const captionOf = (level, code) => `${groupName(level, code)} (${number(membersOf(level)[code].length)})`;
const levelName = (level) => level.title ?? `${level.name} level`;

function details(item) {
  const { level } = state;
  const lines = [nameOf(item), `${captionOf(level, level.codes[item])}, ${levelName(level)}`];
  if (level.support[item] != null) lines.push(`support: ${level.support[item].toFixed(2)}`);
  for (const strip of data.labels) lines.push(`${strip.name}: ${classOf(strip, item)}`);
  return lines.join("\n");
}

function pointIn(view, event) {
  const { left, top } = view.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

// Shows `textAt(x, y)`, if there is any, beside the pointer.
function explain(view, textAt) {
  const tip = element("tip");
  const show = (event) => {
    tip.textContent = event.buttons ? "" : textAt(...pointIn(view, event));
    tip.hidden = !tip.textContent;
    tip.style.left = tip.style.top = 0;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  };
  view.addEventListener("pointermove", show);
  view.addEventListener("click", show);
  view.addEventListener("pointerleave", () => (tip.hidden = true));
}

// Zooming and moving by mouse, touch and keyboard. `open` gets a click that was no drag.
function navigable(view, { zoom, move, open }) {
  let last = null;
  let travelled = 0;
  view.addEventListener("dblclick", (event) => zoom(0.25, pointIn(view, event)));
  // Until the view is clicked, the wheel scrolls the page as usual.
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== view) return;
    event.preventDefault();
    zoom(Math.exp(clamp(event.deltaY, -100, 100) / 250), pointIn(view, event));
  });
  view.addEventListener("pointerleave", () => view.blur());
  view.addEventListener("pointerdown", (event) => {
    view.setPointerCapture(event.pointerId);
    [last, travelled] = [event, 0];
  });
  view.addEventListener("pointermove", (event) => {
    if (!event.buttons || event.pointerId !== last?.pointerId) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    travelled += Math.hypot(across, down);
    last = event;
    move(across, down);
  });
  view.addEventListener("click", (event) => travelled < 5 && open(...pointIn(view, event)));
  view.addEventListener("keydown", (event) => {
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
    if (factor && !event.ctrlKey && !event.metaKey) zoom(factor);
  });
}

// The stretch from `first` to `end`, moved to lie within `total` and made at least `least` long.
function fitted(first, end, least, total) {
  const length = clamp(end - first, Math.min(least, total), total);
  const start = clamp((first + end - length) / 2, 0, total - length);
  return [start, start + length];
}

function zoomed(first, end, factor, centre, least) {
  const scale = Math.max(factor, Math.min(1, least / (end - first)));
  return [centre - (centre - first) * scale, centre + (end - centre) * scale];
}

const searchable = data.ids.map((_, item) => {
  const labelled = data.labels.filter((strip) => strip.codes[item]);
  return [nameOf(item), ...labelled.map((strip) => classOf(strip, item))].join("\n").toLowerCase();
});

function search(text) {
  const wanted = text.trim().toLowerCase();
  state.matches = wanted ? [...searchable.keys()].filter((i) => searchable[i].includes(wanted)) : [];
  state.current = -1;
  const found = state.matches.length;
  const summary = found === 1 ? "1 match" : `${number(found)} matches`;
  element("found").textContent = wanted && summary + (found > 1 ? "; Enter goes to the next" : "");
  element("matches").replaceChildren(...state.matches.slice(0, MOST_LISTED).map(matchEntry));
  if (found === 1) showMatch(0);
  else showRows(0, count);
  redraw("map");
}

function matchEntry(item, index) {
  const onclick = () => {
    showMatch(index);
    openItem(item);
  };
  return make("li", {}, action(nameOf(item), onclick, "link"));
}

function showMatch(index) {
  state.current = index % state.matches.length;
  showItem(state.matches[state.current]);
}

function chooseLevel(level) {
  state.level = level;
  for (const button of document.querySelectorAll("button[data-level]")) {
    button.setAttribute("aria-pressed", button.dataset.level === level.name);
  }
  for (const table of document.querySelectorAll("div[data-level]")) {
    table.hidden = table.dataset.level !== level.name;
  }
  redraw();
}

element("search").addEventListener("input", (event) => search(event.target.value));
element("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && state.matches.length) showMatch(state.current + 1);
});
document.addEventListener("click", (event) => {
  const { level } = event.target.closest("button")?.dataset ?? {};
  const { cluster } = event.target.closest("[data-cluster]")?.dataset ?? {};
  if (level) chooseLevel(data.levels.find(({ name }) => name === level));
  if (cluster) {
    const code = state.level.classes.indexOf(cluster);
    showGroup(state.level, code);
    openGroup(state.level, code);
  }
});
addEventListener("resize", () => redraw());
addEventListener("DOMContentLoaded", () => redraw());
