// Teaches a step: the task, what it is reduced to, and the expert's question and answer.

import { valuesSpelled } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { stepOf, taskOf } from "../../lib/terms.js";
import { action, field, form, submit } from "../../ui/controls.js";
import { emptyState } from "../../ui/feedback.js";
import { card, linkButton, pageHeading } from "../../ui/marks.js";
import { taskPicker } from "../../ui/pickers.js";
import { explanationForm } from "./explanations.js";
import { askForWording } from "./wording.js";

/** @import { Atom, Value } from "../../lib/terms.js" */
/** @import { Task } from "../../lib/wording.js" */
/** @typedef {ReturnType<typeof taskPicker>} Picker */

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

  const objects = await valuesSpelled(query.getAll("object"));
  const task = taskPicker("Task", tasks, { head: query.get("task"), objects });
  const why = h("div", "slot");
  const results = resultPickers(tasks, solutions);
  const question = h("input", { placeholder: "What do you ask yourself?" });
  const answer = h("input", { placeholder: "And what do you answer?" });
  const propose = async () => {
    const chosen = await Promise.all([task, ...results.pickers()].map((picker) => picker.chosen()));
    const [from, ...to] = chosen.map((part) => particular(part, chosen[0].objects));
    const lesson = {
      step: stepOf(from, to),
      question: question.value.trim(),
      answer: answer.value.trim(),
    };
    fill(why, card("Why is it right?", await explanationForm(lesson)));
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

/** @type {(tasks: Task[], solutions: Task[]) => {element: HTMLElement, pickers: () => Picker[]}} */
function resultPickers(tasks, solutions) {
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
  const subtask = (/** @type {number} */ count) => taskPicker(`Subtask ${count}`, tasks, { placeholder });
  const start = () =>
    show([kind.value === "solution" ? taskPicker("Solution", solutions, { placeholder }) : subtask(1)]);
  /** @type {HTMLSelectElement} */
  const kind = h(
    "select",
    { onchange: start },
    new Option("A solution", "solution"),
    new Option("Subtasks", "subtasks"),
  );
  const more = action("Add a subtask", () => show([...pickers, subtask(pickers.length + 1)]));
  const fewer = action("Remove the last", () => show(pickers.slice(0, -1)));
  start();
  fill(element, h("div", "form-row", field("It leads to", kind), more, fewer), rows);
  return { element, pickers: () => pickers };
}

/** @type {(part: {head: Value, objects: (Value | null)[]}, defaults: (Value | null)[]) => Atom} */
function particular({ head, objects }, defaults) {
  const filled = objects.flatMap((object, index) => object ?? defaults[index] ?? []);
  if (filled.length < objects.length) throw new Error("A step is about particular objects: fill in each one.");
  return taskOf(head, filled);
}
