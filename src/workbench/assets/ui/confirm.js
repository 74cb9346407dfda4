// Asks before a change that loses something.

import { h } from "../lib/dom.js";
import { action, form, submit } from "./controls.js";
import { openDialog } from "./dialog.js";

/**
 * The focus starts on the way out, so that a second Enter loses nothing.
 * @param {{title: string, losses: import("../lib/dom.js").Child[], yes: string, no?: string, onNo?: () => unknown}} question
 * @param {() => unknown} work
 */
export function askFirst({ title, losses, yes, no = "Cancel", onNo }, work) {
  const cancel = action(no, () => {
    dialog.close();
    return onNo?.();
  });
  /** @type {HTMLDialogElement} */
  const dialog = openDialog(title, ...losses, form(work, h("div", "row", submit(yes), cancel)));
  cancel.focus();
}
