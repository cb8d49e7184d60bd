// What every page can do: save charts and tables, copy text, print.
"use strict";

const PNG_SCALE = 4; // 384 dots per inch at the figure's own size
const MOST_PNG_PIXELS = 16e6; // Safari's limit for a canvas

const TYPED_ARRAYS = { float32: Float32Array, uint8: Uint8Array, int8: Int8Array, int16: Int16Array, int32: Int32Array };

function unpack(packed) {
  if (!packed.array) {
    const text = atob(packed.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    packed.array = new TYPED_ARRAYS[packed.type](bytes.buffer);
  }
  return packed.array;
}

// Each sample's value of one gene, from pictures.ByteValues.
function valuesOfGene({ steps, lowest, sizes, gap, nSamples }, gene) {
  const own = unpack(steps).subarray(gene * nSamples, (gene + 1) * nSamples);
  return Float32Array.from(own, (step) => (step === gap ? NaN : unpack(lowest)[gene] + step * unpack(sizes)[gene]));
}

// Text goes in as text nodes, so that no name is ever read as HTML.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function button(text, label, onClick) {
  const node = element("button", { type: "button", "aria-label": label }, text);
  node.addEventListener("click", onClick);
  return node;
}

let toastTimer;
function announce(message) {
  const toast = document.getElementById("toast");
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), 3000);
}

function download(blob, title, extension) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["pymdr"];
  const name = `${words.join("-").slice(0, 80)}.${extension}`;
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  announce(`Saved ${name}`);
}

async function saveFigure(svg, title, format) {
  const drawing = new Blob([svg], { type: "image/svg+xml" });
  if (format === "svg") return download(drawing, title, "svg");
  const image = element("img", { src: URL.createObjectURL(drawing) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PNG_PIXELS / (image.width * image.height)));
  const canvas = element("canvas", { width: Math.floor(scale * image.width), height: Math.floor(scale * image.height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => download(png, title, "png"));
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers keep the clipboard from pages that are served without HTTPS.
    const field = document.body.appendChild(element("textarea", {}, text));
    field.select();
    document.execCommand("copy");
    field.remove();
  }
  announce("Copied");
}

const csvOf = (block) => JSON.parse(block.querySelector("script").textContent);

const actions = {
  print: () => window.print(),
  copy: (source, block) => copyText([...block.querySelectorAll("[data-copied]")].map((part) => part.textContent).join("\n\n")),
  "save-chart": (source, block) => {
    const svg = new XMLSerializer().serializeToString(block.querySelector("svg"));
    saveFigure(svg, source.dataset.title, source.dataset.format);
  },
  "save-table": (source, block) => {
    // Excel takes a file for UTF-8 only after this mark.
    download(new Blob(["\uFEFF", csvOf(block)], { type: "text/csv" }), source.dataset.title, "csv");
  },
  // A spreadsheet divides pasted text at tabs.
  "copy-table": (source, block) => copyText(csvOf(block).replace(/"(?:[^"]|"")*"|,/g, (cell) => (cell === "," ? "\t" : cell))),
  "copy-list": (source) => copyText(source.dataset.list),
};

document.addEventListener("click", (event) => {
  const source = event.target.closest("[data-action]");
  if (source) actions[source.dataset.action](source, source.closest(".block"));
});
