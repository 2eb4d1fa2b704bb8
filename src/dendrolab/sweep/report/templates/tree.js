// The zoomable dendrogram. Nodes 0 to count - 1 are the leaves; merges follow, the root last.
const tree = element("tree");
const TOP = 80;
const BOTTOM = 38;
const STRIP = 18;
const FEWEST_ROWS = 12;
const MIXED = -1;

const root = 2 * count - 2;
const childrenOf = (node) => data.children.slice(2 * (node - count), 2 * (node - count) + 2);
const heightOf = (node) => (node < count ? 0 : data.heights[node - count]);
const firstRow = [...data.ids.keys()];
const endRow = firstRow.map((row) => row + 1);
const position = firstRow.map((row) => row + 0.5);
const parentOf = new Int32Array(root + 1);
for (let node = count; node <= root; node++) {
  const [upper, lower] = childrenOf(node);
  parentOf[upper] = parentOf[lower] = node;
  firstRow.push(firstRow[upper]);
  endRow.push(endRow[lower]);
  position.push((position[upper] + position[lower]) / 2);
}
[...data.levels, ...data.labels].forEach((strip, place) => (strip.heading = data.headings[place]));

const rowHeight = () => (tree.clientHeight - TOP - BOTTOM) / (state.end - state.first);
const yOf = (row) => TOP + (row - state.first) * rowHeight();
const rowAt = (y) => state.first + (y - TOP) / rowHeight();
const between = (first, end) => Array.from({ length: Math.ceil(end) - Math.floor(first) }, (_, i) => Math.floor(first) + i);
const rowsInView = () => between(state.first, Math.min(state.end, count));
const rowsText = () => `Rows ${number(Math.floor(state.first) + 1)} to ${number(rowsInView().at(-1) + 1)} of ${number(count)}.`;

// The one cluster below each node, or MIXED. Leaves in no cluster do not count.
function nodeCodes(level) {
  if (!level.nodes) {
    level.nodes = [...level.codes];
    for (let node = count; node <= root; node++) {
      const [upper, lower] = childrenOf(node).map((child) => level.nodes[child]);
      level.nodes.push(upper && lower && upper !== lower ? MIXED : upper || lower);
    }
  }
  return level.nodes;
}

function showRows(first, end) {
  [state.first, state.end] = fitted(first, end, FEWEST_ROWS, count);
  tree.classList.toggle("zoomed", state.end - state.first < count);
  redraw("tree");
}

function showItem(item) {
  state.cursor = item;
  showRows(item - 14, item + 15);
}

function showGroup(level, code) {
  const members = membersOf(level)[code];
  showRows(members[0], members.at(-1) + 1);
}

function zoomTree(factor, point) {
  const isInView = state.cursor !== null && state.cursor >= state.first && state.cursor < state.end;
  const row = point ? rowAt(point[1]) : isInView ? state.cursor + 0.5 : (state.first + state.end) / 2;
  showRows(...zoomed(state.first, state.end, factor, row, FEWEST_ROWS));
}

// The lowest node above every row in view; the height axis stretches to it.
function visibleRoot() {
  let node = count;
  while (node < root && (firstRow[node] > state.first || endRow[node] < state.end)) node++;
  return node;
}

// Where the strips and the names begin. A saved figure leaves out the other levels' strips.
function treeColumns(width, forPaper) {
  const strips = [...(forPaper ? [state.level] : shownLevels()), ...data.labels];
  const named = rowHeight() >= LINE;
  const leaves = Math.max(80, (named && data.descriptions.length ? 0.46 : 0.66) * width - STRIP * strips.length);
  return { strips, named, leaves, names: leaves + STRIP * strips.length + 12 };
}

function drawTree(sheet) {
  const { width, height, forPaper } = sheet;
  const { strips, named, leaves, names } = treeColumns(width, forPaper);
  const [top, tall] = [visibleRoot(), height - TOP - BOTTOM];
  const highest = heightOf(top) || 1;
  const xOf = (value) => leaves - ((leaves - 30) * value) / highest;
  drawAxis(sheet, xOf, highest, height - BOTTOM);
  strips.forEach((strip, column) => {
    const colour = strip === state.level ? INK : MUTED;
    sheet.write(strip.heading, leaves + 12 + STRIP * column, TOP - 4, { colour, upright: true });
    const itemAt = (share) => Math.floor(state.first + share * (state.end - state.first));
    sheet.strip(strip, itemAt, TOP, tall, leaves + 4 + STRIP * column, STRIP - 2);
  });
  sheet.within(0, TOP, width, tall, () => {
    if (!forPaper) drawMarks(sheet, names - 4);
    drawBranches(sheet, top, xOf);
    (named ? drawNames : drawCaptions)(sheet, names);
  });
  if (state.level.height <= highest) {
    const line = `M${xOf(state.level.height)} ${TOP - 8}v${tall + 8}`;
    sheet.add(`<path d="${line}" stroke="${INK}" stroke-dasharray="5 4"/>`);
  }
  element("rows").textContent = rowsText();
}

function drawAxis(sheet, xOf, highest, y) {
  const least = (highest * 70) / (xOf(0) - xOf(highest));
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= least);
  for (let tick = 0; tick <= highest * 1.0001; tick += step) {
    sheet.box(xOf(tick), TOP, 1, y - TOP + 4, RULE);
    sheet.write(number(tick), xOf(tick), y + 13, { colour: MUTED, anchor: "middle" });
  }
  sheet.write("Merge height", xOf(highest / 2), y + 30, { colour: MUTED, anchor: "middle" });
}

