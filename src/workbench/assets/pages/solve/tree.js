// The reduction tree, in the expert's words.

import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { say, typed } from "../../lib/statement.js";
import { stepOf } from "../../lib/terms.js";
import { taskWords } from "../../lib/wording.js";
import { change, takeBack } from "../../ui/change.js";
import { action, editAction } from "../../ui/controls.js";
import { badge, ruleLink } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { prose } from "../../ui/prose.js";
import { askForValue } from "../../ui/stating.js";
import { showWhy } from "../../ui/why.js";
import { askWhyWrong } from "./reject.js";

/** @import { Atom, Sentence, Step, Value } from "../../lib/terms.js" */
/**
 * @typedef {object} StepRow
 * @property {number} n
 * @property {number} depth
 * @property {number | null} parent
 * @property {Atom} task
 * @property {Sentence} task_text
 * @property {Sentence | null} question
 * @property {Sentence | null} answer
 * @property {Atom[]} then
 * @property {Sentence[]} then_text
 * @property {string[]} then_status
 * @property {Value | null} rule
 * @property {string} confidence
 * @property {string | null} overall
 * @property {Atom[]} needs
 */
/** @typedef {Map<string, StepRow[]>} Alternatives The steps for each task, by the step that asked for it. */

/** Every so many levels a branch starts closed, and is built only when it is opened. */
const LEVELS = 6;

/** @type {Record<string, string>} */
const REMARKS = { repeated: "solved above", loop: "a loop, cut here" };

/** @param {StepRow[]} rows */
export function reductionTree(rows) {
  const alternatives = Map.groupBy(rows, (row) => `${row.parent} ${row.task.text}`);
  const roots = [...alternatives.values()].filter(([first]) => first.parent === null);
  const draw = (/** @type {StepRow[][]} */ page) => page.map((steps) => reducedTask(steps, alternatives));
  return paged(roots, (page) => h("div", "reduction", draw(page)), { size: 10, key: "tasks" });
}

/** @param {Atom} task */
export function unsolvedTask(task) {
  const query = { task: task.name.typed, object: task.arguments.map((object) => object.typed) };
  const teach = mayTeach() && h("a", { href: address("teach", query) }, "Teach a step");
  const why = action("Why not?", () => showWhy("Why no step applies", say`why not ${typed(task)}.`), { class: "link" });
  return h(
    "div",
    "leaf unsolved",
    h("p", "", prose(taskWords(task))),
    h("p", "row muted", "No step applies.", teach, why),
  );
}

/** @type {(steps: StepRow[], alternatives: Alternatives) => HTMLElement} */
function reducedTask(steps, alternatives) {
  const [{ task, task_text, depth }] = steps;
  const branch = h(
    "details",
    { class: "task", open: depth === 0 || depth % LEVELS !== 0 },
    h("summary", "", prose(task_text)),
  );
  const draw = (/** @type {StepRow[]} */ page) =>
    h(
      "ul",
      "steps",
      page.map((row) => stepNode(row, alternatives)),
    );
  const build = () => branch.append(paged(steps, draw, { size: 10, key: task.text }));
  if (branch.open) build();
  else branch.addEventListener("toggle", build, { once: true });
  return branch;
}

/** @type {(row: StepRow, alternatives: Alternatives) => HTMLElement} */
function stepNode(row, alternatives) {
  // While a value is missing, neither the answer nor the result is so.
  const isOpen = row.confidence === "unknown";
  const results = row.then.map((result, index) => {
    if (isOpen) return h("p", "leaf muted", "Perhaps: ", prose(row.then_text[index]));
    const [status, steps] = [row.then_status[index], alternatives.get(`${row.n} ${result.text}`)];
    if (status === "reduced" && steps) return reducedTask(steps, alternatives);
    if (status === "unsolved") return unsolvedTask(result);
    const remark = status in REMARKS && h("span", "muted", ` (${REMARKS[status]})`);
    return h("p", `leaf ${status}`, prose(row.then_text[index]), remark);
  });
  const said = [
    row.question && h("p", "muted", prose(row.question)),
    !isOpen && row.answer && h("p", "", prose(row.answer)),
  ];
  const reasoning = h(
    "div",
    "grow",
    said.some(Boolean) ? said : h("p", "muted", row.rule ? `By the rule ${row.rule.text}` : "As an expert judged"),
  );
  const label = `Step to: ${row.then_text.map(({ text }) => text).join("; ")}`;
  const attributes = {
    class: "step",
    role: "group",
    "aria-label": label,
    tabindex: -1,
    "data-focus": stepIn(row).text,
  };
  const standing = h("div", "row tight", badge(row.confidence), row.rule && ruleLink(row.rule), verdicts(row));
  return h("li", "", h("div", attributes, reasoning, standing, row.needs.map(need)), h("div", "results", results));
}

/** @param {StepRow} row */
function verdicts(row) {
  // A step whose result is not known yet cannot be spelled out.
  const goal = typed(row.confidence === "unknown" ? row.task : stepIn(row));
  const why = action("Why?", () => showWhy("Why this step", say`why ${goal}.`), { class: "small quiet" });
  if (row.confidence === "unknown") return why;
  const [step, small] = [typed(stepIn(row)), { class: "small" }];
  const first =
    row.confidence === "judged"
      ? editAction("Take back", () => takeBack(step), small)
      : editAction("Accept", () => change(say`accept ${step}.`), small);
  return h(
    "div",
    "row tight",
    why,
    first,
    editAction("Reject", () => askWhyWrong(stepIn(row)), small),
  );
}

/** @param {Atom} missing */
function need({ name, arguments: [object] }) {
  const supply = editAction("Give the value", () => askForValue(name, object), { class: "link" });
  return h("p", "need row", h("span", "", `Needs “${name.words}” of ${object.words}.`), supply);
}

/** @type {(row: StepRow) => Step} */
const stepIn = (row) => stepOf(row.task, row.then);
