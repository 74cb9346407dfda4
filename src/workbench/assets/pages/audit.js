// The audit trail: features against the exceptions that they eliminated.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { address } from "../lib/router.js";
import { say } from "../lib/statement.js";
import { spaced } from "../lib/terms.js";
import { counted, localTime } from "../lib/wording.js";
import { downloadButtons } from "../ui/download.js";
import { emptyState } from "../ui/feedback.js";
import { card, linkButton, pageHeading, ruleLink, stepInWords } from "../ui/marks.js";
import { paged } from "../ui/pager.js";
import { fact, prose } from "../ui/prose.js";
import { table } from "../ui/table.js";

/**
 * @typedef {object} Entry An exception that a feature eliminated.
 * @property {string} feature
 * @property {string} rule
 * @property {string} step
 * @property {string} scenario
 * @property {string} who
 * @property {string} when
 * @property {string[]} facts
 * @property {string} before
 * @property {string} after
 */

/** @type {import("./index.js").Page} */
export async function auditPage() {
  /** @type {Entry[]} */
  const entries = (await ask(say`audit.`)).rows;
  const lead = "Which feature eliminated which exception, on whose word, and what it did to the rule.";
  if (entries.length === 0) {
    const next = linkButton("See the exceptions", address("exceptions"));
    return [
      pageHeading("Audit", lead),
      emptyState("Nothing has been adopted yet", "Each adoption is recorded here.", next),
    ];
  }
  const exceptions = [...Map.groupBy(entries, (one) => JSON.stringify([one.rule, one.scenario, one.step])).values()];
  const adoptions = [...Map.groupBy(entries, (one) => JSON.stringify([one.feature, one.who, one.when])).values()];
  return [
    pageHeading("Audit", lead, downloadButtons("audit", say`audit`)),
    card("Features against exceptions", paged(exceptions, matrix, { size: 15 })),
    paged(adoptions, (page) => page.map(adoption), { size: 5 }),
  ];
}

/** @param {Entry[][]} exceptions */
function matrix(exceptions) {
  const features = new Set(exceptions.flat().map((one) => one.feature));
  const mark = () => h("span", { class: "dot", role: "img", "aria-label": "eliminated" });
  /** @type {(feature: string) => import("../ui/table.js").Column<Entry[]>} */
  const column = (feature) => [spaced(feature), (own) => own.some((one) => one.feature === feature) && mark(), "mark"];
  return table(exceptions, [
    ["Exception", ([one]) => stepInWords(one.step)],
    ["Rule", ([one]) => ruleLink(one.rule)],
    ["Scenario", ([one]) => spaced(one.scenario), "nowrap"],
    ...[...features].map(column),
  ]);
}

/** @param {Entry[]} entries */
function adoption(entries) {
  const [{ feature, who, when, facts }] = entries;
  const rules = [...new Map(entries.map((one) => [one.rule, one])).values()];
  const given = paged(facts, (page) => page.map((one) => h("div", "", fact(one))), { size: 10 });
  return card(
    spaced(feature),
    h("p", "muted", `Adopted by ${who}, ${localTime(when)}. It eliminated ${counted(entries.length, "exception")}.`),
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
 * @type {(condition: string, other: string, mark: "ins" | "del") => HTMLElement}
 */
function conditions(condition, other, mark) {
  const partsOf = (/** @type {string} */ text) => text.split(/(?<=\))[,;] /);
  const theirs = new Set(partsOf(other));
  const line = (/** @type {string} */ part) => h("li", "", theirs.has(part) ? prose(part) : h(mark, "", prose(part)));
  return h("ul", "relations compact", partsOf(condition).map(line));
}