function drawBranches(sheet, top, xOf) {
  const [nodes, { colours }] = [nodeCodes(state.level), state.level];
  const [scale, start] = [rowHeight(), yOf(0)];
  const thickness = scale > 4 ? 1.5 : sheet.forPaper ? 0.75 : 1;
  const supported = [];
  const pending = [[top, top === root ? xOf(heightOf(top)) : 0]];
  while (pending.length) {
    const [node, parentX] = pending.pop();
    const tall = (endRow[node] - firstRow[node]) * scale;
    // A clade too thin to see looks the same as a leaf.
    const isTip = node < count || tall < sheet.grain;
    const [x, y] = [xOf(isTip ? 0 : heightOf(node)), start + position[node] * scale];
    const colour = colours[nodes[node]] ?? INK;
    sheet.box(parentX, y - thickness / 2, x - parentX, thickness, colour);
    if (isTip) continue;
    const children = childrenOf(node);
    const [upper, lower] = children.map((child) => clamp(start + position[child] * scale, 0, sheet.height));
    sheet.box(x - thickness / 2, upper, thickness, lower - upper, colour);
    const support = data.support[node - count];
    const hasRoom = tall > 2 * LINE && x - parentX > 24 && y > TOP + LINE && y < sheet.height;
    if (support !== null && hasRoom) supported.push([support, x, y]);
    for (const child of children) {
      if (endRow[child] > state.first && firstRow[child] < state.end) pending.push([child, x]);
    }
  }
  for (const [support, x, y] of supported) {
    sheet.write(Math.round(100 * support), x - 3, y - 7, { colour: MUTED, anchor: "end" });
  }
}

function drawMarks(sheet, left) {
  const [scale, start] = [rowHeight(), yOf(0)];
  const mark = (item, colour) => sheet.box(left, start + item * scale, sheet.width, Math.max(scale, 2), colour);
  for (const item of state.matches) if (item + 1 > state.first && item < state.end) mark(item, HIGHLIGHT);
  if (state.cursor !== null) mark(state.cursor, CURRENT_MATCH);
}

function drawNames(sheet, x) {
  for (const item of rowsInView()) {
    const y = yOf(item + 0.5);
    // Half a name would spoil a saved figure.
    if (sheet.forPaper && (y < TOP + 5 || y > sheet.height - BOTTOM - 5)) continue;
    const after = x + widthOf(shortId(item)) + 8;
    sheet.write(shortId(item), x, y);
    sheet.write(truncated(aboutItem(item), sheet.width - after), after, y, { colour: MUTED });
  }
}

// With no room for the items' names, each stretch of one cluster is named.
function drawCaptions(sheet, x) {
  const { level } = state;
  const [scale, last] = [rowHeight(), Math.min(Math.ceil(state.end), count)];
  let start = Math.floor(state.first);
  for (let end = start + 1; end <= last; end++) {
    if (end < last && level.codes[end] === level.codes[start]) continue;
    if ((end - start) * scale >= LINE) {
      sheet.write(truncated(captionOf(level, level.codes[start]), sheet.width - x), x, yOf((start + end) / 2));
    }
    start = end;
  }
}

views.tree = {
  draw: drawTree,
  size: [1000, tree.clientHeight],
  title: "the recommended tree",
  caption: () => `${rowsText()} Numbers on branches are support, in per cent.`,
  items: rowsInView,
  labelled: true,
};

// The item of the row at a point, and the level whose strip or caption is there, if any.
function targetAt(x, y) {
  const { strips, named, leaves, names } = treeColumns(tree.clientWidth);
  const row = rowAt(y);
  if (row < state.first || row >= state.end) return {};
  const strip = x < names ? strips[Math.floor((x - leaves - 4) / STRIP)] : !named && state.level;
  return { item: Math.floor(row), level: strip?.names && strip, opens: x > leaves };
}

explain(tree, (x, y) => {
  const { item, level, opens } = targetAt(x, y);
  tree.style.cursor = opens ? "pointer" : "";
  if (level) return `${captionOf(level, level.codes[item])}, ${levelName(level)}`;
  return item === undefined ? "" : details(item);
});
navigable(tree, {
  zoom: zoomTree,
  move: (_, down) => showRows(state.first - down / rowHeight(), state.end - down / rowHeight()),
  open(x, y) {
    const { item, level, opens } = targetAt(x, y);
    if (level) openGroup(level, level.codes[item]);
    else if (opens) openItem(item);
  },
});
element("zoom-in").addEventListener("click", () => zoomTree(0.5));
element("zoom-out").addEventListener("click", () => zoomTree(2));
element("zoom-all").addEventListener("click", () => showRows(0, count));
tree.addEventListener("keydown", (event) => {
  const page = Math.ceil((state.end - state.first) / 2);
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
  const isInView = state.cursor !== null && state.cursor + 1 > state.first && state.cursor < state.end;
  if (step) {
    state.cursor = isInView ? clamp(state.cursor + step, 0, count - 1) : Math.ceil(state.first);
    const shift = Math.min(state.cursor - state.first, 0) + Math.max(state.cursor + 1 - state.end, 0);
    showRows(state.first + shift, state.end + shift);
    element("found").textContent = details(state.cursor).replaceAll("\n", "; ");
  } else if (event.key === "Enter" && isInView) openItem(state.cursor);
  else return;
  event.preventDefault();
});
