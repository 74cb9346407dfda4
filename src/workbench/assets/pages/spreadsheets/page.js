// A spreadsheet's way from upload, through learning and review, to the results.

import { run } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { address, go } from "../../lib/router.js";
import { say, typed } from "../../lib/statement.js";
import { distinct, words } from "../../lib/terms.js";
import { counted, fileName } from "../../lib/wording.js";
import { field, select } from "../../ui/controls.js";
import { emptyState, errorBox } from "../../ui/feedback.js";
import { linkButton, pageHeading } from "../../ui/marks.js";
import { interview } from "../exceptions/page.js";
import { accuracyView } from "./accuracy.js";
import { caseView } from "./case.js";
import { checksView } from "./checks.js";
import { decisionsView } from "./decisions.js";
import { learnView } from "./learn.js";
import { questionsView } from "./questions.js";
import { ruleTableView } from "./rule-table.js";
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
 * @property {boolean} decided Whether rules or clauses give it a value.
 * @property {string | null} key The header of the column that names the file's rows.
 */
/**
 * @typedef {object} Sheet
 * @property {Value} concept
 * @property {Column[]} columns
 * @property {Column} outcome
 * @property {import("../../lib/statement.js").Phrase} subject `OUTCOME for CONCEPT`, as statements have it.
 * @property {URLSearchParams} query
 */
/** @typedef {(sheet: Sheet) => import("../../lib/dom.js").Child | Promise<import("../../lib/dom.js").Child>} View */

/** @type {{id: string, title: string, draw: View, onlyChanges?: boolean}[]} */
const VIEWS = [
  { id: "decisions", title: "Decisions", draw: (sheet) => (sheet.query.has("case") ? caseView : decisionsView)(sheet) },
  { id: "questions", title: "Questions", draw: questionsView, onlyChanges: true },
  { id: "rules", title: "Decision table", draw: ruleTableView },
  { id: "accuracy", title: "Accuracy", draw: accuracyView },
  { id: "feature", title: "Missing feature", draw: missingFeatureView },
  { id: "checks", title: "Check and publish", draw: checksView },
  {
    id: "learn",
    title: "Columns",
    draw: (sheet) => learnView(sheet.concept, sheet.columns, sheet.outcome),
    onlyChanges: true,
  },
];

/** @type {import("../index.js").Page} */
export async function spreadsheetsPage(query) {
  /** @type {Column[]} */
  const all = (await run(say`tables.`))[0].rows;
  const tables = Map.groupBy(all, (column) => column.concept.typed);
  const named = tables.get(query.get("concept") ?? "");
  if (all.length === 0 || (query.get("view") === "upload" && mayTeach())) {
    const lead = "Upload past decisions. Prentice learns the rules behind them, and decides the open cases.";
    const view = mayTeach()
      ? uploadView(all)
      : emptyState("There is no table yet", "A colleague who may teach can upload one.");
    return [pageHeading("Spreadsheets", lead), view];
  }
  const own =
    named ?? [...tables.values()].find((table) => table.some((column) => column.decided)) ?? [...tables.values()][0];
  const columns = [...new Map(own.map((column) => [column.feature.typed, column])).values()];
  const [{ concept, rows }] = columns;
  const decided = columns.filter((column) => column.decided);
  const outcome =
    decided.find((column) => column.feature.typed === query.get("outcome")) ??
    decided.find((one) => one.ignoring) ??
    decided[0];

  const menus = [
    menu("Table", distinct(all.map((column) => column.concept)), concept, (chosen) => ({ concept: chosen })),
    outcome &&
      menu(
        "Outcome",
        decided.map((column) => column.feature),
        outcome.feature,
        (chosen) => ({ concept: concept.typed, outcome: chosen }),
      ),
  ].filter(Boolean);
  const files = [...new Set(own.map((column) => fileName(column.file)))].join(", ");
  const upload = mayTeach() && linkButton("Upload another", address("spreadsheets", { view: "upload" }));
  const top = [
    pageHeading("Spreadsheets", `${files}: ${counted(rows, "row")} of “${words(concept)}”.`, upload),
    menus.length > 0 && h("div", "form-row", menus),
  ];
  if (!outcome)
    return [
      top,
      mayTeach()
        ? learnView(concept, columns)
        : emptyState("Nothing has been learned yet", "The decisions appear here then."),
    ];

  const views = VIEWS.filter((view) => mayTeach() || !view.onlyChanges);
  const view = views.find(({ id }) => id === query.get("view")) ?? views[0];
  const tab = (/** @type {(typeof VIEWS)[number]} */ { id, title }) => {
    const href = address("spreadsheets", { concept: concept.typed, outcome: outcome.feature.typed, view: id });
    return h("a", { href, "aria-current": id === view.id && "page", "data-focus": id }, title);
  };
  const sheet = { concept, columns, outcome, query, subject: say`${typed(outcome.feature)} for ${typed(concept)}` };
  const tabs = h("nav", { class: "tabs", "aria-label": "Spreadsheet" }, views.map(tab));
  return [top, tabs, h("div", "stack wide", await Promise.resolve(view.draw(sheet)).catch(errorBox))];
}

/** @type {View} */
async function missingFeatureView({ subject, query, outcome, concept }) {
  /** @type {import("./rule-table.js").RuleRow[]} */
  const rows = (await run(say`rules ${subject}.`))[0].rows;
  const rules = [...new Set(rows.flatMap(({ rule }) => (rule.kind === "name" ? rule.text : [])))];
  if (rules.length === 0) return emptyState("No rule has been learned", "Learn from the past decisions first.");
  const lead =
    "Where the rules get past decisions wrong, the table may lack a column. Name it, and answer for a few cases at a time.";
  const waiting = rows.reduce((sum, { unknown }) => sum + (unknown ?? 0), 0);
  const rest =
    waiting > 0 && ` The rules cannot be compared with ${counted(waiting, "past decision")}, for lack of a value.`;
  return [
    h("p", "muted", lead, rest),
    ...(await interview(query, { id: `${outcome.feature.typed} ${concept.typed}`, rules })),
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
