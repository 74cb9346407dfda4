// Chooses what to learn and from which columns, and shows the rules that were learned.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { address, go } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { split, words } from "../../lib/terms.js";
import { capitalised } from "../../lib/wording.js";
import { change, report } from "../../ui/change.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { emptyState } from "../../ui/feedback.js";
import { badge, card, linkButton, ontologyLink, ruleLink } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { pagedTable } from "../../ui/table.js";

/** @import { Column, Sheet } from "./page.js" */

/** @type {Record<string, string>} */
const TYPES = { name: "names", number: "numbers", date: "dates", text: "text" };

/** @param {Sheet} sheet */
export function learnView({ concept, columns, outcome: first }) {
  const boxes = new Map(
    columns.map((one) => [one, h("input", { type: "checkbox", "aria-label": `Learn from ${one.column}` })]),
  );
  const outcome = () => columns[menu.selectedIndex];
  const reset = () => {
    for (const [column, box] of boxes) {
      box.disabled = column === outcome();
      box.checked = !box.disabled && !outcome().ignoring?.includes(column.feature);
    }
  };
  const menu = select(
    columns.map((column) => [column.feature, column.column]),
    first.feature,
    { onchange: reset },
  );
  reset();
  const learn = async () => {
    const unticked = columns.filter((column) => column !== outcome() && !boxes.get(column)?.checked);
    const elsewhere = outcome().ignoring?.filter((name) => columns.every((column) => column.feature !== name)) ?? [];
    const ignored = [...unticked.map((column) => column.feature), ...elsewhere].map(typed);
    report(await run(say`learn ${typed(menu.value)} ignoring ${ignored.length > 0 ? list(ignored) : say`nothing`}.`));
    await go("spreadsheets", { concept, outcome: menu.value });
  };
  const sample = (/** @type {Column} */ { values, distinct }) =>
    values.slice(0, 4).map(words).join(", ") + (distinct > 4 ? ", …" : "");
  const listing = pagedTable(columns, [
    ["Use", (column) => boxes.get(column), "number"],
    ["Column", (column) => h("span", { title: column.column }, ontologyLink("feature", column.feature))],
    ["Holds", (column) => TYPES[column.type] ?? column.type, "muted"],
    ["Commonest values", sample, "muted"],
    ["Blank", (column) => Math.max(column.rows - column.known, 0).toLocaleString(), "number"],
  ]);
  return card(
    "What should Prentice learn?",
    form(
      learn,
      h("div", "form-row", field("The column with the decisions", menu), submit("Learn")),
      h("p", "muted", "Untick any column that must play no part in a decision."),
      listing,
    ),
  );
}

/**
 * In place of the decisions, once one of their rules is forgotten.
 * @param {Sheet} sheet
 */
export function relearningView({ concept, outcome }) {
  return emptyState(
    `“${outcome.column}” must be learned again`,
    "One of its rules was forgotten. To keep that rule from coming back, first untick a column that it read.",
    action("Learn again", () => change(say`learn ${typed(outcome.feature)}.`), { class: "primary" }),
    linkButton("Choose the columns", address("spreadsheets", { concept, outcome: outcome.feature, view: "learn" })),
  );
}

/** @param {Sheet} sheet */
export async function learnedRulesView({ outcome }) {
  /** @type {{rule: string, kind: string, step: string, when: string, accepted: number, exceptions: number}[]} */
  const all = (await ask(say`rules.`)).rows;
  const rules = all.filter((rule) => rule.kind === "learned" && split(rule.step)[0].head === outcome.feature);
  return card(
    `The rules for ${words(outcome.feature)}`,
    h(
      "p",
      "muted",
      "The first rule that fits applies. Rival lists vote with these, and where they differ a decision is only plausible.",
    ),
    pagedTable(rules, [
      ["Rule", (rule) => ruleLink(rule.rule)],
      ["When", (rule) => prose(rule.when)],
      [capitalised(outcome.column), (rule) => h("strong", "", words(split(rule.step)[1].values[1]))],
      ["Examples", (rule) => rule.accepted, "number"],
      ["Exceptions", (rule) => (rule.exceptions ? badge("exception", String(rule.exceptions)) : 0), "number"],
    ]),
  );
}
