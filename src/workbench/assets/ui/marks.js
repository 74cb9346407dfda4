// The small things that all pages show: badges, links, headings and steps.

import { h } from "../lib/dom.js";
import { percent } from "../lib/numbers.js";
import { address } from "../lib/router.js";
import { currentScenario } from "../lib/session.js";
import { spaced, words } from "../lib/terms.js";
import { taskWords } from "../lib/wording.js";
import { prose } from "./prose.js";

/** @import { Step, Value } from "../lib/terms.js" */
/** @import { Child } from "../lib/dom.js" */

/** @type {Record<string, string>} */
export const MEANINGS = {
  judged: "An expert accepted this",
  sure: "It is like the accepted cases",
  plausible: "A rule gives it, but the accepted cases do not make it sure",
  unknown: "It depends on a missing value",
  guess: "No rule applies, so this is a guess",
};

/** @type {(kind: string, label?: string) => HTMLElement} */
export const badge = (kind, label = kind) =>
  h("span", { class: "badge", "data-kind": kind, title: MEANINGS[kind] }, label);

/** @type {(rule: Value) => HTMLElement} */
export const ruleLink = ({ text }) => h("a", { href: address("rules", { rule: text }), class: "rule-link" }, text);

/** @type {(label: string, href: string, classes?: string) => HTMLElement} */
export const linkButton = (label, href, classes = "") => h("a", { href, class: `button ${classes}` }, label);

/** @type {(title: string, lead: string, ...actions: Child[]) => HTMLElement} */
export function pageHeading(title, lead, ...actions) {
  const top = h("div", "row", h("h1", "", title), scenarioBadge(currentScenario()));
  return h("header", "page-heading", h("div", "grow", top, h("p", "muted", lead)), ...actions);
}

/** @type {(scenario: string) => Child} */
export const scenarioBadge = (scenario) => scenario !== "shared" && badge("scenario", `in ${spaced(scenario)}`);

/**
 * A share, as a bar and in figures.
 * @type {(share: number, kind?: string) => HTMLElement}
 */
export function bar(share, kind = "judged") {
  const filled = h("span", { "data-kind": kind });
  filled.style.inlineSize = `${100 * share}%`;
  return h("span", "share", h("span", "bar", filled), percent(share));
}

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const card = (title, ...content) => h("section", "card stack", h("h2", "", title), ...content);

/**
 * A link to the ontology's page on a value; numbers, dates and text have none.
 * @type {(kind: "object" | "concept" | "feature", value: Value) => Child}
 */
export const ontologyLink = (kind, value) =>
  value.kind === "name" ? h("a", { href: address("ontology", { [kind]: value.typed }) }, words(value)) : words(value);

/**
 * A step in the expert's words.
 * @param {Step} step
 */
export function stepInWords({ task, then }) {
  const lines = then.map((result) => h("div", "result", prose(taskWords(result))));
  return h("div", "step-words", h("div", "muted", prose(taskWords(task))), lines);
}
