// A condition, with each variable's two bounds drawn on the concept hierarchy.

import { h } from "../../lib/dom.js";
import { words } from "../../lib/terms.js";
import { badge, card, ontologyLink } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";

/** @import { Cell, Message, Value } from "../../lib/terms.js" */
/**
 * @typedef {object} Part A row of `bounds`.
 * @property {string} part
 * @property {number | null} condition
 * @property {Value | null} variable
 * @property {number} depth
 * @property {any} text A sentence, a message, a variable or a concept, as `part` says.
 * @property {string | null} zone
 * @property {string[] | null} bounds
 * @property {Value[] | null} accepted
 * @property {Value[] | null} rejected
 */

/** What the two zones mean in the main condition, and in an except-when. */
const MAIN = { sure: "sure", plausible: "plausible", outside: "not proposed" };
const EXCEPT = { sure: "blocked", plausible: "at best plausible", outside: "not affected" };

/** @type {(parts: Part[], kind: string) => Part[]} */
const only = (parts, kind) => parts.filter(({ part }) => part === kind);

/** @param {Part[]} parts Those of one condition. */
export function conditionCard(parts) {
  const relations = only(parts, "relation").map((part) => h("li", "", prose(part.text)));
  const variables = [
    ...Map.groupBy(
      parts.filter((part) => part.variable),
      (part) => part.variable?.typed,
    ).values(),
  ];
  const spanning = only(parts, "either").map((part) => h("li", "", prose(part.text)));
  const meanings = parts[0].condition === 0 ? MAIN : EXCEPT;
  const legend = h(
    "p",
    "row legend",
    h("span", { "data-zone": "sure" }, `Inside the lower bound: ${meanings.sure}`),
    h("span", { "data-zone": "plausible" }, `Inside the upper bound: ${meanings.plausible}`),
    h("span", { "data-zone": "outside" }, `Outside: ${meanings.outside}`),
  );
  const element = card(
    parts[0].text.text,
    relations.length > 0 ? h("ul", "relations", relations) : h("p", "muted", "It reads no relation."),
    variables.length > 0 && [legend, h("div", "variables", variables.map(variableFigure))],
    spanning.length > 0 && [h("h3", "", "The upper bound also requires"), h("ul", "relations", spanning)],
  );
  element.classList.toggle("except-when", meanings === EXCEPT);
  return element;
}

/** @param {Part[]} parts Those of one variable. */
function variableFigure(parts) {
  const [{ text, accepted, rejected }] = parts;
  const nodes = parts.filter(({ part }) => part === "concept" || part === "more");
  const [lower, upper] = [only(parts, "lower"), only(parts, "upper")];
  const judged = Object.entries({ accepted, rejected }).map(([verdict, objects]) =>
    objects?.length ? h("p", "judged", badge(verdict), h("span", "", objects.map(words).join(", "))) : null,
  );
  const drawing = nodes.length > 0 ? hierarchy(nodes, upper.length === 0) : nestedTests(lower, upper);
  return h("figure", "variable", h("figcaption", "", prose(text)), drawing, h("div", "cases", judged));
}

/** @type {(nodes: Part[], isUnbounded: boolean) => HTMLElement} */
function hierarchy(nodes, isUnbounded) {
  const top = branch(h("span", "", "anything"), isUnbounded ? "plausible" : "outside", isUnbounded ? ["upper"] : []);
  /** The list that takes the nodes of each depth. */
  const lists = [top.children];
  for (const node of nodes) {
    const level = node.depth - nodes[0].depth;
    const { item, children } = branch(
      node.part === "more" ? h("span", "muted", prose(node.text)) : h("span", "", ontologyLink("concept", node.text)),
      node.zone,
      node.bounds ?? [],
    );
    lists[level].append(item);
    lists[level + 1] = children;
  }
  return h("ul", "hierarchy", top.item);
}

/** @type {(label: HTMLElement, zone: string | null, bounds: string[]) => {item: HTMLElement, children: HTMLElement}} */
function branch(label, zone, bounds) {
  const children = h("ul");
  const mark = bounds.length > 0 && h("span", "bound", bounds.length > 1 ? "both bounds" : `${bounds[0]} bound`);
  const spoken = zone && h("span", "unseen", ` (${zone})`);
  const node = h("div", "node", label, spoken, mark);
  return { item: h("li", "", h("div", { class: "region", "data-zone": zone }, node, children)), children };
}

/**
 * A test without its variable.
 * @type {(test: Message) => Cell[]}
 */
function requirement(test) {
  if (test.code === "value_test") return [test.fields.requirement];
  /** @type {Message[]} */
  const choices = test.code === "any_test" ? test.fields.tests : [];
  return choices.length > 0 ? choices.flatMap((one, index) => [index ? ", or " : "", ...requirement(one)]) : [test];
}

/**
 * Numbers, dates and plain values have no hierarchy, but the one bound still lies within the other.
 * @type {(lower: Part[], upper: Part[]) => HTMLElement}
 */
function nestedTests(lower, upper) {
  /** @type {(tests: Part[], bound: string) => HTMLElement} */
  const node = (tests, bound) => {
    const lines = tests.map(({ text }) => h("div", "", prose(requirement(text))));
    return h("div", "node", h("div", "", lines.length > 0 ? lines : "anything"), h("span", "bound", `${bound} bound`));
  };
  const inner = h("div", { class: "region", "data-zone": "sure" }, node(lower, "lower"));
  return h("div", { class: "region nested", "data-zone": "plausible" }, node(upper, "upper"), inner);
}
