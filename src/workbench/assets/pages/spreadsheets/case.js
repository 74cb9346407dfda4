// One case: its values, why it is decided so now or was at an earlier moment, and the expert's own decision.

import { ask, run, valuesSpelled, write } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { address, amend, amendedAddress } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { atomsIn, isSame, words } from "../../lib/terms.js";
import { fileName, localTime } from "../../lib/wording.js";
import { change, leavesException, report, takeBack } from "../../ui/change.js";
import { action, editAction, field, form, submit } from "../../ui/controls.js";
import { errorBox, later } from "../../ui/feedback.js";
import { badge, card, linkButton } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { askForValue } from "../../ui/stating.js";
import { explanation } from "../../ui/why.js";
import { choicesOf, outcomeField } from "./columns.js";

/** @import { Atom, Cell, Step, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Column, Sheet } from "./page.js" */
/** @typedef {{step: Step, verdict: string, who: Cell, when: string}} Verdict */

const MOST_FACTS = 500;

/** @type {import("./page.js").View} */
export async function caseView(sheet) {
  const [object] = await valuesSpelled([sheet.query.get("case")]);
  if (!object) return null;
  const moment = sheet.query.get("at");
  const at = moment ? say`at ${typed(moment)} ` : null;
  const [facts, why] = await Promise.all([
    factsOf(object, at).catch(() => []),
    ask(say`${at}why ${typed(sheet.outcome.feature)}(${typed(object)}, _).`).catch((error) => errorBox(error)),
  ]);
  const decided = "rows" in why ? why.rows[0]?.text.fields : undefined;
  const when = h("input", {
    value: moment,
    placeholder: "2024-03-01, or a change’s number",
    pattern: "\\d+(-\\d\\d-\\d\\d)?",
  });
  const past = form(
    () => amend({ at: when.value }),
    h(
      "div",
      "form-row",
      field("As it was on", when),
      h("button", "", "Show"),
      moment && linkButton("Today", amendedAddress({ at: null })),
    ),
  );
  const back = linkButton("All decisions", amendedAddress({ case: null, at: null }));
  return [
    h(
      "section",
      { class: "card stack", "data-subject": true },
      h("div", "row", h("h2", "grow", words(object)), moment && badge("stale", "as it was then"), back),
      valueGrid(
        object,
        facts,
        sheet.columns.filter((column) => column !== sheet.outcome),
        !moment,
      ),
      "rows" in why ? explanation(why) : why,
      !moment && (await verdictFields(sheet, object, facts, decided?.value ?? null)),
    ),
    card(
      "For an appeal",
      past,
      later(() => turningPoints(object)),
    ),
  ];
}

/** @type {(object: Value, at?: Phrase | null) => Promise<Atom[]>} */
export async function factsOf(object, at) {
  /** @type {{fact: Atom}[]} */
  const rows = (await ask(say`${at}facts ${typed(object)} top ${MOST_FACTS}.`)).rows;
  return rows.map((row) => row.fact).filter((fact) => isSame(fact.arguments[0], object) && fact.arguments.length <= 2);
}

/**
 * In the order of the table's columns, and then whatever else is known.
 * @type {(object: Value, facts: Atom[], columns: Column[], isOpenToChange: boolean) => HTMLElement}
 */
export function valueGrid(object, facts, columns, isOpenToChange) {
  const values = facts.filter((fact) => fact.kind === "absence" || fact.arguments.length === 2);
  const others = values.filter((fact) => columns.every((column) => !isSame(column.feature, fact.name)));
  const features = new Map([
    ...columns.map(({ feature, column }) => /** @type {const} */ ([feature.typed, { feature, label: column }])),
    ...others.map(({ name }) => /** @type {const} */ ([name.typed, { feature: name, label: name.words }])),
  ]);
  const cell = (/** @type {{feature: Value, label: string}} */ { feature, label }) => {
    const own = values.filter((fact) => isSame(fact.name, feature));
    const shown = (own.length > 0 ? own : [null]).map((fact) => {
      const [value, text] = [fact?.arguments[1], fact?.arguments[1]?.words ?? (fact ? "none" : "blank")];
      const attributes = { class: value ? "link" : "link muted", "aria-label": `Correct ${label}: ${text}` };
      return h(
        "div",
        "",
        (isOpenToChange && editAction(text, () => askForValue(feature, object, value), attributes)) || text,
      );
    });
    return h("div", "", h("small", "", label), shown);
  };
  return h("div", "quote values", [...features.values()].map(cell));
}

