// The legend that the pictures of a gallery share on the page. It is HTML, so that it wraps and takes the keyboard.
"use strict";

const CIRCLE_OUTLINE = "M5,0A5,5 0 1 1 -5,0A5,5 0 1 1 5,0Z";
const OUTLINES = {
  circle: CIRCLE_OUTLINE,
  "circle-open": CIRCLE_OUTLINE,
  "triangle-up": "M-6,4.5H6L0,-5.5Z",
  "triangle-down": "M-6,-4.5H6L0,5.5Z",
  "triangle-left": "M4.5,-6V6L-5.5,0Z",
  "triangle-right": "M-4.5,-6V6L5.5,0Z",
  square: "M-4.7,-4.7H4.7V4.7H-4.7Z",
  "square-open": "M-4.7,-4.7H4.7V4.7H-4.7Z",
  diamond: "M6,0L0,6L-6,0L0,-6Z",
  cross: "M6,2H2V6H-2V2H-6V-2H-2V-6H2V-2H6Z",
  x: "M0,2.8L2.8,5.6L5.6,2.8L2.8,0L5.6,-2.8L2.8,-5.6L0,-2.8L-2.8,-5.6L-5.6,-2.8L-2.8,0L-5.6,2.8L-2.8,5.6Z",
  star: "M0,-6.3L1.5,-1.8H6.2L2.4,1L3.8,5.6L0,2.8L-3.8,5.6L-2.4,1L-6.2,-1.8H-1.5Z",
  pentagon: "M0,-5.5L5.5,-1.5L3.4,5H-3.4L-5.5,-1.5Z",
  hexagon: "M0,-5.8L5,-2.9V2.9L0,5.8L-5,2.9V-2.9Z",
};

function symbolIcon({ symbol, color }) {
  const [icon, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const isOpen = symbol.endsWith("-open");
  icon.setAttribute("viewBox", "-6.5 -6.5 13 13");
  path.setAttribute("d", OUTLINES[symbol]);
  path.setAttribute("fill", isOpen ? "none" : color);
  path.setAttribute("stroke", isOpen ? color : "none");
  icon.append(path);
  return icon;
}

function colourBar(scale) {
  const ramp = element("div", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${scale.style.ramp.join(", ")})`;
  const ends = scale.endLabels().map((label) => element("span", {}, label));
  return element("div", {}, ramp, element("div", { class: "ramp-ends" }, ...ends));
}

function legendEntry(entry, showsCount) {
  const text = element("span", {}, entry.name);
  if (showsCount) text.append(" ", element("small", {}, `(${entry.count.toLocaleString("en")})`));
  return [symbolIcon(entry), text];
}

function pickingButton(entry, parts, look, redraw) {
  const node = element("button", { type: "button", class: "entry", "aria-pressed": look.picked.has(entry.code) }, ...parts);
  node.addEventListener("click", () => {
    if (!look.picked.delete(entry.code)) look.picked.add(entry.code);
    node.setAttribute("aria-pressed", look.picked.has(entry.code));
    redraw();
  });
  return node;
}

function legendPart(key, look, redraw) {
  const part = element("div");
  if (key.title) part.append(element("h3", {}, key.title));
  if (key.scale) part.append(colourBar(key.scale));
  // Values that differ between the pictures have no one count.
  const showsCount = key.title && look.columns.every((column) => column.values.length === 1);
  for (const entry of key.entries) {
    const parts = legendEntry(entry, showsCount);
    const canPick = key.isColour && !key.scale;
    part.append(canPick ? pickingButton(entry, parts, look, redraw) : element("div", { class: "entry" }, ...parts));
  }
  return part;
}
