// Many browsers hide their scroll bars, so a box that holds more than it shows has to say so.

function watchHiddenSides(box, report) {
  const check = () =>
    report({
      left: box.scrollLeft > 1,
      right: box.scrollWidth - box.clientWidth - box.scrollLeft > 1,
      up: box.scrollTop > 1,
      down: box.scrollHeight - box.clientHeight - box.scrollTop > 1,
    });
  box.addEventListener("scroll", check);
  new ResizeObserver(check).observe(box);
  new MutationObserver(check).observe(box, { childList: true, subtree: true });
}

const ARROWS = { left: "←", up: "↑", down: "↓", right: "→" };

for (const box of document.querySelectorAll(".scrolls")) {
  const hint = element("p", { className: "scroll-hint", ariaHidden: "true" });
  box.after(hint);
  watchHiddenSides(box, (hidden) => {
    const arrows = Object.keys(ARROWS).filter((side) => hidden[side]).map((side) => ARROWS[side]);
    hint.textContent = arrows.length ? `Scroll for more ${arrows.join(" ")}` : "";
  });
}

const nav = document.querySelector("nav");
watchHiddenSides(nav, ({ right }) => nav.classList.toggle("fading", right));
