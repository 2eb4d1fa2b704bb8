// The values of a feature table. Zooming in names every row and column, as does the pointer.
const heatmap = element("heatmap");
const features = data.values.columns;
const scores = decoded(data.values.shades);
const BLUE_TO_RED = rampThrough([5, 48, 97], [247, 247, 247], [160, 16, 38]);
const MOST_BANDS = 1200;
const GRID_TOP = 84;
const shown = { rows: [0, count], columns: [0, features.length] };

const shortFeature = (column) => data.values.short[column] ?? features[column];
const longest = (names) => names.reduce((most, name) => (name.length > most.length ? name : most), "");
const rowNameRoom = 1.1 * widthOf(longest(data.ids.map((_, item) => shortId(item)))) + 10;
const columnNameRoom = Math.max(80, 1.1 * widthOf(longest(features.map((_, at) => shortFeature(at)))) + 10);
const heatmapStrips = () => [state.level, ...data.labels];
const along = ([first, end], share) => first + share * (end - first);
const cellsIn = ([first, end]) => between(first, end - 1e-9);

function gridOf(width, height) {
  const left = Math.round(width / 12) + STRIP * heatmapStrips().length + 2;
  return [left, GRID_TOP, Math.max(60, width - left - rowNameRoom), height - GRID_TOP - columnNameRoom];
}

// A tree beside the cells in `range`. `box(along, up, length, rise)` takes shares of its space.
function drawOutline({ children, heights }, range, box) {
  const leaves = heights.length + 1;
  const places = between(0, leaves).map((leaf) => (leaf + 0.5 - range[0]) / (range[1] - range[0]));
  const rise = (node) => (node < leaves ? 0 : heights[node - leaves] / (heights.at(-1) || 1));
  heights.forEach((_, merge) => {
    const pair = children.slice(2 * merge, 2 * merge + 2);
    const [from, to] = pair.map((child) => clamp(places[child], 0, 1));
    const top = rise(leaves + merge);
    places.push((places[pair[0]] + places[pair[1]]) / 2);
    if (from < to) box(from, top, to - from, 0);
    for (const child of pair) if (places[child] > 0 && places[child] < 1) box(places[child], top, 0, top - rise(child));
  });
}

// Rows that share a line of pixels are averaged.
function drawScores(sheet, grid) {
  const [rows, columns] = [cellsIn(shown.rows), cellsIn(shown.columns)];
  const bands = Math.min(rows.length, MOST_BANDS);
  const canvas = painted(columns.length, bands, BLUE_TO_RED, (band, column) => {
    const [first, end] = [band, band + 1].map((at) => rows[0] + Math.floor((at * rows.length) / bands));
    let sum = 0;
    for (let row = first; row < end; row++) sum += scores[row * features.length + columns[column]];
    return Math.round(sum / (end - first));
  });
  const [top, bottom] = shown.rows.map((row) => ((row - rows[0]) * bands) / rows.length);
  const [left, right] = shown.columns.map((column) => column - columns[0]);
  sheet.cells(canvas, [left, top, right - left, bottom - top], grid);
}

// Calls `write(cell, place)` for every cell in view or, with no room, for cells at even steps.
function nameCells(range, length, write) {
  const size = length / (range[1] - range[0]);
  const step = Math.ceil(LINE / size);
  for (const cell of cellsIn(range)) {
    const place = (cell + 0.5 - range[0]) * size;
    if (cell % step === 0 && place >= 0 && place <= length) write(cell, place);
  }
  return step;
}

