// What is known of one concept, feature or object.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { name, say, text, typed } from "../../lib/statement.js";
import { has, isSame, words } from "../../lib/terms.js";
import { featureNamed, fileParts } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { action, field, form } from "../../ui/controls.js";
import { card, ontologyLink } from "../../ui/marks.js";
import { fetchedPages } from "../../ui/pager.js";
import { prose } from "../../ui/prose.js";
import { table } from "../../ui/table.js";
import { valueForm } from "./values.js";

/** @import { Atom, Message, Value } from "../../lib/terms.js" */
/** @import { Child } from "../../lib/dom.js" */
/** @typedef {import("../../lib/base.js").Base["concepts"]} Concepts */
/** @typedef {import("../../lib/base.js").Base["features"][number]} Feature */

/** @type {Record<string, string>} */
const QUALITIES = { single: "one value each", open: "a missing value is unknown", elicited: "elicited from an expert" };

/** @type {(chosen: Value, concepts: Concepts, features: Feature[]) => Promise<HTMLElement>} */
export async function conceptDetails(chosen, concepts, features) {
  const instances = await objectList({ concept: chosen });
  const own = concepts.find((one) => isSame(one.concept, chosen));
  const links = (/** @type {(one: Concepts[number]) => unknown} */ fits) =>
    concepts.filter(fits).map((one) => ontologyLink("concept", one.concept));
  const had = features.filter((one) => has(one.domain, chosen));
  const object = h("input", { required: true, pattern: ".*\\S.*" });
  const add = () => change(say`${typed(chosen)}(${name(object.value.trim())}).`);
  return card(
    words(chosen),
    properties({
      "A kind of": links((one) => has(own?.parents ?? [], one.concept)),
      "Its kinds": links((one) => has(one.parents, chosen)),
      Features: had.map((one) => ontologyLink("feature", one.feature)),
    }),
    instances,
    form(add, h("div", "form-row", field("New object", object), h("button", { "data-focus": "Add" }, "Add"))),
  );
}

/** @param {Value} chosen */
export async function featureDetails(chosen) {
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

/** @type {(chosen: Value, features: Feature[]) => Promise<HTMLElement>} */
export async function objectDetails(chosen, features) {
  return card(words(chosen), await factList(chosen), features.length > 0 && valueForm(chosen, features));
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
        rows.map((row) => h("li", "", ontologyLink("object", row.object))),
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
    const retract = (/** @type {Atom} */ fact) =>
      action("Remove", () => change(say`retract ${typed(fact)}.`), { class: "small quiet" });
    return table(
      rows.map((row) => ({ ...row, cells: cellsOf(row.fact) })),
      [
        ["Object", (row) => row.cells[0]],
        ["Feature", (row) => row.cells[1]],
        ["Value", (row) => row.cells[2]],
        ["From", (row) => sourceOf(row.source), "muted nowrap"],
        ["Action", (row) => row.source === null && retract(row.fact), "actions"],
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
