// Shows the server's cells and messages to someone who does not use the language.

import { h } from "../lib/dom.js";
import { OWN_WORDS } from "../lib/own-words.js";
import { isSame, spaced } from "../lib/terms.js";
import { fileName, isFeature, taskWords } from "../lib/wording.js";

/** @import { Atom, Cell, Message } from "../lib/terms.js" */

const SIGNS = new Map(Object.entries({ "<=": "≤", ">=": "≥", "!=": "≠" }));

/**
 * Facts, tasks and names read as words; what is to be typed stays code.
 * @param {Cell | Cell[] | undefined} cell The items of a list follow one another as they are.
 */
export const prose = (cell) => h("span", "", [cell ?? null].flat().flatMap(shown));

/** @type {(cell: Cell | Cell[]) => (Node | string)[]} */
function shown(cell) {
  if (Array.isArray(cell)) return withCommas(cell);
  if (typeof cell === "string") return [SIGNS.get(cell) ?? fileName(cell)];
  if (cell === null || typeof cell !== "object") return [String(cell ?? "")];
  switch (cell.kind) {
    case "message":
      return (OWN_WORDS[cell.code]?.(cell.fields) ?? cell.parts).flatMap((part) => inMessage(part, cell));
    case "sentence":
      return cell.parts.flatMap((part) => (typeof part === "string" ? part : shown(part)));
    case "step":
      return [...shown(cell.task), " ⇒ ", ...withCommas(cell.then)];
    case "task":
      return [h("q", "", shown(taskWords(cell)))];
    case "fact":
    case "absence":
      return [fact(cell, cell.kind === "absence")];
    case "conditions":
      return withCommas(cell.parts);
    case "not": {
      const [first, ...others] = cell.parts;
      return first.kind === "fact" && others.length === 0
        ? [fact(first, true)]
        : ["not (", ...withCommas(cell.parts), ")"];
    }
    case "comparison":
      return [cell.left, " ", cell.comparator, " ", cell.right].flatMap(shown);
    case "aggregate":
    case "code":
      return [h("code", "", cell.text)];
    case "variable":
      return [h("var", "", spaced(cell.text.slice(1)))];
    default:
      return [cell.words];
  }
}

/**
 * A feature's name is set apart, as it may read like a part of the sentence: `is a member of`.
 * @type {(part: Cell, message: Message) => (Node | string)[]}
 */
function inMessage(part, { fields }) {
  const isName = typeof part === "object" && part?.kind === "name";
  return isName && (isFeature(part) || isSame(part, fields.feature)) ? [h("em", "", part.words)] : shown(part);
}

/** @type {(cells: Cell[]) => (Node | string)[]} */
const withCommas = (cells) => cells.flatMap((cell, index) => (index ? [", ", ...shown(cell)] : shown(cell)));

/**
 * A fact as subject, feature and value.
 * @type {(atom: Atom, isDenied: boolean) => HTMLElement}
 */
function fact({ kind, name, arguments: [first = null, ...others] }, isDenied) {
  const subject = shown(first);
  const link = (/** @type {string} */ text) => h("span", "relation", ` ${text} `);
  if (others.length === 0 && !isFeature(name))
    return h("span", "", subject, link(isDenied ? "is not" : "is"), name.words);
  if (kind === "absence" || others[0]?.typed === "_") {
    return h("span", "", subject, link(name.words), h("em", "", isDenied ? "nothing" : "anything"));
  }
  // A feature with only its subject names a missing value.
  if (others.length === 0) return h("span", "", h("span", "relation", name.words), " of ", subject);
  return h("span", "", subject, link(`${isDenied ? "not " : ""}${name.words}`), withCommas(others));
}
