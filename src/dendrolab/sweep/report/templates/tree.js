// The zoomable dendrogram. Nodes 0 to count - 1 are the leaves; merges follow, the root last.
const tree = element("tree");
const strips = [...data.levels, ...data.labels];
const TOP = 76;
const BOTTOM = 38;
const STRIP = 18;
const LINE = 11;
const FEWEST_ROWS = Math.min(count, 12);

const root = 2 * count - 2;
const childrenOf = (node) => data.children.slice(2 * (node - count), 2 * (node - count) + 2);
const heightOf = (node) => (node < count ? 0 : data.heights[node - count]);
const firstRow = [...data.ids.keys()];
const endRow = firstRow.map((row) => row + 1);
const position = firstRow.map((row) => row + 0.5);
for (let node = count; node <= root; node++) {
  const [upper, lower] = childrenOf(node);
  firstRow.push(firstRow[upper]);
  endRow.push(endRow[lower]);
  position.push((position[upper] + position[lower]) / 2);
}

const rowHeight = () => (tree.clientHeight - TOP - BOTTOM) / (state.end - state.first);
const yOf = (row) => TOP + (row - state.first) * rowHeight();
const rowAt = (y) => state.first + (y - TOP) / rowHeight();

function showRows(first, end) {
  const rows = clamp(end - first, FEWEST_ROWS, count);
  state.first = clamp((first + end - rows) / 2, 0, count - rows);
  state.end = state.first + rows;
  drawTree();
}

function showItem(item) {
  showRows(item - 14, item + 15);
}

function zoom(factor, row = (state.first + state.end) / 2) {
  const scale = Math.max(factor, FEWEST_ROWS / (state.end - state.first));
  showRows(row - (row - state.first) * scale, row + (state.end - row) * scale);
}

// The lowest node above every row in view; the height axis stretches to it.
function visibleRoot() {
  let node = count;
  while (node < root && (firstRow[node] > state.first || endRow[node] < state.end)) node++;
  return node;
}

function drawTree() {
  const { pen, width, height } = prepare(tree);
  const named = rowHeight() >= LINE;
  const leaves = Math.max(80, (named ? 0.56 : 0.7) * width - STRIP * strips.length);
  const names = leaves + STRIP * strips.length + 14;
  const top = visibleRoot();
  const highest = heightOf(top) || 1;
  const xOf = (value) => leaves - ((leaves - 30) * value) / highest;
  drawAxis(pen, xOf, highest, height - BOTTOM);
  strips.forEach((strip, column) => {
    const colour = strip === state.level ? INK : MUTED;
    const name = strip.name.length > 10 ? `${strip.name.slice(0, 9)}…` : strip.name;
    write(pen, name, leaves + 12 + STRIP * column, TOP - 4, { colour, upright: true });
  });
  pen.beginPath();
  pen.rect(0, TOP, width, height - TOP - BOTTOM);
  pen.clip();
  drawMatches(pen, names - 4, width);
  drawBranches(pen, top, xOf);
  strips.forEach((strip, column) => drawStrip(pen, strip, leaves + 4 + STRIP * column));
  (named ? drawNames : drawCaptions)(pen, names);
  const [first, end] = [Math.floor(state.first) + 1, Math.ceil(state.end)];
  element("rows").textContent = `Rows ${number(first)} to ${number(end)} of ${number(count)}.`;
}

function drawAxis(pen, xOf, highest, y) {
  const least = (highest * 70) / (xOf(0) - xOf(highest));
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= least);
  for (let tick = 0; tick <= highest * 1.0001; tick += step) {
    pen.fillStyle = RULE;
    pen.fillRect(xOf(tick), TOP, 1, y - TOP + 4);
    write(pen, number(tick), xOf(tick), y + 13, { colour: MUTED, align: "center" });
  }
  write(pen, "Merge height", xOf(highest / 2), y + 30, { colour: MUTED, align: "center" });
}

