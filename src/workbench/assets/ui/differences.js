// The decisions that a change flips, as `try` and `changes` list them.

import { h } from "../lib/dom.js";
import { spaced } from "../lib/terms.js";
import { stepSentences } from "../lib/wording.js";
import { badge } from "./marks.js";
import { paged } from "./pager.js";
import { prose } from "./prose.js";

/** @typedef {{kind: string, decision: string, before: string, after: string, scenario: string}} Difference */

/** @param {Difference[]} rows */
export function changedDecisions(rows) {
  return rows.length > 0 && paged(rows, (page) => h("ul", "lines", page.map(line)), { size: 3 });
}

/** @param {Difference} row */
function line(row) {
  const what = row.kind === "step" ? stepSentences(row.decision).results.join("; ") : prose(row.decision);
  const place = row.scenario !== "shared" && h("small", "", spaced(row.scenario));
  const flip = h("span", "row tight", badge(String(row.before)), "→", badge(String(row.after)));
  return h("li", "row", h("span", "grow", what, place), flip);
}