function drawHeatmap(sheet) {
  const grid = gridOf(sheet.width, sheet.height);
  const [x, y, width, height] = grid;
  drawScores(sheet, grid);
  const edge = x - STRIP * heatmapStrips().length - 2;
  const [wide, tall] = [edge - 4, GRID_TOP - 26];
  drawOutline(data, shown.rows, (at, up, length, rise) => {
    sheet.box(1 + wide * (1 - up), y + at * height, wide * rise + 0.75, length * height + 0.75, MUTED);
  });
  drawOutline(data.values, shown.columns, (at, up, length, rise) => {
    sheet.box(x + at * width, y - 3 - tall * up, length * width + 0.75, tall * rise + 0.75, MUTED);
  });
  heatmapStrips().forEach((strip, column) => {
    sheet.strip(strip, (share) => Math.floor(along(shown.rows, share)), y, height, edge + STRIP * column, STRIP - 2);
    sheet.write(strip.heading, edge + STRIP * column + 8, y + height + 5, { anchor: "end", upright: true, colour: MUTED });
  });
  const steps = {
    row: nameCells(shown.rows, height, (item, at) => sheet.write(shortId(item), x + width + 5, y + at)),
    column: nameCells(shown.columns, width, (column, at) => {
      sheet.write(shortFeature(column), x + at, y + height + 5, { anchor: "end", upright: true });
    }),
  };
  sheet.scale(BLUE_TO_RED, x, 9, `z-score −${data.values.limit}`, data.values.limit);
  const thinned = Object.entries(steps).filter(([, step]) => step > 1);
  views.heatmap.note = thinned.map(([what, step]) => `One ${what} in ${number(step)} is named.`).join(" ");
  if (!sheet.forPaper) element("heatmap-note").textContent = views.heatmap.note;
}

function showCells(rows, columns) {
  shown.rows = fitted(...rows, FEWEST_ROWS * 2, count);
  shown.columns = fitted(...columns, FEWEST_ROWS * 2, features.length);
  heatmap.classList.toggle("zoomed", shown.rows[1] - shown.rows[0] < count || shown.columns[1] - shown.columns[0] < features.length);
  redraw("heatmap");
}

// How far down and across the grid a point is, from 0 to 1.
function sharesAt(x, y) {
  const [left, top, width, height] = gridOf(heatmap.clientWidth, heatmap.clientHeight);
  return [(y - top) / height, (x - left) / width];
}

function zoomHeatmap(factor, point) {
  const shares = point ? sharesAt(...point) : [0.5, 0.5];
  const ranges = [shown.rows, shown.columns];
  showCells(...ranges.map((range, axis) => zoomed(...range, factor, along(range, shares[axis]), FEWEST_ROWS * 2)));
}

const moveHeatmap = (...shares) =>
  showCells(...[shown.rows, shown.columns].map((range, axis) => [along(range, shares[axis]), along(range, 1 + shares[axis])]));

views.heatmap = {
  draw: drawHeatmap,
  size: [1000, 820],
  title: "clustered heatmap",
  caption: () => `${data.values.caption}; rows follow the tree. ${views.heatmap.note}`,
  items: () => cellsIn(shown.rows),
  labelled: true,
};
explain(heatmap, (x, y) => {
  const [down, across] = sharesAt(x, y);
  if (down < 0 || down >= 1) return "";
  const item = Math.floor(along(shown.rows, down));
  if (across < 0 || across >= 1) return details(item);
  const column = Math.floor(along(shown.columns, across));
  const share = scores[item * features.length + column] / 127 - 1;
  const beyond = Math.abs(share) === 1 ? " or beyond" : "";
  return `${features[column]}: z-score ${(share * data.values.limit).toFixed(1)}${beyond}\n${details(item)}`;
});
navigable(heatmap, {
  zoom: zoomHeatmap,
  move(across, down) {
    const [, , width, height] = gridOf(heatmap.clientWidth, heatmap.clientHeight);
    moveHeatmap(-down / height, -across / width);
  },
  open(x, y) {
    const [down, across] = sharesAt(x, y);
    if (down >= 0 && down < 1 && (across < 0 || across > 1)) openItem(Math.floor(along(shown.rows, down)));
  },
});
heatmap.addEventListener("keydown", (event) => {
  const shares = { ArrowUp: [-0.2, 0], ArrowDown: [0.2, 0], ArrowLeft: [0, -0.2], ArrowRight: [0, 0.2] }[event.key];
  if (!shares) return;
  event.preventDefault();
  moveHeatmap(...shares);
});
element("heatmap-in").addEventListener("click", () => zoomHeatmap(0.5));
element("heatmap-out").addEventListener("click", () => zoomHeatmap(2));
element("heatmap-all").addEventListener("click", () => showCells([0, count], [0, features.length]));
