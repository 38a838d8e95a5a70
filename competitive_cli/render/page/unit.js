// What the page says about the selected unit.

const MOST_UNWRAPPED_LETTERS = 60;

function showFacts(unit) {
  const { width } = data.shape;
  const cluster = data.clusters?.[unit];
  const facts = [rowCount(data.hits[unit])];
  if (data.isMap) facts.unshift(`x = ${unit % width}, y = ${Math.floor(unit / width)}`);
  if (data.umatrix) facts.push(`U-matrix ${data.umatrix[unit]}`);
  byId("unit-title").textContent = `${data.noun} ${unit}`;
  byId("unit-facts").textContent = facts.join(" · ");
  const owner = cluster === undefined ? [] : [element("b", {}, `Cluster ${cluster}: `)];
  byId("unit-description").replaceChildren(...owner, data.descriptions[cluster ?? unit]);
}

function showClasses(unit) {
  const pairs = data.classes?.shares[unit] ?? [];
  const slices = pairs.map(([code, share]) =>
    styled(styled(element("span"), "width", `${share}%`), "background", categoryColour(code)),
  );
  const keys = pairs.map(([code, share]) => key(categoryColour(code), `${data.classes.labels[code]} (${share}%)`));
  const parts = pairs.length
    ? [
        element("h3", {}, "Classes"),
        element("div", { className: "stack" }, ...slices),
        element("div", { className: "keys" }, ...keys),
      ]
    : [];
  byId("unit-classes").replaceChildren(...parts);
}

// The lines are made once, so that the one in focus keeps it as the unit changes.
function profileLines(layers) {
  return layers.map((_, at) => {
    const { name } = data.planes[at];
    const cells = [element("span", { title: name }, name), element("span", { className: "bar" }), element("span")];
    return element("button", { type: "button", tabIndex: -1 }, ...cells);
  });
}

function showProfile(unit, layers, lines) {
  lines.forEach(({ style, children: [, bar, value] }, at) => {
    // Words come after the other attributes, with the unit's heaviest first.
    const { kind, values } = data.planes[at];
    if (kind === "word") style.order = Math.round(1e6 / (1 + Math.max(0, values[unit])));
    styled(bar, "--share", `${100 * layers[at].share(unit)}%`);
    value.title = value.textContent = layers[at].text(unit);
  });
}

function showNearest(unit) {
  const { starts, numbers, distances, columns } = data.nearest;
  if (starts[unit] === starts[unit + 1]) {
    byId("nearest").replaceChildren(element("p", {}, `This ${data.noun.toLowerCase()} won no row.`));
    return;
  }
  const all = [{ name: "Row", cells: numbers }, { name: "Distance", cells: distances }, ...columns];
  const cell = (tag, { words }, text) =>
    element(tag, { className: text.length > MOST_UNWRAPPED_LETTERS ? "words prose" : words ? "words" : "" }, text);
  const body = element("tbody");
  for (let row = starts[unit]; row < starts[unit + 1]; row++) {
    const cells = all.map((column, at) => cell(at ? "td" : "th", column, String(column.cells[row] ?? "?")));
    body.append(element("tr", {}, ...cells));
  }
  const head = element("tr", {}, ...all.map((column) => cell("th", column, column.name)));
  byId("nearest").replaceChildren(element("table", {}, element("thead", {}, head), body));
}
