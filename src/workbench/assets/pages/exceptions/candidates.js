// The ranked candidates, and their filters.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { amend } from "../../lib/router.js";
import { list, name, say, text, typed } from "../../lib/statement.js";
import { words } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { choice, field, form, select } from "../../ui/controls.js";
import { noteList } from "../../ui/feedback.js";
import { badge } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { objectPicker } from "../../ui/pickers.js";
import { prose } from "../../ui/prose.js";

/** @import { Message, Value } from "../../lib/terms.js" */
/** @import { Reply } from "../../lib/api.js" */
/**
 * @typedef {object} Candidate
 * @property {number} n
 * @property {"known" | "values" | "feature" | "concept"} kind
 * @property {Value | null} feature
 * @property {Value[]} rules
 * @property {number} eliminates
 * @property {Value[]} ask
 * @property {Message | null} reason
 * @property {unknown[]} through The links to the object that it is about.
 */

const MOST = 200;

/**
 * The server numbers candidates by the search that ended last, so each waits for the one before.
 * @type {Promise<unknown>}
 */
let latest = Promise.resolve();

const KINDS = [
  { id: "", label: "Any", clause: null },
  { id: "known", label: "Known facts", clause: say` kind known` },
  { id: "values", label: "Missing values", clause: say` kind values` },
  { id: "feature", label: "New feature", clause: say` kind feature` },
  { id: "concept", label: "New concept", clause: say` kind concept` },
];

const ORDERS = [
  { id: "", label: "Plausibility", clause: null },
  { id: "eliminates", label: "Most cleared", clause: say` by eliminates` },
  { id: "questions", label: "Fewest questions", clause: say` by questions` },
];

/**
 * @param {URLSearchParams} query
 * @param {string[]} rules Those that can be chosen.
 * @param {string[]} within The rules to search for otherwise; all, if there are none.
 * @returns {Promise<Reply<Candidate>>}
 */
export function discover(query, rules, within) {
  const [rule, about, hint] = [rules.find((one) => one === query.get("rule")), query.get("about"), query.get("hint")];
  const kind = KINDS.find(({ id }) => id === query.get("kind"))?.clause;
  const order = ORDERS.find(({ id }) => id === query.get("by"))?.clause;
  const chosen = rule ? [rule] : within;
  const scope = say`${chosen.length > 0 && say` for ${list(chosen.map(name))}`}${about ? say` about ${typed(about)}` : null}`;
  const search = () => ask(say`discover top ${MOST}${kind}${scope}${hint ? say` hint ${text(hint)}` : null}${order}.`);
  const reply = latest.then(search, search);
  latest = reply;
  return reply;
}

/** @type {(query: URLSearchParams, rules: string[], object: Value | null) => HTMLElement} */
export function filters(query, rules, object) {
  /** @type {(key: string, options: {id: string, label: string}[]) => HTMLSelectElement} */
  const menu = (key, options) =>
    select(
      options.map(({ id, label }) => [id, label]),
      query.get(key),
      { "data-focus": key, onchange: () => fields.requestSubmit() },
    );
  const [kind, by] = [menu("kind", KINDS), menu("by", ORDERS)];
  const rule = menu("rule", [{ id: "", label: "All" }, ...rules.map((id) => ({ id, label: id }))]);
  const about = objectPicker({ value: object, placeholder: "Any object" });
  const hint = h("input", { value: query.get("hint"), placeholder: "What differs?" });
  const apply = async () => {
    const chosen = {
      kind: kind.value,
      rule: rule.value,
      by: by.value,
      about: (await about.object())?.typed,
      hint: hint.value,
    };
    await amend(chosen);
  };
  const more = h(
    "details",
    { open: query.has("about") || query.has("hint") },
    h("summary", "", "More filters"),
    h(
      "div",
      "filters",
      field("About", about.element),
      field("In your words", hint),
      h("button", { "data-focus": "apply" }, "Apply"),
    ),
  );
  const fields = form(
    apply,
    h("div", "filters", field("Kind", kind), field("Rule", rule), field("Order by", by)),
    more,
  );
  return fields;
}

/**
 * What a candidate is known by, whatever number a search gives it.
 * @type {(candidate: Candidate) => string}
 */
export const identity = ({ kind, feature, rules, ask }) => JSON.stringify([kind, feature, rules, ask]);

/** @type {(reply: Reply<Candidate>, chosen: Candidate | undefined, choose: (candidate: Candidate) => unknown) => import("../../lib/dom.js").Child} */
export function candidateList({ rows, messages }, chosen, choose) {
  const doubts = messages.filter(({ code }) => code.startsWith("suspect_"));
  const showing = chosen ? rows.indexOf(chosen) : 0;
  const option = (/** @type {Candidate} */ one) => {
    const onchange = () => choose((chosen = one));
    const button = h("input", { type: "radio", name: "candidate", checked: one === chosen, onchange });
    const title = one.feature === null ? `A new ${one.kind}` : one.feature.words;
    const questions = one.ask.length > 0 ? `asks about ${summary(one.ask)}` : "nothing to ask";
    const promise = one.eliminates > 0 ? `Could clear ${counted(one.eliminates, "exception")} of` : "Would teach";
    const kind = one.feature !== null && badge(one.kind, KINDS.find(({ id }) => id === one.kind)?.label.toLowerCase());
    return choice(
      button,
      h("span", "row tight", h("span", "muted", `${one.n}.`), h("strong", "grow", title), kind),
      h("small", "", `${promise} ${summary(one.rules)}; ${questions}`),
      (one.feature !== null || one.through.length > 0 || one.reason?.code === "offered_as_clustered") &&
        h("small", "", prose(one.reason)),
    );
  };
  const draw = (/** @type {Candidate[]} */ page) =>
    h("div", { class: "choices", role: "radiogroup", "aria-label": "Candidates" }, page.map(option));
  return h(
    "div",
    "stack",
    doubts.length > 0 && h("div", "caution", noteList(doubts)),
    rows.length > 0 && paged(rows, draw, { size: 5, showing }),
    h("div", "muted", noteList(messages.filter((message) => !doubts.includes(message)))),
  );
}

/** @param {Value[]} values */
function summary(values) {
  const names = values.map(words);
  return names.length > 3 ? `${names.slice(0, 2).join(", ")} and ${names.length - 2} more` : names.join(", ");
}
