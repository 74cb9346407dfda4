// Chooses what to learn and from which columns, and shows the rules that were learned.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { has, isSame, spaced, words } from "../../lib/terms.js";
import { capitalised } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { badge, card, ontologyLink, ruleLink } from "../../ui/marks.js";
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
      box.checked = !box.disabled && !has(outcome().ignoring ?? [], column.feature);
    }
  };
  const menu = select(
    columns.map((column) => [column.feature.typed, column.column]),
    first.feature.typed,
    { onchange: reset },
  );
  reset();
  const learn = async () => {
    const unticked = columns.filter((column) => column !== outcome() && !boxes.get(column)?.checked);
    const elsewhere =
      outcome().ignoring?.filter((name) => columns.every((column) => !isSame(column.feature, name))) ?? [];
    const ignored = [...unticked.map((column) => column.feature), ...elsewhere].map(typed);
    report(
      await run(
        say`learn ${typed(menu.value)} for ${typed(concept)} using everything ignoring ${ignored.length > 0 ? list(ignored) : say`nothing`}.`,
      ),
    );
    await go("spreadsheets", { concept: concept.typed, outcome: menu.value });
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

/** @param {Sheet} sheet */
export async function learnedRulesView({ concept, outcome }) {
  /** @type {import("../../lib/api.js").Reply<import("../rules/page.js").Rule>} */
  const { rows, messages } = await ask(say`rules.`);
  const own = rows.filter((rule) => isSame(rule.outcome, outcome.feature));
  const ofConcept = own.filter((rule) => isSame(rule.concept, concept));
  return card(
    `The rules for ${words(outcome.feature)}`,
    h(
      "p",
      "muted",
      "The first rule that fits decides, unless you or a written clause has decided the case. An exception is a past case that the rule gets wrong.",
    ),
    pagedTable(ofConcept.length > 0 ? ofConcept : own, [
      ["Rule", (rule) => ruleLink(rule.rule)],
      ["When", (rule) => prose(rule.when)],
      [capitalised(spaced(outcome.column)), (rule) => h("strong", "", prose(rule.value))],
      ["Sure", (rule) => prose(rule.sure), "muted"],
      ["Past cases", (rule) => rule.examples, "number"],
      ["Exceptions", (rule) => (rule.exceptions ? badge("exception", String(rule.exceptions)) : 0), "number"],
    ]),
    noteList(
      messages.filter(
        ({ fields }) => isSame(fields.outcome, outcome.feature) && (!fields.concept || isSame(fields.concept, concept)),
      ),
    ),
  );
}
