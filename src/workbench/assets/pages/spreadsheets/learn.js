// Chooses what to learn, and from which columns.

import { write } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { distinct, has, words } from "../../lib/terms.js";
import { report } from "../../ui/change.js";
import { field, form, select, submit } from "../../ui/controls.js";
import { card, ontologyLink } from "../../ui/marks.js";
import { pagedTable } from "../../ui/table.js";
import { choicesOf } from "./columns.js";

/** @import { Value } from "../../lib/terms.js" */
/** @import { Column } from "./page.js" */

/** @type {Record<string, string>} */
const TYPES = { name: "names", number: "numbers", date: "dates", text: "text" };

const DECISION_WORDS =
  /outcome|d[eé]cisi|verdict|result|entscheid|ergebnis|bescheid|approved|granted|^(class|label|target)$/i;

/** @type {(concept: Value, columns: Column[], shown?: Column) => HTMLElement} */
export function learnView(concept, columns, shown) {
  // A column that must play no part in one decision is unlikely to be welcome in another.
  const ignored = shown?.ignoring ?? distinct(columns.flatMap((column) => column.ignoring ?? []));
  const unticked = new Set(columns.filter((column) => has(ignored, column.feature)));
  const box = (/** @type {Column} */ column) => {
    const onchange = () => unticked.delete(column) || unticked.add(column);
    return h("input", { type: "checkbox", "aria-label": `Learn from ${column.column}`, onchange });
  };
  const boxes = new Map(columns.map((column) => [column, box(column)]));
  const outcome = () => columns.find((column) => column.feature.typed === menu.value);
  const showTicks = () => {
    for (const [column, box] of boxes) {
      box.disabled = column === outcome();
      box.checked = !box.disabled && !unticked.has(column);
    }
  };
  const onchange = () => {
    columns
      .filter((column) => has(outcome()?.ignoring ?? [], column.feature))
      .forEach((column) => unticked.add(column));
    showTicks();
  };
  const options = [["", "Choose one"], ...columns.map((column) => [column.feature.typed, column.column])];
  const menu = select(options, (shown ?? likeliestOutcome(columns))?.feature.typed, { required: true, onchange });
  showTicks();
  const learn = async () => {
    const own = columns.map((column) => column.feature);
    const elsewhere = outcome()?.ignoring?.filter((name) => !has(own, name)) ?? [];
    const left = [...unticked].filter((column) => column !== outcome()).map((column) => column.feature);
    const ignoring = [...left, ...elsewhere].map(typed);
    report(
      await write(
        say`learn ${typed(menu.value)} for ${typed(concept)} using everything ignoring ${ignoring.length > 0 ? list(ignoring) : say`nothing`}.`,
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

/**
 * Of the columns with few values, one that is named like a decision; or else the only one with blanks, for the open
 * cases. A wrong guess is worse than none.
 * @param {Column[]} columns
 */
function likeliestOutcome(columns) {
  const few = columns.filter((column) => choicesOf(column).length > 1);
  const named = few.filter(({ feature }) => DECISION_WORDS.test(feature.text));
  const open = (named.length > 0 ? named : few).filter(
    (column) => column.known < column.rows && column.type === "name",
  );
  return [named, open].find((fitting) => fitting.length === 1)?.[0];
}
