// The pages' words for the messages that would tell their user what to type, or give a time in UTC.
// An empty list leaves the message out.

import { words } from "./terms.js";
import { counted, localTime } from "./wording.js";

/** @type {(cells: {text: string}[]) => string} */
const listed = (cells) => cells.map((cell) => cell.text).join(", ");

/** @type {Record<string, ((fields: Record<string, any>) => import("./terms.js").Cell[]) | undefined>} */
export const OWN_WORDS = {
  would_say: ({ note }) => [note],
  listed_condition: ({ when }) => [when],
  outcome_has_list: ({ record }) => [record],
  decision_judged: ({ who, verdict, value, when, is_stale }) => [
    who,
    ` ${verdict} “${words(value)}” on ${localTime(when)}.`,
    is_stale ? " The facts have changed since, so that no longer counts." : "",
  ],
  step_judged: ({ who, verdict, step, when, is_stale }) => [
    `${who ?? "Past decisions"} ${verdict} `,
    step,
    ` on ${localTime(when)}${is_stale ? ", on facts that have changed since" : ""}`,
  ],
  based_on_outdated: ({ commit, subject }) => [
    `Nothing was saved, because ${commit.fields.who} has changed `,
    subject,
    " since this page was drawn.",
  ],
  undone: ({ commit }) => [`Undid change ${commit.fields.number}: `, { kind: "code", text: commit.fields.what }],
  redone: ({ commit }) => [`Redid change ${commit.fields.number}: `, { kind: "code", text: commit.fields.what }],
  nothing_to_undo: () => ["You have no change left to undo."],
  as_of_commit: ({ commit, when }) => [`As it was after change ${commit}, of ${localTime(when)}.`],
  cases_made_stale: ({ count }) => [
    `This changes the facts under ${counted(count, "case")} that Prentice has learned from.`,
  ],
  candidate_outdated: () => ["That candidate no longer stands: it was dismissed, or its exceptions are gone."],
  candidate_unknown: () => ["These candidates are too old. Load the page again."],
  answer_first: () => [],
  answers_confirm_rules: ({ feature, answered }) => [
    `More answers about “${words(feature)}” would hardly change the rules: they are right about the ${answered} that you gave.`,
  ],
  dismissal_forgotten: ({ candidate }) => ["Restored ", candidate, "."],
  labels_of_names: () => [],
  hint_undo: () => [],
  file_read: ({ file }) => [`Read ${file}.`],
  values_unseen: ({ facts }) => ["No past decision had a value like ", facts, "."],
  more_candidates: () => [],
  failure_goes_on: () => ["and so on"],
  task_has_steps: ({ count }) => [`The task does have ${counted(count, "step")}.`],
  no_rule_of_form: () => ["no rule has that form"],
  no_candidate_left: ({ exceptions }) => [`Nothing is left to offer for ${counted(exceptions, "exception")}.`],
  cases_wait_for_values: ({ count }) => [`Judged cases that wait for a value: ${count}.`],
  objects_lack_feature: ({ feature, count }) => [`Undecided objects that now lack ${words(feature)}: ${count}.`],
  objects_without_rule: ({ count }) => [`No rule gives a value for ${counted(count, "case")}.`],
  decision_now_open: ({ object }) => ["That leaves ", object, " without a decision."],
  example_of_other_rules: ({ rules }) => [
    `The step is an example of ${listed(rules)} too. Forget any rule that this one replaces.`,
  ],
  listed_rule_forgotten: ({ rule }) => [
    "Forgot the rule ",
    rule,
    ". The rules after it now decide its cases. Learning again may bring it back, unless you untick the columns that it read.",
  ],
  one_feature_decides: ({ feature }) => [
    `“${words(feature)}” alone gives every decision. If it was filled in afterwards, untick it under Columns and learn again.`,
  ],
  fact_is_shared: () => ["That value holds in every scenario. To change it, choose “Shared facts” in the sidebar."],
  fact_needs_concept: ({ feature, needed }) => [
    `For “${words(feature)}”, ${words(needed.arguments[0])} must first be added to the concept “${words(needed.name)}”.`,
  ],
};
