// The expert's own conditions on an object: a limit on a value or on how many it has, or that it has none.

import { fill, h } from "../../lib/dom.js";
import { list, oneOf, say, typed, variable } from "../../lib/statement.js";
import { words } from "../../lib/terms.js";
import { comparators, comparatorWords } from "../../lib/wording.js";
import { action, field, select } from "../../ui/controls.js";
import { measure } from "../../ui/pickers.js";

/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Value } from "../../lib/terms.js" */
/** @import { Feature } from "../../lib/wording.js" */

const KINDS = [
  ["value", "Its value"],
  ["count", "How many it has"],
  ["none", "It has none"],
];

/** @type {(objects: () => Value[], features: Feature[]) => {element: HTMLElement, phrases: () => Phrase[]}} */
export function comparisonFields(objects, features) {
  const rows = h("div", "stack slot");
  /** @type {Set<(position: number) => Phrase>} */
  const added = new Set();
  const add = () => {
    const { element, phrase } = comparison(objects(), features);
    const row = h("div", { class: "test-row", role: "group", "aria-label": "Comparison" });
    rows.append(
      fill(
        row,
        element,
        action("Remove", () => added.delete(phrase) && row.remove(), { class: "small quiet" }),
      ),
    );
    added.add(phrase);
    row.querySelector("select")?.focus();
  };
  const button = features.length > 0 && h("div", "", action("Add a comparison or an absence", add));
  return { element: h("div", "stack", rows, button), phrases: () => [...added].map((phrase, index) => phrase(index)) };
}

/** @type {(objects: Value[], features: Feature[]) => {element: HTMLElement, phrase: (position: number) => Phrase}} */
function comparison(objects, features) {
  const object = select(objects.map((one) => [one.typed, words(one)]));
  const feature = select(features.map((one) => [one.feature.typed, words(one.feature)]));
  const how = select(comparators.map((one) => [one, `is ${comparatorWords(one, false)}`]));
  const limit = h("input");
  const limits = [field("Comparison", how), field("Limit", limit)];
  const kind = select(KINDS, null, { onchange: () => limits.forEach((one) => (one.hidden = kind.value === "none")) });
  const phrase = (/** @type {number} */ position) => {
    const [value, item, entry] = [variable(2 * position), variable(2 * position + 1), limit.value.trim()];
    const has = (/** @type {Phrase} */ what) => say`${typed(feature.value)}(${typed(object.value)}, ${what})`;
    if (kind.value === "none") return say`not ${has(say`_`)}`;
    const test = say`${value} ${oneOf(how.value, comparators)} ${measure(entry, /^\d{4}-/.test(entry) ? "date" : "number")}`;
    return list([kind.value === "count" ? say`${value} = count { ${item} : ${has(item)} }` : has(value), test]);
  };
  return {
    element: h("div", "test-field", field("Object", object), field("Feature", feature), field("Test", kind), limits),
    phrase,
  };
}
