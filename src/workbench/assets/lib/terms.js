// The typed cells that the server gives, and the few that a page puts together itself.

/**
 * @typedef {object} Value
 * @property {"name" | "number" | "date" | "text" | "variable" | "unknown"} kind
 * @property {string} text Without quotes.
 * @property {string} typed As a statement has it. Two values are the same if this is.
 * @property {string} words As a sentence has it.
 */
/** @typedef {{kind: "fact" | "task" | "absence", text: string, name: Value, arguments: Value[]}} Atom */
/** @typedef {{kind: "step", text: string, task: Atom, then: Atom[]}} Step */
/** @typedef {{kind: "comparison", text: string, left: Cell, comparator: string, right: Cell}} Comparison */
/** @typedef {{kind: "aggregate", text: string, is_count: boolean, result: Value, of: Conditions}} Aggregate */
/** @typedef {Atom | Conditions | Comparison | Aggregate | {kind: "match", text: string}} Condition */
/** @typedef {{kind: "conditions" | "not" | "or", text: string, parts: Condition[]}} Conditions */
/** @typedef {{kind: "sentence", text: string, parts: (string | Value)[]}} Sentence */
/** @typedef {{kind: "message", text: string, code: string, fields: Record<string, any>, parts: Cell[]}} Message */
/** @typedef {{kind: "code", text: string}} Code */
/** @typedef {string | number | boolean | null | Value | Step | Condition | Sentence | Message | Code} Cell */

/** @type {(value: Value) => string} */
export const words = (value) => value.words;

/** @type {(one: Value | null | undefined, other: Value | null | undefined) => boolean} */
export const isSame = (one, other) => one?.typed === other?.typed;

/** @type {(values: Value[], value: Value | null | undefined) => boolean} */
export const has = (values, value) => values.some((one) => isSame(one, value));

/** @type {(values: Value[]) => Value[]} */
export const distinct = (values) => [...new Map(values.map((value) => [value.typed, value])).values()];

/** @type {(name: Value, objects: Value[]) => Atom} */
export function taskOf(name, objects) {
  const text = `${name.typed}(${objects.map((object) => object.typed).join(", ")})`;
  return { kind: "task", text, name, arguments: objects };
}

/** @type {(task: Atom, then: Atom[]) => Step} */
export function stepOf(task, then) {
  return { kind: "step", text: `${task.text} => ${then.map((result) => result.text).join(", ")}`, task, then };
}

/** @type {(condition: Condition) => Atom[]} */
export function atomsIn(condition) {
  return "parts" in condition ? condition.parts.flatMap(atomsIn) : "name" in condition ? [condition] : [];
}

/**
 * A name without what people do not tell names apart by.
 * @type {(text: string) => string}
 */
export const folded = (text) => text.toLowerCase().replaceAll("_", " ");

/** @param {string} name Without quotes. */
export function spaced(name) {
  return name.replaceAll("_", " ");
}

/**
 * The name for a feature or concept that a person calls `is a member of`.
 * @param {string} phrase
 */
export function joined(phrase) {
  return phrase.trim().replace(/\s+/g, "_");
}
