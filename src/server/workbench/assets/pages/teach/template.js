// Finds the objects in an expert's sentence, so that a rule can say it of others.

import { words } from "../../lib/terms.js";

/** @type {(text: string) => string} */
export const withoutPlaces = (text) => text.replace(/[{}]/g, "$&$&");

/**
 * Puts each of `objects` that the sentence names in braces. The longest name wins, so `USA` is not
 * found within `people of USA`, even if that is only among the `others`.
 * @param {string} sentence
 * @param {string[]} objects
 * @param {string[]} [others]
 */
export function template(sentence, objects, others = []) {
  const all = [...objects, ...others].filter(words).sort((a, b) => words(b).length - words(a).length);
  if (all.length === 0) return withoutPlaces(sentence);
  const names = new RegExp(`(?<![\\p{L}\\p{N}])(?:${all.map(pattern).join("|")})(?![\\p{L}\\p{N}])|[{}]`, "giu");
  return sentence.replace(names, (found, ...groups) => {
    const object = all[groups.slice(0, all.length).indexOf(found)];
    // A short name in another case, such as `us` for `US`, is more likely an ordinary word.
    const isMeant = objects.includes(object) && (found.length > 3 || found === words(object));
    return isMeant ? `{${object}}` : withoutPlaces(found);
  });
}

/** @param {string} object */
function pattern(object) {
  const literal = words(object).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return `(${literal.replaceAll(" ", "[ _]")})`;
}
