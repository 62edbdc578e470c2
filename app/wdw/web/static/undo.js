"use strict";

// Gives the key `u` to the last correction that was made in this tab. All tabs share the cookies and the
// author, so the server cannot tell them apart: each tab keeps the ids of its own corrections.
(() => {
  const STORAGE_KEY = "own-corrections";
  let own, hasSubmitted;

  // The ids are in the session storage only between pages, because a duplicated tab gets a copy of it.
  function load() {
    const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? { own: [] };
    sessionStorage.removeItem(STORAGE_KEY);
    const done = new URLSearchParams(location.search).get("done");
    own = stored.own;
    if (stored.hasSubmitted && done && !own.includes(done)) own.push(done);
    hasSubmitted = false;
  }

  function offerKey() {
    const last = own.at(-1);
    for (const button of document.querySelectorAll("[data-own-undo]")) {
      if (button.dataset.ownUndo === "last") {
        button.value = last ?? "";
        button.form.hidden = !last;
      }
      button.dataset.key = button.value === last ? "u" : "";
    }
  }

  load();
  document.addEventListener("DOMContentLoaded", offerKey);
  addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ own, hasSubmitted })));
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    load();
    offerKey();
  });
  document.addEventListener("submit", (event) => {
    if (event.target.method !== "post" || event.defaultPrevented) return;
    if (event.submitter?.name === "undoes") own = own.filter((id) => id !== event.submitter.value);
    else hasSubmitted = true;
  });
})();
