// Asks for a value that a step or decision hangs on.

import { h } from "../lib/dom.js";
import { say, typed } from "../lib/statement.js";
import { words } from "../lib/terms.js";
import { change } from "./change.js";
import { action, field, form, submit } from "./controls.js";
import { openDialog } from "./dialog.js";
import { valuePicker } from "./pickers.js";

/** @type {(feature: string, object: string) => void} */
export function askForValue(feature, object) {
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