function drawBranches(pen, top, xOf) {
  const { nodes, colours } = state.level;
  const [scale, start] = [rowHeight(), yOf(0)];
  const thickness = scale > 4 ? 1.5 : 1;
  const supported = [];
  const pending = [[top, top === root ? xOf(heightOf(top)) : 0]];
  while (pending.length) {
    const [node, parentX] = pending.pop();
    const tall = (endRow[node] - firstRow[node]) * scale;
    // A clade thinner than a pixel looks the same as a leaf.
    const x = node < count || tall < 1 ? xOf(0) : xOf(heightOf(node));
    const y = start + position[node] * scale;
    pen.fillStyle = colours[nodes[node]] ?? INK;
    pen.fillRect(parentX, y - thickness / 2, x - parentX, thickness);
    if (node < count || tall < 1) continue;
    const children = childrenOf(node);
    const [upper, lower] = children.map((child) => start + position[child] * scale);
    pen.fillRect(x - thickness / 2, upper, thickness, lower - upper);
    const support = data.support[node - count];
    if (support !== null && tall > 2 * LINE && x - parentX > 24) supported.push([support, x, y]);
    for (const child of children) {
      if (endRow[child] > state.first && firstRow[child] < state.end) pending.push([child, x]);
    }
  }
  for (const [support, x, y] of supported) {
    write(pen, Math.round(100 * support), x - 3, y - 7, { colour: MUTED, align: "right" });
  }
}

function drawStrip(pen, strip, x) {
  const bottom = yOf(state.end);
  for (let y = TOP; y < bottom; y++) {
    pen.fillStyle = colourOf(strip, Math.floor(rowAt(y + 0.5)));
    pen.fillRect(x, y, STRIP - 2, 1.5);
  }
}

function drawMatches(pen, left, right) {
  const [scale, start] = [rowHeight(), yOf(0)];
  for (const item of state.matches) {
    pen.fillStyle = item === state.matches[state.current] ? CURRENT_MATCH : HIGHLIGHT;
    pen.fillRect(left, start + item * scale, right - left, Math.max(scale, 2));
  }
}

function drawNames(pen, x) {
  for (let item = Math.floor(state.first); item < Math.min(state.end, count); item++) {
    const y = yOf(item + 0.5);
    write(pen, data.ids[item], x, y);
    const after = x + pen.measureText(data.ids[item]).width + 8;
    write(pen, data.descriptions[item] ?? "", after, y, { colour: MUTED });
  }
}

// With no room for the items' names, each stretch of one cluster is named.
function drawCaptions(pen, x) {
  const { codes, captions } = state.level;
  const [scale, last] = [rowHeight(), Math.min(Math.ceil(state.end), count)];
  let start = Math.floor(state.first);
  for (let end = start + 1; end <= last; end++) {
    if (end < last && codes[end] === codes[start]) continue;
    if ((end - start) * scale >= LINE) write(pen, captions[codes[start]], x, yOf((start + end) / 2));
    start = end;
  }
}

views.push(drawTree);
explain(tree, (x, y) => {
  const row = rowAt(y);
  return row >= state.first && row < state.end ? details(Math.floor(row)) : "";
});
element("zoom-in").addEventListener("click", () => zoom(0.5));
element("zoom-out").addEventListener("click", () => zoom(2));
element("zoom-all").addEventListener("click", () => showRows(0, count));
tree.addEventListener("dblclick", (event) => zoom(0.25, rowAt(event.offsetY)));
// Until the tree is clicked, the wheel scrolls the page as usual.
tree.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && document.activeElement !== tree) return;
  event.preventDefault();
  zoom(Math.exp(clamp(event.deltaY, -100, 100) / 250), rowAt(event.offsetY));
});
tree.addEventListener("pointerleave", () => tree.blur());
tree.addEventListener("pointerdown", (event) => tree.setPointerCapture(event.pointerId));
tree.addEventListener("pointermove", (event) => {
  const rows = event.movementY / rowHeight();
  if (event.buttons) showRows(state.first - rows, state.end - rows);
});
tree.addEventListener("keydown", (event) => {
  const rows = { ArrowUp: -0.2, ArrowDown: 0.2 }[event.key] * (state.end - state.first);
  if (!rows) return;
  event.preventDefault();
  showRows(state.first + rows, state.end + rows);
});
