// One picture on the page: its plot, caption and buttons, and the mouse and keys that move it.
"use strict";

const PLOT_CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false, typesetMath: false };
const RADIANS_PER_PIXEL = 0.01;
const MOVING_SVG_POINTS = 600; // while a picture is being turned
const MOVING_WEBGL_POINTS = 5000;
const IS_TOUCH_SCREEN = matchMedia("(pointer: coarse)").matches; // where dragging must scroll the page, not zoom
const TAP_REACH = 20; // pixels
const DOUBLE_TAP_MS = 350;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 0.7, "=": 0.7, "-": 1 / 0.7 };

// Browsers allow about 16 WebGL contexts and then drop the oldest, so none may wait for the garbage collector.
function release(plot) {
  const contexts = [...plot.querySelectorAll("canvas")].map((canvas) => canvas.__data__?.regl?._gl);
  Plotly.purge(plot);
  for (const context of contexts) context?.getExtension("WEBGL_lose_context")?.loseContext();
}

// For printing, where the page is laid out anew and no script runs.
function makeScalable(plot) {
  const { width, height } = plot.layout;
  for (const layer of plot.querySelectorAll(".main-svg")) layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
}

class Panel {
  constructor(gallery, picture) {
    Object.assign(this, { gallery, picture, zoom: null });
    this.isTurned = gallery.dimension === 3 && picture.axes.length >= 3;
    this.plot = element("div", { class: "samples" });
    this.overlay = element("div", { class: "overlay" });
    this.frame = element("div", { class: this.isTurned ? "plot turns" : "plot", tabindex: 0, role: "application" });
    this.frame.append(this.plot, this.overlay);
    this.resetButton = button("Zoom out", `Show all of ${picture.title}`, () => {
      this.zoomTo(null);
      this.frame.focus();
    });
    const zoomButtons = IS_TOUCH_SCREEN && !this.isTurned ? [button("Zoom in", `Zoom into ${picture.title}`, () => this.zoomBy(0.5))] : [];
    const saveButtons = ["SVG", "PNG"].map((format) =>
      button(format, `Save ${picture.title} as ${format}`, () => this.save(format.toLowerCase())),
    );
    const moves = this.isTurned ? "Arrow keys turn the picture." : "+ and − zoom, arrow keys move, 0 shows all.";
    const footer = element(
      "div", {},
      element("p", { class: "note keys" }, moves),
      element("div", { class: "tools" }, ...this.axisMenus(), element("span", { class: "saves" }, ...saveButtons), ...zoomButtons, this.resetButton),
      ...picture.notes.map((note) => element("p", { class: "note" }, note)),
      ...this.axisGenes(),
    );
    const caption = element("figcaption", {}, element("b", {}, picture.title), " ", element("span", {}, picture.caption));
    this.node = element("figure", { class: "picture" }, caption, this.frame, footer);
    this.frame.addEventListener("keydown", (event) => this.onKey(event));
    this.frame.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.awaitTap(event);
      if (this.isTurned) this.startTurning(event);
    });
  }

  get axes() {
    return this.picture.chosenAxes.slice(0, this.isTurned ? 3 : 2);
  }

  axisMenus() {
    const { chosenAxes, axisTitles, title } = this.picture;
    if (axisTitles.length <= this.axes.length) return [];
    const menus = this.axes.map((axis, place) => {
      const options = axisTitles.map((text, index) => new Option(text, index, false, index === axis));
      const menu = element("select", { "aria-label": `${"XYZ"[place]} axis of ${title}` }, ...options);
      menu.addEventListener("change", () => {
        const holder = chosenAxes.indexOf(menu.selectedIndex);
        if (holder >= 0) chosenAxes[holder] = chosenAxes[place]; // swap, so that no axis is shown twice
        chosenAxes[place] = menu.selectedIndex;
        menus.forEach((other, index) => (other.selectedIndex = chosenAxes[index]));
        this.zoomTo(null);
      });
      return menu;
    });
    return menus;
  }

  axisGenes() {
    const { axisGenes, axisTitles } = this.picture;
    const lists = axisGenes.map((genes, axis) =>
      element(
        "div", {},
        element("b", {}, axisTitles[axis]), " ",
        button("Copy", `Copy the genes of ${axisTitles[axis]}`, () => copyText(genes.map(([, id]) => id).join("\n"))),
        element("ul", {}, ...genes.map(([line]) => element("li", {}, line))),
      ),
    );
    const summary = element("summary", {}, "Genes along the axes");
    return lists.length ? [element("details", { class: "note" }, summary, element("div", { class: "axis-genes" }, ...lists))] : [];
  }

  scene({ isSmall = false } = {}) {
    const { picture, gallery, zoom } = this;
    const axes = this.axes.map((axis) => unpack(picture.axes[axis]));
    const titles = this.axes.map((axis) => picture.axisTitles[axis]);
    const view = this.isTurned ? turnedView(axes, titles, gallery.angles) : flatView(axes, titles);
    return { ...gallery.scene({ isSmall }), picture, view, zoom };
  }

  figure({ isMoving = false } = {}) {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const scene = this.scene({ isSmall: width < 310 });
    if (isMoving) scene.rows = scene.rows.slice(0, this.gallery.usesWebGL ? MOVING_WEBGL_POINTS : MOVING_SVG_POINTS);
    const type = this.gallery.usesWebGL ? "scattergl" : "scatter";
    return figureOf(scene, { width, height, type, fontSize: width < 420 ? 12 : 13 });
  }

  draw(options) {
    if (!this.frame.clientWidth) return;
    const isNew = !this.plot.layout;
    const figure = this.figure(options);
    const { layout, samples, rings } = figure;
    layout.dragmode = this.isTurned ? false : IS_TOUCH_SCREEN ? this.zoom !== null && "pan" : "zoom";
    if (IS_TOUCH_SCREEN) layout.hovermode = false; // after a tap, plotly would name the sample of an earlier one
    layout.hoverlabel = { bgcolor: "#fff", bordercolor: "#9aa4b1", align: "left", font: { color: INK, family: FONT } };
    Plotly.react(this.plot, [this.withHover(samples()), rings()], layout, PLOT_CONFIG);
    if (isNew) this.listen();
    this.drawnWidth = layout.width;
    this.resetButton.hidden = !this.zoom;
    this.frame.style.setProperty("--drawn-shape", layout.width / layout.height);
    this.frame.setAttribute("aria-label", `${this.picture.title}: ${this.axes.map((axis) => this.picture.axisTitles[axis]).join(", ")}`);
    makeScalable(this.plot);
    this.drawChoice(figure);
  }

  // The chosen sample and the names lie on a clear plot of their own, since plotly would draw all samples anew for them.
  drawChoice({ layout, choice, chosenDot } = this.figure()) {
    if (!choice.shapes.length && !choice.annotations.length && !this.overlay.layout) return;
    const { width, height, margin, font } = layout;
    const [xaxis, yaxis] = [layout.xaxis, layout.yaxis].map(({ range }) => ({ range: [...range], visible: false }));
    const clear = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
    Plotly.react(this.overlay, chosenDot(), { width, height, margin, font, xaxis, yaxis, ...clear, ...choice }, { ...PLOT_CONFIG, staticPlot: true });
    makeScalable(this.overlay);
  }

  // plotly asks for the label of the one sample under the pointer; writing 100,000 beforehand would take seconds.
  withHover({ trace, rows }) {
    const label = (row) => this.gallery.describe(this.picture, row).map(wrapped).join("<br>");
    const customdata = rows.map((row) => new HoverLabel(label, row));
    return { ...trace, customdata, hoverinfo: undefined, hovertemplate: "%{customdata.text}<extra></extra>" };
  }

  listen() {
    this.plot.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change || "yaxis.range[0]" in change) this.zoomTo(this.shownExtents());
    });
  }

  // plotly reports a tap twice, and for the sample that was last hovered over. Pointer events come once for mouse and finger.
  awaitTap(start) {
    const waiting = new AbortController();
    addEventListener("pointercancel", () => waiting.abort(), { signal: waiting.signal });
    addEventListener("pointerup", (end) => {
      waiting.abort();
      if (Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY) > (end.pointerType === "mouse" ? 3 : 10)) return;
      const isSecond = end.timeStamp - (this.lastTap?.timeStamp ?? -Infinity) < DOUBLE_TAP_MS && Math.hypot(end.clientX - this.lastTap.clientX, end.clientY - this.lastTap.clientY) < 10;
      this.lastTap = end;
      const row = this.sampleAt(end);
      if (isSecond && this.zoom) setTimeout(() => this.zoomTo(null)); // once plotly is done with the same event
      else if (row !== null) this.gallery.choose(row === this.gallery.chosen ? null : row);
    }, { signal: waiting.signal });
  }

  sampleAt({ clientX, clientY }) {
    const { view, rows } = this.scene();
    const { margin, width, height, xaxis, yaxis } = this.plot.layout;
    const box = this.frame.getBoundingClientRect();
    const share = (value, { range }) => (value - range[0]) / (range[1] - range[0]);
    let [nearest, reach] = [null, TAP_REACH];
    for (const row of rows) {
      const x = box.left + margin.l + share(view.x[row], xaxis) * (width - margin.l - margin.r);
      const y = box.top + height - margin.b - share(view.y[row], yaxis) * (height - margin.t - margin.b);
      const distance = Math.hypot(x - clientX, y - clientY);
      if (distance < reach) [nearest, reach] = [row, distance];
    }
    return nearest;
  }

  // A sample that is found must be seen. A picture that was zoomed past it shows all again, and a crowd closes in on it.
  showChosen(row, { isSought = false } = {}) {
    const isOutside = ({ middle, half }, place) => Math.abs(unpack(this.picture.axes[this.axes[place]])[row] - middle) > half;
    if (row !== null && isSought && !this.isTurned && this.gallery.names.length >= CROWD) this.zoomTo(this.around(row));
    else if (row !== null && this.zoom?.some(isOutside)) this.zoomTo(null);
    else this.drawChoice();
  }

  // With its true neighbours in view.
  around(row) {
    const { view, neighbors } = this.scene();
    return [view.x, view.y].map((values, axis) => {
      const { middle, half } = extent([row, ...neighbors].map((own) => values[own]));
      return { middle, half: Math.max(1.3 * half, view.extents[axis].half / 4) };
    });
  }

  shownExtents() {
    return [this.plot.layout.xaxis.range, this.plot.layout.yaxis.range].map(extent);
  }

  zoomTo(extents) {
    this.zoom = extents;
    this.draw();
  }

  // Towards the chosen sample, if there is one.
  zoomBy(factor) {
    const { view, chosen } = this.scene();
    const towards = chosen === null ? [] : [view.x[chosen], view.y[chosen]];
    this.zoomTo(this.shownExtents().map(({ middle, half }, axis) => ({ middle: towards[axis] ?? middle, half: half * factor })));
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return; // those belong to the browser
    const step = ARROWS[event.key];
    if (this.isTurned && step) {
      this.gallery.turnBy(0.15 * step[0], -0.15 * step[1]);
      this.gallery.draw();
    } else if (!this.isTurned && step && this.zoom) {
      this.zoomTo(this.shownExtents().map(({ middle, half }, axis) => ({ middle: middle + (step[axis] * half) / 3, half })));
    } else if (!this.isTurned && event.key in ZOOM_KEYS) {
      this.zoomBy(ZOOM_KEYS[event.key]);
    } else if (event.key === "0") {
      this.zoomTo(null);
    } else {
      return;
    }
    event.preventDefault();
  }

  // Only this picture follows the pointer; the others catch up at the end.
  startTurning(start) {
    const dragging = new AbortController();
    const options = { signal: dragging.signal };
    let [last, frameRequest] = [start, 0];
    this.wasTurned = false;
    addEventListener("pointermove", (event) => {
      this.wasTurned ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 3;
      if (!this.wasTurned) return;
      this.gallery.turnBy(RADIANS_PER_PIXEL * (event.clientX - last.clientX), RADIANS_PER_PIXEL * (event.clientY - last.clientY));
      last = event;
      cancelAnimationFrame(frameRequest);
      frameRequest = requestAnimationFrame(() => this.draw({ isMoving: true }));
    }, options);
    const stop = () => {
      dragging.abort();
      cancelAnimationFrame(frameRequest);
      if (this.wasTurned) this.gallery.draw();
    };
    addEventListener("pointerup", stop, options);
    addEventListener("pointercancel", stop, options);
  }

  async save(format) {
    announce("Drawing the figure…");
    await new Promise((resume) => setTimeout(resume, 30)); // lets the browser show that first
    const { gallery, picture } = this;
    const scene = { ...this.scene(), rows: gallery.shuffledRows };
    const type = format === "png" && gallery.usesWebGL ? "scattergl" : "scatter";
    const { data, layout } = figureForPaper(scene, gallery.keys(picture).map((key) => gallery.look.asDrawn(key)), type);
    const sheet = element("div", { style: "position: fixed; left: -10000px; top: 0" });
    document.body.append(sheet);
    await Plotly.newPlot(sheet, data, layout, { ...PLOT_CONFIG, staticPlot: true, plotGlPixelRatio: PNG_SCALE });
    const svg = Plotly.Snapshot.toSVG(sheet);
    release(sheet);
    sheet.remove();
    await saveFigure(svg, `${picture.title} ${gallery.look.colouring?.name ?? ""}`, format);
  }
}

class HoverLabel {
  constructor(write, row) {
    this.write = write;
    this.row = row;
  }

  get text() {
    return this.write(this.row);
  }
}
