// The browser of genes: a volcano, an MA plot, one gene's values by class, and the table.
"use strict";

const GENE_ROWS = 15; // that the table shows at first
const NAMED_GENES = 8;
const MARGINS = { left: 46, right: 10, top: 14, bottom: 40 };

function ticksBetween(low, high) {
  const rough = (high - low) / 5;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const ticks = [];
  for (let place = Math.ceil(low / step); place * step <= high; place++) ticks.push(Number((place * step).toPrecision(6)));
  return ticks;
}

function paddedRange(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const room = 0.06 * (high - low) || 1;
  return low <= high ? [low - room, high + room] : [0, 1];
}

// Clears a canvas and draws its axes, at the size that it has on the page. `names` stand in for the ticks along x.
function framed(canvas, xRange, yRange, xTitle, yTitle, names) {
  const { width, height } = canvas.getBoundingClientRect();
  const sharpness = Math.max(2, window.devicePixelRatio);
  Object.assign(canvas, { width: width * sharpness, height: height * sharpness });
  const pen = canvas.getContext("2d");
  const [left, right, top, bottom] = [MARGINS.left, width - MARGINS.right, MARGINS.top, height - MARGINS.bottom];
  const x = (value) => left + ((right - left) * (value - xRange[0])) / (xRange[1] - xRange[0]);
  const y = (value) => bottom - ((bottom - top) * (value - yRange[0])) / (yRange[1] - yRange[0]);
  pen.scale(sharpness, sharpness);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  Object.assign(pen, { font: "12px system-ui, sans-serif", fillStyle: "#1c2430", strokeStyle: "#8a94a3", textAlign: "center" });
  pen.stroke(new Path2D(`M${left} ${top}V${bottom}H${right}`));
  if (names) names.forEach((name, place) => pen.fillText(name, x(place), bottom + 15 + (names.length > 2 ? 14 * (place % 2) : 0), (names.length > 2 ? 1.8 : 0.95) * (x(1) - x(0))));
  else for (const tick of ticksBetween(...xRange)) pen.fillText(tick, x(tick), bottom + 15);
  pen.fillText(xTitle, (left + right) / 2, height - 6);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(yTitle, -(top + bottom) / 2, 12);
  pen.restore();
  pen.textAlign = "right";
  for (const tick of ticksBetween(...yRange)) pen.fillText(tick, left - 5, y(tick) + 4);
  pen.textAlign = "center";
  const dot = (atX, atY, radius) => new Path2D(`M${atX - radius} ${atY}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`);
  return { pen, x, y, dot, width };
}

class GeneBrowser {
  constructor(root) {
    this.data = JSON.parse(root.querySelector("script").textContent);
    for (const holder of [...this.data.parts, ...this.data.lists]) {
      for (const [name, array] of Object.entries(holder.packed)) holder[name] = unpack(array);
    }
    this.find = (name) => root.querySelector(`[data-part="${name}"]`);
    this.places = new Map(); // by canvas, where each of its points was drawn
    const menu = this.find("list");
    menu.append(...this.data.lists.map((list) => element("option", {}, list.title)));
    menu.addEventListener("change", () => this.open(menu.selectedIndex));
    this.find("search").addEventListener("input", () => this.search());
    this.find("more").addEventListener("click", () => this.fillTable(4 * this.rowLimit));
    this.find("csv").addEventListener("click", () => download(new Blob(["\uFEFF", this.csv()], { type: "text/csv" }), this.list.title, "csv"));
    this.find("copy").addEventListener("click", () => copyText(this.order.filter((gene) => this.list.listed[gene]).map((gene) => this.part.genes[gene]).join("\n")));
    for (const name of ["volcano", "ma", "values"]) {
      const canvas = this.find(name);
      canvas.addEventListener("click", (event) => {
        const point = this.pointAt(canvas, event);
        if (point < 0) return;
        if (name === "values") announce(this.describeSample(point));
        else this.choose(point);
      });
      canvas.addEventListener("mousemove", (event) => {
        const point = this.pointAt(canvas, event);
        canvas.title = point < 0 ? "" : name === "values" ? this.describeSample(point) : this.nameOf(point);
      });
      this.find(`save-${name}`).addEventListener("click", () => canvas.toBlob((png) => download(png, `${name} ${this.list.title}`, "png")));
    }
    this.open(0);
    new ResizeObserver(() => this.draw()).observe(this.find("volcano"));
  }

