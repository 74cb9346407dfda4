// Asks for a value that a step or decision hangs on.

import { h } from "../lib/dom.js";
import { say, typed } from "../lib/statement.js";
import { words } from "../lib/terms.js";
import { isFeature } from "../lib/wording.js";
import { change } from "./change.js";
import { action, field, form, submit } from "./controls.js";
import { openDialog } from "./dialog.js";
import { valuePicker } from "./pickers.js";

/** @import { Atom, Value } from "../lib/terms.js" */

/** @param {Atom} need A feature or concept, of one object. */
export function askForValue({ name: feature, arguments: [object] }) {
  if (!isFeature(feature)) return askForMembership(feature, object);
  const picker = valuePicker(() => feature);
  const save = async () => {
    const value = await picker.value();
    if (!value) throw new Error("Give a value, or say that it has none.");
    await change(say`${typed(feature)}(${typed(object)}, ${value}).`);
  };
  const none = action("It has none", () => change(say`no ${typed(feature)}(${typed(object)}).`));
  openDialog(words(object), form(save, field(words(feature), picker.element), h("div", "row", submit("Save"), none)));
  picker.input.focus();
}

/**
 * For a blank in a column of concepts.
 * @type {(concept: Value, object: Value) => void}
 */
function askForMembership(concept, object) {
  const fact = say`${typed(concept)}(${typed(object)})`;
  const answers = [action("Yes", () => change(say`${fact}.`)), action("No", () => change(say`no ${fact}.`))];
  openDialog(words(object), h("p", "", `Is it “${words(concept)}”?`), h("div", "row", answers));
}
