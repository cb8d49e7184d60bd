// A block of pictures with its controls and legend. A sample that is chosen in one block is marked in all.
"use strict";

const MOST_SVG_POINTS = 2500; // in a picture; beyond, WebGL draws them
const MOST_POINTS_WITHOUT_WEBGL = 10000;
const MOST_WEBGL_PICTURES = 6; // on a page: each takes two of the browser's 16 contexts, and so does saving one
const MOST_POINTS_SIDE_BY_SIDE = 300000;
const MOST_NAMED = 150;
const NAMED_AT_FIRST = 16;
const MOST_MARKED_WITH_NAMES = 12;
const MOST_SUGGESTIONS = 20;

const galleries = [];
let nFields = 0;

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

// The order of drawing. Files are often sorted by class, and the last class would hide the others. The seed is fixed,
// so that a page always looks the same.
function shuffledRows(nSamples) {
  const rows = [...Array(nSamples).keys()];
  let state = 1;
  for (let last = nSamples - 1; last > 0; last--) {
    state = (state * 48271) % 2147483647;
    const other = state % (last + 1);
    [rows[last], rows[other]] = [rows[other], rows[last]];
  }
  return rows;
}

function field(title, control, onChange) {
  control.id = `field_${nFields++}`;
  control.addEventListener("change", onChange);
  return element("div", { class: "field" }, element("label", { for: control.id }, title), control);
}

function toggle(title, isOn, onChange) {
  const box = element("input", { type: "checkbox" });
  box.checked = isOn;
  box.addEventListener("change", () => onChange(box.checked));
  return element("label", { class: "switch" }, box, title);
}

class Gallery {
  constructor(node, nGalleries) {
    const data = JSON.parse(node.querySelector("script").textContent);
    const { names, style } = data;
    Object.assign(this, { node, names, chosen: null, panels: [], angles: { azimuth: -0.6, elevation: 0.4 } });
    this.pictures = data.pictures.map((picture, index) => ({ ...picture, index, chosenAxes: [0, 1, 2] }));
    this.colourings = data.colourings.map((description) => new Colouring(description, style));
    this.shortNames = data.shortNames ?? names;
    this.marked = new Map(data.marked);
    this.allGenes = data.allGenes;
    this.style = style;
    this.markedTitle = data.markedTitle;
    this.neighbors = data.neighbors && unpack(data.neighbors);
    this.dimension = this.pictures[0].onlyIn ?? 2;
    this.showsMarks = true;
    this.showsNames = names.length <= NAMED_AT_FIRST;

    this.shuffledRows = shuffledRows(names.length);
    this.usesWebGL = names.length > MOST_SVG_POINTS && hasWebGL();
    this.rows = this.usesWebGL
      ? this.shuffledRows
      : this.shuffledRows.filter((row, place) => place < MOST_POINTS_WITHOUT_WEBGL || this.marked.has(row));
    const mostWithContexts = Math.min(MOST_WEBGL_PICTURES / nGalleries, MOST_POINTS_SIDE_BY_SIDE / names.length);
    this.mostSideBySide = names.length > MOST_SVG_POINTS ? Math.max(1, Math.floor(mostWithContexts)) : Infinity;

    const named = (name) => this.colourings.find((colouring) => colouring.name === name);
    const shaping = named(data.shape);
    this.look = new Look(style, names.length, named(data.color) ?? this.colourings[0], shaping?.canShape ? shaping : undefined);

    this.status = element("p", { class: "found note", role: "status" });
    this.neighborList = element("div", { class: "neighbors note" }, element("h3", {}, "Its true neighbours, the nearest first"), element("ol"));
    this.grid = element("div", { class: "panels" });
    this.legend = element("div", { class: "legend", role: "group", "aria-label": "Legend" });
    node.replaceChildren(this.controls(), this.status, element("div", { class: "stage" }, this.legend, this.grid), this.neighborList);
    if (this.rows.length < names.length) {
      const [drawn, all] = [this.rows, names].map(({ length }) => length.toLocaleString("en"));
      node.append(element("p", { class: "note" }, `This browser has no WebGL, so ${drawn} of the ${all} samples are drawn. Saved figures have all.`));
    }
    this.offerPictures();
    this.showStatus();
    new ResizeObserver(() => requestAnimationFrame(() => this.fitToWidth())).observe(this.grid);
    node.setAttribute("aria-busy", false);
  }

