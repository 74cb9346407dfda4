// The audit trail: features against the exceptions that they eliminated.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { address } from "../lib/router.js";
import { say } from "../lib/statement.js";
import { distinct, isSame, spaced } from "../lib/terms.js";
import { counted, localTime } from "../lib/wording.js";
import { downloadButtons } from "../ui/download.js";
import { emptyState, noteList } from "../ui/feedback.js";
import { card, linkButton, pageHeading, ruleLink, stepInWords } from "../ui/marks.js";
import { paged } from "../ui/pager.js";
import { prose } from "../ui/prose.js";
import { table } from "../ui/table.js";

/** @import { Atom, Cell, Message, Step, Value } from "../lib/terms.js" */
/**
 * @typedef {object} Entry An exception that a feature eliminated.
 * @property {Value} feature
 * @property {Value} rule
 * @property {Step} step
 * @property {string} scenario
 * @property {string} who
 * @property {string} when
 * @property {Atom[]} facts
 * @property {Message} before
 * @property {Message} after
 * @property {boolean} later
 */

/** @type {import("./index.js").Page} */
export async function auditPage() {
  /** @type {import("../lib/api.js").Reply<Entry>} */
  const { rows: entries, messages } = await ask(say`audit.`);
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
    ...Map.groupBy(entries, (one) => JSON.stringify([one.rule.text, one.scenario, one.step.text])).values(),
  ];
  const adoptions = [...Map.groupBy(entries, (one) => JSON.stringify([one.feature, one.who, one.when])).values()];
  return [
    pageHeading("Audit", lead, downloadButtons("audit", say`audit`)),
    notes,
    card("Features against exceptions", paged(exceptions, matrix, { size: 15 })),
    paged(adoptions, (page) => page.map(adoption), { size: 5 }),
  ];
}

/** @param {Entry[][]} exceptions */
function matrix(exceptions) {
  const features = distinct(exceptions.flat().map((one) => one.feature));
  const mark = () => h("span", { class: "dot", role: "img", "aria-label": "eliminated" });
  /** @type {(feature: Value) => import("../ui/table.js").Column<Entry[]>} */
  const column = (feature) => [
    feature.words,
    (own) => own.some((one) => isSame(one.feature, feature)) && mark(),
    "mark",
  ];
  return table(exceptions, [
    ["Exception", ([one]) => stepInWords(one.step)],
    ["Rule", ([one]) => ruleLink(one.rule)],
    ["Scenario", ([one]) => spaced(one.scenario), "nowrap"],
    ...features.map(column),
  ]);
}

/** @param {Entry[]} entries */
function adoption(entries) {
  const [{ feature, who, when, facts }] = entries;
  const rules = [...new Map(entries.map((one) => [one.rule.text, one])).values()];
  const given = paged(facts, (page) => page.map((one) => h("div", "", prose(one))), { size: 10 });
  const later = entries.filter((one) => one.later).length;
  const since = later > 0 ? `, ${later} of them through later answers or learning` : "";
  return card(
    feature.words,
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
 * @type {(condition: Message, other: Message, mark: "ins" | "del") => HTMLElement}
 */
function conditions(condition, other, mark) {
  const theirs = new Set(linesOf(other).map((line) => line.textContent));
  const lines = linesOf(condition).map((line) => h("li", "", theirs.has(line.textContent) ? line : h(mark, "", line)));
  return h("ul", "relations compact", lines);
}

/** @type {(condition: Message) => HTMLElement[]} */
function linesOf(condition) {
  const { main, except_when = [], conditions, choices = [] } = condition.fields;
  /** @type {HTMLElement[]} */
  const lines =
    condition.code === "rule_condition"
      ? [...(main ? linesOf(main) : []), ...except_when.map((/** @type {Cell} */ one) => prose(["except when ", one]))]
      : [...(conditions?.parts ?? []), ...choices].map(prose);
  return lines.length > 0 ? lines : [prose(condition)];
}
