// The distance heatmap and the map. Each shows a sample of the items when there are many.
const distances = element("distances");
const map = element("map");
const EDGE = 14;
const PADDING = 30;

const shades = Uint8Array.from(atob(data.distances.shades), (letter) => letter.charCodeAt(0));
const side = data.distances.items.length;
const picture = Object.assign(document.createElement("canvas"), { width: side, height: side });
{
  const stops = [[8, 48, 107, 255], [66, 146, 198, 255], [255, 255, 255, 255]];
  const image = new ImageData(side, side);
  shades.forEach((shade, pixel) => {
    const [from, to] = stops.slice(shade >> 7);
    image.data.set(from.map((value, i) => value + ((to[i] - value) * (shade & 127)) / 127), 4 * pixel);
  });
  picture.getContext("2d").putImageData(image, 0, 0);
}

views.push(() => {
  const { pen, width } = prepare(distances);
  const size = width - EDGE - 1;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, EDGE, EDGE, size, size);
  pen.strokeStyle = RULE;
  pen.strokeRect(EDGE, EDGE, size, size);
  data.distances.items.forEach((item, index) => {
    const start = EDGE + Math.floor((index * size) / side);
    pen.fillStyle = colourOf(state.level, item);
    pen.fillRect(start, 0, Math.ceil(size / side), EDGE - 3);
    pen.fillRect(0, start, EDGE - 3, Math.ceil(size / side));
  });
});

explain(distances, (x, y) => {
  const { items, least, largest } = data.distances;
  const cell = (distances.clientWidth - EDGE - 1) / side;
  const [column, row] = [x, y].map((at) => Math.floor((at - EDGE) / cell));
  if (!(column in items && row in items)) return "";
  if (row === column) return details(items[row]);
  const share = shades[row * side + column] / 255;
  const distance = number(+(least + share * (largest - least)).toPrecision(2));
  const words = share < 1 ? `about ${distance}` : `${distance} or more`;
  return `${nameOf(items[row])}\n${nameOf(items[column])}\ndistance: ${words}`;
});

// The map's coordinates run from 0 to 1, on one scale for both axes.
function mapPoints() {
  const size = map.clientWidth - 2 * PADDING - EDGE;
  return data.map.items.map((item, index) => ({
    item,
    x: PADDING + EDGE + data.map.x[index] * size,
    y: PADDING + (1 - data.map.y[index]) * size - EDGE / 2,
  }));
}

function nearestPoint(x, y) {
  const away = (point) => Math.hypot(point.x - x, point.y - y);
  const nearest = mapPoints().reduce((best, point) => (away(point) < away(best) ? point : best));
  return away(nearest) < 12 ? nearest : null;
}

function drawDot(pen, { x, y }, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

// Each cluster's number goes beside its middle point, the largest first, where there is room.
function numberClusters(pen, points) {
  const clusters = state.level.classes.map(() => []);
  for (const point of points) clusters[state.level.codes[point.item]].push(point);
  const taken = [];
  const largest = clusters.slice(1).filter((members) => members.length > 1);
  for (const members of largest.sort((a, b) => b.length - a.length).slice(0, 24)) {
    const { item, x, y } = members.sort((a, b) => a.x - b.x)[members.length >> 1];
    if (taken.some(([left, up]) => Math.hypot(left - x, up - y) < 20)) continue;
    taken.push([x, y]);
    drawDot(pen, { x: x + 11, y: y - 11 }, 9, "#fffc");
    write(pen, classOf(state.level, item), x + 11, y - 11, { align: "center" });
  }
}

views.push(() => {
  const { pen, width } = prepare(map);
  const points = mapPoints();
  const radius = points.length > 300 ? 2.5 : 4.5;
  const matches = new Set(state.matches);
  const axis = { colour: MUTED, align: "center" };
  pen.strokeStyle = RULE;
  pen.strokeRect(20.5, 0.5, width - 21, width - 21);
  write(pen, "Principal coordinate 1", width / 2, width - 8, axis);
  write(pen, "Principal coordinate 2", 8, width / 2, { ...axis, upright: true });
  for (const point of points) if (matches.has(point.item)) drawDot(pen, point, radius + 5, HIGHLIGHT);
  for (const point of points) drawDot(pen, point, radius, `${colourOf(state.level, point.item)}c0`);
  numberClusters(pen, points);
});

explain(map, (x, y) => {
  const point = nearestPoint(x, y);
  return point ? details(point.item) : "";
});
map.addEventListener("click", (event) => {
  const point = nearestPoint(event.offsetX, event.offsetY);
  if (!point) return;
  showItem(point.item);
  tree.scrollIntoView({ block: "center" });
});
