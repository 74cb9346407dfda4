// Puts tasks, steps, counts and times into plain words.

import { isSame, spaced } from "./terms.js";

/** @import { Atom, Sentence, Value } from "./terms.js" */
/**
 * @typedef {object} Task A task or solution, as `tasks.` lists it.
 * @property {"task" | "solution"} kind
 * @property {Value} name
 * @property {Atom} form
 * @property {Sentence} text
 * @property {(Value | null)[]} takes
 * @property {Value[]} rules
 */
/** @typedef {{feature: Value, domain: Value[], range: (Value | string)[], parents: Value[], qualities: string[]}} Feature */

/** How the server begins the name of a file that was sent to it. */
const UPLOADED = /upload:\/\/([^/]*)\//g;

/** @type {Map<string, Task>} */
let known = new Map();

/** @type {Map<string, Feature>} */
let knownFeatures = new Map();

let ownName = "";

/** @param {{user: string, tasks: Task[], features: Feature[]}} base */
export function remember({ user, tasks, features }) {
  ownName = user;
  knownFeatures = new Map(features.map((feature) => [feature.feature.typed, feature]));
  known = new Map(tasks.map((task) => [task.name.typed, task]));
}

/** @type {(name: Value | null) => Feature | undefined} */
export const featureNamed = (name) => knownFeatures.get(name?.typed ?? "");

/** @type {(name: Value) => boolean} */
export const isFeature = (name) => knownFeatures.has(name.typed);

/**
 * A task or solution in the expert's words.
 * @type {(atom: Atom) => Sentence}
 */
export function taskWords({ text, name, arguments: objects }) {
  const task = known.get(name.typed);
  const filled = (/** @type {string | Value} */ part) =>
    typeof part === "string"
      ? part
      : (objects[task?.form.arguments.findIndex((one) => isSame(one, part)) ?? -1] ?? part);
  return { kind: "sentence", text, parts: task?.text.parts.map(filled) ?? [text] };
}

/**
 * Each uploaded file in a text goes by its own name; with its sender in front, if that is someone else.
 * @type {(text: string) => string}
 */
export const fileName = (text) => text.replace(UPLOADED, (_, sender) => (sender === ownName ? "" : `${sender}’s `));

/** @param {string} path The sender is null for one of the server's own files. */
export function fileParts(path) {
  const [[start, sender] = ["", null]] = path.matchAll(UPLOADED);
  return { name: path.slice(start.length), sender, isOwn: sender === ownName };
}

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString()} ${count === 1 ? noun : plural}`;

/** @type {(text: string) => string} */
export const capitalised = (text) => text.replace(/^\p{Ll}/u, (first) => first.toUpperCase());

/** @type {(time: string) => string} */
export const localTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * For numbers, and for dates.
 * @type {Record<string, string[]>}
 */
const COMPARATORS = {
  "<=": ["at most", "on or before"],
  ">=": ["at least", "on or after"],
  "<": ["less than", "before"],
  ">": ["more than", "after"],
  "=": ["exactly", "exactly"],
  "!=": ["not", "not"],
};

export const comparators = Object.keys(COMPARATORS);

/** @type {(comparator: string, isDate: boolean) => string} */
export const comparatorWords = (comparator, isDate) => COMPARATORS[comparator][Number(isDate)];

/** @type {(variable: Value) => string} */
export const placeName = ({ text }) => (/^\?[a-z]$/.test(text) ? "object" : spaced(text.slice(1)));

/**
 * A sentence with each variable in square brackets.
 * @type {(sentence: Sentence, name?: (variable: Value) => string) => string}
 */
export function withPlaces({ parts }, name = placeName) {
  return parts
    .map((part) => (typeof part === "string" ? part : part.kind === "variable" ? `[${name(part)}]` : part.words))
    .join("");
}
