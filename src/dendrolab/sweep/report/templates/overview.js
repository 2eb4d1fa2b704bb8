// The distance heatmap and the map. Each shows a sample of the items when there are many.
const distances = element("distances");
const map = element("map");
const EDGE = 14;
const PADDING = 30;
const GREYS = rampThrough([20, 26, 33], [125, 135, 147], [255, 255, 255]);

const shades = decoded(data.distances.shades);
const side = data.distances.items.length;
const picture = painted(side, side, GREYS, (row, column) => shades[row * side + column]);
const matrixSize = (width) => width - EDGE - 26;
const sampleText = ({ items }) => `${number(items.length)} of ${counted(count, "item")}`;

views.distances = {
  draw(sheet) {
    const { items, least, largest } = data.distances;
    const size = matrixSize(sheet.width);
    const itemAt = (share) => items[Math.floor(share * side)];
    const rounded = (value) => number(+value.toPrecision(3));
    sheet.cells(picture, [0, 0, side, side], [EDGE, EDGE, size, size]);
    sheet.frame(EDGE, EDGE, size, size);
    for (const across of [true, false]) sheet.strip(state.level, itemAt, EDGE, size, 0, EDGE - 3, across);
    sheet.scale(GREYS, EDGE, sheet.height - 10, `distance ${rounded(least)}`, `${rounded(largest)} or more`);
  },
  size: [640, 640],
  title: "distances",
  caption: () => `${sampleText(data.distances)}, in the tree's order.`,
  items: () => data.distances.items,
};

function cellAt(x, y) {
  const cell = matrixSize(distances.clientWidth) / side;
  const [column, row] = [x, y].map((at) => Math.floor((at - EDGE) / cell));
  return column in data.distances.items && row in data.distances.items ? [row, column] : null;
}

explain(distances, (x, y) => {
  const { items, least, largest } = data.distances;
  if (!cellAt(x, y)) return "";
  const [row, column] = cellAt(x, y);
  if (row === column) return details(items[row]);
  const share = shades[row * side + column] / 255;
  const distance = number(+(least + share * (largest - least)).toPrecision(2));
  const words = share < 1 ? `about ${distance}` : `${distance} or more`;
  return `${nameOf(items[row])}\n${nameOf(items[column])}\ndistance: ${words}`;
});

// The map's coordinates run from 0 to 1, on one scale for both axes.
function mapPoints(width) {
  const size = width - 2 * PADDING - EDGE;
  return data.map.items.map((item, index) => ({
    item,
    x: PADDING + EDGE + data.map.x[index] * size,
    y: PADDING + (1 - data.map.y[index]) * size - EDGE / 2,
  }));
}

function nearestPoint(x, y) {
  const away = (point) => Math.hypot(point.x - x, point.y - y);
  const nearest = mapPoints(map.clientWidth).reduce((best, point) => (away(point) < away(best) ? point : best));
  return away(nearest) < 12 ? nearest : null;
}

// Each cluster's number goes beside its middle point, the largest first, where there is room.
function numberClusters(sheet, points) {
  const clusters = state.level.classes.map(() => []);
  for (const point of points) clusters[state.level.codes[point.item]].push(point);
  const taken = [];
  const largest = clusters.slice(1).filter((members) => members.length > 1);
  for (const members of largest.sort((a, b) => b.length - a.length).slice(0, 24)) {
    const { item, x, y } = members.sort((a, b) => a.x - b.x)[members.length >> 1];
    if (taken.some(([left, up]) => Math.hypot(left - x, up - y) < 20)) continue;
    taken.push([x, y]);
    sheet.dot(x + 11, y - 11, 9, "#fff", 0.8);
    sheet.write(classOf(state.level, item), x + 11, y - 11, { anchor: "middle" });
  }
}

views.map = {
  draw(sheet) {
    const { width } = sheet;
    const points = mapPoints(width);
    const radius = points.length > 300 ? 2.5 : 4.5;
    const matches = new Set(sheet.forPaper ? [] : state.matches);
    const axis = { colour: MUTED, anchor: "middle" };
    sheet.frame(20.5, 0.5, width - 21, width - 21);
    sheet.write("Principal coordinate 1", width / 2, width - 8, axis);
    sheet.write("Principal coordinate 2", 8, width / 2, { ...axis, upright: true });
    for (const { item, x, y } of points) if (matches.has(item)) sheet.dot(x, y, radius + 5, HIGHLIGHT);
    for (const { item, x, y } of points) sheet.dot(x, y, radius, colourOf(state.level, item), 0.75);
    numberClusters(sheet, points);
  },
  size: [640, 640],
  title: "principal coordinates",
  caption: () => `${sampleText(data.map)}.`,
  items: () => data.map.items,
};

explain(map, (x, y) => {
  const point = nearestPoint(x, y);
  return point ? details(point.item) : "";
});
map.addEventListener("click", (event) => {
  const point = nearestPoint(...pointIn(map, event));
  if (point) openItem(point.item);
});
