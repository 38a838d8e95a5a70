// The controls: which layer colours the map, and which unit is selected.

const svg = byId("map");
const map = drawMap(svg);
const named = Object.entries(mainLayers());
const planeLayers = data.planes.map(planeLayer);
const lines = profileLines(planeLayers);
const buttons = named.map(([name]) => element("button", { type: "button" }, name));
const switches = new Map([
  ...buttons.map((button, at) => [button, named[at][1]]),
  ...lines.map((line, at) => [line, planeLayers[at]]),
]);
let shownLayer;
let selected;

function showLayer(layer) {
  shownLayer = layer;
  map.paint(layer);
  byId("caption").textContent = layer.caption;
  byId("legend").replaceChildren(...layer.legend());
  for (const [button, own] of switches) button.setAttribute("aria-pressed", own === layer);
  byId("attribute").selectedIndex = planeLayers.indexOf(layer) + 1;
  byId("attribute").classList.toggle("chosen", planeLayers.includes(layer));
}

function select(unit) {
  selected = unit;
  map.point(unit);
  showFacts(unit);
  showClasses(unit);
  showProfile(unit, planeLayers, lines);
  if (data.nearest) showNearest(unit);
}

function unitAfter(keyName) {
  const { width, toroidal } = data.shape;
  const height = Math.ceil(data.hits.length / width);
  const [x, y] = [selected % width, Math.floor(selected / width)];
  const within = (place, length) => (toroidal ? (place + length) % length : Math.max(0, Math.min(length - 1, place)));
  const to = {
    ArrowLeft: [x - 1, y],
    ArrowRight: [x + 1, y],
    ArrowUp: [x, y - 1],
    ArrowDown: [x, y + 1],
    Home: [0, y],
    End: [width - 1, y],
  }[keyName];
  return to && Math.min(data.hits.length - 1, within(to[0], width) + width * within(to[1], height));
}

byId("layers").append(...buttons);
byId("profile").append(...lines);
byId("attribute").append(...data.planes.map(({ name }) => element("option", {}, name)));
for (const [button, layer] of switches) button.addEventListener("click", () => showLayer(layer));
byId("attribute").addEventListener("change", ({ target }) => {
  showLayer(planeLayers[target.selectedIndex - 1] ?? named[0][1]);
});
byId("borders")?.addEventListener("change", ({ target }) => map.showBorders(target.checked));

svg.addEventListener("click", ({ target }) => {
  if (target.dataset.unit) select(Number(target.dataset.unit));
});
svg.addEventListener("keydown", (event) => {
  const unit = event.altKey || event.metaKey ? undefined : unitAfter(event.key);
  if (unit === undefined) return;
  event.preventDefault();
  select(unit);
});
svg.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const tip = byId("tip");
  tip.hidden = !target.dataset.unit;
  if (tip.hidden) return;
  const { left, top, width } = svg.getBoundingClientRect();
  tip.textContent = `${data.noun} ${target.dataset.unit}: ${shownLayer.text(Number(target.dataset.unit))}`;
  const reach = tip.offsetWidth / 2;
  styled(tip, "left", `${Math.max(reach, Math.min(width - reach, clientX - left))}px`);
  styled(tip, "top", `${clientY - top}px`);
});
svg.addEventListener("pointerleave", () => {
  byId("tip").hidden = true;
});

showLayer((data.owners && Object.fromEntries(named).Classes) ?? named[0][1]);
select(data.hits.reduce((fullest, hits, unit) => (hits > data.hits[fullest] ? unit : fullest), 0));
