// Takes apart the values and facts that the server prints as they would be typed.

/** @typedef {{sign: string, head: string, values: string[], printed: string}} Atom */

const VALUE = String.raw`(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|<[^\s<>]*>|[^\s(),'"<\x60])+`;

/** `f(a, b)`, perhaps after `no` or `not`. */
export const ATOM = new RegExp(String.raw`(?<![^\s,(])(?:(not?) )?(${VALUE})\((${VALUE}(?:, ${VALUE})*)\)`, "gu");

/**
 * The atoms of a fact, a step or a list of them.
 * @param {string} printed
 * @returns {Atom[]}
 */
export function split(printed) {
  return Array.from(printed.matchAll(ATOM), ([whole, sign = "", head, values]) => ({
    sign,
    head,
    values: values.match(new RegExp(VALUE, "gu")) ?? [],
    printed: whole,
  }));
}

/** @param {string} value As it would be typed. */
export function kindOf(value) {
  if (/^-?\d+(\.\d+)?$/.test(value)) return "number";
  if (/^\d{4}-\d\d-\d\d$/.test(value)) return "date";
  return value.startsWith('"') ? "text" : "name";
}

/**
 * A value without its quotes, as a table's cell has it.
 * @param {string} value As it would be typed.
 */
export function bare(value) {
  const quoted = /^(['"])((?:\\.|[^\\])*?)\1/su.exec(value);
  if (!quoted) return value;
  return quoted[2].replace(/\\([\\'"nrt])/g, (_, sign) => ("nrt".includes(sign) ? " " : sign));
}

/**
 * A value as it reads in a sentence.
 * @param {string} value As it would be typed.
 */
export function words(value) {
  return /^["<]/.test(value) ? bare(value) : spaced(bare(value));
}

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
