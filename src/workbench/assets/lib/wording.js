// Puts tasks, steps, counts and times into plain words.

import { split, words } from "./terms.js";

/**
 * @typedef {object} Task A task or solution, as `tasks.` lists it.
 * @property {"task" | "solution"} kind
 * @property {string} name
 * @property {string} form
 * @property {string} text
 * @property {string[]} rules
 * @property {(string | null)[]} takes
 */
/** @typedef {{feature: string, typed: string, domain: string[], range: string[], parents: string[], qualities: string[]}} Feature */

export const VARIABLE = /\?[\p{L}\p{N}_]+/gu;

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
  knownFeatures = new Map(features.map((feature) => [feature.typed, feature]));
  known = new Map(tasks.map((task) => [headOf(task), task]));
}

/** @type {(name: string) => Feature | undefined} */
export const featureNamed = (name) => knownFeatures.get(name);

/** @type {(name: string) => boolean} */
export const isFeature = (name) => knownFeatures.has(name);

/** @type {(task: Task) => string} */
export const headOf = (task) => split(task.form)[0].head;

/** @type {(task: Task) => string[]} */
export const parametersOf = (task) => split(task.form)[0].values;

/** @type {(printed: string) => boolean} */
export function isTask(printed) {
  // A learned outcome is both a task of one object and a feature.
  const [atom] = split(printed);
  return known.get(atom?.head)?.takes.length === (atom?.values.length ?? 0);
}

/**
 * A task or solution in the expert's words.
 * @param {string} printed
 */
export function sentence(printed) {
  const [atom] = split(printed);
  const task = known.get(atom?.head);
  if (!task) return printed;
  const objects = atom.values.map((value) => (value.startsWith("?") ? value : words(value)));
  return task.text.replace(VARIABLE, (found) => objects[parametersOf(task).indexOf(found)] ?? found);
}

/** @param {string} printed `task => result, result` */
export function stepSentences(printed) {
  const [task, ...results] = split(printed).map((atom) => sentence(atom.printed));
  return { task, results };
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
