"use strict";
const gallery = JSON.parse(document.getElementById("gallery").textContent);
const tooltip = document.getElementById("tooltip");
const view = { turn: 0.6, tilt: 0.35, hovered: -1 };
const canvases = [...document.querySelectorAll("canvas[data-panel]")];
const colouring = () => gallery.colourings[document.getElementById("colouring").value];

// Corners and rotation of each marker, in the order of style.MARKERS; 0 corners is a circle.
const SHAPES = [[0, 0], [3, 0], [4, 0.5], [4, 0], [3, 1], [5, 0], [6, 0]];

function mark(context, x, y, radius, color, shape) {
  const [corners, rotation] = SHAPES[shape % SHAPES.length];
  context.beginPath();
  if (corners === 0) context.arc(x, y, radius, 0, 2 * Math.PI);
  for (let corner = 0; corner < corners; corner++) {
    const angle = Math.PI * (2 * corner / corners + rotation / (corners === 3 ? 1 : 2));
    context.lineTo(x + 1.3 * radius * Math.sin(angle), y - 1.3 * radius * Math.cos(angle));
  }
  context.fillStyle = color;
  context.fill();
}

// From coordinates in the unit ball or square to [x, y, depth] on a canvas of the given size.
function project([x, y, z], size) {
  let depth = 0;
  if (z !== undefined) {
    const away = x * Math.sin(view.turn) + y * Math.cos(view.turn);
    x = x * Math.cos(view.turn) - y * Math.sin(view.turn);
    y = z * Math.cos(view.tilt) + away * Math.sin(view.tilt);
    depth = away * Math.cos(view.tilt) - z * Math.sin(view.tilt);
  }
  return [size * (0.5 + 0.46 * x), size * (0.5 - 0.46 * y), depth];
}

function sampleLook(panel, sample) {
  const { classes, codes, key, low, high } = colouring();
  if (classes) {
    const entry = classes[codes[sample]] || gallery.unlabelled;
    return { ...entry, text: entry.name };
  }
  const value = panel[key][sample];
  const share = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  return { color: gallery.ramp[Math.round(share * (gallery.ramp.length - 1))], shape: 0, text: value.toFixed(2) };
}

function drawAxes(context, size) {
  context.strokeStyle = "#bbb";
  context.fillStyle = "#666";
  [[0.95, 0, 0], [0, 0.95, 0], [0, 0, 0.95]].forEach((end, axis) => {
    const [x, y] = project(end, size);
    context.beginPath();
    context.moveTo(size / 2, size / 2);
    context.lineTo(x, y);
    context.stroke();
    context.fillText(axis + 1, x + 2, y - 2);
  });
}

function draw(canvas) {
  const size = canvas.clientWidth;
  if (!size) return;
  const panel = gallery.panels[canvas.dataset.panel];
  canvas.width = canvas.height = size * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  if (panel.dim === 3) drawAxes(context, size);
  const spots = canvas.spots = panel.points.map(point => project(point, size));
  const radius = Math.min(4, Math.max(1.2, 40 / Math.sqrt(spots.length)));
  context.globalAlpha = 0.85;
  for (const sample of [...spots.keys()].sort((a, b) => spots[b][2] - spots[a][2])) {
    const [x, y, depth] = spots[sample];
    const { color, shape } = sampleLook(panel, sample);
    mark(context, x, y, radius * (1 - 0.25 * depth), color, shape);
  }
  if (view.hovered >= 0) {
    context.strokeStyle = "#000";
    context.lineWidth = 2;
    context.beginPath();
    context.arc(spots[view.hovered][0], spots[view.hovered][1], 8, 0, 2 * Math.PI);
    context.stroke();
  }
}

function drawLegend() {
  const legend = document.getElementById("legend");
  const { classes, codes, low, high } = colouring();
  legend.replaceChildren();
  if (!classes) {
    const ramp = document.createElement("span");
    ramp.className = "ramp";
    ramp.style.background = `linear-gradient(to right, ${gallery.ramp.join(",")})`;
    legend.append(low.toFixed(2), ramp, high.toFixed(2));
    return;
  }
  for (const entry of codes.includes(-1) ? [...classes, gallery.unlabelled] : classes) {
    const item = document.createElement("span");
    const symbol = document.createElement("canvas");
    symbol.width = symbol.height = 32;
    mark(symbol.getContext("2d"), 16, 17, 10, entry.color, entry.shape);
    item.append(symbol, entry.name);
    legend.append(item);
  }
}

function refresh() {
  const dim = document.getElementById("dim").value;
  for (const figure of document.querySelectorAll("figure[data-dim]")) figure.hidden = figure.dataset.dim !== dim;
  drawLegend();
  canvases.forEach(draw);
}

function hover(canvas, event) {
  let nearest = -1;
  let reach = 12;
  canvas.spots.forEach(([x, y], sample) => {
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (distance < reach) [nearest, reach] = [sample, distance];
  });
  if (nearest >= 0) {
    const { text } = sampleLook(gallery.panels[canvas.dataset.panel], nearest);
    tooltip.textContent = `${gallery.names[nearest]} (${text})`;
    tooltip.style.left = `${event.clientX + 12}px`;
    tooltip.style.top = `${event.clientY + 12}px`;
  }
  highlight(nearest);
}

function highlight(sample) {
  tooltip.hidden = sample < 0;
  if (sample === view.hovered) return;
  view.hovered = sample;
  canvases.forEach(draw);
}

for (const canvas of canvases) {
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    hover(canvas, event);
  });
  canvas.addEventListener("pointermove", event => {
    if (!event.buttons || canvas.dataset.dim !== "3") return hover(canvas, event);
    view.turn += event.movementX / 80;
    view.tilt += event.movementY / 80;
    highlight(-1);
    canvases.forEach(draw);
  });
  canvas.addEventListener("pointerleave", () => highlight(-1));
}
for (const id of ["dim", "colouring"]) document.getElementById(id).addEventListener("change", refresh);
addEventListener("resize", refresh);
refresh();
