// The elicitation screen of Boicu et al.: an exception beside an example, and the candidates that could tell them apart.

import { ask, valuesSpelled } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { say } from "../../lib/statement.js";
import { isSame, spaced } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { emptyState, errorBox, spinner } from "../../ui/feedback.js";
import { badge, card, linkButton, pageHeading, ruleLink, stepInWords } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { pagedTable } from "../../ui/table.js";
import { candidateList, discover, filters, identity } from "./candidates.js";
import { elicitation } from "./elicitation.js";

/** @import { Message, Step, Value } from "../../lib/terms.js" */
/** @import { Candidate } from "./candidates.js" */
/** @import { Subject } from "./elicitation.js" */
/** @typedef {{rule: Value, sign: string, step: Step, scenario: string, remedy: Message}} Exception */

/** The candidate that the expert has picked or begun to answer. It stays in view when the filters change. */
let inHand = "";

/** @type {import("../index.js").Page} */
export async function exceptionsPage(query) {
  const heading = pageHeading("Exceptions", "Where a rule cannot tell right from wrong, the ontology lacks something.");
  /** @type {Exception[]} */
  const exceptions = (await ask(say`exceptions.`)).rows;
  // A feature that was adopted for learned rules may still lack values, though no exception is left.
  if (exceptions.length === 0 && (await discover(new URLSearchParams(), [])).rows.length === 0) {
    const ways = [linkButton("Solve a task", address("solve")), linkButton("See the audit", address("audit"))];
    return [heading, emptyState("There are no exceptions", "The rules account for every step that was judged.", ways)];
  }

  const [contrast, detail] = [h("div", "pair slot"), h("div", "slot")];
  let turns = 0;
  const choose = async (/** @type {Candidate} */ candidate) => {
    const turn = ++turns;
    fill(detail, spinner());
    try {
      /** @type {Subject[]} */
      const subjects = (await ask(say`candidate ${candidate.n}.`)).rows;
      if (turn !== turns) return;
      fill(contrast, sides(subjects, exceptions));
      fill(detail, elicitation(candidate, subjects)).oninput = () => (inHand = identity(candidate));
    } catch (error) {
      fill(detail, errorBox(error));
    }
  };
  const rules = [...new Set(exceptions.map((exception) => exception.rule.text))];
  const [about] = await valuesSpelled([query.get("about")]);
  const offered = await discover(query, rules).then(async (reply) => {
    const first = reply.rows.find((candidate) => identity(candidate) === inHand) ?? reply.rows[0];
    if (first) await choose(first);
    return candidateList(reply, first, (candidate) => {
      inHand = identity(candidate);
      return choose(candidate);
    });
  }, errorBox);
  return [
    heading,
    contrast,
    h("div", "elicitation", card("What could explain it?", filters(query, rules, about), offered), detail),
    exceptions.length > 0 && card(counted(exceptions.length, "exception"), exceptionTable(exceptions)),
  ];
}

/** @type {(subjects: Subject[], exceptions: Exception[]) => (HTMLElement | null)[]} */
function sides(subjects, exceptions) {
  const exception = subjects.find((subject) => subject.side === "exception");
  const examples = subjects.filter((subject) => subject.side === "example");
  const example = examples.find((subject) => isSame(subject.rule, exception?.rule)) ?? examples[0];
  return [example, exception].map((subject) => {
    if (!subject) return null;
    const title = subject.side === "example" ? "An example" : "An exception";
    const isNegative = exceptions.some((one) => one.step.text === subject.step.text && one.sign === "negative");
    const isPositive = exceptions.some((one) => one.step.text === subject.step.text && one.sign === "positive");
    const verdict = badge(isNegative || (subject.side === "exception" && !isPositive) ? "rejected" : "accepted");
    const place = subject.scenario !== "shared" && h("span", "muted", spaced(subject.scenario));
    const top = h("div", "row", h("h2", "", title), verdict, h("span", "grow"), place, ruleLink(subject.rule));
    return h("section", "card stack side", top, stepInWords(subject.step));
  });
}

/** @param {Exception[]} exceptions */
function exceptionTable(exceptions) {
  const remedy = (/** @type {Exception} */ row) =>
    row.remedy.code !== "remedy_discover" && h("small", "", prose(row.remedy));
  return pagedTable(
    exceptions,
    [
      ["Step", (row) => [stepInWords(row.step), remedy(row)]],
      ["Verdict", (row) => badge(row.sign === "negative" ? "rejected" : "accepted")],
      ["Rule", (row) => ruleLink(row.rule)],
      ["Scenario", (row) => spaced(row.scenario), "nowrap"],
    ],
    { size: 10 },
  );
}
