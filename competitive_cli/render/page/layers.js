// The ways to colour the map. A layer has:
//   caption, legend()
//   colour(unit)  null where the unit has no value
//   text(unit)    its value in words
//   share(unit)   optional: the length of its bar in the profile, from 0 to 1
//   mark(unit)    optional: a few letters for its cell
//   brief(unit)   optional: what a tile says in place of `text`
//   byLabel       optional: for each label, its `label` and the `layer` of its share, if there is one

const data = JSON.parse(byId("explorer-data").textContent);
const MOST_MARKED_UNITS = 2500;
const MOST_NUMBERED_UNITS = 400;
const DISTINCT_COLOURS = 8;
const NO_VALUE = "no rows";

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const categoryColour = (code) => data.colours[code % data.colours.length];
const percent = (value) => `${value}%`;
const rowCount = (count) => `${count.toLocaleString("en")} ${data.rowNoun}${count === 1 ? "" : "s"}`;
const known = (values) => values.filter((value) => value !== null);

function rampColour(stops, share) {
  const place = share * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  const [from, to] = [channels(stops[below]), channels(stops[below + 1])];
  const mixed = from.map((part, at) => Math.round(part + (place - below) * (to[at] - part)));
  return `#${mixed.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

function legendKey(colour, text) {
  const swatch = colour ? styled(element("i"), "background", colour) : element("i", { className: "hatched" });
  return element("span", { className: "key" }, swatch, text);
}

const emptyKeys = (values) => (values.includes(null) ? [legendKey(null, NO_VALUE)] : []);

// `levels` are the values on the scale by which they are coloured, and `ends` are the legend's.
function numberLayer(caption, values, { ramp = "value", format = String, ends, levels } = {}) {
  const stops = data.ramps[ramp];
  const range = (numbers) => [least(known(numbers)), greatest(known(numbers))];
  const [low, high] = ends ?? range(values);
  const [from, to] = levels ? range(levels) : [low, high];
  // Halved, since the difference of two large numbers can overflow.
  const share = (unit) => (to > from ? ((levels ?? values)[unit] / 2 - from / 2) / (to / 2 - from / 2) : 0.5);
  const bar = () => styled(element("span", { className: "ramp" }), "background", `linear-gradient(to right, ${stops})`);
  return {
    caption,
    share: (unit) => (values[unit] === null ? 0 : share(unit)),
    colour: (unit) => (values[unit] === null ? null : rampColour(stops, share(unit))),
    text: (unit) => (values[unit] === null ? NO_VALUE : format(values[unit])),
    legend: () => [element("span", {}, format(low)), bar(), element("span", {}, format(high)), ...emptyKeys(values)],
  };
}

function categoryLayer(caption, codes, labels, text) {
  const used = [...new Set(known(codes))].sort((a, b) => a - b);
  const marked = used.at(-1) >= DISTINCT_COLOURS && codes.length <= MOST_MARKED_UNITS;
  const short = labels.every((label) => label.length <= 2);
  const mark = (code) => (short ? labels[code] : String(code + 1));
  const name = (code) => (marked && !short && !data.hasTitles ? `${mark(code)}: ${labels[code]}` : labels[code]);
  return {
    caption,
    text: (unit) => (codes[unit] === null ? NO_VALUE : text(unit)),
    colour: (unit) => (codes[unit] === null ? null : categoryColour(codes[unit])),
    mark: marked ? (unit) => mark(codes[unit]) : null,
    legend: () => [...used.map((code) => legendKey(categoryColour(code), name(code))), ...emptyKeys(codes)],
  };
}

// The colours end at the greatest share and not at 100%, or a rare label would not show.
function labelShareLayer(name, label, shares, meaning) {
  const ends = [0, greatest(known(shares)) || 100];
  return numberLayer(`${name}=${label}: ${meaning}`, shares, { format: percent, ends });
}

// A plane is one of those that planes.py makes.
function planeLayer({ name, meaning, kind, values, levels, codes, labels, shares, shareMeaning }) {
  const caption = `${name}: ${meaning}`;
  if (kind === "share") return numberLayer(caption, values, { format: percent, ends: [0, 100] });
  if (kind !== "labels") return numberLayer(caption, values, { levels });
  return {
    ...categoryLayer(caption, codes, labels, (unit) => `${labels[codes[unit]]} (${percent(values[unit])})`),
    share: (unit) => values[unit] / 100,
    byLabel: labels.map((label, code) => ({
      label,
      layer: shares[code] && labelShareLayer(name, label, shares[code], shareMeaning),
    })),
  };
}

function umatrixLayer() {
  const caption = "Mean distance to neighbouring units: dark ridges part the groups.";
  return numberLayer(caption, data.umatrix, { ramp: "distance" });
}

function hitsLayer() {
  const caption = `The number of ${data.rowNoun}s won by each ${data.noun.toLowerCase()}.`;
  const hits = data.hits.map((count) => count || null);
  return {
    ...numberLayer(caption, hits, { ramp: "count", format: rowCount, ends: [0, greatest(data.hits)] }),
    mark: hits.length <= MOST_NUMBERED_UNITS ? (unit) => String(hits[unit]) : null,
  };
}

function classesLayer() {
  const layer = planeLayer(data.classes);
  const { codes, labels, values } = data.classes;
  // A prototype's tile already has the name of its class.
  const isOwnClass = (unit) => codes[unit] !== null && labels[codes[unit]] === data.prototypeClasses?.[unit];
  const brief = (unit) => (isOwnClass(unit) ? `${percent(values[unit])} of ${data.rowNoun}s` : layer.text(unit));
  return { ...layer, brief };
}

function clusterTitle(cluster, noun = "Cluster") {
  const name = data.clusterNames?.[cluster];
  return name ? `${cluster} ${name}` : `${noun} ${cluster}`;
}

// Unless they were merged, the units are the clusters.
const unitName = (unit) => (data.clusters ? `${data.noun} ${unit}` : clusterTitle(unit, data.noun));

function clustersLayer() {
  const names = data.descriptions.map((_, cluster) => clusterTitle(cluster));
  const text = (unit) => names[data.clusters[unit]];
  const layer = categoryLayer("The clusters that the units were merged into.", data.clusters, names, text);
  return { ...layer, mark: null, legend: () => names.map((name, cluster) => legendKey(categoryColour(cluster), name)) };
}

// Those that have a button, by its text.
function mainLayers() {
  const layers = new Map();
  if (data.umatrix) layers.set("U-matrix", umatrixLayer());
  layers.set("Hits", hitsLayer());
  if (data.classes) layers.set("Classes", classesLayer());
  if (data.clusters) layers.set("Clusters", clustersLayer());
  return layers;
}
