// Drawing the map. The lattice's geometry comes with the data; none is worked out here.

const DARK_INK = "#1f2933";
const MOST_HATCHED_CELLS_ACROSS = 60;

function svgElement(tag, attributes = {}, ...children) {
  const node = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function inkOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? DARK_INK : "#fff";
}

function outlined(path) {
  return ["halo", "border"].map((name) => svgElement("path", { class: `line ${name}`, d: path }));
}

// For units with no value, since any plain colour is near the end of some ramp. Printers draw a
// pattern as a bitmap of its own size, so it too is set large and scaled down.
function hatching(spacing) {
  const patternTransform = `rotate(45) scale(${spacing / 20})`;
  const pattern = svgElement("pattern", { id: "hatching", width: 20, height: 20, patternUnits: "userSpaceOnUse", patternTransform });
  pattern.append(svgElement("rect", { width: 20, height: 20 }), svgElement("rect", { class: "stripe", width: 5, height: 20 }));
  return pattern;
}

function drawMap(svg) {
  const { centres, outline, extent, borders = [], labelled = [] } = data.shape;
  const [[left, top], [right, bottom]] = extent;
  const side = Math.max(right - left, bottom - top);
  const margin = side / 80;
  const box = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  svg.setAttribute("viewBox", box.join(" "));
  styled(svg, "--tallest", `${Math.max(20, 8 * box[3])}rem`);

  const placeOf = (unit) => `translate(${centres[unit]})`;
  // Text is set large and scaled down, since browsers have a least font size.
  const textAt = (unit, { text, size, offset = 0 }, attributes = {}) => {
    const transform = `${placeOf(unit)} translate(0 ${offset}) scale(${size / 20})`;
    return svgElement("text", { transform, "font-size": 20, ...attributes }, text);
  };
  const cellPath = `M${outline.join("L")}Z`;
  const cells = centres.map((_, unit) => svgElement("path", { d: cellPath, transform: placeOf(unit), "data-unit": unit }));
  const cellGroup = svgElement("g", { class: "cells", "stroke-width": side > 80 ? 0 : Math.min(0.04, side / 200) });
  cellGroup.classList.toggle("tiny", side > MOST_HATCHED_CELLS_ACROSS);
  for (const cell of cells) cellGroup.append(cell);

  const radius = Math.max(side / 48, Math.min(0.16, side / 24));
  const clusterNumbers = svgElement("g", { class: "cluster-numbers" });
  for (const unit of labelled) {
    const number = textAt(unit, { text: String(data.clusters[unit]), size: radius * 1.15 });
    clusterNumbers.append(svgElement("circle", { r: radius, transform: placeOf(unit) }), number);
  }
  const marks = svgElement("g", { class: "marks" });
  const borderPath = borders.map(([from, to]) => `M${from}L${to}`).join("");
  const overlay = svgElement("g", {}, ...outlined(borderPath), clusterNumbers);
  const cursor = svgElement("g", { class: "cursor" }, ...outlined(cellPath));
  svg.append(hatching(Math.min(side / 60, 0.4)), cellGroup, marks, overlay, cursor);

  function paint(layer) {
    const lines = data.hasTitles ? tileLines(layer) : markLines(layer, Math.min(side / 28, 0.52));
    marks.replaceChildren();
    cells.forEach((cell, unit) => {
      const colour = layer.colour(unit);
      cell.style.fill = colour ?? "";
      const fill = colour ? inkOn(colour) : DARK_INK;
      marks.append(...lines[unit].map((line) => textAt(unit, line, { fill, class: line.role, "data-on": unit })));
    });
    clusterNumbers.style.display = layer.mark ? "none" : "";
  }

  return {
    paint,
    moveCursor: (unit) => cursor.setAttribute("transform", placeOf(unit)),
    showBorders: (shown) => styled(overlay, "display", shown ? "" : "none"),
  };
}
