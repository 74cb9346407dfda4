// A modal dialog. The browser keeps the focus inside it, closes it on Escape, and gives the focus back.

import { h, newId } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/** @type {(title: string, ...content: Child[]) => HTMLDialogElement} */
export function openDialog(title, ...content) {
  const id = newId();
  const close = h("button", { class: "quiet", "aria-label": "Close", onclick: () => dialog.close() }, "×");
  const heading = h("header", "row", h("h2", { id, class: "grow" }, title), close);
  const body = h("div", "stack", heading, ...content);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": id, onclose: () => dialog.remove() }, body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}
