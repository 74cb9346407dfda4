// Gives an object a value, or corrects the one that it has.

import { ask, write } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { list, say, typed } from "../lib/statement.js";
import { isSame, words } from "../lib/terms.js";
import { featureNamed, isFeature } from "../lib/wording.js";
import { change, report } from "./change.js";
import { action, field, form, submit } from "./controls.js";
import { openDialog } from "./dialog.js";
import { valuePicker } from "./pickers.js";

/** @import { Atom, Value } from "../lib/terms.js" */
/** @import { Answer } from "./pickers.js" */

const MOST_FACTS = 10_000;

/**
 * Asks for a value that is missing, or for one in place of `present`.
 * @param {Value} feature Or a concept.
 * @param {Value} object
 * @param {Value} [present]
 */
export function askForValue(feature, object, present) {
  if (!isFeature(feature)) return askForMembership(feature, object);
  const picker = valuePicker(() => feature);
  picker.input.value = present ? words(present) : "";
  const save = async () => {
    const answer = await picker.answer();
    if (!answer) throw new Error("Give a value, or say that it has none.");
    await setValue(feature, object, answer, present);
  };
  const none = action("It has none", () => setValue(feature, object, null));
  const blank =
    present &&
    action("It is not known", () => change(say`retract ${typed(feature)}(${typed(object)}, ${typed(present)}).`));
  const buttons = h("div", "row", submit("Save"), none, blank);
  openDialog(words(object), form(save, field(words(feature), picker.element), buttons));
  picker.input.focus();
  picker.input.select();
}

/**
 * A value takes the place of “none”, of a single feature's earlier value, and of the one that it `corrects`.
 * @param {Value} feature
 * @param {Value} object
 * @param {Answer | null} answer Null for “none”.
 * @param {Value} [corrects]
 */
export async function setValue(feature, object, answer, corrects) {
  const replacesAll = !answer || featureNamed(feature)?.qualities.includes("single");
  const fact = answer
    ? say`${typed(feature)}(${typed(object)}, ${answer.value})`
    : say`no ${typed(feature)}(${typed(object)})`;
  /** @type {{fact: Atom}[]} */
  const rows = (await ask(say`facts ${typed(object)} top ${MOST_FACTS}.`)).rows;
  const own = rows
    .map((row) => row.fact)
    .filter((one) => isSame(one.name, feature) && isSame(one.arguments[0], object));
  // Stating a file's value again would take it from that file.
  const isSo = own.length > 0 && (await ask(say`?- ${fact}.`)).rows.length > 0;
  if (isSo && (!corrects || own.length === 1)) return change(say`?- ${fact}.`);
  const earlier = own.filter(
    (one) => one.kind === "absence" || replacesAll || (corrects && isSame(one.arguments[1], corrects)),
  );
  const retractions = earlier.map((one) => say`retract ${typed(one)}. `);
  const replies = await write(say`${answer?.first}${list(retractions, say``)}${fact}.`);
  const replaced = earlier.map((one) => one.arguments[1]?.words ?? "“none”").join(", ");
  report(replies, replaced ? `Saved, in place of ${replaced}.` : "Saved.");
  await refresh();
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
