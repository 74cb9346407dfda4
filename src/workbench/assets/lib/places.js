// Sentences with places for objects. The expert writes `[site]` where the language has `{?site}`.

import { folded, spaced } from "./terms.js";
import { withPlaces } from "./wording.js";

export const PLACE = /\[([^\]]*)\]/g;

/** @type {(text: string) => string} */
export const withoutPlaces = (text) => text.replace(/[{}]/g, "$&$&");

/** @type {(sentence: import("./terms.js").Sentence) => string} */
export const bracketed = (sentence) => withPlaces(sentence, ({ text }) => spaced(text.slice(1)));

/**
 * @param {string} sentence
 * @param {string[]} variables Those that it may have, each with its `?`.
 */
export function fromBrackets(sentence, variables) {
  return withoutPlaces(sentence).replace(PLACE, (place, label) => {
    const variable = variables.find((one) => folded(one.slice(1)) === folded(label.trim()));
    if (!variable) throw new Error(`There is no place ${place} here.`);
    return `{${variable}}`;
  });
}
