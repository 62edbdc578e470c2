"use strict";

// An image's error does not bubble, and may come before the page has loaded.
document.addEventListener("error", (event) => event.target.closest?.(".figure")?.classList.add("gone"), true);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox], [type=file]), select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = document.querySelector(`[data-key~="${CSS.escape(event.key)}"]`);
  // A key that is held down must not pass judgement on faces that nobody has seen.
  if (!target || event.repeat) return;
  event.preventDefault();
  if (document.body.classList.contains("busy")) return;
  if (target.matches("input:not([type=checkbox])")) {
    target.focus();
    target.select();
  } else {
    target.click();
  }
});

// A phone has no room for the filters above the photos. Their chips show which are in force.
document.addEventListener("DOMContentLoaded", () => {
  const details = document.querySelector("[data-open-if-wide]");
  if (details && matchMedia("(width > 62rem)").matches) details.open = true;
});
