// Changes a rule of the decision table, or adds one. Nothing is saved before its effect has been shown.

import { ask } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { list, name, say, typed } from "../../lib/statement.js";
import { isSame } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { action, field, form, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { changedDecisions } from "../../ui/differences.js";
import { noteList } from "../../ui/feedback.js";
import { prose } from "../../ui/prose.js";
import { testField } from "../../ui/test-field.js";
import { outcomeField, testable } from "./columns.js";

/** @import { Message, Step } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @typedef {{element: HTMLElement, phrase: (position: number) => Phrase | Promise<Phrase>}} Part */

/** Above the numbers that `learn` gives its own variables, so that a kept test shares none with a new one. */
const FIRST_VARIABLE = 100;

/**
 * @param {import("./page.js").Sheet} sheet
 * @param {Step | null} step Of any rule of the outcome.
 * @param {import("./rule-table.js").RuleRow} [rule] Without one, a written rule is added.
 */
export function editRule(sheet, step, rule) {
  const features = testable(sheet);
  const [rows, preview] = [h("div", "stack slot"), h("div", "slot")];
  /** @type {Set<Part>} */
  const parts = new Set();
  const add = (/** @type {Part} */ part) => {
    const remove = action("Remove", () => parts.delete(part) && fill(preview) && row.remove(), {
      class: "small quiet",
    });
    /** @type {HTMLElement} */
    const row = h("div", "test-row", part.element, remove);
    parts.add(part);
    rows.append(row);
    fill(preview);
  };
  /** @type {(test: Message) => Part} */
  const partFor = (test) => {
    const { feature, comparator, values, conditions } = test.fields;
    const own = features.find((one) => isSame(one.feature, feature));
    const fits = own && comparator && (values.length === 1 || (own.type !== "number" && own.type !== "date"));
    if (fits) return testField(features, { feature, comparator, values });
    return { element: h("p", "grow", prose(test)), phrase: () => list(conditions.parts.map(typed)) };
  };
  (rule?.tests.map(partFor) ?? [testField(features)]).forEach(add);
  const gives = outcomeField(sheet.outcome, rule?.value.typed);

  const statement = async () => {
    const tests = await Promise.all([...parts].map((part, index) => part.phrase(FIRST_VARIABLE + index)));
    const value = await gives.value();
    if (rule)
      return say`edit ${name(rule.rule.text)} gives ${value} when ${tests.length > 0 ? list(tests) : say`nothing`}.`;
    if (!step || tests.length === 0) throw new Error("A new rule needs a test.");
    return say`rule ${typed(step.task.name)}(?x) => ${typed(step.then[0].name)}(?x, ${value}) when ${list(tests)}.`;
  };
  const show = async () => {
    const edit = await statement();
    const { rows: changed, messages } = await ask(say`try ${edit}`);
    const save = action("Save", () => change(edit), { class: "primary" });
    const said = noteList(messages.filter(({ code }) => code === "would_say"));
    const extent = h(
      "h3",
      "",
      changed.length > 0 ? `It changes ${counted(changed.length, "open case")}` : "It changes no open case",
    );
    fill(preview, h("section", "preview stack", extent, changedDecisions(changed), rule && said, h("div", "", save)));
    save.focus();
  };
  const fields = form(
    show,
    !rule && h("p", "muted", "A rule that you write comes before the learned ones, and is always sure."),
    rows,
    h(
      "div",
      "",
      action("Add a test", () => add(testField(features)), { class: "small" }),
    ),
    h("div", "form-row", field("It gives", gives.element), submit("Preview")),
  );
  // What is saved must be what was previewed.
  for (const event of ["input", "change"]) fields.addEventListener(event, () => fill(preview));
  openDialog(rule ? `Edit ${rule.rule.text}` : "Add a rule", fields, preview);
}
