// One picture as a plotly figure, for the screen and for a file.
//
// A scene holds all that is drawn: view, zoom, look, picture, names, rows, marked, chosen, neighbors and labelled.
"use strict";

const FONT = "Helvetica, Arial, sans-serif";
const INK = "#1c2430";
const MARK = "#c4161c";
const LABEL_DISTANCES = [1, 14, 28]; // in pixels; beyond the first, a line leads to the sample
const LINE_SPACING = 1.3; // as plotly sets text
const LONGEST_LINE = 44;
const CROWD = 1000;
const MOST_BOLD_RINGS = 50;
const MOST_DOTS_AVOIDED = 2500; // by a name
const MOST_SAVED_ENTRIES = 60;
const ruler = document.createElement("canvas").getContext("2d");

// plotly reads tags, entities, %{templates} and $TeX$ in any text that it is given.
function literal(text) {
  return text.replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`).replace(/\p{Cc}/gu, " ");
}

function lines(text) {
  const line = new RegExp(`.{1,${LONGEST_LINE}}(?:\\s+|$)|.{1,${LONGEST_LINE}}`, "gsu");
  return (text.match(line) ?? [""]).map((part) => part.trimEnd());
}

function wrapped(text) {
  return lines(text).map(literal).join("<br>");
}

function textWidth(text, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function dotSize(nSamples, width) {
  return Math.max(2, Math.min(12, 2.1 * Math.sqrt(width) * nSamples ** -0.3));
}

function pointsTrace(scene, rows, type, marker) {
  const pick = (axis) => Float32Array.from(rows, (row) => axis[row]);
  return { type, mode: "markers", x: pick(scene.view.x), y: pick(scene.view.y), marker, showlegend: false, hoverinfo: "skip" };
}

// One trace holds all samples, in an order that favours no class. Flagged and chosen ones lie on top, and in 3-D the near ones.
function samplesTrace(scene, type, size) {
  const { depth } = scene.view;
  const points = scene.look.points(scene.picture, scene.rows);
  const marked = new Set(scene.marked);
  const priority = ({ row }) => marked.has(row) + 2 * (row === scene.chosen);
  points.sort((a, b) => priority(a) - priority(b) || a.layer - b.layer || (depth ? depth[b.row] - depth[a.row] : 0));
  const marker = {
    color: points.map(({ color }) => color), symbol: SYMBOLS[0], size,
    opacity: 0.88, line: { color: "#fff", width: size >= 6 ? 0.7 : 0 },
  };
  if (points.some(({ symbol }) => symbol !== SYMBOLS[0])) {
    marker.symbol = points.map(({ symbol }) => symbol);
    marker.size = marker.symbol.map((symbol) => (symbol.startsWith("triangle") ? 1.2 * size : size)); // they look slight
  }
  const rows = points.map(({ row }) => row);
  return { rows, trace: pointsTrace(scene, rows, type, marker) };
}

function markedTrace(scene, type, size) {
  const ring = scene.marked.length <= MOST_BOLD_RINGS
    ? { size: size + 10, line: { color: MARK, width: 1.5 } }
    : { size: size + 4, line: { color: MARK, width: 0.8 } };
  return pointsTrace(scene, scene.marked, type, { ...ring, color: "rgba(0,0,0,0)" });
}

// A ring around the chosen sample, and lines to its true neighbours. In a crowd, a veil lets them stand out.
function chosenShapes({ view, look, picture, names, chosen, neighbors }, size) {
  if (chosen === null) return [];
  const circle = (row, radius, width, color, fillcolor = "rgba(0,0,0,0)") => ({
    type: "circle", xsizemode: "pixel", ysizemode: "pixel", xanchor: view.x[row], yanchor: view.y[row],
    x0: -radius, x1: radius, y0: -radius, y1: radius, line: { color, width }, fillcolor,
  });
  const spoke = (row) => ({
    type: "line", x0: view.x[chosen], y0: view.y[chosen], x1: view.x[row], y1: view.y[row],
    line: { color: INK, width: 0.8 }, opacity: 0.6,
  });
  // A box, since a ring stands for a flag.
  const box = [circle(chosen, size / 2 + 7, 5, "#fff"), circle(chosen, size / 2 + 7, 2.4, INK)].map((shape) => ({ ...shape, type: "rect" }));
  if (names.length < CROWD || !neighbors.length) {
    return [...neighbors.map(spoke), ...neighbors.map((row) => circle(row, size / 2 + 2.5, 1.2, INK)), ...box];
  }
  const veil = { type: "rect", xref: "paper", yref: "paper", x0: 0, x1: 1, y0: 0, y1: 1, fillcolor: "#fff", opacity: 0.6, line: { width: 0 } };
  const dots = look.points(picture, [...neighbors, chosen]).map(({ row, color }) => circle(row, size / 2 + 2.5, 1, INK, color));
  return [veil, ...neighbors.map(spoke), ...box, ...dots];
}

// Each name takes the place by its sample where it covers no other, nor seems to belong to one. With no such place it is
// left out, unless the sample is chosen or flagged.
function nameLabels(scene, ranges, pixels, size, fontSize) {
  const spot = (row) => [scene.view.x[row], scene.view.y[row]].map(
    (value, axis) => (pixels[axis] * (value - ranges[axis][0])) / (ranges[axis][1] - ranges[axis][0]),
  );
  const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
  const isInside = (box) => [[box.x, box.width], [box.y, box.height]].every(
    ([middle, length], axis) => middle >= length / 2 && middle + length / 2 <= pixels[axis],
  );
  const dots = scene.rows.slice(0, MOST_DOTS_AVOIDED).map((row) => {
    const [x, y] = spot(row);
    return { row, x, y, width: size, height: size };
  });
  const taken = [];
  return scene.labelled.flatMap((row) => {
    const [x, y] = spot(row);
    if (!isInside({ x, y, width: 0, height: 0 })) return [];
    const [isChosen, isMarked] = [row === scene.chosen, scene.marked.includes(row)];
    const text = scene.shortNames[row];
    const [width, height] = [textWidth(text, fontSize) + 3, fontSize + 2];
    const radius = size / 2 + (isChosen || isMarked ? 8 : 1);
    const dotsNear = (box, margin) => {
      const around = { ...box, width: width + 2 * margin, height: height + margin };
      return dots.filter((dot) => overlap(around, dot) && dot.row !== row).length;
    };
    // Among the lines to its neighbours, a line to a sample's name would mislead.
    const distances = isChosen && scene.neighbors.length ? LABEL_DISTANCES.slice(0, 1) : LABEL_DISTANCES;
    const places = distances.flatMap((distance) => {
      const [aside, above] = [radius + distance + width / 2, radius + distance + height / 2];
      const shifts = [[aside, 0], [-aside, 0], ...[0, 1, -1].flatMap((side) => [[(side * width) / 2, above], [(side * width) / 2, -above]])];
      return shifts.map(([dx, dy]) => ({ x: x + dx, y: y + dy, width, height, isFar: distance > LABEL_DISTANCES[0] }));
    });
    const [place] = places
      .filter((box) => isInside(box) && !taken.some((other) => overlap(box, other)))
      .map((box) => ({ ...box, covered: dotsNear(box, 0), mistakable: box.isFar ? 0 : dotsNear(box, size) }))
      .sort((a, b) => a.covered - b.covered || a.mistakable - b.mistakable);
    if (!place || (place.covered && !isChosen && !isMarked)) return [];
    taken.push(place);
    const color = isMarked ? MARK : "#566070";
    return {
      text: literal(text), x: scene.view.x[row], y: scene.view.y[row], ax: place.x - x, ay: y - place.y,
      arrowhead: 0, arrowwidth: 0.7, arrowcolor: place.isFar ? color : "rgba(0,0,0,0)", standoff: radius,
      borderpad: 0, xanchor: "center", yanchor: "middle", font: { size: fontSize, color: isChosen ? "#fff" : color },
      bgcolor: isChosen ? INK : `rgba(255,255,255,${place.covered ? 0.8 : 0})`,
    };
  });
}

function edgeLabel({ text, x, y, angle, offset }, fontSize) {
  return {
    text: literal(text), x, y, textangle: (-180 * angle) / Math.PI, showarrow: false, xanchor: "center", yanchor: "middle",
    xshift: fontSize * offset[0], yshift: fontSize * offset[1], font: { size: fontSize },
  };
}

function figureOf(scene, { width, height, fontSize, type }) {
  const { view, picture } = scene;
  const isTurned = Boolean(view.depth);
  const margin = isTurned
    ? { l: 2 * fontSize, r: fontSize, t: 6, b: 2 * fontSize }
    : { l: 4.5 * fontSize, r: 8, t: 6, b: 3.5 * fontSize };
  const pixels = [width - margin.l - margin.r, height - margin.t - margin.b];
  const ranges = fittedRanges(scene.zoom ?? view.extents, pixels, picture.equalScales);
  const axis = (index) => ({
    range: ranges[index], visible: !isTurned, fixedrange: isTurned,
    title: { text: literal(view.titles?.[index] ?? ""), standoff: 6, font: { size: fontSize } },
    tickfont: { size: fontSize - 2, color: "#566070" }, nticks: 7, ticks: "outside", ticklen: 3, tickangle: 0,
    showline: true, mirror: true, linecolor: "#9aa4b1", tickcolor: "#9aa4b1", gridcolor: "#f0f2f5", zeroline: false,
  });
  const magnification = scene.zoom ? view.extents[0].half / scene.zoom[0].half : 1;
  const size = dotSize(scene.names.length / Math.max(1, magnification), pixels[0]);
  const layout = {
    width, height, margin: { ...margin, autoexpand: false }, showlegend: false,
    font: { family: FONT, size: fontSize, color: INK },
    xaxis: axis(0),
    yaxis: { ...axis(1), scaleanchor: picture.equalScales ? "x" : false },
    shapes: view.shapes,
    annotations: view.edgeTitles.map((title) => edgeLabel(title, fontSize)),
  };
  return {
    layout,
    choice: { shapes: chosenShapes(scene, size), annotations: nameLabels(scene, ranges, pixels, size, fontSize - 2) },
    samples: () => samplesTrace(scene, type, size),
    chosenDot: () => (scene.chosen === null ? [] : [samplesTrace({ ...scene, rows: [scene.chosen] }, "scatter", size).trace]),
    rings: () => markedTrace(scene, type, size),
  };
}

// A figure that stands alone: with its title, and with the legend that the page shows apart.
function figureForPaper(scene, keys, type) {
  const [width, fontSize, titleHeight] = [560, 14, 30];
  const legend = paperLegend(keys, fontSize - 1);
  const height = Math.max(460, Math.min(width, legend.height));
  const overhang = Math.max(0, legend.height - height);
  const { layout, choice, samples, rings } = figureOf(scene, { width, height, fontSize, type });
  const { margin } = layout;
  const legendTop = 1 - legend.barHeight / (height - margin.t - margin.b);
  return {
    data: [samples().trace, rings(), ...legend.traces],
    layout: {
      ...layout,
      shapes: [...layout.shapes, ...choice.shapes],
      annotations: [...layout.annotations, ...choice.annotations],
      width: width + legend.width,
      height: height + titleHeight + overhang,
      margin: { ...margin, r: margin.r + legend.width, t: margin.t + titleHeight, b: margin.b + overhang },
      title: { text: literal(scene.picture.title), xref: "paper", x: 0, font: { size: fontSize + 2 } },
      showlegend: true,
      legend: { x: 1.02, y: legendTop, yanchor: "top", maxheight: height + overhang, font: { size: fontSize - 1 } },
    },
  };
}

// Traces without points, which give the legend and the colour bar, and the room that these need.
function paperLegend(keys, fontSize) {
  const traces = [];
  const legendOnly = { type: "scatter", mode: "markers", x: [null], y: [null] };
  const texts = [];
  let barHeight = 0;
  keys.forEach((key, group) => {
    if (key.scale) {
      barHeight = Math.max(170, ...lines(key.title).map((line) => textWidth(line, fontSize)));
      traces.push({ ...legendOnly, showlegend: false, marker: scaleMarker(key, barHeight) });
    }
    const entries = key.entries.slice(0, MOST_SAVED_ENTRIES);
    const nLeftOut = key.entries.length - entries.length;
    if (nLeftOut) entries.push({ name: `and ${nLeftOut} more`, color: "#fff", symbol: "circle" });
    texts.push(key.scale ? [] : lines(key.title), ...entries.map((entry) => lines(entry.name)));
    for (const { name, color, symbol } of entries) {
      const legendgrouptitle = { text: key.scale ? "" : wrapped(key.title), font: { size: fontSize } };
      traces.push({ ...legendOnly, name: wrapped(name), legendgroup: `${group}`, legendgrouptitle, marker: { color, symbol, size: 10 } });
    }
  });
  const widest = Math.max(barHeight ? 80 : 40, ...texts.flat().map((line) => textWidth(line, fontSize)));
  const textHeight = LINE_SPACING * fontSize * texts.flat().length + 3 * texts.length;
  return { traces, barHeight, width: texts.length ? 70 + widest : 0, height: barHeight + textHeight + 10 * keys.length + 20 };
}

function scaleMarker({ scale, title }, barHeight) {
  const { ramp } = scale.style;
  return {
    color: [0], cmin: 0, cmax: 1, showscale: true,
    colorscale: ramp.map((color, step) => [step / (ramp.length - 1), color]),
    colorbar: {
      title: { text: wrapped(title), side: "right", font: { size: 13 } }, tickvals: [0, 1], ticktext: scale.endLabels(), tickfont: { size: 12 },
      lenmode: "pixels", len: barHeight, y: 1, yanchor: "top", thickness: 14, outlinewidth: 0,
    },
  };
}
