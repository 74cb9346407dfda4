// What would help most to know, as a form.

import { ask, write } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { refresh } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { isSame, words } from "../../lib/terms.js";
import { capitalised, counted } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { action, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { emptyState, later, noteList } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { valuePicker } from "../../ui/pickers.js";
import { prose } from "../../ui/prose.js";
import { table } from "../../ui/table.js";
import { factsOf, valueGrid } from "./case.js";

/** @import { Message, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Answer } from "../../ui/pickers.js" */
/** @typedef {{subject: Value, predicate: Value, reason: Message, choices: Value[], kind: string | null}} Question */

/** @type {import("./page.js").View} */
export async function questionsView({ concept, columns, outcome, subject }) {
  /** @type {import("../../lib/api.js").Reply<Question>} */
  const { rows, messages } = await ask(say`ask ${subject} top 10.`);
  if (rows.length === 0) return emptyState("There is nothing to ask", "No open case would teach Prentice more.");
  const isMeasured = (/** @type {Value} */ feature) =>
    !isSame(feature, outcome.feature) &&
    columns.some((column) => isSame(column.feature, feature) && column.type !== "name");
  const questions = rows.map((row) => ({ ...row, ...answerField(row, isMeasured(row.predicate)) }));
  const save = async () => {
    /** @type {Phrase[]} */
    const answers = [];
    for (const { predicate, subject: object, kind, answer } of questions) {
      const given = await answer();
      const fact =
        given && (kind === "concept" ? given.value : say`${typed(predicate)}(${typed(object)}, ${given.value})`);
      // Unlike a stated fact, a verdict leaves the case among the results.
      if (given) answers.push(say`${given.first}${isSame(predicate, outcome.feature) && say`accept `}${fact}. `);
    }
    if (answers.length === 0) throw new Error("Answer at least one question.");
    const [learned] = (await write(say`${list(answers, say``)}learn ${subject}.`)).slice(-1);
    report([{ ...learned, messages: [`Recorded ${counted(answers.length, "answer")}.`, ...learned.messages] }]);
    await refresh();
  };
  const caseButton = (/** @type {Value} */ object) => {
    const values = async () => valueGrid(object, await factsOf(object), [], false);
    return action(words(object), () => openDialog(words(object), later(values)), { class: "link" });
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
      noteList(messages),
      h("div", "", submit("Save and learn again")),
    ),
  );
}

/** @type {(question: Question, isMeasured: boolean) => {element: HTMLElement, answer: () => Answer | null | Promise<Answer | null>}} */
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
    return {
      element: menu,
      answer: () => (menu.value ? { value: menu.value === "yes" ? fact : say`no ${fact}`, first: say`` } : null),
    };
  }
  if (choices.length > 0 && !isMeasured) {
    const menu = select([["", "Don’t know"], ...choices.map((value) => [value.typed, words(value)])], "", {
      "aria-label": label,
    });
    return { element: menu, answer: () => (menu.value ? { value: typed(menu.value), first: say`` } : null) };
  }
  const picker = valuePicker(() => predicate);
  picker.input.ariaLabel = label;
  return picker;
}
