// Rejects a step, with a reason picked from the known facts or with none.

import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { list, say, typed } from "../../lib/statement.js";
import { counted } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { action, choice, form, group, submit } from "../../ui/controls.js";
import { closeDialogs, openDialog } from "../../ui/dialog.js";
import { noteList } from "../../ui/feedback.js";
import { stepInWords } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { prose } from "../../ui/prose.js";

/** @import { Condition, Step } from "../../lib/terms.js" */
/** @typedef {{because: Condition, alike: number, examples: number}} Reason */

/** @param {Step} step */
export async function askWhyWrong(step) {
  /** @type {import("../../lib/api.js").Reply<Reason>} */
  const { rows: reasons, messages } = await ask(say`reasons ${typed(step)}.`);
  const options = reasons.map((reason) => ({ reason, box: h("input", { type: "checkbox" }) }));
  const reject = () => {
    const picked = options.filter(({ box }) => box.checked).map(({ reason }) => typed(reason.because));
    return change(say`reject ${typed(step)}${picked.length > 0 && say` because ${list(picked)}`}.`);
  };
  const draw = (/** @type {typeof options} */ page) =>
    h(
      "div",
      "choices",
      page.map(({ reason, box }) => choice(box, prose(reason.because), h("small", "", rarity(reason)))),
    );
  const advice =
    "If none is the real reason, tick nothing. The step is then kept as an exception if need be, and Prentice looks for what it is missing.";
  openDialog(
    "Reject this step",
    h("div", "quote", stepInWords(step)),
    form(
      reject,
      options.length > 0 && group("Why is it wrong?", paged(options, draw, { size: 8 })),
      h("div", "muted", noteList(messages), options.length > 0 && h("p", "", advice)),
      h("div", "row", submit("Reject"), action("Cancel", closeDialogs)),
    ),
  );
}

/** @param {Reason} reason */
function rarity({ alike, examples }) {
  if (alike > 0) return `Also so in ${alike} of ${counted(examples, "accepted case")} compared`;
  return examples === 1 ? "Not so in the accepted case" : `Not so in any of ${examples} accepted cases compared`;
}