  controls() {
    const controls = element("div", { class: "controls" });
    this.pictureMenu = element("select");
    controls.append(field("Picture", this.pictureMenu, () => this.showPictures()));
    const hasFlat = this.pictures.some(({ onlyIn }) => onlyIn !== 3);
    if (hasFlat && this.pictures.some(({ onlyIn, axes }) => onlyIn !== 2 && axes.length >= 3)) {
      const menu = element("select", {}, ...[2, 3].map((n) => new Option(`${n}-D`, n, false, n === this.dimension)));
      controls.append(field("View", menu, () => {
        this.dimension = Number(menu.value);
        this.offerPictures();
        this.showStatus();
      }));
      controls.lastChild.classList.add("short");
    }
    if (this.colourings.length) controls.append(this.columnMenu("Colour", "colouring", "One colour", this.colourings));
    if (this.colourings.length && this.allGenes) controls.append(this.geneField(controls.lastChild.querySelector("select")));
    const shapings = this.colourings.filter((colouring) => colouring.canShape);
    if (shapings.length) controls.append(this.columnMenu("Shape", "shaping", "Automatic", shapings));
    controls.append(this.searchField());
    if (this.names.length <= MOST_NAMED) {
      controls.append(toggle("Names", this.showsNames, (isOn) => {
        this.showsNames = isOn;
        for (const panel of this.panels) panel.drawChoice();
      }));
    }
    if (this.marked.size) {
      controls.append(toggle(`Ring ${this.markedTitle} samples`, true, (isOn) => {
        this.showsMarks = isOn;
        this.restyle();
      }));
    }
    return controls;
  }

  columnMenu(title, role, noColumn, columns) {
    const menu = element("select", {}, new Option(noColumn, -1));
    for (const group of new Set(columns.map((column) => column.group))) {
      const members = columns.filter((column) => column.group === group);
      const options = members.map((column) => new Option(column.name, columns.indexOf(column), false, column === this.look[role]));
      menu.append(element("optgroup", { label: group }, ...options));
    }
    return field(title, menu, () => {
      this.look[role] = columns[menu.value];
      if (role === "colouring") this.look.picked.clear();
      this.restyle();
      this.showStatus();
    });
  }

  // A gene that is typed joins the menu of colours.
  geneField(menu) {
    const { gene: ids, symbol: symbols, values } = this.allGenes;
    const suggestions = element("datalist", { id: `genes_${nFields}` });
    const input = element("input", { type: "text", list: suggestions.id, placeholder: "Name or ID", autocomplete: "off" });
    const nameOf = (gene) => symbols[gene] || ids[gene];
    const where = (isMatch) => [...ids.keys()].filter((gene) => [ids[gene], symbols[gene]].some((name) => isMatch(name.toLowerCase())));
    const typed = () => input.value.trim().toLowerCase();
    input.addEventListener("input", () => {
      suggestions.replaceChildren(...where((name) => name.startsWith(typed())).slice(0, MOST_SUGGESTIONS).map((gene) => new Option("", nameOf(gene))));
    });
    const box = field("Colour by a gene", input, () => {
      const [gene] = typed() ? where((name) => name === typed() || name.split(";").includes(typed())) : [];
      if (gene === undefined) return typed() && this.status.replaceChildren(`The page has no gene “${input.value}”. It may have too few reads, or vary too little.`);
      const array = valuesOfGene(values, gene);
      const limits = [Math.min, Math.max].map((end) => array.reduce((soFar, value) => end(soFar, value)));
      const description = { name: nameOf(gene), group: "Genes", values: [{ array }], classes: null, limits, high_on_top: true };
      menu.append(new Option(description.name, this.colourings.push(new Colouring(description, this.style)) - 1, false, true));
      menu.dispatchEvent(new Event("change"));
    });
    box.append(suggestions);
    return box;
  }

