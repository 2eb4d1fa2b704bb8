// What the page's views share. Items are numbered by their row in the tree, from the top.
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const count = data.ids.length;
const { ink: INK, muted: MUTED, rule: RULE } = data.colours;
const HIGHLIGHT = "#ffec8a";
const CURRENT_MATCH = "#ffc94d";
const MOST_LISTED = 6;

const state = {
  level: data.levels.find((level) => level.name === data.headline),
  matches: [],
  current: -1,
  first: 0,
  end: count,
};
const views = [];
const redraw = () => views.forEach((draw) => draw());

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const colourOf = (strip, item) => strip.colours[strip.codes[item]];
const classOf = (strip, item) => strip.classes[strip.codes[item]];
const nameOf = (item) => `${data.ids[item]}  ${data.descriptions[item] ?? ""}`.trim();

// A cleared context in CSS pixels that is sharp on any screen.
function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, Helvetica, Arial, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

function write(pen, text, x, y, { colour = INK, align = "left", upright = false } = {}) {
  pen.save();
  pen.translate(x, y);
  if (upright) pen.rotate(-Math.PI / 2);
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, 0, 0);
  pen.restore();
}

function details(item) {
  const { level } = state;
  const lines = [nameOf(item), level.captions[level.codes[item]]];
  if (level.support[item] !== null) lines.push(`support: ${level.support[item]}`);
  for (const strip of data.labels) lines.push(`${strip.name}: ${classOf(strip, item)}`);
  return lines.join("\n");
}

// Shows `textAt(x, y)`, if there is any, beside the pointer.
function explain(canvas, textAt) {
  const tip = element("tip");
  canvas.addEventListener("pointermove", (event) => {
    tip.textContent = event.buttons ? "" : textAt(event.offsetX, event.offsetY);
    tip.hidden = !tip.textContent;
    tip.style.left = tip.style.top = 0;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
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
  redraw();
}

function matchEntry(item, index) {
  const entry = document.createElement("li");
  const button = entry.appendChild(document.createElement("button"));
  button.textContent = nameOf(item);
  button.addEventListener("click", () => showMatch(index));
  return entry;
}

function showMatch(index) {
  state.current = index % state.matches.length;
  showItem(state.matches[state.current]);
}

function chooseLevel(name) {
  state.level = data.levels.find((level) => level.name === name);
  for (const button of document.querySelectorAll("button[data-level]")) {
    button.setAttribute("aria-pressed", button.dataset.level === name);
  }
  for (const table of document.querySelectorAll("div[data-level]")) {
    table.hidden = table.dataset.level !== name;
  }
  redraw();
}

function showCluster(cluster) {
  const code = state.level.classes.indexOf(cluster);
  showRows(state.level.codes.indexOf(code), state.level.codes.lastIndexOf(code) + 1);
  element("tree").scrollIntoView({ block: "center" });
}

element("search").addEventListener("input", (event) => search(event.target.value));
element("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && state.matches.length) showMatch(state.current + 1);
});
document.addEventListener("click", (event) => {
  const { level } = event.target.closest("button")?.dataset ?? {};
  const { cluster } = event.target.closest("tr")?.dataset ?? {};
  if (level) chooseLevel(level);
  if (cluster) showCluster(cluster);
});
addEventListener("resize", redraw);
addEventListener("DOMContentLoaded", redraw);
