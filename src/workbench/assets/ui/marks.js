// The small things that all pages show: badges, links, headings and steps.

import { h } from "../lib/dom.js";
import { address } from "../lib/router.js";
import { kindOf, words } from "../lib/terms.js";
import { stepSentences } from "../lib/wording.js";
import { withVariables } from "./prose.js";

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
 * A step in the expert's words.
 * @param {string} printed
 */
export function stepInWords(printed) {
  const { task, results } = stepSentences(printed);
  const lines = results.map((result) => h("div", "result", withVariables(result)));
  return h("div", "step-words", h("div", "muted", withVariables(task)), lines);
}
