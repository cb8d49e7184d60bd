// The colour and shape of each sample. pictures.py writes what is read here.
"use strict";

// These are style.ALL_MARKERS. The first seven go round with the colours. A column of its own may use all.
const SYMBOLS = [
  "circle", "triangle-up", "square", "diamond", "triangle-down", "cross", "x",
  "star", "triangle-left", "triangle-right", "pentagon", "hexagon",
];
const SYMBOLS_WITH_COLOURS = 7;
const MOST_SAMPLES_WITH_SHAPES = 5000; // beyond, the dots are too small to show one
const MISSING_SYMBOL = "square-open";
const FADED = "#e4e7eb";

const SHORT_NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

// A sample column, a gene, or a value that each picture has for its samples.
class Colouring {
  constructor(description, style) {
    Object.assign(this, description);
    this.style = style;
  }

  get canShape() {
    return Boolean(this.classes) && this.classes.length <= SYMBOLS.length;
  }

  valuesIn(picture) {
    const packed = this.values[this.values.length > 1 ? picture.index : 0];
    return packed && unpack(packed);
  }

  // A sample's class, or its step on the colour scale; -1 if it has no value.
  code(picture, row) {
    const value = this.valuesIn(picture)?.[row];
    if (!Number.isFinite(value)) return -1;
    if (this.classes) return value;
    const [low, high] = this.limits;
    const steps = this.style.ramp.length;
    return Math.max(0, Math.min(steps - 1, Math.floor((steps * (value - low)) / (high - low || 1))));
  }

  color(code) {
    return code < 0 ? this.style.missing : (this.colors ?? this.style.ramp)[code];
  }

  className(code) {
    return code < 0 ? this.style.missingName : this.classes[code];
  }

  describe(picture, row) {
    const code = this.code(picture, row);
    const isNumber = !this.classes && code >= 0;
    return `${this.name}: ${isNumber ? SHORT_NUMBER.format(this.valuesIn(picture)[row]) : this.className(code)}`;
  }

  // How many samples each code has, with the missing ones last.
  counts(picture, nSamples) {
    const counts = new Map([...(this.classes ?? []).keys(), -1].map((code) => [code, 0]));
    for (let row = 0; row < nSamples; row++) {
      const code = this.code(picture, row);
      if (counts.has(code)) counts.set(code, counts.get(code) + 1);
    }
    if (!counts.get(-1)) counts.delete(-1);
    return counts;
  }

  // The ends of the scale, which say so if values lie beyond them.
  endLabels() {
    const [low, high] = this.limits.map(Math.fround);
    const arrays = this.values.filter(Boolean).map(unpack);
    const below = arrays.some((values) => values.some((value) => value < low)) ? "≤ " : "";
    const above = arrays.some((values) => values.some((value) => value > high)) ? "≥ " : "";
    const step = 10 ** Math.floor(Math.log10((high - low || 1) / 30)); // finer than the colours can show
    const rounded = (value) => (Math.round(value / step) * step || 0).toLocaleString("en", { maximumSignificantDigits: 10 });
    return [below + rounded(low), above + rounded(high)];
  }
}

// The reader's choice of colours and shapes. Without a column for the shapes, they follow the classes' colours.
class Look {
  constructor(style, nSamples, colouring, shaping) {
    Object.assign(this, { style, nSamples, colouring, shaping });
    this.picked = new Set(); // classes that the reader picked in the legend; the others fade
  }

  get columns() {
    return [...new Set([this.colouring, this.shaping])].filter(Boolean);
  }

  shapeOf(code) {
    return code < 0 ? MISSING_SYMBOL : SYMBOLS[code];
  }

  symbolOfColour(code) {
    if (this.shaping) return this.shaping === this.colouring ? this.shapeOf(code) : SYMBOLS[0];
    const nClasses = this.colouring?.classes?.length ?? 0;
    const needsShapes = this.nSamples <= MOST_SAMPLES_WITH_SHAPES || nClasses > this.style.colors.length;
    return nClasses && needsShapes && code >= 0 ? SYMBOLS[code % SYMBOLS_WITH_COLOURS] : SYMBOLS[0];
  }

  // Each sample's look. Those of a higher layer are drawn on top: picked classes, flags, and a gene's high values.
  points(picture, rows) {
    const { colouring, shaping, picked, style } = this;
    return rows.map((row) => {
      const code = colouring ? colouring.code(picture, row) : 0;
      const symbol = shaping ? this.shapeOf(shaping.code(picture, row)) : this.symbolOfColour(code);
      if (picked.size && !picked.has(code)) return { row, symbol, color: FADED, layer: -2 };
      const layer = colouring?.high_on_top ? code : Math.min(code, 0);
      return { row, symbol, color: colouring ? colouring.color(code) : style.colors[0], layer };
    });
  }

  // On the page, the legend's buttons show which classes are picked. A saved figure has only the colours for that.
  asDrawn(key) {
    if (!key.isColour || !this.picked.size) return key;
    return { ...key, entries: key.entries.map((entry) => (this.picked.has(entry.code) ? entry : { ...entry, color: FADED })) };
  }

  // What a legend must explain, on the page and in a saved figure.
  keys(picture) {
    return this.columns.map((column) => {
      const isColour = column === this.colouring;
      const entries = [...column.counts(picture, this.nSamples)].map(([code, count]) => ({
        code,
        count,
        name: column.className(code),
        color: isColour ? column.color(code) : "#566070",
        symbol: isColour ? this.symbolOfColour(code) : this.shapeOf(code),
      }));
      return { title: column.name, scale: column.classes ? null : column, isColour, entries };
    });
  }
}
