// Renames, moves, rewords and deletes what the ontology has.

import { ask, write } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { bracketed, fromBrackets } from "../../lib/places.js";
import { go } from "../../lib/router.js";
import { list, name, say, text, typed } from "../../lib/statement.js";
import { joined, spaced, words } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { change, report } from "../../ui/change.js";
import { askFirst } from "../../ui/confirm.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { changedDecisions } from "../../ui/differences.js";
import { checkNewName, objectNamed } from "../../ui/names.js";
import { conceptMenu, sideFields } from "./additions.js";

/** @import { Base } from "../../lib/base.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Value } from "../../lib/terms.js" */
/** @import { Feature, Task } from "../../lib/wording.js" */
/** @typedef {"concept" | "feature" | "object" | "scenario" | "task"} Kind */

/** @type {Record<Kind, Phrase>} */
const KEYWORDS = {
  concept: say`concept`,
  feature: say`feature`,
  object: say`object`,
  scenario: say`scenario`,
  task: say`task`,
};

/**
 * @param {Kind} kind
 * @param {Value} own
 * @param {[label: string, open: () => unknown]} [move] What else can be done to it.
 */
export function mendButtons(kind, own, move) {
  const small = { class: "small" };
  const rename = kind !== "task" && action("Rename", () => askToRename(kind, own), small);
  return (
    mayTeach() &&
    h(
      "div",
      "row tight",
      rename,
      move && action(...move, small),
      action("Delete", () => askToDelete(kind, own), small),
    )
  );
}

/** @type {(kind: Kind, own: Value) => void} */
function askToRename(kind, own) {
  const input = h("input", {
    required: true,
    pattern: ".*\\S.*",
    value: kind === "object" ? own.text : spaced(own.text),
  });
  const rename = async () => {
    const spelled = kind === "object" ? input.value.trim() : joined(input.value);
    if (kind !== "object") await checkNewName(spelled, own.text);
    const isRespelled = spaced(spelled).toLowerCase() === spaced(own.text).toLowerCase();
    const next = kind === "object" && !isRespelled ? await objectNamed(spelled) : name(spelled);
    const [renamed, named] = await write(say`rename ${typed(own)} to ${next}. ?- ?name = ${next}.`);
    report([renamed, { ...named, messages: named.messages.filter(({ code }) => code === "cases_made_stale") }]);
    await go("ontology", { [kind]: named.rows[0].name.typed });
  };
  const help = "It changes everywhere, also in rules. Your files may keep the old name.";
  openDialog(`Rename ${words(own)}`, form(rename, field("New name", input, help), h("div", "", submit("Rename"))));
  input.select();
}

/** @type {(kind: Kind, own: Value) => Promise<void>} */
async function askToDelete(kind, own) {
  const statement = say`forget ${KEYWORDS[kind]} ${typed(own)}.`;
  const { rows, messages } = await ask(say`try ${statement}`);
  const { facts, verdicts, parents } = messages[0].fields.note.fields;
  const lost = [facts > 0 && counted(facts, "fact"), verdicts > 0 && counted(verdicts, "verdict")].filter(Boolean);
  const losses = [
    h(
      "p",
      "",
      lost.length > 0 ? `With it go ${lost.join(" and ")}, counting every scenario.` : "Nothing else goes with it.",
    ),
    parents.length > 0 && h("p", "", `Its objects, kinds and features pass to “${parents.map(words).join(", ")}”.`),
    changedDecisions(rows),
  ];
  askFirst({ title: `Delete ${words(own)}?`, losses, yes: "Delete it" }, async () => {
    report(await write(statement));
    await go("ontology");
  });
}

/** @type {(title: string, fields: HTMLElement[], statement: () => Phrase, button?: string) => void} */
function askToChange(title, fields, statement, button = "Move") {
  openDialog(
    title,
    form(() => change(statement()), fields, h("div", "", submit(button))),
  );
}

/** @type {(own: Base["concepts"][number], concepts: Base["concepts"]) => void} */
export function askToMoveConcept({ concept, parents }, concepts) {
  const parent = conceptMenu(
    concepts.filter((one) => one.concept !== concept),
    parents[0],
  );
  const link = (/** @type {Value | string} */ other) => say`concept ${typed(concept)} < ${typed(other)}. `;
  askToChange(`Move ${words(concept)}`, [field("It is a kind of", parent)], () => {
    const retractions = parents.filter((one) => one.typed !== parent.value).map((one) => say`retract ${link(one)}`);
    return say`${list(retractions, say``)}${parent.value ? link(parent.value) : say`concept ${typed(concept)}.`}`;
  });
}

/** @type {(own: Feature, concepts: Base["concepts"]) => void} */
export function askToMoveFeature(own, concepts) {
  const { fields, sides } = sideFields(concepts, own);
  askToChange(`Move ${words(own.feature)}`, fields, () => say`feature ${typed(own.feature)}: ${sides()}.`);
}

/** @type {(object: Value, stated: Value[], concepts: Base["concepts"]) => void} */
export function askToMoveObject(object, stated, concepts) {
  const concept = select(
    concepts.map((one) => [one.concept.typed, one.concept.words]),
    stated[0]?.typed,
  );
  const fact = (/** @type {Value | string} */ one) => say`${typed(one)}(${typed(object)}). `;
  const help = stated.length > 0 ? `In place of ${stated.map(words).join(", ")}.` : undefined;
  askToChange(`Move ${words(object)}`, [field("It is a", concept, help)], () => {
    const retractions = stated.filter((one) => one.typed !== concept.value).map((one) => say`retract ${fact(one)}`);
    return say`${list(retractions, say``)}${fact(concept.value)}`;
  });
}

/** @param {Task} task */
export function askToReword({ kind, form: atom, text: sentence }) {
  const input = h("input", { required: true, value: bracketed(sentence) });
  const variables = atom.arguments.map((one) => one.text);
  const keyword = kind === "task" ? say`task` : say`solution`;
  const wording = () => say`${keyword} ${typed(atom)} ${text(fromBrackets(input.value.trim(), variables))}.`;
  askToChange(
    `Reword the ${kind}`,
    [field("In your words", input, "Keep the places in square brackets.")],
    wording,
    "Save",
  );
  input.focus();
}
