// Puts tasks, steps, facts and the server's notes into plain words.

import { ATOM, split, words } from "./terms.js";

/**
 * @typedef {object} Task A task or solution, as `tasks.` lists it.
 * @property {"task" | "solution"} kind
 * @property {string} name
 * @property {string} form
 * @property {string} text
 * @property {string[]} rules
 * @property {(string | null)[]} takes
 */

export const VARIABLE = /\?[\p{L}\p{N}_]+/gu;

/** How the server begins the name of a file that was sent to it. */
const UPLOADED = /upload:\/\/[^/]*\//g;

/** @type {Map<string, Task>} */
let known = new Map();

/** @param {Task[]} tasks */
export function rememberTasks(tasks) {
  known = new Map(tasks.map((task) => [headOf(task), task]));
}

/** @type {(task: Task) => string} */
export const headOf = (task) => split(task.form)[0].head;

/** @type {(task: Task) => string[]} */
export const parametersOf = (task) => split(task.form)[0].values;

/**
 * A task, a solution or a fact.
 * @param {string} printed
 */
export function sentence(printed) {
  const [atom] = split(printed);
  if (!atom) return printed;
  const word = (/** @type {string} */ value) => (value.startsWith("?") ? value : words(value));
  const [head, [subject, ...others]] = [words(atom.head), atom.values.map(word)];
  const task = known.get(atom.head);
  if (task) {
    const parameters = parametersOf(task);
    return task.text.replace(VARIABLE, (found) => [subject, ...others][parameters.indexOf(found)] ?? found);
  }
  if (atom.sign === "no" || atom.values[1] === "_") return `${subject} has no value for “${head}”`;
  if (others.length === 0) return `${subject} is ${atom.sign && "not "}in “${head}”`;
  return `${subject} · ${atom.sign && "not "}${head} · ${others.join(", ")}`;
}

/** @param {string} printed `task => result, result` */
export function stepSentences(printed) {
  const [task, ...results] = split(printed).map((atom) => sentence(atom.printed));
  return { task, results };
}

/**
 * A note for someone who does not use the language: facts in words, and no advice on what to type.
 * @param {string} note
 */
export function plainNote(note) {
  const sentences = note.split(/(?<=[.?]) (?=[A-Z`])/).filter((one) => !/`[a-z?][^`]*\.`/.test(one));
  const inWords = sentences.join(" ").replace(ATOM, (atom) => `“${sentence(atom)}”`);
  return inWords.replaceAll(" => ", " ⇒ ").replace(UPLOADED, "");
}

/** @type {(path: string) => string} */
export const fileName = (path) => path.replace(UPLOADED, "");

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString()} ${count === 1 ? noun : plural}`;

/** @type {(time: string) => string} */
export const localTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
