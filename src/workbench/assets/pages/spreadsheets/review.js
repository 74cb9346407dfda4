// One open case: its values, why it was decided so, and the expert's own decision.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { refresh } from "../../lib/router.js";
import { say, typed } from "../../lib/statement.js";
import { isSame, spaced, words } from "../../lib/terms.js";
import { leavesException, report } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { later } from "../../ui/feedback.js";
import { valuePicker } from "../../ui/pickers.js";
import { unlessOverruling } from "../../ui/verdicts.js";
import { explanation } from "../../ui/why.js";

/** @import { Atom, Step, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Column } from "./page.js" */

/**
 * A decision, as `accept` takes it. Unlike a stated fact, a verdict on it leaves the object among the results.
 * @type {(outcome: Column, object: Phrase, value: Phrase) => Phrase}
 */
export function decisionStep({ feature }, object, value) {
  return say`${typed(feature)}(${object}, ${value})`;
}

/**
 * Asks before `record` replaces a decision other than the one that was `shown`.
 * @param {Column} outcome
 * @param {Phrase[]} steps
 * @param {{shown?: Value | null, onKeep?: () => unknown}} options
 * @param {() => Promise<unknown>} record
 */
export function unlessDecided(outcome, steps, { shown, onKeep }, record) {
  const show = (/** @type {Step} */ step) => {
    const [object, value] = step.then[0].arguments.map(words);
    return h("p", "", `${spaced(outcome.column)} of ${object}: `, h("strong", "", value));
  };
  // A past decision has no judge, and so is nobody's verdict to overrule.
  const isInTheWay = (/** @type {import("../../ui/verdicts.js").Verdict} */ { step, verdict, who, same }) =>
    verdict === "rejected" ? same && typeof who === "string" : !same && !isSame(step.then[0].arguments[1], shown);
  return unlessOverruling(steps, { isInTheWay, onKeep, show }, record);
}

/**
 * What the server says of a verdict is about the rules' insides; this is what it means for the expert.
 * @type {(reply: import("../../lib/api.js").Reply<unknown>, recorded: string) => Parameters<typeof report>[0][number]}
 */
function inPlainWords(reply, recorded) {
  const exception = leavesException(reply) ? ["It goes against the rules, so it is kept as an exception."] : [];
  return { ...reply, messages: [recorded, ...exception] };
}

/** @type {(outcome: Column, decision: import("./decisions.js").Decision) => void} */
export function review(outcome, decision) {
  const object = typed(decision.object);
  const { element, value } = outcomeField(outcome, decision.value?.typed);
  const record = async () => {
    const chosen = await value();
    if (!chosen) throw new Error("Choose a decision.");
    const step = decisionStep(outcome, object, chosen);
    const shown = decision.confidence === "judged" ? decision.value : null;
    await unlessDecided(outcome, [step], { shown, onKeep: refresh }, async () => {
      const [reply] = await run(say`accept ${step}.`);
      report([inPlainWords(reply, `Your decision on ${words(decision.object)} is recorded.`)]);
      await refresh();
    });
  };
  openDialog(
    words(decision.object),
    caseValues(decision.object),
    explanation(say`why ${typed(outcome.feature)}(${object}, _).`),
    form(
      record,
      h("div", "form-row", field(`Your decision on ${spaced(outcome.column)}`, element), submit("Record it")),
    ),
  );
}

/** @param {Value} object */
export function caseValues(object) {
  return later(async () => {
    /** @type {{fact: Atom}[]} */
    const facts = (await ask(say`facts ${typed(object)} top 200.`)).rows;
    const own = facts
      .map((row) => row.fact)
      .filter((fact) => fact.arguments.length === 2 && isSame(fact.arguments[0], object));
    return h(
      "div",
      "quote values",
      own.map((fact) => h("div", "", h("small", "", fact.name.words), fact.arguments[1].words)),
    );
  });
}

/** @type {(outcome: Column, start?: string) => {element: HTMLElement, value: () => Phrase | null | Promise<Phrase | null>}} */
function outcomeField({ feature, values, distinct }, start) {
  if (distinct > values.length) return valuePicker(() => feature);
  const menu = select([["", "Choose one"], ...values.map((value) => [value.typed, words(value)])], start);
  return { element: menu, value: () => (menu.value ? typed(menu.value) : null) };
}
