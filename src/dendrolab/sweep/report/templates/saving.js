// Copying and saving. A preview such as MLflow's forbids downloads, printing and links.
const isPreview = top !== self;
const PAPER_MARGIN = 16;

function announce(text) {
  const status = element(element("panel").open ? "panel-status" : "status");
  status.textContent = text;
  clearTimeout(announce.timer);
  announce.timer = setTimeout(() => (status.textContent = ""), 6000);
}

// The clipboard's newer interface is refused in a preview.
function copy(text, message) {
  const focused = document.activeElement;
  const area = make("textarea", { value: text, className: "unseen" });
  (element("panel").open ? element("panel") : document.body).append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  focused.focus({ preventScroll: true });
  announce(copied ? message : "This browser did not allow copying.");
}

const fileName = (...parts) => [data.name, ...parts].join("_").replace(/[^\p{L}\p{N}._-]+/gu, "_");

function save(name, text) {
  if (isPreview) return copy(text, `This preview cannot save files, so ${name} was copied instead.`);
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// As in the result files, text never becomes a spreadsheet's formula.
function cellText(value) {
  const text = `${value ?? "NA"}`;
  const safe = /^'*\s*[-=+@]./s.test(text) && isNaN(+text) ? `'${text}` : text;
  return /[\t\n\r"]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

const tableText = (rows) => rows.map((row) => `${row.map(cellText).join("\t")}\n`).join("");

function fastaText(items) {
  const header = (item) => `${data.ids[item]} ${data.headers[item] ?? ""}`.trim();
  return items.map((item) => `>${header(item)}\n${data.residues[item]}\n`).join("");
}

// The classes among `items` that have a colour of their own.
function legendOf(strip, items) {
  const codes = [...new Set(items.map((item) => strip.codes[item]))];
  const own = codes.filter((code) => !PALE.includes(strip.colours[code])).sort((a, b) => !a - !b || a - b);
  const text = (code) => (strip.names ? captionOf(strip, code) : strip.classes[code]);
  const rest = codes.length - own.length;
  return [
    [strip.names ? levelName(strip) : strip.name, null, true],
    ...own.map((code) => [text(code), strip.colours[code]]),
    ...(rest ? [[`${number(rest)} more in pale colours`, null]] : []),
  ];
}

// A view as it is now, under a title and over its legend and method.
function figureOf(id) {
  const { draw, size, title, caption, items, labelled } = views[id];
  const sheet = new Sheet(...size, true);
  draw(sheet);
  sheet.write(truncated(`${data.name}: ${title}`, sheet.width / 1.1), 0, -16, { bold: true });
  let y = sheet.height + 16;
  for (const strip of [state.level, ...(labelled ? data.labels : [])]) y = sheet.flow(legendOf(strip, items()), y);
  y = sheet.flow(`${caption()} Method: ${data.method}.`.split(" ").map((word) => [word]), y);
  const [width, height] = [sheet.width + 2 * PAPER_MARGIN, y + 36];
  const spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"';
  return (
    `<svg ${spaces} width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">` +
    `<rect width="${width}" height="${height}" fill="#fff"/>` +
    `<g transform="translate(${PAPER_MARGIN} 36)">${sheet.markup}</g></svg>\n`
  );
}

// The browser's own PDF keeps lines and text as such, and embeds the fonts for any script.
function printFigure(name, svg) {
  if (isPreview) return announce("This preview cannot print. Download report.html and open it.");
  const paper = make("div", { id: "paper", innerHTML: svg });
  const [width, height] = ["width", "height"].map((side) => +paper.firstChild.getAttribute(side));
  paper.append(make("style", {}, `@page { size: ${width}px ${height + 1}px; margin: 0; }`));
  document.body.append(paper);
  const { title } = document;
  document.title = name;
  const restore = () => {
    paper.remove();
    document.title = title;
  };
  addEventListener("afterprint", restore, { once: true });
  print();
}

function addSaveButtons(controls, name, svg) {
  const asPdf = action("Save PDF", () => printFigure(name(), svg()));
  asPdf.title = "In the print dialog, choose Save as PDF";
  controls.append(action("Save SVG", () => save(`${name()}.svg`, svg())), asPdf);
}

for (const { id } of document.querySelectorAll(".view")) {
  const name = () => fileName(id, state.level.file ?? state.level.name);
  addSaveButtons(element(id).closest("section").querySelector(".controls"), name, () => figureOf(id));
}
for (const image of document.querySelectorAll("figure img[src^='data:image/svg']")) {
  const controls = make("div", { className: "controls" });
  const name = () => fileName(...image.closest("section").querySelector("h2").textContent.toLowerCase().match(/\w+/g));
  image.before(controls);
  addSaveButtons(controls, name, () => new TextDecoder().decode(decoded(image.src.split(",")[1])));
}
element("copy-methods").addEventListener("click", () => {
  copy(element("methods-text").textContent, "The paragraph was copied.");
});
if (isPreview) for (const link of document.querySelectorAll("#files a")) link.removeAttribute("href");
