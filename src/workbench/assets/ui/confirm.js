// Asks before a change that loses something.

import { h } from "../lib/dom.js";
import { Abandoned, action, form, submit } from "./controls.js";
import { openDialog } from "./dialog.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * The focus starts on the way out, so that a second Enter loses nothing.
 * @param {{title: string, losses: Child[], yes: string}} question
 * @param {() => unknown} work
 */
export function askFirst({ title, losses, yes }, work) {
  const cancel = action("Cancel", () => dialog.close());
  /** @type {HTMLDialogElement} */
  const dialog = openDialog(title, ...losses, form(work, h("div", "row", submit(yes), cancel)));
  cancel.focus();
}

/**
 * Asks in the middle of a button's work, which ends if the user cancels. Gives the position of the answer.
 * @param {{title: string, content: Child[], answers: string[]}} question
 * @returns {Promise<number>}
 */
export function choose({ title, content, answers }) {
  return new Promise((resolve, reject) => {
    const button = (/** @type {string} */ label, /** @type {number} */ index) => {
      const answer = () => {
        resolve(index);
        dialog.close();
      };
      return action(label, answer, { class: index === 0 && "primary" });
    };
    const cancel = action("Cancel", () => dialog.close());
    /** @type {HTMLDialogElement} */
    const dialog = openDialog(title, ...content, h("div", "row", answers.map(button), cancel));
    dialog.addEventListener("close", () => reject(new Abandoned()));
    cancel.focus();
  });
}
