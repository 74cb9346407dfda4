// The list of rules, and one rule with its bounds and cases.

import { isMistake, run } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { name, say, typed } from "../../lib/statement.js";
import { spaced } from "../../lib/terms.js";
import { counted, localTime } from "../../lib/wording.js";
import { takeBack } from "../../ui/change.js";
import { editAction } from "../../ui/controls.js";
import { emptyState } from "../../ui/feedback.js";
import { badge, card, linkButton, pageHeading, ruleLink, stepInWords } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { pagedTable } from "../../ui/table.js";
import { conditionCard } from "./bounds.js";
import { askToReword } from "./rewording.js";
import { askToForget } from "./forget.js";

/** @import { Cell, Message, Step, Value } from "../../lib/terms.js" */
/** @import { Part } from "./bounds.js" */
/**
 * @typedef {object} Rule A row of `rules`.
 * @property {Value} rule
 * @property {string} kind
 * @property {Step} step
 * @property {Message} when
 * @property {number} accepted
 * @property {number} rejected
 * @property {number} exceptions
 * @property {Value | null} outcome Null, like the rest, unless the rule is in a learned list.
 * @property {Value | null} concept
 * @property {Value | null} value
 * @property {Message | null} sure
 * @property {number | null} examples
 */
/** @typedef {{step: Step, scenario: string, verdict: string, rules: Value[], stale: boolean, exception: boolean, who: Cell, when: string}} Case */

/** @type {Record<string, string>} */
const LABELS = { task: "Task", question: "Question", answer: "Answer", then: "Then" };

/** @type {import("../index.js").Page} */
export async function rulesPage(query) {
  const chosen = query.get("rule");
  if (chosen) return rulePage(chosen).catch((error) => missingRule(chosen, error));
  const replies = await run(say`rules. cases judged.`);
  const [rules, verdicts] = /** @type {[Rule[], Case[]]} */ (replies.map((reply) => reply.rows));
  const judged =
    verdicts.length > 0 && card("Verdicts", caseTable(verdicts.toSorted((a, b) => b.when.localeCompare(a.when))));
  const heading = pageHeading("Rules", "What Prentice has been taught, has learned, or was given.");
  if (rules.length === 0) {
    const ways = [
      linkButton("Teach a step", address("teach")),
      linkButton("Learn from a spreadsheet", address("spreadsheets")),
    ];
    return [
      heading,
      emptyState("There are no rules yet", "One example is enough for the first.", mayTeach() && ways),
      judged,
    ];
  }
  const listing = pagedTable(rules, [
    ["Rule", (row) => ruleLink(row.rule)],
    ["Step", (row) => [stepInWords(row.step), row.outcome && h("small", "", "When: ", prose(row.when))]],
    ["Origin", (row) => row.kind, "muted"],
    ["Accepted", (row) => row.accepted, "number"],
    ["Rejected", (row) => row.rejected, "number"],
    ["Exceptions", (row) => (row.exceptions ? badge("exception", String(row.exceptions)) : 0), "number"],
  ]);
  return [heading, h("div", "card", listing), judged];
}

/** @type {(rule: string, error: unknown) => import("../../lib/dom.js").Child} */
function missingRule(rule, error) {
  if (!isMistake(error) || error.reason.code !== "rule_unknown") throw error;
  const ways = [
    linkButton("All rules", address("rules")),
    linkButton("Look in the history", address("history", { about: rule })),
  ];
  const cause = "It has been forgotten or renamed, or the rules were learned again.";
  return [pageHeading(`Rule ${rule}`, ""), emptyState(`There is no rule ${rule} now`, cause, ways)];
}

/** @param {string} rule */
async function rulePage(rule) {
  const replies = await run(say`bounds ${name(rule)}. cases for ${name(rule)}. rules.`);
  const [parts, cases, rules] = /** @type {[Part[], Case[], Rule[]]} */ (replies.map((reply) => reply.rows));
  const conditions = Map.groupBy(parts, (part) => part.condition);
  const informal = (conditions.get(null) ?? []).map(({ part, text }) => [
    h("dt", "", LABELS[part]),
    h("dd", part === "then" ? "strong" : "", prose(text)),
  ]);
  conditions.delete(null);
  const own = rules.find((one) => one.rule.text === rule);
  if (own?.outcome) {
    informal.push([h("dt", "", "When"), h("dd", "", prose(own.when))]);
    if (own.when.fields.after) informal.push([h("dt", "", "Comes after"), h("dd", "", prose(own.when.fields.after))]);
    informal.push([h("dt", "", "Sure"), h("dd", "", prose(own.sure))]);
    conditions.clear();
  }
  const count = (/** @type {string} */ verdict) => cases.filter((one) => one.verdict === verdict).length;
  const lead = `${counted(count("accepted"), "accepted case")}, ${count("rejected")} rejected.`;
  return [
    pageHeading(
      `Rule ${rule}`,
      lead,
      linkButton("All rules", address("rules")),
      own && !own.outcome && editAction("Reword", () => askToReword(rule, parts)),
      own && editAction("Forget this rule", () => askToForget(own, cases)),
    ),
    h("div", "card", h("dl", "", informal)),
    ...[...conditions.values()].map(conditionCard),
    cases.length > 0 && card("Cases", caseTable(cases)),
  ];
}

/** @param {Case[]} cases */
function caseTable(cases) {
  const marks = (/** @type {Case} */ row) =>
    h("div", "row tight", badge(row.verdict), row.exception && badge("exception"), row.stale && badge("stale"));
  return pagedTable(
    cases.toSorted((a, b) => Number(b.exception || b.stale) - Number(a.exception || a.stale)),
    [
      ["Step", (row) => stepInWords(row.step)],
      ["Verdict", marks],
      ["Scenario", (row) => spaced(row.scenario), "nowrap"],
      ["Judged", (row) => [prose(row.who), h("small", "", localTime(row.when))], "nowrap"],
      [
        "Action",
        (row) =>
          typeof row.who === "string" &&
          editAction("Take back", () => takeBack(typed(row.step), row.scenario), { class: "small quiet" }),
        "actions",
      ],
    ],
    { size: 10, key: "cases" },
  );
}
