// The decisions that a change flips, as `try` and `changes` list them.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/statement.js";
import { spaced } from "../lib/terms.js";
import { counted, taskWords } from "../lib/wording.js";
import { later } from "./feedback.js";
import { badge } from "./marks.js";
import { paged } from "./pager.js";
import { prose } from "./prose.js";

/** @import { Atom, Message, Step } from "../lib/terms.js" */
/** @typedef {{decision: Step | Atom, before: Message, after: Message, scenario: string, flipped: boolean, cause: Message[]}} Difference */

/** @param {Difference[]} rows */
export function changedDecisions(rows, size = 3) {
  return rows.length > 0 && paged(rows, (page) => h("ul", "lines", page.map(line)), { size });
}

/**
 * What a statement would do to the decisions.
 * @param {import("../lib/statement.js").Phrase} statement
 */
export function effectOf(statement) {
  return later(async () => {
    const { rows } = await ask(say`try ${statement}`);
    const extent = rows.length > 0 ? `It changes ${counted(rows.length, "decision")}:` : "It changes no decision.";
    return [h("p", "muted", extent), changedDecisions(rows)];
  });
}

/** @type {(cause: Message[]) => HTMLElement[]} */
export const causeLines = (cause) => cause.map((one) => h("small", "", prose(one)));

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
  return h("li", "row", h("span", "grow", what, place, causeLines(row.cause)), flip);
}
