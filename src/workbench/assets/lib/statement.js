// Builds statements. Only this program's own words become a statement's text: every value, whether a
// user typed it or the server printed it, travels beside it as a parameter.

/** @typedef {{name: string} | {text: string} | {typed: string}} Parameter */
/** @typedef {{parts: (string | Parameter)[]}} Phrase */

/**
 * A template's holes take other phrases and counts, but no strings.
 * @param {TemplateStringsArray} words
 * @param {(Phrase | number | false | null | undefined)[]} holes
 * @returns {Phrase}
 */
export function say(words, ...holes) {
  const partsOf = (/** @type {(typeof holes)[number]} */ hole) =>
    typeof hole === "number" ? [String(hole)] : hole ? hole.parts : [];
  return { parts: words.flatMap((word, index) => [word, ...partsOf(holes[index])]) };
}

/** @type {(spelling: string) => Phrase} */
export const name = (spelling) => ({ parts: [{ name: spelling }] });

/** @type {(contents: string) => Phrase} */
export const text = (contents) => ({ parts: [{ text: contents }] });

/**
 * One value, fact or step that the server gave; or a string that spells one.
 * @type {(cell: string | {text: string, typed?: string}) => Phrase}
 */
export const typed = (cell) => ({ parts: [{ typed: typeof cell === "string" ? cell : (cell.typed ?? cell.text) }] });

/** @type {(position: number) => Phrase} */
export const variable = (position) => say`?x${position}`;

/** @type {(phrases: Phrase[], between?: Phrase) => Phrase} */
export const list = (phrases, between = say`, `) => ({
  parts: phrases.flatMap((phrase, index) => (index ? [...between.parts, ...phrase.parts] : phrase.parts)),
});

/** @param {Phrase} phrase */
export function toRequest(phrase) {
  /** @type {Record<string, Parameter>} */
  const params = {};
  let count = 0;
  const placeholder = (/** @type {Parameter} */ value) => {
    params[`p${++count}`] = value;
    return `$p${count}`;
  };
  return { text: phrase.parts.map((part) => (typeof part === "string" ? part : placeholder(part))).join(""), params };
}

/**
 * One of this program's own words, chosen by a menu or an address.
 * @type {(word: string | null, known: readonly string[]) => Phrase | null}
 */
export const oneOf = (word, known) => (word !== null && known.includes(word) ? { parts: [word] } : null);
