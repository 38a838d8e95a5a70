// A bar behind each percentage, and links that unfold the section they lead to.

for (const cell of document.querySelectorAll("details td")) {
  if (/^\d+(\.\d+)?%$/.test(cell.textContent.trim())) {
    cell.classList.add("share");
    cell.style.setProperty("--share", cell.textContent.trim());
  }
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => document.querySelector(link.hash).toggleAttribute("open", true));
}
