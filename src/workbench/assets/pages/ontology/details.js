// What is known of one concept, feature or object.

import { ask } from "../../lib/api.js";
import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { say, text, typed } from "../../lib/statement.js";
import { folded, has, isSame, words } from "../../lib/terms.js";
import { counted, featureNamed, fileParts, withPlaces } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { editAction, field, form, select } from "../../ui/controls.js";
import { ontologyLink, ruleLink } from "../../ui/marks.js";
import { objectNamed } from "../../ui/names.js";
import { fetchedPages } from "../../ui/pager.js";
import { valuePicker } from "../../ui/pickers.js";
import { prose } from "../../ui/prose.js";
import { askForValue, setValue } from "../../ui/stating.js";
import { table } from "../../ui/table.js";
import { askToMoveConcept, askToMoveFeature, askToMoveObject, askToReword, mendButtons } from "./mending.js";

/** @import { Atom, Message, Value } from "../../lib/terms.js" */
/** @import { Child } from "../../lib/dom.js" */
/** @typedef {import("../../lib/base.js").Base["concepts"]} Concepts */
/** @typedef {import("../../lib/base.js").Base["features"][number]} Feature */

/** @type {Record<string, string>} */
const QUALITIES = { single: "one value each", open: "a missing value is unknown", elicited: "elicited from an expert" };

/** @typedef {(chosen: Value, base: import("../../lib/base.js").Base) => HTMLElement | Promise<HTMLElement>} Details */

/** The feature that was last given a value, as the next value is often for the same. */
let lastFeature = "";

/** @type {(title: string, buttons: Child, ...content: Child[]) => HTMLElement} */
const card = (title, buttons, ...content) =>
  h(
    "section",
    { class: "card stack", "data-subject": true },
    h("div", "row", h("h2", "grow", title), buttons),
    ...content,
  );

/** @type {Details} */
export async function conceptDetails(chosen, { concepts, features }) {
  const instances = await objectList({ concept: chosen });
  const own = concepts.find((one) => isSame(one.concept, chosen));
  const links = (/** @type {(one: Concepts[number]) => unknown} */ fits) =>
    concepts.filter(fits).map((one) => ontologyLink("concept", one.concept));
  const had = features.filter((one) => has(one.domain, chosen));
  const object = h("input", { required: true, pattern: ".*\\S.*" });
  const add = async () => change(say`${typed(chosen)}(${await objectNamed(object.value.trim())}).`);
  return card(
    words(chosen),
    own && mendButtons("concept", chosen, ["Move", () => askToMoveConcept(own, concepts)]),
    properties({
      "A kind of": links((one) => has(own?.parents ?? [], one.concept)),
      "Its kinds": links((one) => has(one.parents, chosen)),
      Features: had.map((one) => ontologyLink("feature", one.feature)),
    }),
    instances,
    mayTeach() &&
      form(add, h("div", "form-row", field("New object", object), h("button", { "data-focus": "Add" }, "Add"))),
  );
}

/** @type {Details} */
export async function featureDetails(chosen, { concepts }) {
  const [facts, shown] = [await factList(chosen), await ask(say`show ${typed(chosen)}.`)];
  const own = featureNamed(chosen);
  /** @type {(code: string) => Message["fields"][]} */
  const said = (code) => shown.rows.filter(({ text }) => text.code === code).map(({ text }) => text.fields);
  const learned = (/** @type {string} */ code) =>
    said(code).map(({ lower, upper, is_settled }) =>
      prose(is_settled ? [lower] : [lower, " so far, but perhaps any ", upper]),
    );
  return card(
    words(chosen),
    own && mendButtons("feature", chosen, ["Move", () => askToMoveFeature(own, concepts)]),
    properties({
      Of: [...(own?.domain.map(words) ?? []), ...learned("learned_domain")],
      Values: [...(own?.range.map(prose) ?? []), ...learned("learned_range")],
      "A kind of": own?.parents.map((parent) => ontologyLink("feature", parent)) ?? [],
      Qualities: own?.qualities.map((quality) => QUALITIES[quality] ?? quality) ?? [],
      "Read by": said("feature_read_by").flatMap(({ rules }) => rules.map(prose)),
    }),
    facts,
  );
}

/** @type {Details} */
export async function objectDetails(chosen, { concepts, features }) {
  const move = async () => {
    /** @type {{fact: Atom}[]} */
    const rows = (await ask(say`facts ${typed(chosen)}.`)).rows;
    const stated = rows
      .filter(({ fact }) => fact.kind === "fact" && fact.arguments.length === 1)
      .map(({ fact }) => fact.name);
    askToMoveObject(chosen, stated, concepts);
  };
  return card(
    words(chosen),
    mendButtons("object", chosen, concepts.length > 0 ? ["Move", move] : undefined),
    folded(chosen.text) !== folded(chosen.words) && h("p", "muted code", chosen.text),
    await factList(chosen),
    mayTeach() && features.length > 0 && valueForm(chosen, features),
  );
}

