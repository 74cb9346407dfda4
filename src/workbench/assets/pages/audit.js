// The audit trail: features against the exceptions that they eliminated.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { address } from "../lib/router.js";
import { say } from "../lib/statement.js";
import { counted, localTime, withPlaces } from "../lib/wording.js";
import { downloadButtons } from "../ui/download.js";
import { emptyState, noteList } from "../ui/feedback.js";
import { card, linkButton, pageHeading, ruleLink } from "../ui/marks.js";
import { paged } from "../ui/pager.js";
import { prose } from "../ui/prose.js";
import { table } from "../ui/table.js";

/** @import { Message, Sentence, Value } from "../lib/terms.js" */
/**
 * @typedef {object} Entry An exception that a feature eliminated.
 * @property {Sentence} feature
 * @property {Value} rule
 * @property {Message} exception
 * @property {Sentence} scenario
 * @property {string} who
 * @property {string} when
 * @property {Message[]} answers
 * @property {Message[]} before
 * @property {Message[]} after
 * @property {boolean} later
 */

/** @type {import("./index.js").Page} */
export async function auditPage() {
  /** @type {import("../lib/api.js").Reply<Entry>} */
  const { rows: entries, messages } = await ask(say`audit in words.`);
  const notes = noteList(messages.filter(({ code }) => code !== "no_audit"));
  const lead = "Which feature eliminated which exception, on whose word, and what it did to the rule.";
  if (entries.length === 0) {
    const next = linkButton("See the exceptions", address("exceptions"));
    return [
      pageHeading("Audit", lead),
      notes,
      emptyState("Nothing has been adopted yet", "Each adoption is recorded here.", next),
    ];
  }
  const exceptions = [
    ...Map.groupBy(entries, (one) => JSON.stringify([one.rule.text, one.scenario.text, one.exception.text])).values(),
  ];
  const adoptions = [...Map.groupBy(entries, (one) => JSON.stringify([one.feature.text, one.who, one.when])).values()];
  return [
    pageHeading(
      "Audit",
      lead,
      downloadButtons("audit", () => say`audit in words`),
    ),
    notes,
    card("Features against exceptions", paged(exceptions, matrix, { size: 15 })),
    paged(adoptions, (page) => page.map(adoption), { size: 5 }),
  ];
}

/** @param {Entry[][]} exceptions */
function matrix(exceptions) {
  const features = new Set(exceptions.flat().map((one) => featureOf(one)));
  const mark = () => h("span", { class: "dot", role: "img", "aria-label": "eliminated" });
  /** @type {(feature: string) => import("../ui/table.js").Column<Entry[]>} */
  const column = (feature) => [feature, (own) => own.some((one) => featureOf(one) === feature) && mark(), "mark"];
  const step = (/** @type {Message} */ { fields: { task, then } }) =>
    h(
      "div",
      "step-words",
      h("div", "muted", prose(task)),
      then.map((/** @type {Sentence} */ one) => h("div", "result", prose(one))),
    );
  return table(exceptions, [
    ["Exception", ([one]) => step(one.exception)],
    ["Rule", ([one]) => ruleLink(one.rule)],
    ["Scenario", ([one]) => prose(one.scenario), "nowrap"],
    ...[...features].map(column),
  ]);
}

/** @type {(entry: Entry) => string} */
const featureOf = ({ feature }) => withPlaces(feature);

/** @param {Entry[]} entries */
function adoption(entries) {
  const [{ who, when }] = entries;
  const facts = [...new Map(entries.flatMap((one) => one.answers).map((one) => [one.text, one])).values()];
  const rules = [...new Map(entries.map((one) => [one.rule.text, one])).values()];
  const given = paged(facts, (page) => page.map((one) => h("div", "", prose(one))), { size: 10 });
  const later = entries.filter((one) => one.later).length;
  const since = later > 0 ? `, ${later} of them through later answers or learning` : "";
  return card(
    featureOf(entries[0]),
    h(
      "p",
      "muted",
      `Adopted by ${who}, ${localTime(when)}. It eliminated ${counted(entries.length, "exception")}${since}.`,
    ),
    facts.length > 0 && h("div", "quote dense", given),
    table(rules, [
      ["Rule", (one) => ruleLink(one.rule)],
      ["Condition before", (one) => conditions(one.before, one.after, "del"), "half"],
      ["Condition after", (one) => conditions(one.after, one.before, "ins"), "half"],
    ]),
  );
}

/**
 * One line for each part of a condition, marking those that `other` lacks.
 * @type {(condition: Message[], other: Message[], mark: "ins" | "del") => HTMLElement}
 */
function conditions(condition, other, mark) {
  const line = (/** @type {Message} */ one) =>
    other.some(({ text }) => text === one.text) ? prose(one) : h(mark, "", prose(one));
  return h(
    "ul",
    "relations compact",
    condition.length > 0 ? condition.map((one) => h("li", "", line(one))) : h("li", "", "always"),
  );
}
