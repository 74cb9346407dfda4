// The decisions on the open cases, the doubtful ones first.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say, typed } from "../../lib/statement.js";
import { spaced, words } from "../../lib/terms.js";
import { capitalised, counted } from "../../lib/wording.js";
import { action } from "../../ui/controls.js";
import { downloadButtons } from "../../ui/download.js";
import { emptyState, noteList } from "../../ui/feedback.js";
import { MEANINGS, badge } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { askForValue } from "../../ui/supply.js";
import { pagedTable } from "../../ui/table.js";
import { review } from "./review.js";

/** @import { Atom, Cell, Value } from "../../lib/terms.js" */
/** @import { Sheet } from "./page.js" */
/** @typedef {{object: Value, value: Value | null, leaning: Value | null, confidence: string, rule: Cell, needs: Atom[]}} Decision */

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const DOUBTFUL_FIRST = ["unknown", "guess", "plausible", "sure", "judged"];

/** @param {Sheet} sheet */
export async function decisionsView(sheet) {
  const statement = say`decide ${typed(sheet.outcome.feature)} for ${typed(sheet.concept)}`;
  /** @type {import("../../lib/api.js").Reply<Decision>} */
  const { rows, messages } = await ask(say`${statement}.`);
  if (rows.length === 0)
    return emptyState(
      "Nothing is left to decide",
      `Every row has its ${spaced(sheet.outcome.column)}. Upload another file with the cases that are open.`,
    );
  const byConfidence = Map.groupBy(rows, (row) => row.confidence);
  const levels = DOUBTFUL_FIRST.filter((level) => byConfidence.has(level));
  const tally = levels.map((level) =>
    h(
      "li",
      { "data-kind": level },
      h("strong", "", byConfidence.get(level)?.length.toLocaleString()),
      level,
      h("small", "", MEANINGS[level]),
    ),
  );
  const reviewButton = (/** @type {Decision} */ row) =>
    action("Review", () => review(sheet.outcome, row), {
      class: "small",
      "aria-label": `Review ${words(row.object)}`,
    });
  const listing = pagedTable(
    levels.flatMap((level) => byConfidence.get(level)?.sort((a, b) => byName(a.object.words, b.object.words)) ?? []),
    [
      [capitalised(words(sheet.concept)), (row) => words(row.object)],
      [capitalised(spaced(sheet.outcome.column)), outcomeOf],
      ["Confidence", (row) => badge(row.confidence)],
      ["Rule", (row) => row.value && prose(row.rule), "muted"],
      ["Needs", (row) => h("div", "row", row.needs.map(need))],
      ["Action", reviewButton, "actions"],
    ],
    { size: 15, key: "decisions" },
  );
  const title = h("h2", "grow", `${counted(rows.length, "decision")}, the doubtful ones first`);
  const top = h("div", "row", title, downloadButtons(`${sheet.outcome.feature.text}-decisions`, statement));
  const remarks = messages.filter(({ code }) => code !== "decisions_counted");
  return h("section", "card stack", top, h("ul", "tally", tally), noteList(remarks), listing);
}

/** @param {Decision} decision */
function outcomeOf({ value, leaning }) {
  return value ? h("strong", "", value.words) : leaning && h("span", "muted", `leans to ${leaning.words}`);
}

/** @param {Atom} missing */
function need(missing) {
  const attributes = { class: "link", "aria-label": `Give ${missing.name.words} of ${missing.arguments[0].words}` };
  return action(missing.name.words, () => askForValue(missing), attributes);
}
