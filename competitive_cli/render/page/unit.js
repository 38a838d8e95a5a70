// What the page says about the selected unit.

function showFacts(unit) {
  const { width } = data.shape;
  const cluster = data.clusters?.[unit];
  const facts = [rowCount(data.hits[unit])];
  if (data.isMap) facts.unshift(`x = ${unit % width}, y = ${Math.floor(unit / width)}`);
  if (data.umatrix) facts.push(`U-matrix ${data.umatrix[unit]}`);
  byId("unit-title").textContent = unitName(unit);
  byId("unit-facts").textContent = facts.join(" · ");
  const prefix = cluster === undefined ? [] : [element("b", {}, `${clusterTitle(cluster)}: `)];
  byId("unit-description").replaceChildren(...prefix, data.descriptions[cluster ?? unit]);
}

function showClasses(unit) {
  const pairs = data.commonestClasses?.[unit] ?? [];
  const slices = pairs.map(([code, share]) =>
    styled(styled(element("span"), "width", `${share}%`), "background", categoryColour(code)),
  );
  const keys = pairs.map(([code, share]) => legendKey(categoryColour(code), `${data.classes.labels[code]} (${share}%)`));
  const parts = pairs.length
    ? [
        element("h3", {}, `Classes of its ${data.rowNoun}s`),
        element("div", { className: "stack" }, ...slices),
        element("div", { className: "keys" }, ...keys),
      ]
    : [];
  byId("unit-classes").replaceChildren(...parts);
}

// The lines are made once, so that the one in focus keeps it as the unit changes.
function profileLines() {
  return data.planes.map(({ name }) => {
    const breakable = wordsOf(name).flatMap((word) => [word, element("wbr")]);
    const cells = [element("span", {}, ...breakable), element("span", { className: "bar" }), element("span")];
    return element("button", { type: "button", tabIndex: -1 }, ...cells);
  });
}

function showProfile(unit, layers, lines) {
  lines.forEach(({ style, children: [, bar, value] }, at) => {
    // Words come after the other attributes, with the unit's heaviest first.
    const { kind, values } = data.planes[at];
    if (kind === "word") style.order = Math.round(1e6 / (1 + Math.max(0, values[unit])));
    styled(bar, "--share", `${100 * layers[at].share(unit)}%`);
    value.textContent = layers[at].text(unit);
  });
}

function showNearest(unit) {
  const { starts, numbers, distances, columns } = data.nearest;
  if (starts[unit] === starts[unit + 1]) {
    byId("nearest").replaceChildren(element("p", {}, `This ${data.noun.toLowerCase()} won no ${data.rowNoun}.`));
    return;
  }
  const all = [{ name: "Row", cells: numbers }, { name: "Distance", cells: distances }, ...columns];
  const cell = (tag, { words }, text) => element(tag, { className: words ? "words" : "" }, text);
  const body = element("tbody");
  for (let row = starts[unit]; row < starts[unit + 1]; row++) {
    const cells = all.map((column, at) => cell(at ? "td" : "th", column, String(column.cells[row] ?? "?")));
    body.append(element("tr", {}, ...cells));
  }
  const head = element("tr", {}, ...all.map((column) => cell("th", column, column.name)));
  const table = element("table", {}, element("thead", {}, head), body);
  wrapLongCells(table);
  byId("nearest").replaceChildren(table);
}
