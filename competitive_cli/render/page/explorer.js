// The controls: which layer colours the map, and which unit is selected.

const svg = byId("map");
const map = drawMap(svg);
const buttonLayers = mainLayers();
const [firstLayer] = buttonLayers.values();
const planeLayers = data.planes.map(planeLayer);
const lines = profileLines();
const buttons = [...buttonLayers.keys()].map((name) => element("button", { type: "button" }, name));
const layerByButton = new Map([
  ...buttons.map((button) => [button, buttonLayers.get(button.textContent)]),
  ...lines.map((line, at) => [line, planeLayers[at]]),
]);
// What colours the map is the chosen layer, or the layer of one of its labels.
let chosenLayer;
let shownLayer;
let selected;

function showLayer(layer) {
  shownLayer = layer;
  map.paint(layer);
  byId("caption").textContent = layer.caption;
  byId("legend").replaceChildren(...layer.legend());
  byId("label").classList.toggle("chosen", layer !== chosenLayer);
}

const labelsWithLayers = () => chosenLayer.byLabel?.filter(({ layer }) => layer) ?? [];

function fillLabelMenu() {
  const options = labelsWithLayers().map(({ label }) => element("option", {}, label));
  const leftOut = (chosenLayer.byLabel?.length ?? 0) - options.length;
  if (leftOut) options.push(element("option", { disabled: true }, `${leftOut} more did not fit in the page`));
  byId("label").replaceChildren(element("option", {}, "One label…"), ...options);
  byId("label").hidden = !chosenLayer.byLabel;
}

function chooseLayer(layer) {
  chosenLayer = layer;
  for (const [button, own] of layerByButton) button.setAttribute("aria-pressed", own === layer);
  byId("attribute").selectedIndex = planeLayers.indexOf(layer) + 1;
  byId("attribute").classList.toggle("chosen", planeLayers.includes(layer));
  fillLabelMenu();
  showLayer(layer);
}

function select(unit) {
  selected = unit;
  map.moveCursor(unit);
  showFacts(unit);
  showClasses(unit);
  showProfile(unit, planeLayers, lines);
  if (data.nearest) showNearest(unit);
}

byId("layers").append(...buttons);
byId("profile").append(...lines);
byId("attribute").append(...data.planes.map(({ name }) => element("option", {}, name)));
for (const [button, layer] of layerByButton) button.addEventListener("click", () => chooseLayer(layer));
byId("attribute").addEventListener("change", ({ target }) => {
  chooseLayer(planeLayers[target.selectedIndex - 1] ?? firstLayer);
});
byId("label").addEventListener("change", ({ target }) => {
  showLayer(labelsWithLayers()[target.selectedIndex - 1]?.layer ?? chosenLayer);
});
byId("borders")?.addEventListener("change", ({ target }) => map.showBorders(target.checked));
listenToKeys(svg, () => selected, select);

svg.addEventListener("click", ({ target }) => {
  if (target.dataset.unit) select(Number(target.dataset.unit));
});
svg.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const tip = byId("tip");
  tip.hidden = !target.dataset.unit;
  if (tip.hidden) return;
  const { left, top, width } = svg.getBoundingClientRect();
  tip.textContent = `${unitName(Number(target.dataset.unit))}: ${shownLayer.text(Number(target.dataset.unit))}`;
  const halfWidth = tip.offsetWidth / 2;
  styled(tip, "left", `${Math.max(halfWidth, Math.min(width - halfWidth, clientX - left))}px`);
  styled(tip, "top", `${clientY - top}px`);
});
svg.addEventListener("pointerleave", () => {
  byId("tip").hidden = true;
});

chooseLayer((data.prototypeClasses && buttonLayers.get("Classes")) ?? firstLayer);
select(data.hits.indexOf(greatest(data.hits)));
