"use strict";

// Sends a photo that is chosen, dropped or pasted, and shows who is in it.
(() => {
  const upload = document.getElementById("upload");
  const output = document.getElementById("recognized");
  let latest;

  function say(text) {
    output.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: text }));
    history.replaceState(null, "", location.pathname);
  }

  async function recognize(file) {
    latest = file;
    if (!file) return say("That was no file. Save the photo and drop it here, or copy the image itself.");
    const most = Number(upload.dataset.mostBytes);
    if (file.size > most) return say(`This file is larger than ${most / 1e6} MB.`);
    say("Looking…");
    try {
      const response = await fetch("/recognize", { method: "POST", body: file });
      const text = await response.text();
      if (file !== latest) return;
      if (!response.ok) return say(text);
      output.innerHTML = text; // escaped by the server's templates
      history.replaceState(null, "", response.headers.get("Content-Location")); // Back then finds it again.
    } catch {
      say("The server does not answer. Is wdw serve still running?");
    }
  }

  upload.addEventListener("change", () => {
    recognize(upload.files[0]);
    upload.value = ""; // Otherwise choosing the same file again would be no change.
  });
  document.addEventListener("paste", (event) => {
    const [file] = event.clipboardData.files;
    if (file || !event.target.matches?.("[type=search]")) recognize(file);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    recognize(event.dataTransfer.files[0]);
  });
})();
