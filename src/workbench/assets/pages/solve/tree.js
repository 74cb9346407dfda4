// The reduction tree, in the expert's words.

import { h } from "../../lib/dom.js";
import { address, refresh } from "../../lib/router.js";
import { say, typed } from "../../lib/statement.js";
import { split, words } from "../../lib/terms.js";
import { sentence } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { action } from "../../ui/controls.js";
import { badge, ruleLink } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { withVariables } from "../../ui/prose.js";
import { askForValue } from "../../ui/supply.js";
import { unlessOverruling } from "../../ui/verdicts.js";
import { showWhy } from "../../ui/why.js";
import { askWhyWrong } from "./reject.js";

/**
 * @typedef {object} StepRow
 * @property {number} n
 * @property {number} depth
 * @property {number | null} parent
 * @property {string} task
 * @property {string} task_text
 * @property {string | null} question
 * @property {string | null} answer
 * @property {string[]} then
 * @property {string[]} then_text
 * @property {string[]} then_status
 * @property {string} rule
 * @property {string} confidence
 * @property {string | null} overall
 * @property {string[]} needs
 */
/** @typedef {Map<string, StepRow[]>} Alternatives The steps for each task, by the step that asked for it. */

/** Every so many levels a branch starts closed, and is built only when it is opened. */
const LEVELS = 6;

/** @type {Record<string, string>} */
const REMARKS = { repeated: "solved above", loop: "a loop, cut here", waiting: "waiting" };

/** @param {StepRow[]} rows */
export function reductionTree(rows) {
  const alternatives = Map.groupBy(rows, (row) => `${row.parent} ${row.task}`);
  const roots = [...alternatives.values()].filter(([first]) => first.parent === null);
  const draw = (/** @type {StepRow[][]} */ page) => page.map((steps) => reducedTask(steps, alternatives));
  return paged(roots, (page) => h("div", "reduction", draw(page)), { size: 10, key: "tasks" });
}

/** @param {string} task As it would be typed. */
export function unsolvedTask(task) {
  const [{ head, values }] = split(task);
  const teach = h("a", { href: address("teach", { task: head, object: values }) }, "Teach a step");
  const why = action("Why not?", () => showWhy("Why no step applies", say`why not ${typed(task)}.`), { class: "link" });
  return h("div", "leaf unsolved", h("p", "", sentence(task)), h("p", "row muted", "No step applies.", teach, why));
}

/** @type {(steps: StepRow[], alternatives: Alternatives) => HTMLElement} */
function reducedTask(steps, alternatives) {
  const [{ task, task_text, depth }] = steps;
  const branch = h(
    "details",
    { class: "task", open: depth === 0 || depth % LEVELS !== 0 },
    h("summary", "", task_text),
  );
  const draw = (/** @type {StepRow[]} */ page) =>
    h(
      "ul",
      "steps",
      page.map((row) => stepNode(row, alternatives)),
    );
  const build = () => branch.append(paged(steps, draw, { size: 10, key: task }));
  if (branch.open) build();
  else branch.addEventListener("toggle", build, { once: true });
  return branch;
}

/** @type {(row: StepRow, alternatives: Alternatives) => HTMLElement} */
function stepNode(row, alternatives) {
  const results = row.then.map((result, index) => {
    const [status, steps] = [row.then_status[index], alternatives.get(`${row.n} ${result}`)];
    if (status === "reduced" && steps) return reducedTask(steps, alternatives);
    if (status === "unsolved") return unsolvedTask(result);
    const remark = status in REMARKS && h("span", "muted", ` (${REMARKS[status]})`);
    return h("p", `leaf ${status}`, row.then_text[index], remark);
  });
  const said = [
    row.question && h("p", "muted", withVariables(row.question)),
    row.answer && h("p", "", withVariables(row.answer)),
  ];
  const reasoning = h("div", "grow", said.some(Boolean) ? said : h("p", "muted", "By the rule ", row.rule));
  const label = `Step to: ${row.then_text.join("; ")}`;
  const attributes = { class: "step", role: "group", "aria-label": label, tabindex: -1, "data-focus": printed(row) };
  const standing = h("div", "row tight", badge(row.confidence), ruleLink(row.rule), verdicts(row));
  return h("li", "", h("div", attributes, reasoning, standing, row.needs.map(need)), h("div", "results", results));
}

/** @param {StepRow} row */
function verdicts(row) {
  // A step whose result is not known yet cannot be spelled out.
  const goal = typed(row.confidence === "unknown" ? row.task : printed(row));
  const why = action("Why?", () => showWhy("Why this step", say`why ${goal}.`), { class: "small quiet" });
  /** @type {(opposite: string | false, statement: import("../../lib/statement.js").Phrase) => Promise<unknown>} */
  const record = (opposite, statement) =>
    unlessOverruling(
      [typed(printed(row))],
      { isInTheWay: ({ same, verdict }) => same && verdict === opposite, onKeep: refresh },
      () => change(statement),
    );
  const rejection = () =>
    askWhyWrong(printed(row), (statement) => record(row.confidence !== "judged" && "accepted", statement));
  const accept = action("Accept", () => record("rejected", say`accept ${typed(printed(row))}.`), { class: "small" });
  const reject = action("Reject", rejection, { class: "small" });
  return h("div", "row tight", why, row.confidence !== "judged" && accept, reject);
}

/** @param {string} missing `feature(object)` */
function need(missing) {
  const [{ head, values }] = split(missing);
  const supply = action("Give the value", () => askForValue(head, values[0]), { class: "link" });
  return h("p", "need row", h("span", "", `Needs “${words(head)}” of ${words(values[0])}.`), supply);
}

/** @type {(row: StepRow) => string} */
const printed = (row) => `${row.task} => ${row.then.join(", ")}`;
