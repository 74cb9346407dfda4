// Shows the server's sentences to someone who does not use the language.

import { h } from "../lib/dom.js";
import { ATOM, spaced, split, words } from "../lib/terms.js";
import { VARIABLE, fileName, isFeature, isTask, sentence } from "../lib/wording.js";

/** A sentence, or the end of one, that advises what to type. */
const ADVICE = /(?:^|(?<=[.?]) |; )`[a-z?][^`]*\.`[^.]*\.?/g;

/** @type {(note: string) => string} */
export const withoutAdvice = (note) => note.replace(ADVICE, (advice) => (advice.startsWith(";") ? "." : "")).trim();

/**
 * Facts, tasks and names read as words; what is in backticks stays code.
 * @param {string} note
 */
export function prose(note) {
  const pieces = fileName(note).split(/`([^`]+)`/);
  return h("span", "", ...pieces.map((piece, index) => (index % 2 ? h("code", "", piece) : withAtoms(piece))));
}

/**
 * A fact as subject, feature and value.
 * @param {string} printed
 */
export function fact(printed) {
  const [{ sign, head, values }] = split(printed);
  const [subject, ...others] = values.map((value) => (value.startsWith("?") ? variable(value) : words(value)));
  const link = (/** @type {string} */ text) => h("span", "relation", ` ${text} `);
  // A feature with only its subject names a missing value.
  if (others.length === 0 && !sign && isFeature(head)) return h("span", "", link(words(head)), "of ", subject);
  if (others.length === 0 && sign !== "no") return h("span", "", subject, link(sign ? "is not" : "is"), words(head));
  if (sign === "no" || values[1] === "_") {
    return h("span", "", subject, link(words(head)), h("em", "", sign ? "nothing" : "anything"));
  }
  const objects = others.flatMap((other, index) => (index ? [", ", other] : [other]));
  return h("span", "", subject, link(`${sign && "not "}${words(head)}`), objects);
}

/**
 * The expert's words, with a rule's variables set apart.
 * @param {string} text
 */
export function withVariables(text) {
  return aroundVariables(text, (piece) => piece);
}

/** @param {string} text */
function withAtoms(text) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let done = 0;
  for (const { 0: atom, index } of text.matchAll(ATOM)) {
    const shown = isTask(atom) ? h("q", "", withVariables(sentence(atom))) : fact(atom);
    pieces.push(...aroundVariables(text.slice(done, index), plain), shown);
    done = index + atom.length;
  }
  return [...pieces, ...aroundVariables(text.slice(done), plain)];
}

/**
 * Files' names and text in quotes keep their underscores.
 * @param {string} text
 */
function plain(text) {
  const respelled = text.replace(/"[^"]*"|\S+/g, (word) => (/^"|\.\p{L}|\//u.test(word) ? word : spaced(word)));
  return respelled.replaceAll(" => ", " ⇒ ").replaceAll(" <= ", " ≤ ").replaceAll(" >= ", " ≥ ");
}

/** @type {(text: string, respell: (piece: string) => string) => (Node | string)[]} */
function aroundVariables(text, respell) {
  const pieces = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${VARIABLE.source})`, "u"));
  return pieces.map((piece, index) => (index % 2 ? variable(piece) : respell(piece)));
}

/** @type {(spelled: string) => HTMLElement} */
const variable = (spelled) => h("var", "", spaced(spelled.slice(1)));
