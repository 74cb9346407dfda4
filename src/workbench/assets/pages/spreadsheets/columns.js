// A table's columns, as fields offer them.

import { typed } from "../../lib/statement.js";
import { isSame } from "../../lib/terms.js";
import { select } from "../../ui/controls.js";
import { valuePicker } from "../../ui/pickers.js";

/** @import { Column, Sheet } from "./page.js" */

/**
 * All of a column's values, if they are few.
 * @param {Column} column
 */
export const choicesOf = ({ values, distinct }) => (distinct <= values.length ? values : []);

/** @type {(sheet: Sheet) => import("../../ui/test-field.js").Testable[]} */
export function testable({ columns, outcome }) {
  const others = columns.filter((column) => !isSame(column.feature, outcome.feature));
  return others.map((one) => ({ feature: one.feature, label: one.column, type: one.type, choices: choicesOf(one) }));
}

/** @type {(outcome: Column, start?: string) => {element: HTMLElement, value: () => Promise<import("../../lib/statement.js").Phrase>}} */
export function outcomeField(outcome, start) {
  const picker = choicesOf(outcome).length === 0 ? valuePicker(() => outcome.feature) : null;
  const menu = select([["", "Choose one"], ...outcome.values.map((value) => [value.typed, value.words])], start);
  const value = async () => {
    const chosen = picker ? (await picker.answer(false))?.value : menu.value && typed(menu.value);
    if (!chosen) throw new Error("Choose a decision.");
    return chosen;
  };
  return { element: picker?.element ?? menu, value };
}
