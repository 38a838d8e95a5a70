// The map and its layers. The lattice's geometry comes with the data; none is worked out here.

const data = JSON.parse(document.getElementById("explorer-data").textContent);
const byId = (id) => document.getElementById(id);
const MOST_MARKED_UNITS = 2500;
const MOST_NUMBERED_UNITS = 400;
const MOST_TILE_LETTERS = 15;
const DISTINCT_COLOURS = 8;

// Children are appended as nodes or as text, so a file's text never becomes markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function styled(node, property, value) {
  node.style.setProperty(property, value);
  return node;
}

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const categoryColour = (code) => data.colours[code % data.colours.length];
const whole = (count) => count.toLocaleString("en");
const rowCount = (count) => `${whole(count)} row${count === 1 ? "" : "s"}`;

function rampColour(stops, share) {
  const place = share * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  const [from, to] = [channels(stops[below]), channels(stops[below + 1])];
  const mixed = from.map((part, at) => Math.round(part + (place - below) * (to[at] - part)));
  return `#${mixed.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

function inkOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? "#1f2933" : "#fff";
}

function key(colour, text) {
  return element("span", { className: "key" }, styled(element("i"), "background", colour), text);
}

// A layer gives each unit a colour (none if it is empty), a text, and perhaps a mark in its cell.

function numberLayer(caption, values, ramp, spell = String, ends = null, levels = null) {
  const stops = data.ramps[ramp];
  const range = (numbers) => [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  const [low, high] = ends ?? range(values);
  const [from, to] = levels ? range(levels) : [low, high];
  const share = (unit) => (to > from ? ((levels ?? values)[unit] / 2 - from / 2) / (to / 2 - from / 2) : 0.5);
  const bar = element("span", { className: "ramp" });
  styled(bar, "background", `linear-gradient(to right, ${stops})`);
  return {
    caption,
    share,
    colour: (unit) => rampColour(stops, share(unit)),
    text: (unit) => spell(values[unit]),
    legend: () => [element("span", {}, spell(low)), bar, element("span", {}, spell(high))],
  };
}

function labelLayer(caption, codes, labels, text) {
  const used = [...new Set(codes)].filter((code) => code >= 0).sort((a, b) => a - b);
  const marked = used.at(-1) >= DISTINCT_COLOURS;
  const short = labels.every((label) => label.length <= 2);
  const mark = (code) => (short ? labels[code] : String(code + 1));
  const name = (code) => (marked && !short ? `${mark(code)}: ${labels[code]}` : labels[code]);
  return {
    caption,
    text,
    colour: (unit) => (codes[unit] < 0 ? null : categoryColour(codes[unit])),
    mark: marked && codes.length <= MOST_MARKED_UNITS ? (unit) => mark(codes[unit]) : null,
    legend: () => used.map((code) => key(categoryColour(code), name(code))),
  };
}

function planeLayer({ name, kind, values, levels, codes, labels }) {
  const percent = (value) => `${value}%`;
  if (kind === "labels") {
    const text = (unit) => `${labels[codes[unit]]} (${percent(values[unit])})`;
    const layer = labelLayer(`${name}: the likeliest label`, codes, labels, text);
    return { ...layer, share: (unit) => values[unit] / 100 };
  }
  if (kind === "share") return numberLayer(`${name}: its share`, values, "value", percent, [0, 100]);
  const meaning = kind === "word" ? "the word's weight" : "in the data's units";
  return numberLayer(`${name}: ${meaning}${levels ? ", on a log scale" : ""}`, values, "value", String, null, levels);
}

function mainLayers() {
  const layers = {};
  if (data.umatrix) {
    const caption = "Mean distance to neighbouring units: dark ridges part the groups.";
    layers["U-matrix"] = numberLayer(caption, data.umatrix, "distance");
  }
  const caption = `Rows won by each ${data.noun.toLowerCase()}; grey ones won none.`;
  const most = data.hits.reduce((a, b) => Math.max(a, b));
  const hits = numberLayer(caption, data.hits, "count", rowCount, [0, most]);
  layers.Hits = {
    ...hits,
    colour: (unit) => (data.hits[unit] ? hits.colour(unit) : null),
    mark: data.hits.length <= MOST_NUMBERED_UNITS ? (unit) => String(data.hits[unit]) : null,
  };
  if (data.classes) {
    const { name, labels, shares } = data.classes;
    const codes = shares.map((pairs) => pairs[0]?.[0] ?? -1);
    const text = (unit) => (codes[unit] < 0 ? "no class" : `${labels[codes[unit]]} (${shares[unit][0][1]}%)`);
    layers.Classes = labelLayer(`The commonest ${name} among the rows won.`, codes, labels, text);
  }
  if (data.clusters) {
    const numbers = data.descriptions.map((_, cluster) => `Cluster ${cluster}`);
    const text = (unit) => numbers[data.clusters[unit]];
    const layer = labelLayer("The clusters that the units were merged into.", data.clusters, numbers, text);
    const legend = () => numbers.map((number, cluster) => key(categoryColour(cluster), number));
    layers.Clusters = { ...layer, mark: null, legend };
  }
  return layers;
}

function tileName(unit) {
  const letters = [...(data.owners?.[unit] ?? String(unit))];
  if (letters.length > MOST_TILE_LETTERS) letters.splice(MOST_TILE_LETTERS - 1, Infinity, "…");
  return letters.join("");
}

function outlined(path) {
  return ["halo", "border"].map((name) => shape("path", { class: `line ${name}`, d: path }));
}

function drawMap(svg) {
  const { centres, outline, extent, borders = [], labelled = [] } = data.shape;
  const [[left, top], [right, bottom]] = extent;
  const side = Math.max(right - left, bottom - top);
  const margin = side / 80;
  const box = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  svg.setAttribute("viewBox", box.join(" "));
  styled(svg, "--tallest", `${Math.max(20, 8 * box[3])}rem`);

  const moved = (unit) => `translate(${centres[unit]})`;
  // Text is set large and scaled down, since browsers have a least font size.
  const written = (unit, text, size, attributes = {}) =>
    shape("text", { transform: `${moved(unit)} scale(${size / 20})`, "font-size": 20, ...attributes }, text);
  const cellPath = `M${outline.join("L")}Z`;
  const cells = centres.map((_, unit) => shape("path", { d: cellPath, transform: moved(unit), "data-unit": unit }));
  const ground = shape("g", { class: "cells", "stroke-width": side > 80 ? 0 : Math.min(0.04, side / 200) });
  for (const cell of cells) ground.append(cell);

  const radius = Math.max(side / 48, Math.min(0.16, side / 24));
  const tags = shape("g", { class: "tags" });
  for (const unit of labelled) {
    const number = String(data.clusters[unit]);
    tags.append(shape("circle", { r: radius, transform: moved(unit) }), written(unit, number, radius * 1.15));
  }
  const marks = shape("g", { class: "marks" });
  const overlay = shape("g", {}, ...outlined(borders.map(([from, to]) => `M${from}L${to}`).join("")), tags);
  const cursor = shape("g", { class: "cursor" }, ...outlined(cellPath));
  svg.append(ground, marks, overlay, cursor);

  function paint(layer) {
    const colours = cells.map((_, unit) => layer.colour(unit));
    const texts = colours.map((colour, unit) => (data.isMap ? (colour && layer.mark?.(unit)) ?? "" : tileName(unit)));
    const letters = texts.reduce((most, text) => Math.max(most, text.length), 1);
    const size = Math.min(side / (data.isMap ? 28 : 14), 0.52, 1.35 / letters);
    marks.replaceChildren();
    colours.forEach((colour, unit) => {
      cells[unit].style.fill = colour ?? "";
      const fill = colour ? inkOn(colour) : "currentColor";
      if (texts[unit]) marks.append(written(unit, texts[unit], size, { fill }));
    });
    tags.style.display = layer.mark ? "none" : "";
  }

  return {
    paint,
    point: (unit) => cursor.setAttribute("transform", moved(unit)),
    showBorders: (shown) => styled(overlay, "display", shown ? "" : "none"),
  };
}
