// The small things that all pages show: badges, links, facts and steps.

import { h } from "../lib/dom.js";
import { address } from "../lib/router.js";
import { kindOf, split, words } from "../lib/terms.js";
import { VARIABLE, sentence, stepSentences } from "../lib/wording.js";

/** @import { Child } from "../lib/dom.js" */

/** @type {Record<string, string>} */
const MEANINGS = {
  judged: "An expert accepted this",
  sure: "It is like the accepted cases",
  plausible: "Nothing speaks against it, but it goes beyond the accepted cases",
  unknown: "It hangs on a missing value",
  guess: "No rule applies, so this is a guess",
};

/** @type {(kind: string, label?: string) => HTMLElement} */
export const badge = (kind, label = kind) =>
  h("span", { class: "badge", "data-kind": kind, title: MEANINGS[kind] }, label);

/** @type {(rule: string) => HTMLElement} */
export const ruleLink = (rule) => h("a", { href: address("rules", { rule }), class: "rule-link" }, rule);

/** @type {(label: string, href: string, classes?: string) => HTMLElement} */
export const linkButton = (label, href, classes = "") => h("a", { href, class: `button ${classes}` }, label);

/** @type {(title: string, lead: string, ...actions: Child[]) => HTMLElement} */
export const pageHeading = (title, lead, ...actions) =>
  h("header", "page-heading", h("div", "grow", h("h1", "", title), h("p", "muted", lead)), ...actions);

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const card = (title, ...content) => h("section", "card stack", h("h2", "", title), ...content);

/**
 * A link to the ontology's page on a value; numbers, dates and text have none.
 * @type {(kind: "object" | "concept" | "feature", value: string) => Child}
 */
export const ontologyLink = (kind, value) =>
  kindOf(value) === "name" ? h("a", { href: address("ontology", { [kind]: value }) }, words(value)) : words(value);

/**
 * A fact as subject, feature and value.
 * @param {string} printed
 */
export function fact(printed) {
  const [{ sign, head, values }] = split(printed);
  const [subject, ...others] = values.map(words);
  const link = (/** @type {string} */ text) => h("span", "relation", ` ${text} `);
  if (sign === "no" || values[1] === "_") return h("span", "", subject, link(words(head)), h("em", "", "nothing"));
  if (others.length === 0) return h("span", "", subject, link(sign ? "is not" : "is"), words(head));
  return h("span", "", subject, link(words(head)), others.join(", "));
}

/**
 * A step in the expert's words; or else a fact.
 * @param {string} printed
 */
export function stepInWords(printed) {
  if (split(printed).length < 2) return h("div", "", sentence(printed));
  const { task, results } = stepSentences(printed);
  const lines = results.map((result) => h("div", "result", withVariables(result)));
  return h("div", "step-words", h("div", "muted", withVariables(task)), lines);
}

/**
 * A rule's text, with its variables set apart.
 * @param {string} text
 */
export function withVariables(text) {
  const pieces = text.split(new RegExp(`(${VARIABLE.source})`, "u"));
  return pieces.map((piece, index) => (index % 2 ? h("var", "", words(piece.slice(1))) : piece));
}