  searchField() {
    const suggestions = element("datalist", { id: `names_${nFields}` });
    this.search = element("input", { type: "search", list: suggestions.id, placeholder: "Name", autocomplete: "off" });
    const matches = () => {
      const text = this.search.value.trim().toLowerCase();
      const rows = [...this.names.keys()].filter((row) => this.names[row].toLowerCase().includes(text));
      const exact = rows.find((row) => this.names[row] === this.search.value);
      return { rows, exact: exact ?? rows.find((row) => this.names[row].toLowerCase() === text) };
    };
    this.search.addEventListener("input", () => {
      const { rows, exact } = matches();
      suggestions.replaceChildren(...rows.slice(0, MOST_SUGGESTIONS).map((row) => new Option("", this.names[row])));
      this.choose(exact ?? null, { isTyping: true });
      if (!rows.length) this.status.replaceChildren(`No sample's name contains “${this.search.value}”.`);
    });
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !this.search.value.trim()) return;
      const { rows, exact } = matches();
      if (rows.length) this.choose(exact ?? rows[0], { isSought: true });
    });
    const box = field("Find a sample", this.search, null);
    box.append(suggestions);
    return box;
  }

  // The menu offers the pictures of this view side by side, as many at once as can be drawn, and then each alone.
  offerPictures() {
    const pictures = this.pictures.filter(({ onlyIn }) => (onlyIn ?? this.dimension) === this.dimension);
    const before = this.pictureMenu.selectedOptions[0]?.text;
    this.choices = [];
    for (let first = 0; first < pictures.length; first += this.mostSideBySide) {
      const shown = pictures.slice(first, first + this.mostSideBySide);
      const title = shown.length === pictures.length ? "All, side by side" : `${first + 1} to ${first + shown.length} of ${pictures.length}`;
      if (shown.length > 1) this.choices.push({ title, shown });
    }
    this.choices.push(...pictures.map((picture) => ({ title: picture.title, shown: [picture] })));
    this.pictureMenu.replaceChildren(...this.choices.map(({ title }) => new Option(title)));
    this.pictureMenu.selectedIndex = Math.max(0, this.choices.findIndex(({ title }) => title === before));
    this.pictureMenu.parentNode.hidden = this.pictures.length === 1;
    this.showPictures();
  }

  showPictures() {
    for (const plot of this.grid.querySelectorAll(".js-plotly-plot")) release(plot);
    this.panels = this.choices[this.pictureMenu.selectedIndex].shown.map((picture) => new Panel(this, picture));
    this.grid.dataset.count = this.panels.length;
    this.grid.replaceChildren(...this.panels.map((panel) => panel.node));
    this.restyle();
  }

  keys(picture) {
    const keys = this.look.keys(picture);
    if (this.showsMarks && this.marked.size) {
      keys.push({ title: "", entries: [{ name: this.markedTitle, color: MARK, symbol: "circle-open" }] });
    }
    return keys;
  }

  restyle() {
    this.legend.replaceChildren(...this.keys(this.panels[0].picture).map((key) => legendPart(key, this.look, () => this.draw())));
    this.draw();
  }

  draw() {
    for (const panel of this.panels) panel.draw();
  }

  fitToWidth() {
    if (matchMedia("print").matches) return;
    for (const panel of this.panels) if (panel.frame.clientWidth !== panel.drawnWidth) panel.draw();
  }

  turnBy(azimuth, elevation) {
    this.angles.azimuth += azimuth;
    this.angles.elevation = Math.max(0, Math.min(Math.PI / 2, this.angles.elevation + elevation));
  }

  // What the panels share of a scene. In a small picture, names that nobody asked for would cover too much.
  scene({ isSmall }) {
    const { look, names, shortNames, rows, chosen } = this;
    const marked = this.showsMarks ? [...this.marked.keys()] : [];
    const labelled = new Set([
      ...(chosen === null ? [] : [chosen]),
      ...(marked.length <= MOST_MARKED_WITH_NAMES && !isSmall ? marked : []),
      ...(this.showsNames ? rows : []),
    ]);
    return { look, names, shortNames, rows, chosen, marked, neighbors: this.trueNeighbors(), labelled: [...labelled] };
  }

  trueNeighbors() {
    if (this.chosen === null || !this.neighbors) return [];
    const count = this.neighbors.length / this.names.length;
    return [...this.neighbors.subarray(this.chosen * count, (this.chosen + 1) * count)].filter((row) => row >= 0);
  }

  describe(picture, row, columns = this.look.columns) {
    const flag = this.marked.has(row) ? [this.marked.get(row)] : [];
    return [this.names[row], ...columns.map((column) => column.describe(picture, row)), ...flag];
  }

  choose(row, { isTyping = false, isSought = isTyping } = {}) {
    const name = row === null ? null : this.names[row];
    for (const gallery of galleries) {
      const own = gallery === this ? row : gallery.names.indexOf(name); // names may repeat, so a click keeps its row
      const chosen = own === -1 ? null : own;
      if (gallery !== this || !isTyping) gallery.search.value = chosen === null ? "" : name;
      if (chosen !== gallery.chosen) {
        gallery.chosen = chosen;
        for (const panel of gallery.panels) panel.showChosen(chosen, { isSought });
      }
      gallery.showStatus();
    }
  }

  showStatus() {
    this.neighborList.hidden = true;
    if (this.chosen === null) {
      const click = this.neighbors ? "see its true neighbours" : "mark it in every picture";
      const zoom = IS_TOUCH_SCREEN ? "Zoom in to move the picture by dragging." : "Drag to zoom.";
      const drag = this.dimension === 3 ? "Drag to turn." : zoom;
      const hint = `Click a sample to ${click}, or a class in the legend to bring it forward. ${drag}`;
      this.status.replaceChildren(element("span", { class: "hint" }, hint));
      return;
    }
    const columns = this.look.columns.filter((column) => column.values.length === 1);
    const [name, ...details] = this.describe(this.pictures[0], this.chosen, columns);
    const neighbors = this.trueNeighbors();
    if (neighbors.length) details.push(`lines lead to its ${neighbors.length} true neighbours`);
    this.status.replaceChildren(element("b", {}, name), details.map((detail) => ` · ${detail}`).join(""));
    const items = neighbors.map((row) => {
      const [own, ...described] = this.describe(this.pictures[0], row, columns);
      return element("li", {}, element("button", { type: "button", class: "link", "data-action": "find" }, own), ` ${described.join(" · ")}`);
    });
    this.neighborList.hidden = !items.length;
    this.neighborList.lastChild.replaceChildren(...items);
  }
}

actions.find = (source) => {
  const gallery = galleries.find(({ names }) => names.includes(source.textContent));
  if (!gallery) return;
  gallery.choose(gallery.names.indexOf(source.textContent), { isSought: true });
  gallery.search.focus({ preventScroll: true });
  gallery.node.scrollIntoView();
};

const galleryNodes = document.querySelectorAll(".gallery");
for (const node of galleryNodes) galleries.push(new Gallery(node, galleryNodes.length));
