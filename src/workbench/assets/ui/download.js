// Saves the files that statements write.

import { run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say, text } from "../lib/statement.js";
import { action } from "./controls.js";

/** @param {File} file */
export function save(file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} stem The file's name without its extension.
 * @param {() => import("../lib/statement.js").Phrase} statement Without its full stop.
 */
export function downloadButtons(stem, statement) {
  const button = (/** @type {string} */ label, /** @type {string} */ extension) =>
    action(label, () => run(say`export ${text(`${stem}.${extension}`)} from ${statement()}.`, { onFile: save }));
  return h("div", "row tight", button("Download CSV", "csv"), button("Download Excel", "xlsx"));
}
