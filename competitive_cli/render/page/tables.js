// A bar behind each percentage, shades for counts, and links that unfold their section.

for (const cell of document.querySelectorAll("details td")) {
  if (/^\d+(\.\d+)?%$/.test(cell.textContent.trim())) {
    cell.classList.add("share");
    cell.style.setProperty("--share", cell.textContent.trim());
  }
}

for (const line of document.querySelectorAll(".crossed tbody tr:has(td)")) {
  const cells = [...line.querySelectorAll("td")];
  const counts = cells.map((cell) => Number(cell.textContent));
  const total = counts.reduce((a, b) => a + b);
  if (!(total > 0) || line.cells[0].textContent === "Matched to") continue;
  cells.forEach((cell, at) => {
    cell.classList.add(counts[at] ? "count" : "none");
    cell.style.setProperty("--share", `${10 + 45 * (counts[at] / total)}%`);
  });
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => document.querySelector(link.hash).toggleAttribute("open", true));
}
