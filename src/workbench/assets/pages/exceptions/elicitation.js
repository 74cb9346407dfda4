// Asks for a candidate's name and values, previews the effect, and adopts it.

import { ask, write } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { list, name, say, toRequest, typed } from "../../lib/statement.js";
import { joined, words } from "../../lib/terms.js";
import { report } from "../../ui/change.js";
import { action, choice, field, form, select, submit } from "../../ui/controls.js";
import { changedDecisions } from "../../ui/differences.js";
import { noteList } from "../../ui/feedback.js";
import { badge, card } from "../../ui/marks.js";
import { checkNewName } from "../../ui/names.js";
import { paged } from "../../ui/pager.js";
import { valuePicker } from "../../ui/pickers.js";
import { clearDrafts, drafted } from "./drafts.js";

/** @import { Step, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/**
 * @typedef {object} Subject An object to be told apart.
 * @property {"example" | "exception"} side
 * @property {Value} object
 * @property {Value | null} other The second of a pair.
 * @property {Value[]} values
 * @property {boolean} ask
 * @property {Value[]} related
 * @property {Value} rule
 * @property {string} scenario
 * @property {Step} step
 * @property {string} verdict
 * @property {string} kind
 * @property {Value | null} feature
 */
/** @typedef {{object: Value, has?: Phrase, lacks?: Phrase, first?: Phrase}} Answer */
/** @typedef {{element: HTMLElement, answer: (feature: Phrase) => Answer | Promise<Answer>}} Question */

const PAGE = 10;

const YES_OR_NO = [
  ["", "Don’t know"],
  ["yes", "Yes"],
  ["no", "No"],
];

/** @type {(candidate: import("./candidates.js").Candidate, subjects: Subject[], onSettled: () => unknown) => HTMLElement} */
export function elicitation(candidate, subjects, onSettled) {
  const existing = subjects[0]?.feature ?? null;
  const placeholder = candidate.kind === "concept" ? "such as: small firm" : "such as: is certified by";
  const newName = drafted([candidate.kind], h("input", { required: true, pattern: ".*\\S.*", placeholder }));
  const distinct = new Map(subjects.map((one) => [`${one.side} ${one.object.typed} ${one.other?.typed}`, one]));
  const questions = inTurns([...distinct.values()]).map(question);
  const preview = h("div", "slot");

  /** @param {Phrase} statement Ends the form, so that its answers are not offered for the next. */
  const settle = async (statement) => {
    report((await write(statement)).map((reply) => ({ ...reply, hint_message: null })));
    clearDrafts();
    await onSettled();
  };
  const show = async () => {
    const feature = existing ? typed(existing) : name(joined(newName.value));
    if (!existing) await checkNewName(newName.value);
    /** @type {Answer[]} */
    const answers = [];
    // One at a time, as each may ask something.
    for (const one of questions) answers.push(await one.answer(feature));
    const facts = factsOf(answers);
    if (facts.length === 0 && subjects.some((one) => one.ask)) throw new Error("Answer for at least one object.");
    const adoption = say`adopt ${candidate.n}${facts.length > 0 && say` with ${list(facts)}`}.`;
    // The new objects that the expert has just agreed to must be there before their use can be tried.
    const first = list(
      answers.flatMap((one) => one.first ?? []),
      say``,
    );
    if (toRequest(first).text) await write(first);
    const reply = await ask(say`try ${adoption}`);
    const adopt = action("Adopt", () => settle(adoption), { class: "primary" });
    const effects = [noteList(reply.messages), changedDecisions(reply.rows), h("div", "", adopt)];
    fill(preview, h("section", "preview stack", h("h3", "", "What would change"), ...effects));
    adopt.focus();
  };
  const dismiss = action("Not this one", () => settle(say`dismiss ${candidate.n}.`));
  const fields = form(
    show,
    !existing && field(`Name of the new ${candidate.kind}`, newName),
    paged(
      questions,
      (page) =>
        h(
          "div",
          "",
          page.map((one) => one.element),
        ),
      { size: PAGE },
    ),
    h("div", "row", submit("Preview"), dismiss),
  );
  // What is adopted must be what was previewed.
  for (const event of ["input", "change"]) fields.addEventListener(event, () => fill(preview));
  return card(existing ? `Does “${words(existing)}” tell them apart?` : "What tells them apart?", fields, preview);
}

/**
 * Over several pages, examples and exceptions take turns, since answers about one side alone tell nothing apart.
 * @param {Subject[]} subjects
 */
function inTurns(subjects) {
  const turn = new Map(
    [...Map.groupBy(subjects, ({ side }) => side).values()].flatMap((side) => side.map((one, index) => [one, index])),
  );
  return subjects.length > PAGE ? subjects.toSorted((a, b) => (turn.get(a) ?? 0) - (turn.get(b) ?? 0)) : subjects;
}

/**
 * @param {Subject} subject
 * @returns {Question}
 */
function question(subject) {
  const { object, other } = subject;
  const key = [subject.kind, subject.feature?.typed ?? null, subject.scenario, object.typed, other?.typed ?? null];
  const label = other ? `${words(object)} → ${words(other)}` : words(object);
  const line = (/** @type {HTMLElement[]} */ ...content) => h("div", "question", badge(subject.side), content);
  if (!subject.ask) {
    const known = subject.values.map(words).join(", ") || "Nothing to ask";
    return {
      element: h("div", "question known", badge(subject.side), h("span", "", label), h("strong", "", known)),
      answer: () => ({ object }),
    };
  }
  if (other || subject.kind === "concept") {
    const menu = drafted(key, select(YES_OR_NO));
    const answer = (/** @type {Phrase} */ feature) => {
      if (menu.value === "yes")
        return { object, has: say`${feature}(${typed(object)}${other ? say`, ${typed(other)}` : null})` };
      const isDenied = menu.value === "no" && subject.values.length === 0;
      return isDenied ? { object, lacks: say`no ${feature}(${typed(object)})` } : { object };
    };
    return { element: line(field(label, menu)), answer };
  }
  const picker = valuePicker(() => subject.feature, subject.related);
  drafted(key, picker.input).placeholder = "Its value, if you know it";
  const onchange = () => (picker.input.disabled = none.checked);
  const none = h("input", { type: "checkbox", "aria-label": `${label} has none`, onchange });
  drafted([...key, "none"], none);
  onchange();
  const answer = async (/** @type {Phrase} */ feature) => {
    if (none.checked) return { object, lacks: say`no ${feature}(${typed(object)})` };
    const given = await picker.answer();
    return given ? { object, has: say`${feature}(${typed(object)}, ${given.value})`, first: given.first } : { object };
  };
  return { element: line(field(label, picker.element), choice(none, "Has none")), answer };
}

/**
 * “No” to one pair says nothing of an object that is in another.
 * @param {Answer[]} answers
 */
function factsOf(answers) {
  const holders = new Set(answers.filter((one) => one.has).map((one) => one.object.typed));
  const denials = new Map(
    answers.filter((one) => one.lacks && !holders.has(one.object.typed)).map((one) => [one.object.typed, one.lacks]),
  );
  return [...answers.map((one) => one.has), ...denials.values()].filter((one) => one !== undefined);
}
