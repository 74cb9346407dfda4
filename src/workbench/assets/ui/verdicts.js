// Keeps a page that has gone stale from overruling a colleague unasked.

import { run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { list, say } from "../lib/statement.js";
import { localTime } from "../lib/wording.js";
import { askFirst } from "./confirm.js";
import { stepInWords } from "./marks.js";
import { prose } from "./prose.js";

/** @import { Cell, Step } from "../lib/terms.js" */
/** @typedef {{step: Step, verdict: "accepted" | "rejected", who: Cell, when: string, same: boolean}} Verdict */

/**
 * Records verdicts on `steps`, but asks first if that would replace one that the page did not show.
 * @param {import("../lib/statement.js").Phrase[]} steps
 * @param {{isInTheWay: (verdict: Verdict) => boolean, onKeep?: () => unknown, show?: (step: Step) => HTMLElement}} options
 * @param {() => Promise<unknown>} record
 */
export async function unlessOverruling(steps, { isInTheWay, onKeep, show = stepInWords }, record) {
  const lookups = steps.map((step) => say`verdicts ${step}.`);
  const replies = steps.length > 0 ? await run(list(lookups, say` `)) : [];
  /** @type {Verdict[]} */
  const others = replies.flatMap((reply) => reply.rows).filter(isInTheWay);
  if (others.length === 0) return record();
  const losses = others.map(({ step, verdict, who, when }) =>
    h("div", "quote", h("p", "", prose(who), ` ${verdict} this on ${localTime(when)}:`), show(step)),
  );
  const title = "Someone has decided this already";
  return askFirst({ title, losses, yes: "Record mine instead", no: "Keep theirs", onNo: onKeep }, record);
}
