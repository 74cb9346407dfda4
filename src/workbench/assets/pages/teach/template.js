// Finds the objects and values in an expert's sentence, so that a rule can say it of others.

import { withoutPlaces } from "../../lib/places.js";
import { has, words } from "../../lib/terms.js";

/** @import { Value } from "../../lib/terms.js" */

/** A letter or digit that would make a name part of a longer word. Some scripts put no spaces between words. */
const JOINING = String.raw`(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}])[\p{L}\p{N}]`;

/** A number that is worded as a limit, such as “at most 2”, which no other object's value may replace. */
const LIMIT =
  /\b(?:at most|at least|(?:more|less|fewer) than|up to|under|over|below|above)\s+-?\d[\d.,]*|-?\d[\d.,]*\s+or (?:more|less|fewer)\b/gi;

/** @type {(sentence: string) => string | undefined} */
export const wordedLimit = (sentence) => sentence.match(LIMIT)?.[0].replace(/[.,]$/, "");

/**
 * Puts each of `objects` that the sentence names in braces. The longest name wins, so `USA` is not
 * found within `people of USA`, even if that is only among the `others`.
 * @param {string} sentence
 * @param {Value[]} objects
 * @param {Value[]} [others]
 */
export function template(sentence, objects, others = []) {
  const all = [...objects, ...others].filter(words).sort((a, b) => words(b).length - words(a).length);
  if (all.length === 0) return withoutPlaces(sentence);
  const names = new RegExp(
    `${LIMIT.source}|(?<!${JOINING})(?:${all.map((one) => `(${pattern(one)})`).join("|")})|[{}]`,
    "giu",
  );
  return sentence.replace(names, (found, ...groups) => {
    const object = all[groups.slice(0, all.length).indexOf(found)];
    // A short name in another case, such as `us` for `US`, is more likely an ordinary word.
    const isMeant =
      object && has(objects, object) && (found.length > 3 || found === words(object) || object.kind === "number");
    return isMeant ? `{${object.typed}}` : withoutPlaces(found);
  });
}

/** @param {Value} value */
function pattern(value) {
  if (value.kind === "number") return numberPattern(value.text);
  const spellings = [words(value), ...(value.kind === "date" ? dateSpellings(value.text) : [])];
  const literals = spellings.map((one) => one.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s/g, "[\\s_]"));
  return `(?:${literals.join("|")})(?!${JOINING})`;
}

/**
 * Also finds `1,200.50` for 1200.5, and `400cm`; but no part of another number, a date or a time, and no ordinal.
 * @param {string} number
 */
function numberPattern(number) {
  const [whole, fraction] = number.split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, "[,.'\\s]?").replace("-", "[-−]");
  const rest = fraction ? `[.,]${fraction}0*` : "(?:\\.0+)?";
  return `(?<!\\d[.,:/]|[-−])${grouped}${rest}(?![.,:/-]?\\d|(?:st|nd|rd|th)\\b)`;
}

/** @param {string} date As 2024-03-01. */
function dateSpellings(date) {
  const styles = /** @type {const} */ (["long", "medium"]);
  const spell = (/** @type {string | undefined} */ locale, /** @type {Intl.DateTimeFormatOptions} */ options) =>
    new Date(date).toLocaleDateString(locale, { ...options, timeZone: "UTC" });
  const inWords = [undefined, "en-GB", "en-US"].flatMap((locale) =>
    styles.map((dateStyle) => spell(locale, { dateStyle })),
  );
  return [...inWords, spell(undefined, {})];
}
