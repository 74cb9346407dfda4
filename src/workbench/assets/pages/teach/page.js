// Teaches a step: the task, what it is reduced to, and the expert's question and answer.

import { valuesSpelled } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { isSame, stepOf, taskOf } from "../../lib/terms.js";
import { placeName } from "../../lib/wording.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { emptyState } from "../../ui/feedback.js";
import { card, linkButton, pageHeading } from "../../ui/marks.js";
import { taskPicker } from "../../ui/pickers.js";
import { explanationForm } from "./explanations.js";
import { askForWording } from "./wording.js";

/** @import { Atom, Value } from "../../lib/terms.js" */
/** @import { Task } from "../../lib/wording.js" */
/** @typedef {ReturnType<typeof taskPicker>} Picker */
/** @typedef {Awaited<ReturnType<Picker["chosen"]>>} Chosen */
/** @typedef {{kind: string, results: ReturnType<Picker["draft"]>[]}} Results */

/**
 * The step that is being written, which outlasts naming a task, and a look at another page.
 * @type {{query: string, read: () => Results & {task: ReturnType<Picker["draft"]>, question: string, answer: string}} | null}
 */
let unfinished = null;

/** @type {import("../index.js").Page} */
export async function teachPage(query, base) {
  const heading = pageHeading(
    "Teach a step",
    "Show one step on particular objects, and say why it is right. Prentice learns a rule from it.",
    action("New task or solution", () => askForWording(base.tasks)),
  );
  const [tasks, solutions] = ["task", "solution"].map((kind) => base.tasks.filter((task) => task.kind === kind));
  if (tasks.length === 0 || solutions.length === 0) {
    const missing = tasks.length === 0 ? "task" : "solution";
    const ways = [
      action(`Name a ${missing}`, () => askForWording(base.tasks, missing), { class: "primary" }),
      linkButton("Load a file", address("load")),
    ];
    return [
      heading,
      emptyState(`There is no ${missing} yet`, "A step reduces a task to a solution, or to subtasks.", ways),
    ];
  }

  const draft = unfinished && (query.size === 0 || unfinished.query === String(query)) ? unfinished.read() : null;
  const start = draft?.task ?? { head: query.get("task"), objects: await valuesSpelled(query.getAll("object")) };
  const task = taskPicker("Task", tasks, start);
  const why = h("div", "slot");
  const results = resultPickers(tasks, solutions, draft);
  const question = h("input", { value: draft?.question, placeholder: "What do you ask yourself?" });
  const answer = h("input", { value: draft?.answer, placeholder: "And what do you answer?" });
  const read = () => ({ task: task.draft(), question: question.value, answer: answer.value, ...results.draft() });
  unfinished = { query: String(query), read };
  const propose = async () => {
    const chosen = await Promise.all([task, ...results.pickers()].map((picker) => picker.chosen()));
    const [from, ...to] = chosen.map((part) => particular(part, chosen[0]));
    const lesson = {
      step: stepOf(from, to),
      question: question.value.trim(),
      answer: answer.value.trim(),
    };
    fill(why, card("Why is it right?", await explanationForm(lesson, base.features, () => (unfinished = null))));
    why.querySelector("input")?.focus();
    why.scrollIntoView({ block: "start" });
  };
  const fields = form(
    propose,
    task.element,
    h(
      "div",
      "asking",
      field("Question", question, "Both are optional. Name the objects that matter."),
      field("Answer", answer),
    ),
    results.element,
    h("div", "", submit("Propose explanations")),
  );
  // The explanations are for the step as it was.
  for (const event of ["input", "change"]) fields.addEventListener(event, () => fill(why));
  return [heading, card("The step", fields), why];
}

/** @type {(tasks: Task[], solutions: Task[], draft: Results | null) => {element: HTMLElement, pickers: () => Picker[], draft: () => Results}} */
function resultPickers(tasks, solutions, draft) {
  const [element, rows] = [h("div", "stack"), h("div", "stack")];
  /** @type {Picker[]} */
  let pickers = [];
  const show = (/** @type {Picker[]} */ next) => {
    pickers = next;
    fill(
      rows,
      pickers.map((picker) => picker.element),
    );
    [more.hidden, fewer.hidden] = [kind.value === "solution", pickers.length < 2];
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const placeholder = "The same as the task’s";
  /** @type {(count: number, start?: Results["results"][number]) => Picker} */
  const result = (count, start) =>
    kind.value === "solution"
      ? taskPicker("Solution", solutions, { ...start, placeholder })
      : taskPicker(`Subtask ${count}`, tasks, { ...start, placeholder });
  const kinds = [
    ["solution", "A solution"],
    ["subtasks", "Subtasks"],
  ];
  const kind = select(kinds, draft?.kind, { onchange: () => show([result(1)]) });
  const more = action("Add a subtask", () => show([...pickers, result(pickers.length + 1)]));
  const fewer = action("Remove the last", () => show(pickers.slice(0, -1)));
  show(draft?.results.map((start, index) => result(index + 1, start)) ?? [result(1)]);
  fill(element, h("div", "form-row", field("It leads to", kind), more, fewer), rows);
  return {
    element,
    pickers: () => pickers,
    draft: () => ({ kind: kind.value, results: pickers.map((picker) => picker.draft()) }),
  };
}

/**
 * A blank takes the task's object of the same name or kind; or its only one, unless that is known to be of another kind.
 * @type {(part: Chosen, own: Chosen) => Atom}
 */
function particular({ task, objects }, own) {
  const filled = objects.map((object, index) => {
    const [place, concept] = [task.form.arguments[index], task.takes[index]];
    const isAlike = (/** @type {Value} */ other, /** @type {number} */ at) =>
      isSame(other, place) || (concept !== null && isSame(concept, own.task.takes[at]));
    const isAny = placeName(place) === "object" || (concept === null && task.kind === "solution");
    const at = own.task.form.arguments.findIndex(isAlike);
    const taken = object ?? own.objects[at >= 0 ? at : isAny && own.objects.length === objects.length ? index : -1];
    if (!taken) throw new Error(`A step is about particular objects: fill in “${placeName(place)}”.`);
    return taken;
  });
  return taskOf(task.name, filled);
}
