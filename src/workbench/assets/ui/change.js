// Makes a change, says what came of it, and draws the page again.

import { run } from "../lib/api.js";
import { address, refresh } from "../lib/router.js";
import { announce } from "./feedback.js";
import { linkButton } from "./marks.js";

/**
 * @param {import("../lib/statement.js").Phrase} statements
 * @param {string} [otherwise] What to say if the server has nothing to.
 */
export async function change(statements, otherwise = "Saved.") {
  report(await run(statements), otherwise);
  await refresh();
}

/** @type {(replies: import("../lib/api.js").Reply<unknown>[], otherwise?: string) => void} */
export function report(replies, otherwise = "Saved.") {
  const notes = replies.flatMap((reply) => reply.notes);
  const leavesException = replies.some((reply) => reply.hint?.includes("`discover.`"));
  announce(
    notes.length ? notes : [otherwise],
    leavesException && linkButton("Find what is missing", address("exceptions")),
  );
}
