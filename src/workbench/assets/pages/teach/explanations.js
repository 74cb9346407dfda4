// Lets the expert pick among proposed explanations, and teaches the step.

import { ask, write } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { atomsIn, distinct, has, words } from "../../lib/terms.js";
import { localTime } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { choose } from "../../ui/confirm.js";
import { action, choice, field, form, group, submit } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { conditionLines, prose } from "../../ui/prose.js";
import { comparisonFields } from "./comparisons.js";
import { template, wordedLimit } from "./template.js";

/** @import { Condition, Conditions, Message, Step, Value } from "../../lib/terms.js" */
/** @typedef {{step: Step, question: string, answer: string}} Lesson */
/** @typedef {{n: number, because: Conditions, keeping: Value | null, reason: Message, total: number}} Proposal */

/** @type {(lesson: Lesson, features: import("../../lib/wording.js").Feature[], onTaught: () => void) => Promise<HTMLElement>} */
export async function explanationForm(lesson, features, onTaught) {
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

  const own = comparisonFields(objects, features);
  const teach = async () => {
    const reasons = [...because().map(typed), ...own.phrases()];
    if (reasons.length === 0 && !always.checked) throw new Error("Tick at least one explanation.");
    if (reasons.length > 0 && always.checked) throw new Error("Either give a reason, or say that it needs none.");
    const constants = objects().filter((object) => kept.has(object.typed));
    const keeping = constants.length > 0 && say` keeping ${list(constants.map(typed))}`;
    const { conditions, measured } = await checked(reasons);
    const values = distinct([...valuesIn(lesson.step, because()), ...measured]);
    checkUnambiguous(lesson, values, because());
    const limit = wordedLimit(`${lesson.question} ${lesson.answer}`);
    if (limit && conditions.every(({ kind }) => kind !== "comparison")) {
      const content = [
        h("p", "", `Your words say “${limit}”, but the rule would compare nothing. To make it, add a comparison.`),
      ];
      await choose({ title: "The rule has no limit", content, answers: ["Teach it without"] });
    }
    const reason = always.checked ? say`nothing` : list(reasons);
    const replies = await write(say`teach ${spelled(lesson, values, spoken)} because ${reason}${keeping}.`);
    onTaught();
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
      const facts = conditionLines(because.parts).map((line) => h("span", "line", line));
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
    await standingRejection(lesson.step),
    noteList(messages.filter(({ code }) => code !== "more_explanations")),
    !more.hidden && h("div", "form-row", field("Search the explanations", search), find),
    group(
      options.length ? "Tick the facts that matter. The likeliest come first." : "No known fact links its objects.",
      proposals,
    ),
    h("div", "", more),
    own.element,
    h(
      "details",
      "",
      h("summary", "", "Tie the rule to particular objects"),
      group("The rule is to hold only for", keepable),
    ),
    h("div", "", submit("Teach this step")),
  );
}

/**
 * Fails unless the reasons hold. Also gives the numbers and dates that their variables stand for.
 * @param {import("../../lib/statement.js").Phrase[]} reasons
 */
async function checked(reasons) {
  if (reasons.length === 0) return { conditions: [], measured: [] };
  const { rows, query } = await ask(say`?- ${list(reasons)} top 1.`);
  if (rows.length === 0)
    throw new Error("That is not so in this example. Check the limits, and that each value is known.");
  /** @type {Value[]} */
  const values = Object.values(rows[0]);
  return {
    conditions: query?.parts ?? [],
    measured: values.filter(({ kind }) => kind === "number" || kind === "date"),
  };
}

/**
 * Solve does not show a rejected step, so teaching it would overrule someone unseen.
 * @param {Step} step
 */
async function standingRejection(step) {
  /** @type {{verdict: string, who: import("../../lib/terms.js").Cell, when: string, same: boolean}[]} */
  const verdicts = (await ask(say`verdicts ${typed(step)}.`)).rows;
  const found = verdicts.find(({ same, verdict }) => same && verdict === "rejected");
  return (
    found &&
    h(
      "p",
      "caution",
      prose(found.who),
      ` rejected this step on ${localTime(found.when)}. Teaching it replaces that verdict.`,
    )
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
