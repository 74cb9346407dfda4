// The decisions on the open cases, the doubtful ones first.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say, typed } from "../../lib/statement.js";
import { bare, spaced, split, words } from "../../lib/terms.js";
import { capitalised, counted } from "../../lib/wording.js";
import { action } from "../../ui/controls.js";
import { downloadButtons } from "../../ui/download.js";
import { emptyState, noteList } from "../../ui/feedback.js";
import { badge } from "../../ui/marks.js";
import { askForValue } from "../../ui/supply.js";
import { pagedTable } from "../../ui/table.js";
import { review } from "./review.js";

/** @import { Sheet } from "./page.js" */
/** @typedef {{object: string, value: string | number | null, confidence: string, rule: string | null, needs: string[]}} Decision */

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
    action("Review", () => review(sheet.outcome, row), {
      class: "small",
      "aria-label": `Review ${spaced(row.object)}`,
    });
  const listing = pagedTable(
    levels.flatMap((level) => byConfidence.get(level) ?? []),
    [
      [capitalised(words(sheet.concept)), (row) => spaced(row.object)],
      [capitalised(sheet.outcome.column), (row) => row.value !== null && h("strong", "", spaced(String(row.value)))],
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
