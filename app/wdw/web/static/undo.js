"use strict";

// Gives the key `u` to the last correction that was made in this tab. All tabs share the cookies and the
// author, so the server cannot tell them apart: each tab keeps the ids of its own corrections.
(() => {
  const STORAGE_KEY = "own-correction-ids";
  let own;

  // The ids are in the session storage only between pages, because a duplicated tab gets a copy of it.
  function load() {
    own = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? [];
    sessionStorage.removeItem(STORAGE_KEY);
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
  addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(own)));
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    load();
    offerKey();
  });
  // saving.js sends this. An undo that is refused never will work, but one that failed can be tried again.
  document.addEventListener("answered", ({ detail: { undoes, status, address } }) => {
    const done = address && new URL(address, location).searchParams.get("done");
    if (done) own.push(done);
    if (undoes && (address || status === 400)) own = own.filter((id) => id !== undoes);
    if (!address) offerKey();
  });
})();
