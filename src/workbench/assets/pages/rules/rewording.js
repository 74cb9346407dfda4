// Changes the question and the answer of a rule.

import { h } from "../../lib/dom.js";
import { name, say, text } from "../../lib/statement.js";
import { spaced } from "../../lib/terms.js";
import { change } from "../../ui/change.js";
import { field, form, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { bracketed, fromBrackets } from "../../lib/places.js";

/** @import { Value } from "../../lib/terms.js" */

/** @type {(rule: string, parts: import("./bounds.js").Part[]) => void} */
export function askToReword(rule, parts) {
  const sentences = parts.filter(({ text }) => text?.kind === "sentence");
  /** @type {Value[]} */
  const worded = sentences.flatMap(({ text }) => text.parts).filter((part) => part.kind === "variable");
  const variables = [
    ...new Set(
      [...worded, ...parts.flatMap((part) => (part.condition === 0 && part.variable) || [])].map((one) => one.text),
    ),
  ];
  const [question, answer] = ["question", "answer"].map((kind) => {
    const sentence = sentences.find(({ part }) => part === kind)?.text;
    return h("input", { value: sentence && bracketed(sentence) });
  });
  const wording = (/** @type {HTMLInputElement} */ input) => text(fromBrackets(input.value.trim(), variables));
  const isChanged = (/** @type {HTMLInputElement} */ input) => input.value !== input.defaultValue;
  const save = () => {
    if (![question, answer].some(isChanged)) throw new Error("Nothing has been changed.");
    return change(
      say`edit ${name(rule)}${isChanged(question) && say` question ${wording(question)}`}${isChanged(answer) && say` answer ${wording(answer)}`}.`,
    );
  };
  const help = `They may have ${variables.map((one) => `[${spaced(one.slice(1))}]`).join(", ")}.`;
  openDialog(
    `Reword ${rule}`,
    form(save, field("Question", question), field("Answer", answer, help), h("div", "", submit("Save"))),
  );
  question.focus();
}
