// The elicitation screen of Boicu et al.: an exception beside an example, and the candidates that could tell them apart.

import { ask, run, valuesSpelled } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { fill, h } from "../../lib/dom.js";
import { address, amend } from "../../lib/router.js";
import { say } from "../../lib/statement.js";
import { isSame, spaced } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { editAction } from "../../ui/controls.js";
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
/** @typedef {{n: number, rule: Value, candidate: Message, exceptions: Step[]}} Dismissal */

/** The candidate that the expert has picked or begun to answer. It stays in view when the filters change. */
let inHand = "";

/**
 * For each interview, how many exceptions it has had after each change.
 * @type {Map<string, number[]>}
 */
const trails = new Map();

/** @type {import("../index.js").Page} */
export async function exceptionsPage(query) {
  const heading = pageHeading("Exceptions", "Where a rule cannot tell right from wrong, the ontology lacks something.");
  return [heading, ...(await interview(query))];
}

/**
 * @param {URLSearchParams} query
 * @param {{id: string, rules: string[]}} [scope] Without one, it is about all rules.
 */
export async function interview(query, { id, rules: within } = { id: "", rules: [] }) {
  const isOwn = (/** @type {{rule: Value}} */ { rule }) => within.length === 0 || within.includes(rule.text);
  const replies = await run(say`exceptions. dismissals.`);
  const [exceptions, dismissals] = /** @type {[Exception[], Dismissal[]]} */ (
    replies.map(({ rows }) => rows.filter(isOwn))
  );
  const [progress, dismissed] = [trail(id, exceptions.length), dismissalCard(dismissals)];
  // A feature that was adopted for learned rules may still lack values, though no exception is left.
  if (exceptions.length === 0 && (await discover(new URLSearchParams(), [], within)).rows.length === 0) {
    const ways = [!id && linkButton("Solve a task", address("solve")), linkButton("See the audit", address("audit"))];
    return [
      progress,
      emptyState("There are no exceptions", "The rules account for all that was judged or decided.", ways),
      dismissed,
    ];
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
      fill(contrast, sides(subjects));
      fill(detail, mayTeach() && elicitation(candidate, subjects, startAfresh)).oninput = () =>
        (inHand = identity(candidate));
    } catch (error) {
      fill(detail, errorBox(error));
    }
  };
  const rules = [...new Set(exceptions.map((exception) => exception.rule.text))];
  const [about] = await valuesSpelled([query.get("about")]);
  const offered = await discover(query, rules, within).then(async (reply) => {
    const first = reply.rows.find((candidate) => identity(candidate) === inHand) ?? reply.rows[0];
    if (first) await choose(first);
    return candidateList(reply, first, (candidate) => {
      inHand = identity(candidate);
      return choose(candidate);
    });
  }, errorBox);
  return [
    progress,
    contrast,
    h("div", "elicitation", card("What could explain it?", filters(query, rules, about), offered), detail),
    exceptions.length > 0 && card(counted(exceptions.length, "exception"), exceptionTable(exceptions)),
    dismissed,
  ];
}

/** What helps most next is seldom of the kind that was just adopted. */
function startAfresh() {
  inHand = "";
  return amend({ kind: null, rule: null, about: null, hint: null });
}

/** @type {(id: string, count: number) => HTMLElement | false} */
function trail(id, count) {
  const counts = trails.get(id) ?? [];
  if (counts.at(-1) !== count) trails.set(id, [...counts.slice(-8), count]);
  const all = trails.get(id) ?? [];
  return (
    all.length > 1 &&
    h(
      "p",
      "",
      "Exceptions: ",
      all.slice(0, -1).map((one) => `${one} → `),
      h("strong", "", count),
    )
  );
}

/** @param {Dismissal[]} dismissals */
function dismissalCard(dismissals) {
  const restore = (/** @type {Dismissal} */ { n }) =>
    editAction("Restore", () => change(say`forget dismissal ${n}.`), { class: "small" });
  const listing = pagedTable(
    dismissals,
    [
      ["Candidate", (row) => prose(row.candidate)],
      ["Rule", (row) => ruleLink(row.rule)],
      ["Holds for", (row) => counted(row.exceptions.length, "exception"), "muted"],
      ["Action", restore, "actions"],
    ],
    { size: 10 },
  );
  return dismissals.length > 0 && card("Dismissed candidates", listing);
}

/** @type {(subjects: Subject[]) => (HTMLElement | null)[]} */
function sides(subjects) {
  const exception = subjects.find((subject) => subject.side === "exception");
  const examples = subjects.filter((subject) => subject.side === "example");
  const example = examples.find((subject) => isSame(subject.rule, exception?.rule)) ?? examples[0];
  return [example, exception].map((subject) => {
    if (!subject) return null;
    const title = subject.side === "example" ? "An example" : "An exception";
    const verdict = badge(subject.verdict);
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