  nameOf(gene) {
    return this.part.symbols[gene] || this.part.genes[gene];
  }

  open(place) {
    this.list = this.data.lists[place];
    this.part = this.data.parts[this.list.part];
    const height = (gene) => (Number.isNaN(this.list.logP[gene]) ? -1 : this.list.logP[gene]);
    this.order = [...this.part.genes.keys()].sort((first, second) => height(second) - height(first));
    this.search();
  }

  // Several names may be pasted at once. A whole name comes before those that only contain it.
  search() {
    const words = this.find("search").value.toLowerCase().split(/[\s,;]+/).filter(Boolean);
    const names = (gene) => [this.part.genes[gene].toLowerCase(), this.part.symbols[gene].toLowerCase()];
    const isWhole = (gene) => names(gene).some((name) => words.includes(name));
    this.matches = this.order;
    if (words.length) {
      const holding = this.order.filter((gene) => names(gene).some((name) => words.some((word) => name.includes(word))));
      this.matches = [...holding.filter(isWhole), ...holding.filter((gene) => !isWhole(gene))];
    }
    this.fillTable(GENE_ROWS);
    this.choose(this.matches[0] ?? this.order[0]);
  }

  cells(gene) {
    const { effects, lows, logP, logFdr, listed, holds, survives, hangsOn } = this.list;
    const said = (flags) => (listed[gene] ? (flags[gene] ? "yes" : "no") : "");
    const numbers = [effects[gene], lows[gene], 2 * effects[gene] - lows[gene], 10 ** -logP[gene], 10 ** -logFdr[gene]];
    return { numbers, words: [said(holds), said(survives), this.part.samples[hangsOn[gene]] ?? ""] };
  }

  fillTable(limit) {
    this.rowLimit = limit;
    const small = (p) => (p < 0.001 ? p.toExponential(1) : p.toFixed(3));
    const rows = this.matches.slice(0, limit).map((gene) => {
      const { numbers: [effect, low, high, p, fdr], words } = this.cells(gene);
      const name = button(this.nameOf(gene), `Show ${this.nameOf(gene)}`, () => this.choose(gene));
      name.className = "link";
      const numbers = Number.isNaN(p) ? ["", "", "", ""] : [effect.toFixed(2), `${low.toFixed(2)} to ${high.toFixed(2)}`, small(p), small(fdr)];
      const id = this.part.symbols[gene] ? this.part.genes[gene] : "";
      const texts = (values) => values.map((value) => element("td", { class: "text" }, value));
      return element("tr", {}, ...texts([name]), ...numbers.map((value) => element("td", { class: "number" }, value)), ...texts([...words, id]));
    });
    this.find("rows").replaceChildren(...rows);
    this.find("more").hidden = rows.length === this.matches.length;
    const total = this.matches.length.toLocaleString("en");
    this.find("count").textContent = rows.length ? `${rows.length} of ${total} genes in ${this.list.title}` : "No tested gene has this name.";
  }

