// A group opened to its members, or an item opened to its groups and neighbours.
const panel = element("panel");
const FIRST_MEMBERS = 300;
const TREE_NEIGHBOURS = 5;

const itemLink = (item) => action(data.ids[item], () => openItem(item), "link");
const swatch = (colour) => make("span", { className: "swatch", style: `background: ${colour}` });
const shownLevels = () => [...new Set([...data.levels, state.level])];

function htmlTable(headings, rows) {
  const body = make("tbody", {});
  for (const cells of rows) body.append(make("tr", {}, ...cells.map((cell) => make("td", {}, ...[cell].flat()))));
  const head = make("tr", {}, ...headings.map((text) => make("th", {}, text)));
  return make("table", {}, make("thead", {}, head), body);
}

function showPanel(title, ...parts) {
  element("panel-title").replaceChildren(...title);
  element("panel-body").replaceChildren(...parts);
  element("panel-status").textContent = "";
  element("tip").hidden = true;
  if (!panel.open) panel.showModal();
  element("panel-body").scrollTop = 0;
  element("panel-title").focus();
}

function treeButton(show) {
  return action("Show in the tree", () => {
    panel.close();
    show();
    tree.scrollIntoView({ block: "center" });
    tree.focus({ preventScroll: true });
  });
}

// What is known of items besides their groups, as [heading, value of an item].
function facts() {
  const { lengths, descriptions, genes, species } = data;
  const own = Object.entries({ length: lengths, description: descriptions, gene: genes, species });
  return [
    ...own.filter(([, values]) => values.length).map(([name, values]) => [name, (item) => values[item]]),
    ...data.labels.map((strip) => [strip.name, (item) => (strip.codes[item] ? classOf(strip, item) : "")]),
  ];
}

function itemRows(level, items) {
  const columns = [
    ["id", (item) => data.ids[item]],
    [level.file ?? level.name, (item) => classOf(level, item)],
    ...(level.support.length ? [["support", (item) => level.support[item]]] : []),
    ...facts(),
  ];
  return [columns.map(([name]) => name), ...items.map((item) => columns.map(([, of]) => of(item)))];
}

function groupSummary(level, code) {
  const parts = [counted(membersOf(level)[code].length, "member")];
  if (level.firmness[code] != null) parts.push(`support ${level.firmness[code].toFixed(2)}`);
  if (level.identity[code] != null) {
    parts.push(`typically ${level.identity[code]}% identical over ${level.coverage[code]}% of their length`);
  }
  return parts.join(", ");
}

function openGroup(level, code, most = FIRST_MEMBERS) {
  const items = membersOf(level)[code];
  const name = fileName(level.file ?? level.name, code ? `cluster_${level.classes[code]}` : "unassigned");
  const table = () => tableText(itemRows(level, items));
  const names = () => items.map((item) => `${data.ids[item]}\n`).join("");
  const actions = [
    action("Copy names", () => copy(names(), "The names were copied.")),
    action("Copy table", () => copy(table(), "The table was copied.")),
    action("Save table", () => save(`${name}.tsv`, table())),
  ];
  if (data.residues.length) {
    actions.push(action("Copy FASTA", () => copy(fastaText(items), "The sequences were copied.")));
    actions.push(action("Save FASTA", () => save(`${name}.fasta`, fastaText(items))));
  } else if (data.lengths.length) {
    actions.push(make("span", { className: "hint" }, "Too large for FASTA here; use dendrolab export."));
  }
  const [[, , ...headings], ...rows] = itemRows(level, items.slice(0, most));
  const cells = rows.map(([, , ...values], at) => [itemLink(items[at]), ...values.map((value) => value ?? "–")]);
  const more = action(`Show all ${number(items.length)}`, () => openGroup(level, code, items.length));
  showPanel(
    [swatch(level.colours[code]), `${groupName(level, code)} (${levelName(level)})`],
    make("p", {}, `${groupSummary(level, code)}.`),
    make("div", { className: "controls" }, ...actions, treeButton(() => showGroup(level, code))),
    htmlTable(["id", ...headings], cells),
    items.length > most ? make("p", {}, more) : "",
  );
}

// Where not all distances were measured: the items that one joins first, as `data.nearest` has.
function neighboursInTree(item) {
  const found = [];
  for (let node = item; node < root && found.length < 2 * TREE_NEIGHBOURS; node = parentOf[node]) {
    const other = childrenOf(parentOf[node]).find((child) => child !== node);
    for (let row = firstRow[other]; row < endRow[other] && found.length < 2 * TREE_NEIGHBOURS; row++) {
      found.push(row, heightOf(parentOf[node]));
    }
  }
  return found;
}

function neighbourTable(item) {
  const nearest = data.nearest[item] ?? neighboursInTree(item);
  if (!nearest.length) return make("p", {}, "It has no significant relative in this set.");
  const { level } = state;
  const rows = [];
  for (let at = 0; at < nearest.length; at += 2) {
    const other = nearest[at];
    rows.push([[itemLink(other), ` ${aboutItem(other)}`], number(nearest[at + 1]), groupName(level, level.codes[other])]);
  }
  return htmlTable(["id", data.nearest[item] ? "distance" : "merge height", levelName(level)], rows);
}

function openItem(item) {
  const known = facts().filter(([, of]) => of(item) !== "");
  const groups = shownLevels().map((level) => {
    const code = level.codes[item];
    const link = action(captionOf(level, code), () => openGroup(level, code), "link");
    return [level.title ?? level.name, [swatch(level.colours[code]), link], level.support[item]?.toFixed(2) ?? "–"];
  });
  const sequence = action("Copy FASTA", () => copy(fastaText([item]), "The sequence was copied."));
  showPanel(
    [data.ids[item]],
    make("dl", {}, ...known.flatMap(([name, of]) => [make("dt", {}, name), make("dd", {}, of(item))])),
    make("div", { className: "controls" }, data.residues.length ? sequence : "", treeButton(() => showItem(item))),
    make("h3", {}, "Its groups"),
    htmlTable(["level", "group", "its support"], groups),
    make("h3", {}, "Nearest neighbours"),
    neighbourTable(item),
  );
}

element("panel-close").addEventListener("click", () => panel.close());
// The second click of a double click must not close what the first opened.
panel.addEventListener("click", (event) => event.target === panel && event.detail < 2 && panel.close());