/** @type {Details} */
export function taskDetails(chosen, { tasks }) {
  const own = tasks.find((task) => task.name.text === chosen.text);
  if (!own) throw new Error("There is no such task or solution now.");
  const buttons = mendButtons("task", { ...own.name, words: `“${withPlaces(own.text)}”` }, [
    "Reword",
    () => askToReword(own),
  ]);
  return card(withPlaces(own.text), buttons, properties({ "It is a": [own.kind], Rules: own.rules.map(ruleLink) }));
}

/** @type {Details} */
export function scenarioDetails(chosen, { scenarios }) {
  const own = scenarios.find(({ scenario }) => scenario === chosen.text);
  if (!own) throw new Error("There is no such scenario now.");
  const extent = `It has ${counted(own.facts, "fact")} and ${counted(own.cases, "case")} of its own, and sees the shared facts.`;
  return card(words(chosen), mendButtons("scenario", chosen), h("p", "", extent));
}

/** @type {(chosen: Value, features: Feature[]) => HTMLElement} */
function valueForm(chosen, features) {
  const feature = select(
    features.map((one) => [one.feature.typed, one.feature.words]),
    lastFeature,
  );
  const current = () => features[feature.selectedIndex].feature;
  const picker = valuePicker(current);
  picker.input.required = true;
  const add = async () => {
    lastFeature = feature.value;
    const answer = await picker.answer();
    if (!answer) throw new Error("Give a value.");
    await setValue(current(), chosen, answer);
  };
  const button = h("button", { "data-focus": "Add" }, "Add");
  return form(add, h("div", "form-row", field("Feature", feature), field("Value", picker.element), button));
}

/** @param {string | null} path */
function sourceOf(path) {
  if (path === null) return "an expert";
  const { name, sender, isOwn } = fileParts(path);
  return `${sender && !isOwn ? `${sender}’s ` : ""}${name.split("/").pop()}`;
}

/** @param {{concept?: Value, like?: string, brief?: boolean}} search */
export function objectList({ concept, like, brief }) {
  const filter = say`${concept ? say` in ${typed(concept)}` : null}${like ? say` like ${text(like)}` : null}`;
  /** @type {(skip: number, top: number) => Promise<{object: Value, concepts: Value[], total: number}[]>} */
  const fetchRows = async (skip, top) => (await ask(say`objects${filter} skip ${skip} top ${top}.`)).rows;
  return fetchedPages(fetchRows, (rows) => {
    if (rows.length === 0) return h("p", "muted", "No object in this scenario");
    if (brief)
      return h(
        "ul",
        "index",
        rows.map((row) =>
          h("li", "", ontologyLink("object", row.object), h("small", "", row.concepts.map(words).join(", "))),
        ),
      );
    return table(rows, [
      ["Object", (row) => ontologyLink("object", row.object)],
      ["Concept", (row) => row.concepts.map(words).join(", "), "muted"],
    ]);
  });
}

/** @param {Value} about A feature or an object. */
function factList(about) {
  /** @type {(skip: number, top: number) => Promise<{fact: Atom, source: string | null, total: number}[]>} */
  const fetchRows = async (skip, top) => (await ask(say`facts ${typed(about)} skip ${skip} top ${top}.`)).rows;
  return fetchedPages(fetchRows, (rows) => {
    if (rows.length === 0) return h("p", "muted", "No fact is stated in this scenario");
    const buttons = (/** @type {Atom} */ fact) => {
      const [[object, value, ...more], quiet] = [fact.arguments, { class: "small quiet" }];
      const correct =
        value && more.length === 0 && editAction("Correct", () => askForValue(fact.name, object, value), quiet);
      return h(
        "div",
        "row tight end",
        correct,
        editAction("Remove", () => change(say`retract ${typed(fact)}.`), quiet),
      );
    };
    return table(
      rows.map((row) => ({ ...row, cells: cellsOf(row.fact) })),
      [
        ["Object", (row) => row.cells[0]],
        ["Feature", (row) => row.cells[1]],
        ["Value", (row) => row.cells[2]],
        ["From", (row) => sourceOf(row.source), "muted nowrap"],
        ["Action", (row) => buttons(row.fact), "actions"],
      ],
    );
  });
}

/** @param {Atom} fact */
function cellsOf({ kind, name: head, arguments: values }) {
  const [subject, ...others] = values.map((value) => ontologyLink("object", value));
  if (kind === "absence") return [subject, ontologyLink("feature", head), h("em", "muted", "none")];
  if (others.length === 0) return [subject, h("span", "muted", "is a"), ontologyLink("concept", head)];
  return [subject, ontologyLink("feature", head), withCommas(others)];
}

/** @param {Record<string, Child[]>} lists Those that are empty are left out. */
function properties(lists) {
  const filled = Object.entries(lists).filter(([, items]) => items.length > 0);
  return (
    filled.length > 0 &&
    h(
      "dl",
      "",
      filled.map(([label, items]) => [h("dt", "", label), h("dd", "", withCommas(items))]),
    )
  );
}

/** @param {Child[]} items */
function withCommas(items) {
  return h("span", "", ...items.flatMap((item, index) => (index ? [", ", item] : [item])));
}
