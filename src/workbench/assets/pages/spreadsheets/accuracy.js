// How often the rules are right: the confusion matrix, and the rates in each group.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { percent } from "../../lib/numbers.js";
import { amend } from "../../lib/router.js";
import { say, typed } from "../../lib/statement.js";
import { distinct, isSame } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { field, select } from "../../ui/controls.js";
import { later, noteList } from "../../ui/feedback.js";
import { bar, card } from "../../ui/marks.js";
import { pagedTable, table } from "../../ui/table.js";
import { testable } from "./columns.js";

/** @import { Value } from "../../lib/terms.js" */
/** @typedef {{group: Value | null, actual: Value, decided: Value | null, count: number}} Count */

/** The messages that the tables say better. */
const DRAWN = ["evaluated", "outcome_evaluated", "group_evaluated"];

/** @type {import("./page.js").View} */
export function accuracyView(sheet) {
  const groups = testable(sheet).filter(({ choices }) => choices.length > 1);
  const by = groups.find(({ feature }) => feature.typed === sheet.query.get("by"));
  const options = [["", "No groups"], ...groups.map(({ feature, label }) => [feature.typed, label])];
  /** @type {HTMLSelectElement} */
  const menu = select(options, by?.feature.typed, { onchange: () => amend({ by: menu.value }) });
  const figures = async () => {
    /** @type {import("../../lib/api.js").Reply<Count>} */
    const { rows, messages, summary } = await ask(
      say`evaluate ${sheet.subject}${by && say` by ${typed(by.feature)}`}.`,
    );
    const values = distinct(rows.flatMap(({ actual, decided }) => (decided ? [actual, decided] : [actual])));
    const title = `${percent(summary?.accuracy)} of ${counted(summary?.count, "past decision")} are decided rightly`;
    return [
      card(
        title,
        matrix(rows, values),
        h("div", "muted", noteList(messages.filter(({ code }) => !DRAWN.includes(code)))),
      ),
      by && card(`By ${by.label}`, rates(rows, values, by.label)),
    ];
  };
  return [h("div", "form-row", field("Compare the groups of", menu)), later(figures)];
}

/** @type {(counts: Count[], fits?: (count: Count) => boolean) => number} */
const sum = (counts, fits = () => true) => counts.filter(fits).reduce((total, { count }) => total + count, 0);

/** @param {Count} count */
const isRight = ({ actual, decided }) => isSame(actual, decided);

/** @type {(counts: Count[], values: Value[]) => HTMLElement} */
function matrix(counts, values) {
  const due = [...Map.groupBy(counts, ({ actual }) => actual.typed).values()];
  /** @type {(value: Value | null) => import("../../ui/table.js").Column<Count[]>} */
  const column = (value) => [
    value ? `The rules say ${value.words}` : "No decision",
    (own) => {
      const count = sum(own, ({ decided }) => isSame(decided, value));
      const cell = h(
        "div",
        { class: "heat", "data-kind": isSame(own[0].actual, value) ? "sure" : "rejected" },
        count.toLocaleString(),
      );
      cell.style.setProperty("--heat", `${count && 12 + (38 * count) / sum(own)}%`);
      return cell;
    },
    "mark",
  ];
  const decided = [...values, ...(counts.some((one) => !one.decided) ? [null] : [])];
  return table(due, [
    ["The past decision was", ([{ actual }]) => h("strong", "", actual.words)],
    ...decided.map(column),
    ["Found", (own) => bar(sum(own, isRight) / sum(own), "sure")],
  ]);
}

/** @type {(counts: Count[], values: Value[], label: string) => HTMLElement} */
function rates(counts, values, label) {
  /** @type {(value: Value) => import("../../ui/table.js").Column<Count[]>} */
  const column = (value) => [
    `The rules say ${value.words}`,
    (own) => [
      bar(sum(own, ({ decided }) => isSame(decided, value)) / sum(own)),
      h("small", "", `in the past: ${percent(sum(own, ({ actual }) => isSame(actual, value)) / sum(own))}`),
    ],
  ];
  return pagedTable(
    [...Map.groupBy(counts, ({ group }) => group?.typed).values()],
    [
      [label, ([{ group }]) => (group ? h("strong", "", group.words) : h("em", "", "blank"))],
      ["Cases", (own) => sum(own).toLocaleString(), "number"],
      ["Right", (own) => bar(sum(own, isRight) / sum(own), "sure")],
      ...values.map(column),
    ],
  );
}
