// Numbers as the user's language writes them.

/** @type {(locale?: string) => string} */
const decimalMark = (locale) => ((1.5).toLocaleString(locale).includes(",") ? "," : ".");

/**
 * Without groups, since a number may as well be a year or a code.
 * @param {string} number As the language writes it.
 */
export const localNumber = (number) => number.replace(".", decimalMark());

/** Digits with marks among them, however they are meant. */
export const NUMERAL = /^[-−]?\d+([.,'’\s]\d+)*$/;

/**
 * The number that a person means, as the language writes it; null if the entry is none, or may be meant in two ways.
 * @param {string} entry
 * @param {string} [locale]
 */
export function readNumber(entry, locale) {
  const [mark, other] = decimalMark(locale) === "," ? [",", "."] : [".", ","];
  const signed = entry.trim().replace("−", "-");
  // Nobody writes 25 so, but many write 25 thousand so.
  if (new RegExp(`^-?[1-9]\\d{0,2}[${mark}]\\d00$`).test(signed)) return null;
  const own = new RegExp(`^(-?(?:\\d+|[1-9]\\d{0,2}(?:[${other}'’\\s]\\d{3})+))(?:[${mark}](\\d+))?$`).exec(signed);
  if (own) return own[1].replace(/[^\d-]/g, "") + (own[2] ? `.${own[2]}` : "");
  return /^-?\d+\.\d+$/.test(signed) ? signed : null;
}

/** @type {(share: number) => string} */
export const percent = (share) => share.toLocaleString(undefined, { style: "percent", maximumFractionDigits: 1 });
