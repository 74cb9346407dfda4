// Chooses a task, and shows how Prentice reduces it.

import { ask, valuesSpelled } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { address, go } from "../../lib/router.js";
import { list, say, typed, variable } from "../../lib/statement.js";
import { taskOf } from "../../lib/terms.js";
import { form, submit } from "../../ui/controls.js";
import { clearNotice, emptyState, errorBox, noteList } from "../../ui/feedback.js";
import { badge, card, linkButton, pageHeading } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { taskPicker } from "../../ui/pickers.js";
import { prose } from "../../ui/prose.js";
import { reductionTree, unsolvedTask } from "./tree.js";

/** @import { Value } from "../../lib/terms.js" */
/** @import { StepRow } from "./tree.js" */

/** What was solved last, for when the user comes back by the sidebar. */
let last = new URLSearchParams();

/** @type {import("../index.js").Page} */
export async function solvePage(query, base) {
  const heading = pageHeading("Solve", "Prentice reduces a task step by step. Tell it which steps are right.");
  const tasks = base.tasks.filter((task) => task.kind === "task");
  if (tasks.length === 0) {
    const ways = mayTeach() && [
      linkButton("Teach a step", address("teach"), "primary"),
      linkButton("Load a file", address("load")),
    ];
    return [heading, emptyState("There are no tasks yet", "Name one as you teach its first step.", ways)];
  }
  if (query.has("task")) last = query;
  const task = tasks.find((one) => one.name.typed === last.get("task"));
  const objects = await valuesSpelled(task?.takes.map((_, index) => last.getAll("object")[index]) ?? []);
  const picker = taskPicker("Task", tasks, { head: task?.name.typed, objects, placeholder: "All that fit" });
  const solve = async () => {
    const chosen = await picker.chosen();
    clearNotice();
    await go("solve", { task: chosen.task.name.typed, object: chosen.objects.map((object) => object?.typed ?? "") });
  };
  return [
    heading,
    h("div", "card", form(solve, h("div", "form-row", picker.element, submit("Solve")))),
    task ? await reduction(task.name, objects).catch(errorBox) : emptyState("Choose a task", "Its steps appear here."),
  ];
}

/** @type {(head: Value, objects: (Value | null)[]) => Promise<HTMLElement>} */
async function reduction(head, objects) {
  const terms = objects.map((object, index) => (object ? typed(object) : variable(index)));
  /** @type {import("../../lib/api.js").Reply<StepRow>} */
  const { rows, messages } = await ask(say`solve ${typed(head)}(${list(terms)}).`);
  if (rows.length > 0)
    return h("div", "stack wide", solutions(rows), card("Reduction", noteList(messages), reductionTree(rows)));
  const given = objects.filter((object) => object !== null);
  if (given.length < objects.length) return card("Reduction", noteList(messages));
  const remarks = messages.filter(({ code }) => code !== "no_step_applies");
  return card("Reduction", noteList(remarks), unsolvedTask(taskOf(head, given)));
}

/**
 * The solutions that belong to some whole answer; a tree of one level shows them well enough itself.
 * @param {StepRow[]} rows
 */
function solutions(rows) {
  const found = rows.flatMap(({ then_text, then_status, overall }) =>
    then_text.flatMap((text, index) => (overall && then_status[index] === "solution" ? [{ text, overall }] : [])),
  );
  const line = (/** @type {(typeof found)[number]} */ one) =>
    h("li", "row", h("span", "grow", prose(one.text)), badge(one.overall));
  const lines = paged(found, (page) => h("ul", "lines", page.map(line)), { size: 8 });
  return found.length > 0 && rows.some((row) => row.depth > 0) && card("Solutions", lines);
}
