// Shows the gene that is typed, on the map and per cluster. gene_search.py packs the data.
(async () => {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("gene-data").textContent);
  const packed = Uint8Array.from(atob(data.arrays), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();

  let offset = 0;
  const next = (Type, length) => {
    const array = new Type(buffer, offset, length);
    offset += array.byteLength;
    return array;
  };
  const genes = data.symbols.length;
  const clusters = data.clusters.length;
  const starts = next(Uint32Array, genes + 1);
  const highest = next(Float32Array, genes);
  const means = next(Float32Array, genes * clusters);
  const places = next(Float32Array, 2 * data.cells);
  const shares = next(Uint8Array, genes * clusters);
  const [lowSteps, highSteps, levels] = [0, 1, 2].map(() => next(Uint8Array, starts[genes]));
  const cells = new Uint16Array(starts[genes]);
  for (let entry = 0; entry < cells.length; entry++) {
    cells[entry] = (entry ? cells[entry - 1] : 0) + lowSteps[entry] + 256 * highSteps[entry];
  }

  const names = [...data.symbols, ...data.ids];
  const lowerNames = names.map((name) => name.toLowerCase());
  const canvas = byId("gene-map");
  const pen = canvas.getContext("2d");
  const [xs, ys] = [0, 1].map((axis) => places.filter((_, index) => index % 2 === axis));
  const [left, right, bottom, top] = [xs, ys].flatMap((axis) => [Math.min(...axis), Math.max(...axis)]);
  const zoom = 0.94 * Math.min(canvas.width / (right - left || 1), canvas.height / (top - bottom || 1));
  const radius = Math.min(Math.max(280 / Math.sqrt(data.cells), 2), 10);

  function dot(cell, colour) {
    pen.fillStyle = colour;
    pen.beginPath();
    const x = canvas.width / 2 + zoom * (xs[cell] - (left + right) / 2);
    const y = canvas.height / 2 - zoom * (ys[cell] - (bottom + top) / 2);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  function drawMap(gene) {
    for (let cell = 0; cell < data.cells; cell++) dot(cell, "#dee2e6");
    const entries = Array.from({ length: starts[gene + 1] - starts[gene] }, (_, at) => starts[gene] + at);
    for (const entry of entries.sort((a, b) => levels[a] - levels[b])) {
      dot(cells[entry], `hsl(212 80% ${85 - 4.3 * levels[entry]}%)`);
    }
  }

  function fillTable(gene, body) {
    data.clusters.forEach((name, cluster) => {
      const share = shares[gene * clusters + cluster];
      const row = body.insertRow();
      for (const text of [name, means[gene * clusters + cluster].toFixed(2), `${share}%`]) {
        const cell = row.insertCell();
        cell.textContent = text;
        if (row.cells.length > 1) cell.className = "number";
      }
      const bar = row.insertCell().appendChild(document.createElement("div"));
      bar.className = "bar";
      bar.style.width = `${share}%`;
    });
  }

  function show() {
    const typed = byId("gene").value.trim();
    const lower = typed.toLowerCase();
    const alike = names.filter((_, index) => lowerNames[index].startsWith(lower));
    byId("gene-names").replaceChildren(...alike.sort().slice(0, 20).map((name) => new Option(name)));
    const found = names.includes(typed) ? names.indexOf(typed) : lowerNames.indexOf(lower);
    const body = byId("gene-table").tBodies[0];
    body.replaceChildren();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    if (found < 0) {
      byId("gene-status").textContent = typed && `${typed} is not in the matrix, or in too few cells.`;
      return;
    }
    const gene = found % genes;
    const some = data.cells < data.allCells ? ` The map has ${data.cells.toLocaleString("en")} of the cells.` : "";
    byId("gene-status").textContent =
      `${data.symbols[gene]}: from grey (none) to dark blue (${highest[gene].toFixed(1)}).${some}`;
    drawMap(gene);
    fillTable(gene, body);
  }

  byId("gene").value ||= data.symbols[data.first];
  byId("gene").addEventListener("input", show);
  show();
})();
