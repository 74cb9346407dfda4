// Names a new task or solution, in the expert's own words.

import { h } from "../../lib/dom.js";
import { list, name, say, text, variable } from "../../lib/statement.js";
import { change } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { withoutPlaces } from "./template.js";

const PLACE = /\[([^\]]*)\]/g;
const KINDS = [
  ["task", "A task"],
  ["solution", "A solution"],
];

/** @type {(existing: import("../../lib/wording.js").Task[], start?: string) => void} */
export function askForWording(existing, start) {
  const kind = select(KINDS, start);
  const sentence = h("input", { required: true, placeholder: "Decide whether [site] passes the inspection" });
  const declare = () => {
    const places = [...new Set(Array.from(sentence.value.matchAll(PLACE), ([, label]) => label))];
    if (places.length === 0) throw new Error("Mark where an object goes with square brackets, as in “Inspect [site]”.");
    const wording = withoutPlaces(sentence.value.trim()).replace(PLACE, (_, label) => `{?x${places.indexOf(label)}}`);
    const head = freshName(
      sentence.value.replace(PLACE, " "),
      existing.map((task) => task.name),
    );
    const keyword = kind.value === "task" ? say`task` : say`solution`;
    const parameters = list(places.map((_, position) => variable(position)));
    return change(say`${keyword} ${name(head)}(${parameters}) ${text(wording)}.`, `The ${kind.value} is ready to use.`);
  };
  const help = "Put each place for an object in square brackets.";
  openDialog(
    "New task or solution",
    form(declare, field("Kind", kind), field("In your words", sentence, help), h("div", "", submit("Add"))),
  );
  sentence.focus();
}

/** @type {(sentence: string, taken: string[]) => string} */
function freshName(sentence, taken) {
  const stem = (sentence.toLowerCase().match(/\p{L}+/gu) ?? ["task"]).slice(0, 4).join("_");
  let fresh = stem;
  for (let count = 2; taken.includes(fresh); count++) fresh = `${stem}_${count}`;
  return fresh;
}
