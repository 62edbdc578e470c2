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
  if (target.matches("input:not([type=checkbox])")) {
    target.focus();
    target.select();
  } else {
    target.click();
  }
});

// A double click is one correction.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (document.body.classList.contains("busy")) event.preventDefault();
  document.body.classList.add("busy");
});
addEventListener("pageshow", () => document.body.classList.remove("busy"));

document.addEventListener("DOMContentLoaded", () => {
  const upload = document.getElementById("upload");
  if (!upload) return;
  const output = document.getElementById("recognized");
  let latest;

  function say(text) {
    output.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: text }));
  }

  async function recognize(file) {
    if (!file) return;
    latest = file;
    const most = Number(upload.dataset.mostBytes);
    if (file.size > most) return say(`This file is larger than ${most / 1e6} MB.`);
    say("Looking…");
    try {
      const response = await fetch("/recognize", { method: "POST", body: file });
      const text = await response.text();
      if (file !== latest) return;
      if (response.ok) output.innerHTML = text; // escaped by the server's templates
      else say(text);
    } catch {
      say("The server does not answer. Is wdw serve still running?");
    }
  }

  upload.addEventListener("change", () => recognize(upload.files[0]));
  document.addEventListener("paste", (event) => recognize(event.clipboardData.files[0]));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    recognize(event.dataTransfer.files[0]);
  });
});
