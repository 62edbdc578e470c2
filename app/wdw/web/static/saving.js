"use strict";

// Posts a form without leaving its page. If it is refused, the form stays, with the reason beside it.
(() => {
  const setBusy = (isBusy) => document.body.classList.toggle("busy", isBusy);

  // Returns the status with the next page's `address`, or a `message`, or neither if the server has a question.
  async function post(form, fields) {
    try {
      const headers = { Accept: "application/json" };
      // `form.action` is the field of that name.
      const response = await fetch(form.getAttribute("action"), { method: "POST", headers, body: fields });
      const { status } = response, type = response.headers.get("Content-Type") ?? "";
      if (type.includes("json")) return { status, ...(await response.json()) };
      return type.includes("html") ? { status } : { status, message: await response.text() };
    } catch {
      return { message: "The server does not answer. Is wdw serve still running?" };
    }
  }

  function refuse(form, { status, message }) {
    const note = Object.assign(document.createElement("p"), { className: "mistake", textContent: message });
    note.setAttribute("role", "alert");
    // The button that undoes may be hidden by now.
    if (form.hidden) form.after(note);
    else (form.querySelector(".bar") ?? form).append(note);
    note.scrollIntoView({ block: "nearest" });
    const field = form.querySelector("input:not([type])");
    if (field && status === 400) {
      field.setAttribute("aria-invalid", "true");
      field.focus();
    } else {
      document.activeElement.blur(); // In a field, the keys would only type.
    }
  }

  // A question, such as which of two namesakes is meant, is a page. Nothing was stored, so posting again is safe.
  function openQuestion(form, submitter) {
    const choice = Object.assign(document.createElement("input"), { type: "hidden" });
    form.append(Object.assign(choice, { name: submitter?.name ?? "", value: submitter?.value ?? "" }));
    form.submit();
    choice.remove();
  }

  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (form.method !== "post") return;
    event.preventDefault();
    if (document.body.classList.contains("busy")) return; // A double click is one correction.
    setBusy(true);
    for (const note of document.querySelectorAll(".mistake")) note.remove();
    for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
    const fields = new URLSearchParams(new FormData(form, submitter));
    const answer = await post(form, fields);
    document.dispatchEvent(new CustomEvent("answered", { detail: { undoes: fields.get("undoes"), ...answer } }));
    if (answer.address) return location.assign(answer.address);
    if (answer.message === undefined) return openQuestion(form, submitter);
    setBusy(false);
    refuse(form, answer);
  });
  addEventListener("pageshow", (event) => event.persisted && setBusy(false));
  // Esc also stops the next page from loading.
  document.addEventListener("keydown", (event) => event.key === "Escape" && setBusy(false));
})();
