// The rules as a decision table: a row for each, a column for each feature that they test.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { distinct, isSame } from "../../lib/terms.js";
import { say } from "../../lib/statement.js";
import { editAction } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { bar, ruleLink } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { pagedTable } from "../../ui/table.js";
import { editRule } from "./rule-editor.js";

/** @import { Message, Step, Value } from "../../lib/terms.js" */
/**
 * @typedef {object} RuleRow A row of `rules OUTCOME for CONCEPT`.
 * @property {Value | Message} rule A message for a clause.
 * @property {string} kind
 * @property {Message[]} tests
 * @property {Value} value
 * @property {Message} sure
 * @property {number | null} examples
 * @property {number | null} wrong
 * @property {number | null} unknown
 * @property {Step | null} step Null unless it can be edited here.
 */

/** With more features than this, the tests share one column. */
const WIDEST = 7;

/** @type {import("./page.js").View} */
export async function ruleTableView(sheet) {
  /** @type {import("../../lib/api.js").Reply<RuleRow>} */
  const { rows, messages } = await ask(say`rules ${sheet.subject}.`);
  const read = distinct(rows.flatMap((row) => row.tests.flatMap((test) => test.fields.feature ?? [])));
  const features = read.length <= WIDEST ? read : [];
  const lines = (/** @type {import("../../lib/terms.js").Cell[]} */ cells) =>
    cells.map((cell) => h("div", "", prose(cell)));
  /** @type {(feature: Value) => import("../../ui/table.js").Column<RuleRow>} */
  const column = (feature) => [
    sheet.columns.find((one) => isSame(one.feature, feature))?.column ?? feature.words,
    (row) =>
      lines(row.tests.filter((test) => isSame(test.fields.feature, feature)).map((test) => test.fields.requirement)),
    "test",
  ];
  const others = (/** @type {RuleRow} */ row) =>
    row.tests.filter((test) => features.length === 0 || !test.fields.feature);
  /** @type {import("../../ui/table.js").Column<RuleRow>[]} */
  const rest = rows.some((row) => others(row).length > 0)
    ? [[features.length ? "Other tests" : "When", (row) => lines(others(row)), "test"]]
    : [];
  const model = rows.find((row) => row.step)?.step;
  const edit = (/** @type {RuleRow} */ row) =>
    row.step &&
    editAction("Edit", () => editRule(sheet, row.step, row), { class: "small", "aria-label": `Edit ${row.rule.text}` });
  const listing = pagedTable(
    rows,
    [
      [
        "Rule",
        (row) => [
          row.rule.kind === "message" ? prose(row.rule) : ruleLink(row.rule),
          row.kind !== "clause" && h("small", "", row.kind),
        ],
        "nowrap",
      ],
      ...features.map(column),
      ...rest,
      [
        sheet.outcome.column,
        (row) => [
          h("strong", "", prose(row.value)),
          h("small", "", row.tests.length ? sureness(row.sure) : ["otherwise; ", sureness(row.sure)]),
        ],
        "gives",
      ],
      ["Right in past cases", record, "nowrap"],
      ["Action", edit, "actions"],
    ],
    { size: 40, key: "rules" },
  );
  const add = model && editAction("Add a rule", () => editRule(sheet, model));
  const lead = "The first rule that fits decides, unless an expert has decided the case. A blank cell tests nothing.";
  return h(
    "section",
    "card stack",
    h("div", "row", h("h2", "grow", `How ${sheet.outcome.column} is decided`), add),
    h("p", "muted", lead),
    listing,
    noteList(messages),
  );
}

/** @param {Message} sure */
const sureness = (sure) =>
  sure.code === "always" ? "sure" : sure.code === "never" ? "plausible" : prose(["sure ", sure]);

/** @param {RuleRow} row */
function record({ examples, wrong, unknown }) {
  if (!examples) return h("span", "muted", "no past case");
  const right = examples - (wrong ?? 0) - (unknown ?? 0);
  const extent = `${right.toLocaleString()} of ${examples.toLocaleString()}${unknown ? `; ${unknown.toLocaleString()} unknown` : ""}`;
  return [bar(right / examples, "sure"), h("small", "", extent)];
}
