// The decisions that a change flips, as `try` and `changes` list them.

import { h } from "../lib/dom.js";
import { spaced } from "../lib/terms.js";
import { taskWords } from "../lib/wording.js";
import { badge } from "./marks.js";
import { paged } from "./pager.js";
import { prose } from "./prose.js";

/** @import { Atom, Message, Step } from "../lib/terms.js" */
/** @typedef {{decision: Step | Atom, before: Message, after: Message, scenario: string}} Difference */

/** @param {Difference[]} rows */
export function changedDecisions(rows) {
  return rows.length > 0 && paged(rows, (page) => h("ul", "lines", page.map(line)), { size: 3 });
}

/** @type {(conclusion: Message) => HTMLElement} */
const outcome = ({ text, fields }) => badge(fields.confidence ?? text, text);

/** @param {Difference} row */
function line(row) {
  const { decision } = row;
  const what = prose(
    decision.kind === "step"
      ? decision.then.flatMap((result, index) => [index ? "; " : "", taskWords(result)])
      : decision,
  );
  const place = row.scenario !== "shared" && h("small", "", spaced(row.scenario));
  const flip = h("span", "row tight", outcome(row.before), "→", outcome(row.after));
  return h("li", "row", h("span", "grow", what, place), flip);
}
