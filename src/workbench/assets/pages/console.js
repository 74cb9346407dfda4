// Runs statements of the language, as the user types them.

import { Refusal, Unanswered, stopRequests, write } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { currentScenario } from "../lib/session.js";
import { list, say, typed } from "../lib/statement.js";
import { stepOf } from "../lib/terms.js";
import { fileName } from "../lib/wording.js";
import { action, field, form, submit } from "../ui/controls.js";
import { save } from "../ui/download.js";
import { errorBox, spinner, withCode } from "../ui/feedback.js";
import { pageHeading, scenarioBadge } from "../ui/marks.js";
import { resultRows } from "../ui/result.js";
import { showWhy } from "../ui/why.js";

/** @import { Value } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */

/** How many earlier results stay on the page. */
const KEPT = 20;

const input = h("textarea", {
  class: "code",
  rows: 4,
  "data-focus": "statements",
  required: true,
  spellcheck: "false",
  placeholder: "?- force(?f).",
});
const log = h("div", { class: "stack wide", "aria-live": "polite" });

/** @type {import("./index.js").Page} */
export function consolePage() {
  const help = "Ctrl+Enter runs them, as one transaction. Ask why of a fact or a step: why force(USA).";
  const buttons = h(
    "div",
    "row",
    submit("Run"),
    action("Help", () => execute("help.")),
  );
  const fields = form(() => execute(input.value), field("Statements", input, help), buttons);
  input.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) fields.requestSubmit();
  };
  return [
    pageHeading("Console", "Queries, why, and every other statement of the language."),
    h("div", "card", fields),
    log,
  ];
}

/** @param {string} typedText */
async function execute(typedText) {
  const text = /\.\s*(%.*)?$/.test(typedText.trim()) ? typedText : `${typedText.trim()}\n.`;
  const output = h("div", "stack", h("div", "row", spinner(), action("Stop", stopRequests, { class: "small" })));
  const again = action("Edit", () => Object.assign(input, { value: typedText }).focus(), { class: "small quiet" });
  const place = h("span", "", scenarioBadge(currentScenario()));
  log.prepend(h("section", "card stack", h("div", "row top", h("pre", "code grow", typedText), place, again), output));
  log.children[KEPT]?.remove();
  try {
    const replies = await write({ parts: [text] }, { basedOn: null, onFile: save });
    fill(place, scenarioBadge(currentScenario()));
    const shown = replies.flatMap((reply) => {
      const notes = reply.messages.map((note) => h("p", "", withCode(note.text)));
      const why = replies.length === 1 ? whyOf(reply) : undefined;
      const hint = reply.hint_message && h("p", "muted", withCode(reply.hint_message.text));
      return [resultRows(reply, why), ...notes, hint].filter(Boolean);
    });
    fill(output, shown.length > 0 ? shown : h("p", "muted", replies[0]?.changed ? "Done." : "Nothing has changed."));
    await refresh();
  } catch (error) {
    const wasMade = error instanceof Unanswered && error.wasMade;
    fill(output, wasMade ? h("p", "", error.message) : errorBox(placed(error)));
    if (wasMade) await refresh();
  }
}

/** @param {unknown} error */
function placed(error) {
  if (!(error instanceof Refusal)) return error;
  if (error.kind === "cancelled") return "Stopped. Nothing has changed.";
  return error.place ? `${error.place}: ${error.message}` : fileName(error.message);
}

/**
 * Where a row is a step, or answers a query of one atom, a button that asks why: in the scenario and at the commit
 * that the row is from.
 * @type {(reply: import("../lib/api.js").Reply<unknown>) => ((row: any) => HTMLElement) | undefined}
 */
function whyOf(reply) {
  const past = reply.messages.find(({ code }) => code === "as_of_commit" || code === "as_of_start");
  const [commit, scenario] = [past ? (past.fields.commit ?? 0) : reply.commit, currentScenario()];
  const button = (/** @type {Phrase} */ statement) =>
    action("Why?", () => showWhy("Why", say`at ${commit} ${statement}`, scenario), { class: "small" });
  if (reply.layout === "reduction") {
    return (row) => button(say`why ${typed(row.confidence === "unknown" ? row.task : stepOf(row.task, row.then))}.`);
  }
  const [atom, ...others] = reply.query?.parts ?? [];
  if (atom?.kind !== "fact" || others.length > 0) return undefined;
  return (row) => {
    const term = (/** @type {Value} */ value) => {
      const found = value.kind === "variable" ? row[value.text.slice(1)] : value;
      return found ? typed(found) : say`_`;
    };
    return button(say`why ${typed(atom.name)}(${list(atom.arguments.map(term))}).`);
  };
}