/** @type {(sheet: Sheet, object: Value, facts: Atom[], decided: Value | null) => Promise<HTMLElement | false>} */
async function verdictFields({ outcome, concept, subject, columns }, object, facts, decided) {
  if (!mayTeach()) return false;
  const decision = (/** @type {Phrase} */ value) => say`${typed(outcome.feature)}(${typed(object)}, ${value})`;
  const [verdicts, rules] = await run(say`verdicts ${decision(say`0`)}. rules ${subject}.`);
  /** @type {Verdict[]} */
  const standing = verdicts.rows.filter(({ who }) => typeof who === "string");
  const { element, value } = outcomeField(outcome, decided?.typed);
  const record = async () => {
    const [reply] = await write(say`accept ${decision(await value())}.`);
    const exception = leavesException(reply) ? ["It goes against the rules, so it is kept as an exception."] : [];
    // What the server says of a verdict is about the rules' insides; this is what it means for the expert.
    report([
      { ...reply, messages: reply.changed ? [`Your decision on ${words(object)} is recorded.`, ...exception] : [] },
    ]);
    await amend({ case: null });
  };
  const keepAsTest = async () => {
    // Only what the rules read, and under no one's name.
    const read = rules.rows.flatMap((/** @type {import("./rule-table.js").RuleRow} */ row) =>
      row.tests.flatMap((test) => atomsIn(test.fields.conditions)),
    );
    const columnOf = (/** @type {Atom} */ atom) => columns.find((column) => isSame(column.feature, atom.name));
    // What a rule derives may rest on any measure or category.
    const readsDerived = read.some((atom) => !columnOf(atom) && !isSame(atom.name, concept));
    const isNeeded = (/** @type {Atom} */ fact) => {
      const column = columnOf(fact);
      const isPlain =
        column &&
        column !== outcome &&
        (column.type === "number" || column.type === "date" || choicesOf(column).length > 0);
      return read.some((atom) => isSame(atom.name, fact.name)) || (readsDerived && isPlain);
    };
    const given = facts.filter((fact) => isNeeded(fact) && !isSame(fact.name, concept));
    const restated = given.map(
      ({ kind, name, arguments: [, own] }) =>
        say`, ${kind === "absence" && say`no `}${typed(name)}(test_case${own && say`, ${typed(own)}`})`,
    );
    const test = say`expect ${typed(outcome.feature)}(test_case, ${await value()}) given ${typed(concept)}(test_case)${list(restated, say``)}.`;
    await change(test, "The test is kept. It must pass before the rules can be published.");
  };
  const line = (/** @type {Verdict} */ { step, verdict, who, when }) =>
    h(
      "li",
      "row",
      h("span", "grow", prose(who), ` ${verdict} “${words(step.then[0].arguments[1])}” on ${localTime(when)}.`),
      action("Take back", () => takeBack(typed(step)), { class: "small" }),
    );
  const buttons = [
    field(`Your decision on ${outcome.column}`, element),
    submit("Record it"),
    action("Keep as a test", keepAsTest),
  ];
  return form(
    record,
    standing.length > 0 && h("ul", "lines", standing.map(line)),
    facts.length > 0 && h("div", "form-row", buttons),
  );
}

/** @param {Value} object */
async function turningPoints(object) {
  /** @type {{commit: number, when: string, who: string, what: string}[]} */
  const commits = (await ask(say`history about ${typed(object)} top 10.`)).rows;
  const line = (/** @type {(typeof commits)[number]} */ { commit, when, who, what }) =>
    h(
      "li",
      "row",
      h("span", "grow", `${commit}. ${who}, ${localTime(when)}`, h("small", "code", fileName(what))),
      commit > 1 && h("a", { href: amendedAddress({ at: String(commit - 1) }) }, "Before"),
      h("a", { href: amendedAddress({ at: String(commit) }) }, "After"),
    );
  const flips = h(
    "a",
    { href: address("history", { about: object.typed, flipping: "yes" }) },
    "All the changes that flipped this decision",
  );
  return [h("ul", "lines", commits.map(line)), h("p", "", flips)];
}
