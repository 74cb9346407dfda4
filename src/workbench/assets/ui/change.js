// Makes a change, says what came of it, and draws the page again.

import { run } from "../lib/api.js";
import { address, refresh } from "../lib/router.js";
import { announce } from "./feedback.js";
import { linkButton } from "./marks.js";

/** @import { Cell, Message } from "../lib/terms.js" */

/**
 * @param {import("../lib/statement.js").Phrase} statements
 * @param {string} [otherwise] What to say if the server has nothing to.
 */
export async function change(statements, otherwise = "Saved.") {
  report(await run(statements), otherwise);
  await refresh();
}

/** @type {(replies: {messages: Cell[], hint_message: Message | null}[], otherwise?: string) => void} */
export function report(replies, otherwise = "Saved.") {
  const notes = replies.flatMap((reply) => reply.messages);
  announce(
    notes.length ? notes : [otherwise],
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
