// Fields for one test on an object, such as “income is at most 20000”.

import { fill, h } from "../lib/dom.js";
import { list, oneOf, say, typed, variable } from "../lib/statement.js";
import { distinct, has, isSame, words } from "../lib/terms.js";
import { comparators, comparatorWords } from "../lib/wording.js";
import { choice, field, select } from "./controls.js";
import { measure, valuePicker } from "./pickers.js";

/** @import { Value } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */
/**
 * @typedef {object} Testable
 * @property {Value} feature
 * @property {string} label
 * @property {string} type The kind of its values.
 * @property {Value[]} choices Empty if they are too many to list.
 */
/** @typedef {{feature: Value, comparator: string, values: Value[]}} Test */

const MEMBERSHIP = [
  ["in", "is"],
  ["not in", "is not"],
];

/** @type {(features: Testable[], start?: Test) => {element: HTMLElement, phrase: (position: number) => Promise<Phrase>}} */
export function testField(features, start) {
  const options = features.map((one) => [one.feature.typed, one.label]);
  const menu = select(options, start?.feature.typed, { onchange: () => show() });
  const element = h("div", { class: "test-field", role: "group", "aria-label": "Test" });
  /** @type {(position: number) => Promise<Phrase>} */
  let phrase;
  const show = () => {
    const own = features[menu.selectedIndex];
    const rest = (own.type === "number" || own.type === "date" ? limitFields : valueFields)(
      own,
      isSame(own.feature, start?.feature) ? start : undefined,
    );
    const hadFocus = document.activeElement === menu;
    phrase = rest.phrase;
    fill(element, field("Column", menu), rest.fields);
    if (hadFocus) menu.focus();
  };
  show();
  return { element, phrase: (position) => phrase(position) };
}

/** @typedef {(own: Testable, start?: Test) => {fields: HTMLElement[], phrase: (position: number) => Promise<Phrase>}} Fields */

/** @type {Fields} */
function limitFields({ feature, type }, start) {
  const options = comparators.map((one) => [one, `is ${comparatorWords(one, type === "date")}`]);
  const how = select(options, { in: "=", "not in": "!=" }[start?.comparator ?? ""] ?? start?.comparator);
  const limit = h("input", { required: true, value: start?.values[0].words });
  const phrase = async (/** @type {number} */ position) => {
    const [value, sign] = [variable(position), oneOf(how.value, comparators)];
    return say`${typed(feature)}(?x, ${value}), ${value} ${sign} ${measure(limit.value.trim(), type)}`;
  };
  return { fields: [field("Comparison", how), field("Limit", limit)], phrase };
}

/** @type {Fields} */
function valueFields({ feature, choices, label }, start) {
  const how = select(MEMBERSHIP, start?.comparator);
  const offered = distinct([...(start?.values ?? []), ...choices]);
  const boxes = offered.map((value) => h("input", { type: "checkbox", checked: has(start?.values ?? [], value) }));
  const other = choices.length === 0 ? valuePicker(() => feature) : null;
  const phrase = async (/** @type {number} */ position) => {
    const entered = (await other?.answer(false))?.value;
    const values = [...offered.filter((_, index) => boxes[index].checked).map(typed), ...(entered ? [entered] : [])];
    if (values.length === 0) throw new Error(`Choose a value of “${label}”.`);
    if (how.value === "in" && values.length === 1) return say`${typed(feature)}(?x, ${values[0]})`;
    const own = variable(position);
    const test =
      how.value === "in" ? say`${own} in (${list(values)})` : list(values.map((one) => say`${own} != ${one}`));
    return say`${typed(feature)}(?x, ${own}), ${test}`;
  };
  const ticks = h(
    "div",
    "row ticks",
    boxes.map((box, index) => choice(box, words(offered[index]))),
  );
  return { fields: [field("Comparison", how), ...(other ? [field("Value", other.element)] : []), ticks], phrase };
}
