// Lets the expert pick among proposed explanations, and teaches the step.

import { ask, run } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { atomsIn, distinct, has, words } from "../../lib/terms.js";
import { report } from "../../ui/change.js";
import { action, choice, field, form, group, submit } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { prose } from "../../ui/prose.js";
import { template } from "./template.js";

/** @import { Condition, Conditions, Message, Step, Value } from "../../lib/terms.js" */
/** @typedef {{step: Step, question: string, answer: string}} Lesson */
/** @typedef {{n: number, because: Conditions, keeping: Value | null, reason: Message, total: number}} Proposal */

/** @param {Lesson} lesson */
export async function explanationForm(lesson) {
  /** @type {{object: Value}[]} */
  const mentioned = (await ask(say`objects within ${text(`${lesson.question} ${lesson.answer}`)}.`)).rows;
  const spoken = [...mentioned.map((row) => row.object), ...objectsIn(lesson.step, [])];
  /** @type {(like: string, skip: number) => Promise<import("../../lib/api.js").Reply<Proposal>>} */
  const propose = (like, skip) => ask(say`explain ${spelled(lesson, spoken)} like ${text(like)} skip ${skip}.`);
  const { rows, messages } = await propose("", 0);

  /** @type {(row: Proposal) => Proposal & {box: HTMLInputElement}} */
  const optionFor = (row) => {
    const onchange = () => {
      if (row.keeping) kept[box.checked ? "add" : "delete"](row.keeping.typed);
      offerToKeep();
    };
    const box = h("input", { type: "checkbox", onchange });
    return { ...row, box };
  };
  let options = rows.map(optionFor);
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
  const [proposals, search] = [
    h("div", "choices"),
    h("input", { type: "search", placeholder: "A feature or an object" }),
  ];
  let [searched, last] = ["", rows.at(-1)];
  const turnTo = async (/** @type {string} */ like, /** @type {number} */ skip) => {
    const page = (await propose(like, skip)).rows;
    // What is ticked stays in view, whatever is searched for next.
    const staying = skip > 0 ? options : options.filter(({ box }) => box.checked);
    const isNew = (/** @type {Proposal} */ row) =>
      staying.every((one) => one.because.text !== row.because.text || one.keeping?.typed !== row.keeping?.typed);
    [options, searched, last] = [[...staying, ...page.filter(isNew).map(optionFor)], like, page.at(-1)];
    draw();
  };
  const more = action("Show more", () => turnTo(searched, last?.n ?? 0));
  const find = action("Search", () => turnTo(search.value, 0));
  search.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find.click();
  };
  const draw = () => {
    const choices = options.map(({ box, because, keeping, reason }) => {
      const facts = because.parts.map((part) => h("span", "line", prose(part)));
      const only = keeping && h("small", "", `The rule is to hold only for ${words(keeping)}.`);
      return choice(box, facts, only, reason.text !== "" && h("small", "", prose(reason)));
    });
    const none = searched !== "" && !last && h("p", "muted", "No explanation has those words.");
    fill(proposals, choices, none, choice(always, "It needs no reason: it is always so"));
    more.hidden = !last || last.n === last.total;
  };
  draw();
  return form(
    teach,
    noteList(messages.filter(({ code }) => code !== "more_explanations")),
    !more.hidden && h("div", "filters", field("Search the explanations", search), find),
    group(
      options.length ? "Tick the facts that matter. The likeliest come first." : "No known fact links its objects.",
      proposals,
    ),
    h("div", "", more),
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
