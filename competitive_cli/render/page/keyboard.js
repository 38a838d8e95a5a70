// Moving the selection with the keyboard.

function unitAfter(unit, key) {
  const { width, toroidal } = data.shape;
  const height = Math.ceil(data.hits.length / width);
  const [x, y] = [unit % width, Math.floor(unit / width)];
  const within = (place, length) => (toroidal ? (place + length) % length : Math.max(0, Math.min(length - 1, place)));
  const to = {
    ArrowLeft: [x - 1, y],
    ArrowRight: [x + 1, y],
    ArrowUp: [x, y - 1],
    ArrowDown: [x, y + 1],
    Home: [0, y],
    End: [width - 1, y],
  }[key];
  return to && Math.min(data.hits.length - 1, within(to[0], width) + width * within(to[1], height));
}

// The arrows are the map's while it is in view, unless what has the focus needs them itself.
function isForMap(svg, { key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  if (altKey || ctrlKey || metaKey || shiftKey) return false;
  if (target === svg) return true;
  const scrolls = target.scrollHeight > target.clientHeight || target.scrollWidth > target.clientWidth;
  if (!key.startsWith("Arrow") || target.matches("select") || (target.matches(".scrolls") && scrolls)) return false;
  const { top, bottom } = svg.getBoundingClientRect();
  return bottom > nav.offsetHeight && top < innerHeight;
}

function listenToKeys(svg, selectedUnit, select) {
  document.addEventListener("keydown", (event) => {
    const unit = isForMap(svg, event) ? unitAfter(selectedUnit(), event.key) : undefined;
    // At the map's edge the key goes back to scrolling the page.
    if (unit === undefined || (unit === selectedUnit() && event.target !== svg)) return;
    event.preventDefault();
    select(unit);
  });

  // A menu would keep the arrows after a choice with the mouse.
  for (const menu of document.querySelectorAll(".toolbar select")) {
    let byPointer = false;
    menu.addEventListener("pointerdown", () => (byPointer = true));
    menu.addEventListener("keydown", () => (byPointer = false));
    menu.addEventListener("change", () => byPointer && menu.blur());
  }
}
