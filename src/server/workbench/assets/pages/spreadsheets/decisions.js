// The decisions on the open cases, the doubtful ones first.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { name, say, typed } from "../../lib/statement.js";
import { bare, spaced, split, words } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { downloadButtons } from "../../ui/download.js";
import { emptyState, later, noteList } from "../../ui/feedback.js";
import { badge } from "../../ui/marks.js";
import { askForValue } from "../../ui/supply.js";
import { pagedTable } from "../../ui/table.js";
import { explanation } from "../../ui/why.js";

/** @import { Sheet } from "./page.js" */
/** @typedef {{object: string, value: string | number, confidence: string, rule: string | null, needs: string[]}} Decision */

const DOUBTFUL_FIRST = ["unknown", "guess", "plausible", "sure", "judged"];

/** @param {Sheet} sheet */
export async function decisionsView(sheet) {
  const statement = say`decide ${typed(sheet.outcome.feature)} for ${typed(sheet.concept)}`;
  /** @type {import("../../lib/api.js").Reply<Decision>} */
  const { rows, notes } = await ask(say`${statement}.`);
  if (rows.length === 0) return emptyState("Nothing is left to decide", `Every row has its ${sheet.outcome.column}.`);
  const byConfidence = Map.groupBy(rows, (row) => row.confidence);
  const levels = DOUBTFUL_FIRST.filter((level) => byConfidence.has(level));
  const tally = levels.map((level) =>
    h("li", { "data-kind": level }, h("strong", "", byConfidence.get(level)?.length.toLocaleString()), level),
  );
  const reviewButton = (/** @type {Decision} */ row) =>
    action("Review", () => review(sheet, row), { class: "small", "aria-label": `Review ${spaced(row.object)}` });
  const listing = pagedTable(
    levels.flatMap((level) => byConfidence.get(level) ?? []),
    [
      [words(sheet.concept), (row) => spaced(row.object)],
      [sheet.outcome.column, (row) => h("strong", "", spaced(String(row.value)))],
      ["Confidence", (row) => badge(row.confidence)],
      ["Rule", (row) => row.rule, "muted"],
      ["Needs", (row) => h("div", "row", row.needs.map(need))],
      ["Action", reviewButton, "actions"],
    ],
    { size: 15, key: "decisions" },
  );
  const title = h("h2", "grow", `${counted(rows.length, "decision")}, the doubtful ones first`);
  const top = h("div", "row", title, downloadButtons(`${bare(sheet.outcome.feature)}-decisions`, statement));
  return h("section", "card stack", top, h("ul", "tally", tally), noteList(notes.slice(1)), listing);
}

/** @param {string} missing `feature(object)` */
function need(missing) {
  const [{ head, values }] = split(missing);
  const attributes = { class: "link", "aria-label": `Give ${words(head)} of ${words(values[0])}` };
  return action(words(head), () => askForValue(head, values[0]), attributes);
}

/** @type {(sheet: Sheet, decision: Decision) => void} */
function review({ outcome }, decision) {
  const [feature, object] = [typed(outcome.feature), name(decision.object)];
  const proposed = outcome.values.find((value) => bare(value) === String(decision.value));
  const options = outcome.values.map((value) => [value, words(value)]);
  const menu = select(proposed ? options : [["", "Choose one"], ...options], proposed, { required: true });
  const record = () =>
    change(
      say`${feature}(${object}, ${typed(menu.value)}).`,
      "Recorded. It is an example the next time Prentice learns.",
    );
  const values = later(async () => {
    /** @type {{fact: string}[]} */
    const facts = (await ask(say`facts ${object} top 60.`)).rows;
    const own = facts
      .map((row) => split(row.fact)[0])
      .filter(({ values }) => values.length === 2 && bare(values[0]) === decision.object);
    return h(
      "div",
      "quote ticks",
      own.map(({ head, values }) => h("div", "", h("small", "", words(head)), words(values[1]))),
    );
  });
  openDialog(
    spaced(decision.object),
    values,
    explanation(say`why ${feature}(${object}, _).`),
    form(record, h("div", "form-row", field(`Your decision on ${outcome.column}`, menu), submit("Record it"))),
  );
}
