// Shows the server's cells and messages to someone who does not use the language.

import { h } from "../lib/dom.js";
import { OWN_WORDS } from "../lib/own-words.js";
import { atomsIn, isSame, spaced } from "../lib/terms.js";
import { comparatorWords, fileName, isFeature, taskWords } from "../lib/wording.js";

/** @import { Atom, Cell, Comparison, Condition, Message, Value } from "../lib/terms.js" */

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
      // One among the fields of an error has only its text.
      return (OWN_WORDS[cell.code]?.(cell.fields) ?? cell.parts ?? [cell.text]).flatMap((part) =>
        inMessage(part, cell),
      );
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
      return joined(conditionLines(cell.parts), ", ");
    case "or":
      return ["either ", ...joined(cell.parts.map(prose), ", or ")];
    case "not": {
      const [first, ...others] = cell.parts;
      return first.kind === "fact" && others.length === 0
        ? [fact(first, true)]
        : ["it is not so that ", ...joined(conditionLines(cell.parts), " and ")];
    }
    case "comparison":
      return [cell.left, " ", cell.comparator, " ", cell.right].flatMap(shown);
    case "aggregate":
    case "match":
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

/** @type {(nodes: Node[], between: string) => (Node | string)[]} */
const joined = (nodes, between) => nodes.flatMap((node, index) => (index ? [between, node] : [node]));

/**
 * One for each condition; but a value that is only compared is told with its comparisons, and needs no variable.
 * @type {(parts: Condition[]) => HTMLElement[]}
 */
export function conditionLines(parts) {
  const comparisons = parts.filter((part) => part.kind === "comparison");
  const uses = parts.flatMap(atomsIn).flatMap((atom) => atom.arguments);
  /** @type {Set<Condition>} */
  const told = new Set();
  const lines = parts.map((part) => {
    const [variable, what] = measured(part) ?? [];
    const isIt = (/** @type {Cell} */ side) => typeof side === "object" && side?.text === variable?.text;
    if (!variable || !what || uses.filter(isIt).length > 1 || comparisons.some(({ right }) => isIt(right)))
      return prose(part);
    const own = comparisons.filter(({ left }) => isIt(left));
    if (own.length === 0 && part.kind === "fact" && variable.text === `?${part.name.text}`)
      return h("span", "", what, " has a value");
    own.forEach((comparison) => told.add(comparison));
    return own.length > 0 ? h("span", "", what, " is ", joined(own.map(requirement), " and ")) : prose(part);
  });
  return lines.filter((_, index) => !told.has(parts[index]));
}

/**
 * The variable that a condition gives a value, and the words for that value.
 * @type {(condition: Condition) => [Value, HTMLElement] | undefined}
 */
function measured(condition) {
  const of = (/** @type {Atom} */ atom) => [
    h("span", "relation", atom.name.words),
    " of ",
    ...shown(atom.arguments[0]),
  ];
  const readsValue = (/** @type {Condition} */ one) =>
    one.kind === "fact" && one.arguments.length === 2 && one.arguments[1].kind === "variable";
  if (condition.kind === "fact" && readsValue(condition)) return [condition.arguments[1], h("span", "", of(condition))];
  if (condition.kind !== "aggregate" || !condition.is_count || condition.result.kind !== "variable") return undefined;
  const [first, ...others] = condition.of.parts;
  const only = first.kind === "fact" && first.arguments.length === 2 && others.length === 0 ? first : null;
  const counted = !only
    ? ["times that ", ...shown(condition.of)]
    : readsValue(only)
      ? of(only)
      : ["objects with ", h("span", "relation", only.name.words), " ", ...shown(only.arguments[1])];
  return [condition.result, h("span", "", "the number of ", counted)];
}

/** @type {(comparison: Comparison) => HTMLElement} */
function requirement({ comparator, right }) {
  const isDate = typeof right === "object" && right?.kind === "date";
  return prose([comparatorWords(comparator, isDate), " ", right]);
}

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
