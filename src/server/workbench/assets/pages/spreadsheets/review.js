// One open case: its values, why it was decided so, and the expert's own decision.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { cellValue, name, say, typed } from "../../lib/statement.js";
import { bare, spaced, split, words } from "../../lib/terms.js";
import { change } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { later } from "../../ui/feedback.js";
import { valuePicker } from "../../ui/pickers.js";
import { explanation } from "../../ui/why.js";

/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Column } from "./page.js" */

/**
 * The step that gives an object its outcome. Unlike a stated fact, a verdict on it leaves the object among the results.
 * @type {(outcome: Column, object: Phrase, value: Phrase) => Phrase}
 */
export function decisionStep({ feature }, object, value) {
  return say`${name(bare(feature))}(${object}) => ${name(`${bare(feature)}_is`)}(${object}, ${value})`;
}

/** @type {(outcome: Column, decision: import("./decisions.js").Decision) => void} */
export function review(outcome, decision) {
  const object = name(decision.object);
  const proposed = outcome.values.find((value) => bare(value) === String(decision.value));
  const { element, value } = outcomeField(outcome, proposed);
  const record = async () => {
    const chosen = await value();
    if (!chosen) throw new Error("Choose a decision.");
    const earlier = decisionStep(outcome, object, proposed ? typed(proposed) : cellValue(decision.value));
    const withdrawal = decision.confidence === "judged" && say`forget ${earlier}. `;
    await change(say`${withdrawal}accept ${decisionStep(outcome, object, chosen)}.`);
  };
  openDialog(
    spaced(decision.object),
    caseValues(decision.object),
    explanation(say`why ${typed(outcome.feature)}(${object}, _).`),
    form(record, h("div", "form-row", field(`Your decision on ${outcome.column}`, element), submit("Record it"))),
  );
}

/** @param {string} object Without quotes. */
export function caseValues(object) {
  return later(async () => {
    /** @type {{fact: string}[]} */
    const facts = (await ask(say`facts ${name(object)} top 200.`)).rows;
    const own = facts
      .map((row) => split(row.fact)[0])
      .filter(({ values }) => values.length === 2 && bare(values[0]) === object);
    return h(
      "div",
      "quote values",
      own.map(({ head, values }) => h("div", "", h("small", "", words(head)), words(values[1]))),
    );
  });
}

/** @type {(outcome: Column, start?: string) => {element: HTMLElement, value: () => Phrase | null | Promise<Phrase | null>}} */
function outcomeField({ feature, values, distinct }, start) {
  if (distinct > values.length) return valuePicker(() => feature);
  const menu = select([["", "Choose one"], ...values.map((value) => [value, words(value)])], start);
  return { element: menu, value: () => (menu.value ? typed(menu.value) : null) };
}
