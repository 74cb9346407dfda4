// Makes a change, says what came of it, and draws the page again.

import { write } from "../lib/api.js";
import { address, refresh } from "../lib/router.js";
import { say } from "../lib/statement.js";
import { announce } from "./feedback.js";
import { linkButton } from "./marks.js";

/** @import { Cell, Message } from "../lib/terms.js" */

/**
 * @param {import("../lib/statement.js").Phrase} statements
 * @param {string} [otherwise] What to say if the server has nothing to.
 */
export async function change(statements, otherwise = "Saved.") {
  report(await write(statements), otherwise);
  await refresh();
}

/** @type {(replies: {messages: Cell[], hint_message: Message | null, changed: boolean}[], otherwise?: string) => void} */
export function report(replies, otherwise = "Saved.") {
  const notes = replies.flatMap((reply) => reply.messages);
  const hasChanged = replies.some((reply) => reply.changed);
  announce(
    hasChanged ? (notes.length ? notes : [otherwise]) : [...notes, "That was so already, so nothing has changed."],
    replies.some(leavesException) && linkButton("Find what is missing", address("exceptions")),
  );
}

/** @param {{hint_message: Message | null}} reply */
export function leavesException({ hint_message: hint }) {
  return (
    hint?.code === "hint_discover" ||
    hint?.code === "hint_discover_more" ||
    (hint?.code === "hint_decide" && hint.fields.exceptions > 0)
  );
}

/**
 * Takes back a verdict, in the scenario where it was given.
 * @type {(step: import("../lib/statement.js").Phrase, scenario?: string) => Promise<void>}
 */
export async function takeBack(step, scenario) {
  report(await write(say`forget ${step}.`, { scenario }));
  await refresh();
}
