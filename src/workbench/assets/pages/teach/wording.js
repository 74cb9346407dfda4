// Names a new task or solution, in the expert's own words.

import { h } from "../../lib/dom.js";
import { PLACE, withoutPlaces } from "../../lib/places.js";
import { say, text, typed } from "../../lib/statement.js";
import { change } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";

const KINDS = [
  ["task", "A task"],
  ["solution", "A solution"],
];

/** @type {(existing: import("../../lib/wording.js").Task[], start?: string) => void} */
export function askForWording(existing, start) {
  const kind = select(KINDS, start);
  const sentence = h("input", { required: true, placeholder: "Decide whether [site] passes the inspection" });
  const declare = () => {
    const parameter = (/** @type {string} */ label) => `?${identifier(label) || "object"}`;
    const places = new Set(Array.from(sentence.value.matchAll(PLACE), ([, label]) => parameter(label)));
    if (places.size === 0) throw new Error("Mark where an object goes with square brackets, as in “Inspect [site]”.");
    const wording = withoutPlaces(sentence.value.trim()).replace(PLACE, (_, label) => `{${parameter(label)}}`);
    const taken = existing.map((task) => task.name.text);
    const atom = typed(`${freshName(sentence.value.replace(PLACE, " "), taken)}(${[...places].join(", ")})`);
    const keyword = kind.value === "task" ? say`task` : say`solution`;
    return change(say`${keyword} ${atom} ${text(wording)}.`, `The ${kind.value} is ready to use.`);
  };
  const help = "Put each place for an object in square brackets.";
  openDialog(
    "New task or solution",
    form(declare, field("Kind", kind), field("In your words", sentence, help), h("div", "", submit("Add"))),
  );
  sentence.focus();
}

/** @type {(phrase: string) => string} */
const identifier = (phrase) =>
  (phrase.toLowerCase().match(/\p{L}[\p{L}\p{M}\d]*|(?<=\p{L} )\d+/gu) ?? []).slice(0, 4).join("_");

/** @type {(sentence: string, taken: string[]) => string} */
function freshName(sentence, taken) {
  const stem = identifier(sentence) || "task";
  let fresh = stem;
  for (let count = 2; taken.includes(fresh); count++) fresh = `${stem}_${count}`;
  return fresh;
}
