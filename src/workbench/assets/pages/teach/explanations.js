// Lets the expert pick among proposed explanations, and teaches the step.

import { ask, run } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { kindOf, spaced, split, words } from "../../lib/terms.js";
import { report } from "../../ui/change.js";
import { choice, form, group, submit } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { fact } from "../../ui/prose.js";
import { template } from "./template.js";

/** @typedef {{step: string, question: string, answer: string}} Lesson */

/** @param {Lesson} lesson */
export async function explanationForm(lesson) {
  /** @type {{object: string}[]} */
  const mentioned = (await ask(say`objects within ${text(`${lesson.question} ${lesson.answer}`)}.`)).rows;
  const spoken = [...mentioned.map((row) => row.object), ...objectsIn([lesson.step])];
  /** @type {import("../../lib/api.js").Reply<{because: string, reason: string}>} */
  const { rows, notes } = await ask(say`explain ${spelled(lesson, spoken)}.`);

  const options = rows.map((row) => ({ ...row, box: h("input", { type: "checkbox", onchange: () => offerToKeep() }) }));
  const always = h("input", { type: "checkbox" });
  const picked = () => options.filter(({ box }) => box.checked).flatMap(({ because }) => split(because));
  const because = () => [...new Set(picked().map((atom) => atom.printed))];
  const objects = () => objectsIn([lesson.step, ...because()]);

  /** @type {Set<string>} */
  const kept = new Set();
  const keepable = h("div", "row");
  const offerToKeep = () => {
    const option = (/** @type {string} */ object) => {
      const onchange = () => kept.delete(object) || kept.add(object);
      return choice(h("input", { type: "checkbox", checked: kept.has(object), onchange }), words(object));
    };
    fill(keepable, objects().map(option));
  };
  offerToKeep();

  const teach = async () => {
    if (because().length === 0 && !always.checked) throw new Error("Tick at least one explanation.");
    if (because().length > 0 && always.checked) throw new Error("Either give a reason, or say that it needs none.");
    const reason = always.checked ? say`nothing` : list(because().map(typed));
    const constants = objects().filter((object) => kept.has(object));
    const keeping = constants.length > 0 && say` keeping ${list(constants.map(typed))}`;
    const values = valuesIn([lesson.step, ...because()]);
    checkUnambiguous(lesson, values, because());
    const replies = await run(say`teach ${spelled(lesson, values, spoken)} because ${reason}${keeping}.`);
    report(replies);
    await go("rules", { rule: replies[0].rows[0].rule });
  };
  const proposals = options.map(({ box, because, reason }) => {
    const facts = split(because).map((atom) => h("span", "line", fact(atom.printed)));
    return choice(box, facts, reason && h("small", "", spaced(reason)));
  });
  return form(
    teach,
    noteList(notes),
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

/** @type {(lesson: Lesson, objects: string[], others?: string[]) => import("../../lib/statement.js").Phrase} */
function spelled(lesson, objects, others) {
  const question = lesson.question !== "" && say` question ${text(template(lesson.question, objects, others))}`;
  const answer = lesson.answer !== "" && say` answer ${text(template(lesson.answer, objects, others))}`;
  return say`${typed(lesson.step)}${question}${answer}`;
}

/**
 * If two facts have the same number, the rule could put the wrong one into the expert's words.
 * @type {(lesson: Lesson, values: string[], because: string[]) => void}
 */
function checkUnambiguous({ step, question, answer }, values, because) {
  const worded = [question, answer].map((sentence) => template(sentence, values)).join(" ");
  for (const value of values.filter((one) => kindOf(one) !== "name" && !valuesIn([step]).includes(one))) {
    const holders = because.flatMap(split).filter((atom) => atom.values.includes(value));
    if (holders.length < 2 || !worded.includes(`{${value}}`)) continue;
    const meanings = holders.map(({ head, values }) => `the ${words(head)} of ${words(values[0])}`).join(" or ");
    throw new Error(
      `In your words, ${words(value)} could be ${meanings}. Leave it out, or teach on an example in which they differ.`,
    );
  }
}

/** @type {(printed: string[]) => string[]} */
const valuesIn = (printed) => [...new Set(printed.flatMap(split).flatMap((atom) => atom.values))];

/** @type {(printed: string[]) => string[]} */
const objectsIn = (printed) => valuesIn(printed).filter((value) => kindOf(value) === "name");
