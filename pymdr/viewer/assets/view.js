// Where the samples lie on the screen.
//
// A 3-D view is projected here and drawn as a 2-D plot. plotly's own 3-D scenes need a WebGL context each, lack most
// of the legend's symbols, and cannot be saved as vectors.
"use strict";

const PADDING = 1.12;
const DIVISIONS_OF_A_WALL = 4;
const MOST_SAMPLES_WITH_STEMS = 60;

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? { middle: (low + high) / 2, half: (high - low) / 2 } : { middle: 0, half: 0 };
}

function flatView(axes, titles) {
  const [x, y] = axes;
  const extents = axes.map(extent).map(({ middle, half }) => ({ middle, half: half * PADDING }));
  return { x, y, extents, titles, shapes: [], edgeTitles: [] };
}

// A parallel projection with one scale for the three axes, so that distances stay comparable.
function turnedView(axes, titles, { azimuth, elevation }) {
  const extents = axes.map(extent);
  const longest = Math.max(...extents.map(({ half }) => half)) || 1;
  const box = extents.map(({ half }) => Math.max(half * PADDING, longest / 4));
  const [sinA, cosA, sinE, cosE] = [Math.sin(azimuth), Math.cos(azimuth), Math.sin(elevation), Math.cos(elevation)];
  const project = ([a, b, c]) => {
    const away = a * sinA + b * cosA;
    return [a * cosA - b * sinA, c * cosE + away * sinE, away * cosE - c * sinE];
  };
  const centred = (row) => axes.map((axis, i) => axis[row] - extents[i].middle);

  const [x, y, depth] = axes.map((axis) => new Float32Array(axis.length));
  for (let row = 0; row < x.length; row++) [x[row], y[row], depth[row]] = project(centred(row));

  const far = [sinA < 0 ? -box[0] : box[0], cosA < 0 ? -box[1] : box[1], -box[2]]; // where walls and floor meet
  const path = (points) => `M${points.map((point) => project(point).slice(0, 2).map(plainNumber)).join("L")}`;
  const shapes = walls(far, path);
  if (x.length <= MOST_SAMPLES_WITH_STEMS) {
    const drawn = [...x.keys()].filter((row) => Number.isFinite(depth[row])).map(centred);
    shapes.push(backdrop(drawn.map(([a, b, c]) => path([[a, b, c], [a, b, far[2]]])).join(""), "#b9c1cc"));
  }
  const radius = Math.hypot(box[0], box[1]);
  const halves = [radius, box[2] * cosE + radius * sinE];
  return {
    x, y, depth, shapes,
    extents: halves.map((half) => ({ middle: 0, half })),
    edgeTitles: edgeTitles(far, project, titles),
  };
}

// plotly's paths take no exponents.
function plainNumber(value) {
  return value.toFixed(15);
}

function backdrop(path, color, fillcolor = "rgba(0,0,0,0)") {
  return { type: "path", path, layer: "below", fillcolor, line: { color, width: 1 } };
}

// The floor and the two walls behind the samples, each with its grid.
function walls(far, path) {
  return [0, 1, 2].flatMap((normal) => {
    const [first, second] = [0, 1, 2].filter((axis) => axis !== normal);
    const at = (u, v) => Object.assign([...far], { [first]: u * far[first], [second]: v * far[second] });
    let grid = "";
    for (let line = 1; line < DIVISIONS_OF_A_WALL; line++) {
      const place = (2 * line) / DIVISIONS_OF_A_WALL - 1;
      grid += path([at(place, -1), at(place, 1)]) + path([at(-1, place), at(1, place)]);
    }
    const outline = `${path([at(1, 1), at(1, -1), at(-1, -1), at(-1, 1)])}Z`;
    return [backdrop(outline, "#c5ccd6", normal === 2 ? "#f1f4f7" : "#fafbfc"), backdrop(grid, "#e3e7ec")];
  });
}

// Each title runs along an outer edge of the box: two at the front of the floor, one upright on the left.
function edgeTitles(far, project, titles) {
  const sides = [[far[0], -far[1], 0], [-far[0], far[1], 0]];
  const left = project(sides[0])[0] < project(sides[1])[0] ? sides[0] : sides[1];
  const middles = [[0, -far[1], far[2]], [-far[0], 0, far[2]], left];
  return middles.map((middle, axis) => {
    const [x, y] = project(middle);
    const [dx, dy] = project([0, 1, 2].map((other) => Number(other === axis)));
    const angle = axis === 2 ? Math.PI / 2 : Math.atan(dy / dx) || 0;
    const across = [-Math.sin(angle), Math.cos(angle)];
    const outward = Math.sign(across[0] * x + across[1] * y) || -1;
    return { text: titles[axis], x, y, angle, offset: across.map((part) => part * outward) };
  });
}

// The ranges that fill an area of so many pixels, with one scale on both axes if that is asked for.
function fittedRanges(extents, pixels, equalScales) {
  let perPixel = extents.map(({ half }, axis) => half / pixels[axis]);
  if (equalScales) perPixel = perPixel.map(() => Math.max(...perPixel));
  return extents.map(({ middle }, axis) => {
    const half = (perPixel[axis] || 1 / pixels[0]) * pixels[axis];
    return [middle - half, middle + half];
  });
}
