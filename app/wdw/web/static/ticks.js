"use strict";

// Counts the ticked faces of a form, ticks all or none, and disables the actions while none is ticked.
document.addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector("form.batch");
  if (!form) return;
  const boxes = [...form.querySelectorAll("[name=face]")];
  const all = form.querySelector("[data-tick-all]");

  function update() {
    const count = boxes.filter((box) => box.checked).length;
    form.querySelector("output").textContent = `${count} of ${boxes.length} ticked`;
    all.checked = count > 0 && count === boxes.length;
    all.indeterminate = count > 0 && !all.checked;
    for (const button of form.querySelectorAll("button")) button.disabled = !count;
  }

  form.addEventListener("change", (event) => {
    if (event.target === all) for (const box of boxes) box.checked = all.checked;
    update();
  });
  addEventListener("pageshow", update); // Going back restores the ticks.
  update();
});
