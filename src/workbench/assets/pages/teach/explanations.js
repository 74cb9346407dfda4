// Lets the expert pick among proposed explanations, and teaches the step.

import { ask, run } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { atomsIn, distinct, has, words } from "../../lib/terms.js";
import { report } from "../../ui/change.js";
import { choice, form, group, submit } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { prose } from "../../ui/prose.js";
import { template } from "./template.js";

/** @import { Condition, Conditions, Message, Step, Value } from "../../lib/terms.js" */
/** @typedef {{step: Step, question: string, answer: string}} Lesson */

/** @param {Lesson} lesson */
export async function explanationForm(lesson) {
  /** @type {{object: Value}[]} */
  const mentioned = (await ask(say`objects within ${text(`${lesson.question} ${lesson.answer}`)}.`)).rows;
  const spoken = [...mentioned.map((row) => row.object), ...objectsIn(lesson.step, [])];
  /** @type {import("../../lib/api.js").Reply<{because: Conditions, reason: Message}>} */
  const { rows, messages } = await ask(say`explain ${spelled(lesson, spoken)}.`);

  const options = rows.map((row) => ({ ...row, box: h("input", { type: "checkbox", onchange: () => offerToKeep() }) }));
  const always = h("input", { type: "checkbox" });
  const picked = () => options.filter(({ box }) => box.checked).flatMap(({ because }) => because.parts);
  const because = () => [...new Map(picked().map((one) => [one.text, one])).values()];
  const objects = () => objectsIn(lesson.step, because());

  /** @type {Set<string>} */
  const kept = new Set();
  const keepable = h("div", "row");
  const offerToKeep = () => {
    const option = (/** @type {Value} */ object) => {
      const onchange = () => kept.delete(object.typed) || kept.add(object.typed);
      return choice(h("input", { type: "checkbox", checked: kept.has(object.typed), onchange }), words(object));
    };
    fill(keepable, objects().map(option));
  };
  offerToKeep();

  const teach = async () => {
    if (because().length === 0 && !always.checked) throw new Error("Tick at least one explanation.");
    if (because().length > 0 && always.checked) throw new Error("Either give a reason, or say that it needs none.");
    const reason = always.checked ? say`nothing` : list(because().map(typed));
    const constants = objects().filter((object) => kept.has(object.typed));
    const keeping = constants.length > 0 && say` keeping ${list(constants.map(typed))}`;
    const values = valuesIn(lesson.step, because());
    checkUnambiguous(lesson, values, because());
    const replies = await run(say`teach ${spelled(lesson, values, spoken)} because ${reason}${keeping}.`);
    report(replies);
    await go("rules", { rule: replies[0].rows[0].rule.text });
  };
  const proposals = options.map(({ box, because, reason }) => {
    const facts = because.parts.map((part) => h("span", "line", prose(part)));
    return choice(box, facts, reason.text !== "" && h("small", "", prose(reason)));
  });
  return form(
    teach,
    noteList(messages),
    group(
      options.length ? "Tick the facts that matter. The likeliest come first." : "No known fact links its objects.",
      h("div", "choices", proposals, choice(always, "It needs no reason: it is always so")),
    ),
    h(
      "details",
      "",
      h("summary", "", "Tie the rule to particular objects"),
      group("The rule is to hold only for", keepable),
    ),
    h("div", "", submit("Teach this step")),
  );
}

/** @type {(lesson: Lesson, objects: Value[], others?: Value[]) => import("../../lib/statement.js").Phrase} */
function spelled(lesson, objects, others) {
  const question = lesson.question !== "" && say` question ${text(template(lesson.question, objects, others))}`;
  const answer = lesson.answer !== "" && say` answer ${text(template(lesson.answer, objects, others))}`;
  return say`${typed(lesson.step)}${question}${answer}`;
}

/**
 * If two facts have the same number, the rule could put the wrong one into the expert's words.
 * @type {(lesson: Lesson, values: Value[], because: Condition[]) => void}
 */
function checkUnambiguous({ step, question, answer }, values, because) {
  const worded = [question, answer].map((sentence) => template(sentence, values)).join(" ");
  for (const value of values.filter((one) => one.kind !== "name" && !has(valuesIn(step, []), one))) {
    const holders = because.flatMap(atomsIn).filter((atom) => has(atom.arguments, value));
    if (holders.length < 2 || !worded.includes(`{${value.typed}}`)) continue;
    const meanings = holders.map((atom) => `the ${atom.name.words} of ${atom.arguments[0].words}`).join(" or ");
    throw new Error(
      `In your words, ${words(value)} could be ${meanings}. Leave it out, or teach on an example in which they differ.`,
    );
  }
}

/** @type {(step: Step, because: Condition[]) => Value[]} */
function valuesIn({ task, then }, because) {
  const values = [task, ...then, ...because.flatMap(atomsIn)].flatMap((atom) => atom.arguments);
  return distinct(values.filter(({ kind }) => kind !== "variable" && kind !== "unknown"));
}

/** @type {typeof valuesIn} */
const objectsIn = (step, because) => valuesIn(step, because).filter((value) => value.kind === "name");
