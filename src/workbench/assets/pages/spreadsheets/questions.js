// What would help most to know, as a form.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { refresh } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { isSame, words } from "../../lib/terms.js";
import { capitalised, counted } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { action, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { emptyState } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { valuePicker } from "../../ui/pickers.js";
import { prose } from "../../ui/prose.js";
import { table } from "../../ui/table.js";
import { caseValues, decisionStep, unlessDecided } from "./review.js";

/** @import { Message, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @typedef {{subject: Value, predicate: Value, reason: Message, choices: Value[], kind: string | null}} Question */

/** @param {import("./page.js").Sheet} sheet */
export async function questionsView({ concept, columns, outcome }) {
  /** @type {Question[]} */
  const rows = (await ask(say`ask ${typed(outcome.feature)} for ${typed(concept)} top 10.`)).rows;
  if (rows.length === 0) return emptyState("There is nothing to ask", "No open case would teach Prentice more.");
  const isMeasured = (/** @type {Value} */ feature) =>
    !isSame(feature, outcome.feature) &&
    columns.some((column) => isSame(column.feature, feature) && column.type !== "name");
  const questions = rows.map((row) => ({ ...row, ...answerField(row, isMeasured(row.predicate)) }));
  const save = async () => {
    const values = await Promise.all(questions.map((question) => question.value()));
    const answers = questions.flatMap(({ predicate, subject, kind }, index) => {
      const [object, value] = [typed(subject), values[index]];
      if (!value) return [];
      if (kind === "concept") return { step: null, statement: say`${value}. ` };
      const step = isSame(predicate, outcome.feature) ? decisionStep(outcome, object, value) : null;
      return { step, statement: step ? say`accept ${step}. ` : say`${typed(predicate)}(${object}, ${value}). ` };
    });
    if (answers.length === 0) throw new Error("Answer at least one question.");
    const [steps, statements] = [answers.flatMap(({ step }) => step ?? []), answers.map(({ statement }) => statement)];
    await unlessDecided(outcome, steps, {}, async () => {
      const [learned] = (
        await run(say`${list(statements, say``)}learn ${typed(outcome.feature)} for ${typed(concept)}.`)
      ).slice(-1);
      report([{ ...learned, messages: [`Recorded ${counted(answers.length, "answer")}.`, ...learned.messages] }]);
      await refresh();
    });
  };
  const listing = table(questions, [
    [capitalised(words(concept)), (question) => caseButton(question.subject)],
    ["What is its", (question) => h("strong", "", words(question.predicate))],
    ["Why it is asked", (question) => prose(question.reason), "muted"],
    ["Answer", (question) => question.element, "answer"],
  ]);
  return card(
    "The most useful questions",
    form(
      save,
      h("p", "muted", "Answer those that you can. A case’s name shows its values."),
      listing,
      h("div", "", submit("Save and learn again")),
    ),
  );
}

/** @type {(question: Question, isMeasured: boolean) => {element: HTMLElement, value: () => Phrase | null | Promise<Phrase | null>}} */
function answerField({ subject, predicate, choices, kind }, isMeasured) {
  const label = `${words(predicate)} of ${words(subject)}`;
  if (kind === "concept") {
    const fact = say`${typed(predicate)}(${typed(subject)})`;
    const menu = select(
      [
        ["", "Don’t know"],
        ["yes", "yes"],
        ["no", "no"],
      ],
      "",
      { "aria-label": label },
    );
    return { element: menu, value: () => (menu.value ? (menu.value === "yes" ? fact : say`no ${fact}`) : null) };
  }
  if (choices.length > 0 && !isMeasured) {
    const menu = select([["", "Don’t know"], ...choices.map((value) => [value.typed, words(value)])], "", {
      "aria-label": label,
    });
    return { element: menu, value: () => (menu.value ? typed(menu.value) : null) };
  }
  const picker = valuePicker(() => predicate);
  picker.input.ariaLabel = label;
  return picker;
}

/** @param {Value} object */
function caseButton(object) {
  return action(words(object), () => openDialog(words(object), caseValues(object)), { class: "link" });
}
