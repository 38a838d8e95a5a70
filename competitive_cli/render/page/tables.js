// Wrapping for long texts, a bar behind each percentage, shades for counts, and links that unfold
// their section.

const WIDEST_UNWRAPPED_EMS = 8;
const NARROWEST_WRAPPED_EMS = 6;
const WIDEST_WHOLE_WORD_EMS = 12;
const PROSE_EMS = 20;
const isNumber = (text) => /^[-+\d.,e]+%?$/.test(text);

// In ems: how far a cell's text may be squeezed and still read well.
function narrowestWidth(text) {
  const width = textWidth(text);
  if (isNumber(text) || width <= WIDEST_UNWRAPPED_EMS) return width;
  return Math.max(NARROWEST_WRAPPED_EMS, Math.min(widestWord(text), WIDEST_WHOLE_WORD_EMS), Math.min(width / 3, PROSE_EMS));
}

// A table that scrolls squeezes each column as far as it can, so the style sheet needs a limit.
function wrapLongCells(table) {
  for (const cell of table.querySelectorAll("tr:not(.heading) > *")) {
    const text = cell.textContent.trim();
    if (isNumber(text) || textWidth(text) <= WIDEST_UNWRAPPED_EMS) continue;
    cell.classList.add("long");
    styled(cell, "--narrowest", `${narrowestWidth(text)}em`);
    styled(cell, "--unwrapped", `${textWidth(text)}em`);
  }
}

document.querySelectorAll("details table").forEach(wrapLongCells);

for (const cell of document.querySelectorAll("details td")) {
  const share = /^(?:[↑↓] )?(\d+(?:\.\d+)?%)$/.exec(cell.textContent.trim());
  if (share) {
    cell.classList.add("share");
    cell.style.setProperty("--share", share[1]);
  }
}

for (const line of document.querySelectorAll(".crossed tbody tr:has(td)")) {
  const cells = [...line.querySelectorAll("td")];
  const counts = cells.map((cell) => Number(cell.textContent));
  const total = sum(counts);
  if (!(total > 0) || line.cells[0].textContent === "Matched to") continue;
  cells.forEach((cell, at) => {
    cell.classList.add(counts[at] ? "count" : "none");
    cell.style.setProperty("--share", `${10 + 45 * (counts[at] / total)}%`);
  });
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => document.querySelector(link.hash).toggleAttribute("open", true));
}
