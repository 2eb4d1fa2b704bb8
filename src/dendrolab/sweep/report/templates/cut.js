// The slider that cuts the tree anywhere. A cut becomes a level of its own until another is chosen.
const slider = element("cut");
const STABLE_RANGES = 5;
const LEAST_RANGE = 0.02;
const highestMerge = heightOf(root);

// The heights between which the tree falls into k groups.
const rangeOf = (k) => [heightOf(root - k + 1), k > 1 ? heightOf(root - k + 2) : highestMerge];
const groupsAt = (height) => 1 + data.heights.filter((merge) => merge > height).length;

// A group that a level has too keeps its colour, name and measures.
function knownGroup(first, end) {
  for (const level of [...data.levels].sort((a, b) => (b.name === data.headline) - (a.name === data.headline))) {
    const code = level.codes[first];
    const members = membersOf(level)[code];
    if (code && members.length === end - first && members[0] === first && members.at(-1) === end - 1) return [level, code];
  }
  return [];
}

function cutInto(k, height) {
  const tops = [];
  for (let node = 0; node <= root - k + 1; node++) if (node === root || parentOf[node] > root - k + 1) tops.push(node);
  const sizeOf = (node) => endRow[node] - firstRow[node];
  tops.sort((a, b) => sizeOf(b) - sizeOf(a) || firstRow[a] - firstRow[b]);
  const cut = { name: "cut", heading: "cut", title: `cut into ${counted(k, "group")}`, file: `cut_${k}`, height };
  Object.assign(cut, { codes: Array(count), classes: ["0"], colours: [NEUTRAL], names: [""], support: [] });
  Object.assign(cut, { firmness: [], identity: [], coverage: [] });
  const spare = [...data.spare];
  tops.forEach((node, index) => {
    const [level, code] = knownGroup(firstRow[node], endRow[node]);
    cut.codes.fill(index + 1, firstRow[node], endRow[node]);
    cut.classes.push(`${index + 1}`);
    cut.colours.push(level && !PALE.includes(level.colours[code]) ? level.colours[code] : spare.shift());
    for (const key of ["names", "firmness", "identity", "coverage"]) cut[key][index + 1] = level?.[key][code];
  });
  [...new Set(cut.codes)].forEach((code, turn) => (cut.colours[code] ??= PALE[turn % PALE.length]));
  return cut;
}

function listCut(cut) {
  const members = membersOf(cut);
  const rows = cut.classes.slice(1, FIRST_MEMBERS + 1).map((_, index) => [
    [swatch(cut.colours[index + 1]), action(groupName(cut, index + 1), () => openGroup(cut, index + 1), "link")],
    number(members[index + 1].length),
  ]);
  element("cut-groups")?.replaceChildren(htmlTable([`The tree, ${cut.title}`, "Size"], rows));
}

function showCut(k, height = (rangeOf(k)[0] + rangeOf(k)[1]) / 2) {
  const cut = cutInto(k, height);
  const [low, high] = rangeOf(k);
  slider.value = height;
  element("cut-k").value = k;
  element("cut-note").textContent =
    low === high && k > 1 && k < count ? "This cut falls among merges of equal height." : `Height ${number(+height.toPrecision(3))}.`;
  listCut(cut);
  chooseLevel(cut);
}

function markStableRanges() {
  const share = (k) => (rangeOf(k)[1] - rangeOf(k)[0]) / highestMerge;
  const wide = between(2, count).filter((k) => share(k) >= LEAST_RANGE);
  for (const k of wide.sort((a, b) => share(b) - share(a)).slice(0, STABLE_RANGES).sort((a, b) => a - b)) {
    const [low, high] = rangeOf(k).map((height) => number(+height.toPrecision(3)));
    const mark = action(number(k), () => showCut(k));
    mark.title = mark.ariaLabel = `${counted(k, "group")}, from height ${low} to ${high}`;
    mark.style = `right: ${(100 * rangeOf(k)[0]) / highestMerge}%; width: ${100 * share(k)}%`;
    element("stable").append(mark);
  }
}

slider.value = slider.max = highestMerge;
element("cut-k").max = count;
markStableRanges();
slider.addEventListener("input", () => showCut(groupsAt(+slider.value), +slider.value));
element("cut-k").addEventListener("input", ({ target }) => target.value && target.validity.valid && showCut(+target.value));
element("cut-save").addEventListener("click", () => {
  const { level } = state;
  save(`${fileName(level.file ?? level.name)}.tsv`, tableText(itemRows(level, [...data.ids.keys()])));
});
