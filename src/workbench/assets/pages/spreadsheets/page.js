// A spreadsheet's way from upload, through learning and review, to the results.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { address, go } from "../../lib/router.js";
import { say } from "../../lib/statement.js";
import { distinct, words } from "../../lib/terms.js";
import { counted, fileName } from "../../lib/wording.js";
import { field, select } from "../../ui/controls.js";
import { errorBox } from "../../ui/feedback.js";
import { linkButton, pageHeading } from "../../ui/marks.js";
import { decisionsView } from "./decisions.js";
import { learnView, learnedRulesView } from "./learn.js";
import { questionsView } from "./questions.js";
import { uploadView } from "./upload.js";

/** @import { Value } from "../../lib/terms.js" */
/**
 * @typedef {object} Column A row of `tables`.
 * @property {Value} concept
 * @property {string} file
 * @property {number} rows
 * @property {string} column
 * @property {Value} feature
 * @property {string} type
 * @property {number} known
 * @property {number} distinct
 * @property {Value[]} values
 * @property {Value[] | null} ignoring Null unless the column has been learned.
 * @property {string | null} key The header of the column that names the file's rows.
 */
/** @typedef {{concept: Value, columns: Column[], outcome: Column}} Sheet */

const VIEWS = [
  { id: "decisions", title: "Decisions", draw: decisionsView },
  { id: "questions", title: "Questions", draw: questionsView },
  { id: "rules", title: "Learned rules", draw: learnedRulesView },
  { id: "learn", title: "Columns", draw: learnView },
];

/** @type {import("../index.js").Page} */
export async function spreadsheetsPage(query) {
  /** @type {Column[]} */
  const all = (await ask(say`tables.`)).rows;
  const tables = Map.groupBy(all, (column) => column.concept.typed);
  const named = tables.get(query.get("concept") ?? "");
  if (all.length === 0 || query.get("view") === "upload") {
    const lead = "Upload past decisions. Prentice learns the rules behind them, and decides the open cases.";
    return [pageHeading("Spreadsheets", lead), uploadView(all, named?.[0].concept ?? null)];
  }
  const own = named ?? [...tables.values()][0];
  const columns = [...new Map(own.map((column) => [column.feature.typed, column])).values()];
  const [{ concept, rows }] = columns;
  const learned = columns.filter((column) => column.ignoring);
  const outcome = learned.find((column) => column.feature.typed === query.get("outcome")) ?? learned[0];
  const sheet = { concept, columns, outcome: outcome ?? likeliestOutcome(columns) };

  const views = outcome ? VIEWS : VIEWS.slice(-1);
  const view = views.find(({ id }) => id === query.get("view")) ?? views[0];
  const tab = (/** @type {(typeof VIEWS)[number]} */ { id, title }) => {
    const href = address("spreadsheets", { concept: concept.typed, outcome: sheet.outcome.feature.typed, view: id });
    return h("a", { href, "aria-current": id === view.id && "page", "data-focus": id }, title);
  };
  const menus = [
    menu("Table", distinct(all.map((column) => column.concept)), concept, (chosen) => ({ concept: chosen })),
    menu(
      "Outcome",
      learned.map((column) => column.feature),
      sheet.outcome.feature,
      (chosen) => ({ concept: concept.typed, outcome: chosen }),
    ),
  ].filter(Boolean);
  const files = [...new Set(own.map((column) => fileName(column.file)))].join(", ");
  const upload = linkButton("Upload another", address("spreadsheets", { view: "upload", concept: concept.typed }));
  return [
    pageHeading("Spreadsheets", `${files}: ${counted(rows, "row")} of “${words(concept)}”.`, upload),
    menus.length > 0 && h("div", "form-row", menus),
    views.length > 1 && h("nav", { class: "tabs", "aria-label": "Spreadsheet" }, views.map(tab)),
    await Promise.resolve(view.draw(sheet)).catch(errorBox),
  ];
}

/** @type {(label: string, values: Value[], chosen: Value, to: (value: string) => Record<string, string>) => HTMLElement | false} */
function menu(label, values, chosen, to) {
  const onchange = () => go("spreadsheets", to(control.value));
  const control = select(
    values.map((value) => [value.typed, words(value)]),
    chosen.typed,
    { onchange, "data-focus": label },
  );
  return values.length > 1 && field(label, control);
}

/**
 * Of the columns with few values, one that is named like a decision; or else the last with the most blanks.
 * @param {Column[]} columns
 */
function likeliestOutcome(columns) {
  const few = columns.filter((column) => column.distinct > 1 && column.distinct <= column.values.length);
  const named = few.findLast(({ feature }) => /outcome|decision|verdict|result/.test(feature.text));
  return (
    named ?? (few.length > 0 ? few : columns).reduce((best, column) => (column.known <= best.known ? column : best))
  );
}
