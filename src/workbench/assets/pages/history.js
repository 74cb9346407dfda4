// Who changed what, and which decisions that flipped.

import { ask, valuesSpelled } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { amend, amendedAddress } from "../lib/router.js";
import { name, say, text, typed } from "../lib/statement.js";
import { spaced } from "../lib/terms.js";
import { counted, fileName, localTime } from "../lib/wording.js";
import { action, choice, editAction, field, form, select, submit } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { changedDecisions } from "../ui/differences.js";
import { emptyState, errorBox, later, noteList } from "../ui/feedback.js";
import { badge, linkButton, pageHeading } from "../ui/marks.js";
import { objectPicker } from "../ui/pickers.js";
import { table } from "../ui/table.js";
import { askToUndo } from "../ui/undo.js";

/** @import { Base } from "../lib/base.js" */
/** @import { Value } from "../lib/terms.js" */
/**
 * @typedef {object} Commit
 * @property {number} commit
 * @property {string} when
 * @property {string} who
 * @property {string} what
 * @property {number | null} undoes
 * @property {boolean} undone
 * @property {string[] | null} scenarios
 * @property {number | null} flipped
 */

const PAGE = 20;

/** @type {import("./index.js").Page} */
export async function historyPage(query, base) {
  const heading = pageHeading("History", "Every change, newest first. You can undo only your own.");
  if (base.commit === 0) return [heading, emptyState("Nothing has changed yet", "Each change is recorded here.")];
  const [about] = await valuesSpelled([query.get("about")]);
  return [heading, h("div", "card", filters(query, base, about)), await listing(query, base).catch(errorBox)];
}

/** @type {(query: URLSearchParams, base: Base, about: Value | null) => HTMLElement} */
function filters(query, base, about) {
  const like = h("input", { type: "search", value: query.get("like") });
  const by = h("input", { value: query.get("by"), placeholder: "Anyone" });
  const object = objectPicker({ value: about, placeholder: "Any object" });
  const scenario = select(
    [["", "Any"], ...base.scenarios.map((one) => [one.scenario, spaced(one.scenario)])],
    query.get("in"),
  );
  const until = h("input", {
    value: query.get("to"),
    placeholder: "Date or number",
    pattern: "\\d+(-\\d\\d-\\d\\d)?",
  });
  const flipping = h("input", { type: "checkbox", checked: query.has("flipping") });
  const apply = async () =>
    amend({
      like: like.value.trim(),
      by: by.value.trim(),
      about: (await object.object())?.typed,
      in: scenario.value,
      to: until.value,
      flipping: flipping.checked ? "yes" : null,
    });
  const fields = [
    field("Words", like),
    field("Who", by),
    field("About", object.element),
    field("In the scenario", scenario),
    field("Up to", until),
  ];
  return form(
    apply,
    h("div", "filters", fields),
    h("div", "row", submit("Search"), choice(flipping, "Only changes that flipped a decision")),
  );
}

/** @type {(query: URLSearchParams, base: Base) => Promise<HTMLElement>} */
async function listing(query, base) {
  /** @type {(key: string, clause: (value: string) => import("../lib/statement.js").Phrase) => ReturnType<typeof clause> | null} */
  const option = (key, clause) => (query.get(key) ? clause(query.get(key) ?? "") : null);
  const search = say`history top ${PAGE + 1}${option("like", (words) => say` like ${text(words)}`)}${option("by", (who) => say` by ${text(who)}`)}${option("about", (object) => say` about ${typed(object)}`)}${option("in", (scenario) => say` in ${name(scenario)}`)}${option("flipping", () => say` flipping`)} to ${option("to", typed) ?? base.commit}`;
  /** @type {Commit[]} */
  const commits = (await ask(say`${search}.`)).rows;
  if (commits.length === 0) return emptyState("No change fits", "Try fewer filters.");
  const draw = (/** @type {Commit[]} */ rows) => commitTable(rows.slice(0, PAGE), base.user);
  const [body, progress] = [h("div", "", draw(commits)), h("span", "loading", "Working out the effects…")];
  // Comparing the decisions takes far longer than listing the changes.
  const effects = query.has("flipping")
    ? Promise.resolve(commits)
    : ask(say`${search} effects.`).then(({ rows }) => rows);
  effects.then(
    (rows) => fill(body, draw(rows)) && progress.replaceWith(h("span")),
    () => progress.replaceWith(h("span", "", "The effects are too many to work out at once.")),
  );
  const links = [
    query.has("to") && linkButton("Newest", amendedAddress({ to: null })),
    commits.length > PAGE && linkButton("Older", amendedAddress({ to: String(commits[PAGE].commit) })),
  ];
  return h(
    "div",
    { class: "card stack", "data-subject": true },
    body,
    h("nav", { class: "pager", "aria-label": "Pages" }, progress, links),
  );
}

/** @type {(commits: Commit[], user: string) => HTMLElement} */
function commitTable(commits, user) {
  const what = (/** @type {Commit} */ row) => [
    h("span", "code", row.undoes ? `undo of ${row.undoes}` : fileName(row.what)),
    " ",
    row.undone && badge("undone"),
  ];
  const buttons = (/** @type {Commit} */ { commit, who, undone, undoes }) =>
    h(
      "div",
      "row tight end",
      who === user &&
        !undone &&
        !undoes &&
        editAction("Undo", () => askToUndo(commit), { class: "small quiet", "aria-label": `Undo change ${commit}` }),
      action("Effect", () => showEffect(commit), { class: "small" }),
    );
  return table(commits, [
    ["No.", (row) => row.commit, "number"],
    ["Who", (row) => [row.who, h("small", "", localTime(row.when))], "nowrap"],
    ["What", what],
    ["Scenario", (row) => row.scenarios?.map(spaced).join(", "), "muted"],
    ["Flipped", (row) => !!row.flipped && badge("changed", counted(row.flipped, "decision"))],
    ["Action", buttons, "actions"],
  ]);
}

/** @param {number} commit */
function showEffect(commit) {
  const effect = later(async () => {
    const reply = await ask(say`changes from ${commit - 1} to ${commit}.`);
    return [noteList(reply.messages), changedDecisions(reply.rows, 8)];
  });
  openDialog(`The effect of change ${commit}`, effect);
}
