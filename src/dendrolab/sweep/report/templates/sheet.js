// Every view is drawn as SVG, on the page and in a saved figure alike.
const FONT = "Helvetica,Arial,sans-serif";
const LINE = 12;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${FONT}`;
const widthOf = (text) => ruler.measureText(text).width;
const escaped = (text) =>
  `${text}`.replace(/[\0-\x1f\ufffe\uffff]/g, " ").replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function truncated(text, room) {
  if (widthOf(text) <= room) return text;
  let kept = Math.ceil((text.length * room) / widthOf(text));
  while (kept > 0 && widthOf(`${text.slice(0, kept)}…`) > room) kept--;
  return kept > 0 ? `${text.slice(0, kept)}…` : "";
}

class Sheet {
  static clips = 0;

  // A sheet `forPaper` has finer detail, and none of the marks of a search or a cursor.
  constructor(width, height, forPaper = false) {
    Object.assign(this, { width, height, forPaper, parts: [], boxes: new Map() });
    this.grain = forPaper ? 0.25 : 1;
  }

  // Boxes of one colour become one path, in which those that look the same stand once.
  box(x, y, width, height, colour) {
    const snap = (value) => (Math.round((2 * value) / this.grain) * this.grain) / 2;
    const [left, top] = [snap(x), snap(y)];
    const across = snap(x + width) - left;
    if (!this.boxes.has(colour)) this.boxes.set(colour, new Set());
    this.boxes.get(colour).add(`M${left} ${top}h${across}v${snap(y + height) - top}h${-across}z`);
  }

  add(markup = "") {
    for (const [colour, paths] of this.boxes) this.parts.push(`<path fill="${colour}" d="${[...paths].join("")}"/>`);
    this.boxes.clear();
    this.parts.push(markup);
  }

  write(text, x, y, { colour = INK, anchor = "start", upright = false, bold = false } = {}) {
    const place = `translate(${x.toFixed(1)} ${y.toFixed(1)})${upright ? " rotate(-90)" : ""}`;
    const style = `fill="${colour}" text-anchor="${anchor}"${bold ? ' font-weight="bold"' : ""}`;
    this.add(`<text y="4" transform="${place}" ${style}>${escaped(text)}</text>`);
  }

  dot(x, y, radius, colour, opacity = 1) {
    this.add(`<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="${radius}" fill="${colour}" fill-opacity="${opacity}"/>`);
  }

  frame(x, y, width, height) {
    this.add(`<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="none" stroke="${RULE}"/>`);
  }

  // Part of a canvas, enlarged beforehand, as viewers of SVG and PDF would blur its cells.
  cells(canvas, [left, top, columns, rows], [x, y, width, height]) {
    const scale = this.forPaper ? 3 : devicePixelRatio;
    const large = make("canvas", { width: width * scale, height: height * scale });
    const pen = large.getContext("2d");
    pen.imageSmoothingEnabled = false;
    pen.drawImage(canvas, left, top, columns, rows, 0, 0, large.width, large.height);
    const place = `x="${x}" y="${y}" width="${width}" height="${height}" preserveAspectRatio="none"`;
    this.add(`<image ${place} xlink:href="${large.toDataURL()}"/>`);
  }

  within(x, y, width, height, draw) {
    const id = `clip${Sheet.clips++}`;
    const area = `<rect x="${x}" y="${y}" width="${width}" height="${height}"/>`;
    this.add(`<clipPath id="${id}">${area}</clipPath><g clip-path="url(#${id})">`);
    draw();
    this.add("</g>");
  }

  // A strip's colours, down or `across` the sheet. `itemAt` is given a share of its `length`.
  strip(strip, itemAt, start, length, edge, breadth, across = false) {
    const colourAt = (at) => colourOf(strip, itemAt((at + this.grain / 2) / length));
    for (let from = 0, to = this.grain; from < length; to += this.grain) {
      if (to + this.grain / 2 < length && colourAt(to) === colourAt(from)) continue;
      if (across) this.box(start + from, edge, to - from, breadth, colourAt(from));
      else this.box(edge, start + from, breadth, to - from, colourAt(from));
      from = to + this.grain / 2 < length ? to : length;
    }
  }

  // A colour scale whose `ramp` has 256 colours.
  scale(ramp, x, y, low, high) {
    this.write(low, x, y, { colour: MUTED });
    const left = x + widthOf(low) + 6;
    for (let step = 0; step < 32; step++) this.box(left + 4 * step, y - 5, 4, 10, `rgb(${ramp[8 * step + 4]})`);
    this.frame(left, y - 5, 128, 10);
    this.write(high, left + 134, y, { colour: MUTED });
  }

  // Entries of [text, colour, bold] in rows from `y`; returns the y below them.
  flow(entries, y) {
    let x = 0;
    for (const [text, colour, bold] of entries) {
      const shown = truncated(text, this.width - 20);
      const needed = widthOf(shown) * (bold ? 1.1 : 1) + (colour ? 14 : 0);
      if (x && x + needed > this.width) [x, y] = [0, y + 17];
      if (colour) this.box(x, y - 5, 10, 10, colour);
      this.write(shown, x + (colour ? 14 : 0), y, { bold });
      x += needed + (colour || bold ? 14 : 4);
    }
    return y + 20;
  }

  get markup() {
    this.add();
    return `<g font-family="${FONT}" font-size="12">${this.parts.join("")}</g>`;
  }
}

// 256 colours through three stops.
function rampThrough(...stops) {
  return Array.from({ length: 256 }, (_, shade) => {
    const [from, to] = stops.slice(shade >> 7);
    return from.map((value, i) => Math.round(value + ((to[i] - value) * (shade & 127)) / 127));
  });
}

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

// A canvas with a pixel for each cell, whose shade is `shadeAt(row, column)`.
function painted(columns, rows, ramp, shadeAt) {
  const image = new ImageData(columns, rows);
  image.data.fill(255);
  for (let pixel = 0; pixel < columns * rows; pixel++) {
    image.data.set(ramp[shadeAt(Math.floor(pixel / columns), pixel % columns)], 4 * pixel);
  }
  const canvas = make("canvas", { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// By the id of its element: each view's `draw(sheet)`, and what its saved figure needs.
const views = {};

function redraw(...ids) {
  for (const id of ids.length ? ids : Object.keys(views)) {
    const sheet = new Sheet(element(id).clientWidth, element(id).clientHeight);
    if (sheet.width) views[id].draw(sheet);
    element(id).innerHTML = `<svg width="${sheet.width}" height="${sheet.height}" aria-hidden="true">${sheet.markup}</svg>`;
  }
}