  csv() {
    // A spreadsheet would run a name that begins like a formula.
    const text = (name) => `"${name.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
    const lines = this.order.map((gene) => {
      const { numbers, words } = this.cells(gene);
      const shown = numbers.map((number) => (Number.isNaN(number) ? "" : Number(number.toPrecision(5))));
      return [text(this.part.genes[gene]), text(this.part.symbols[gene]), ...shown, ...words.map(text)].join(",");
    });
    return ["gene,symbol,log2_fold_change,low,high,p_value,fdr,holds,survives,hangs_on", ...lines, ""].join("\n");
  }

  choose(gene) {
    this.gene = gene;
    const place = this.part.shown.indexOf(gene);
    this.values = place < 0 ? [] : Array.from(valuesOfGene(this.part.values, place));
    this.find("gene").textContent = this.nameOf(gene) + (place < 0 ? ": the page holds the values of surer genes only" : "");
    this.draw();
  }

  describeSample(row) {
    return `${this.part.samples[row]}: ${this.values[row].toFixed(1)}`;
  }

  pointAt(canvas, event) {
    const distances = this.places.get(canvas).map(([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY));
    let nearest = -1, least = 16;
    distances.forEach((distance, point) => {
      if (distance < least) [nearest, least] = [point, distance];
    });
    return nearest;
  }

  draw() {
    this.drawGenes(this.find("volcano"), this.list.effects, this.list.logP, "log2 fold change", "−log10 p");
    this.drawGenes(this.find("ma"), this.part.levels, this.list.effects, `Mean ${this.data.valueTitle}`, "log2 fold change");
    this.drawValues(this.find("values"));
  }

  drawGenes(canvas, xs, ys, xTitle, yTitle) {
    const { pen, x, y, dot, width } = framed(canvas, paddedRange(xs), paddedRange(ys), xTitle, yTitle);
    const { listed, effects } = this.list;
    const places = Array.from(xs, (value, gene) => [x(value), y(ys[gene])]);
    this.places.set(canvas, places);
    for (const gene of [...this.order].reverse()) {
      pen.fillStyle = this.data.colors[listed[gene] ? (effects[gene] > 0 ? "up" : "down") : "other"];
      pen.beginPath();
      pen.arc(...places[gene], listed[gene] ? 1.8 : 1.2, 0, 2 * Math.PI);
      pen.fill();
    }
    const taken = [];
    for (const gene of [this.gene, ...this.order.slice(0, NAMED_GENES).filter((other) => listed[other])]) {
      const name = this.nameOf(gene).slice(0, 20), half = pen.measureText(name).width / 2;
      const [atX, atY] = [Math.min(Math.max(places[gene][0], MARGINS.left + half + 2), width - half), places[gene][1] - 8];
      if (Number.isNaN(atX + atY) || taken.some(([otherX, otherY, other]) => Math.abs(otherX - atX) < half + other + 4 && Math.abs(otherY - atY) < 14)) continue;
      taken.push([atX, atY, half]);
      Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
      pen.strokeText(name, atX, atY);
      pen.fillText(name, atX, atY);
    }
    Object.assign(pen, { strokeStyle: "#1c2430", lineWidth: 1.5 });
    if (taken.length && !Number.isNaN(ys[this.gene] + xs[this.gene])) pen.stroke(dot(...places[this.gene], 5));
  }

  drawValues(canvas) {
    const { codes, classes } = this.part;
    const isMany = classes.length > 12; // as the values of a measurement are
    const names = classes.map((name, code) => (isMany && code % Math.ceil(classes.length / 6) ? "" : name));
    const { pen, x, y, dot } = framed(canvas, [-0.5, classes.length - 0.5], paddedRange(this.values), "", this.data.valueTitle, names);
    const jitter = (row) => 0.5 * (((row * 0.618) % 1) - 0.5);
    const places = this.values.map((value, row) => [x(codes[row] + jitter(row)), y(value)]);
    this.places.set(canvas, places);
    places.forEach((place, row) => {
      pen.fillStyle = this.data.colors.classes[isMany ? 0 : codes[row]];
      if (!Number.isNaN(place[1])) pen.fill(dot(...place, places.length > 100 ? 2 : 4));
    });
  }
}

for (const root of document.querySelectorAll(".genes")) new GeneBrowser(root);
