// Shows the answer to a `why`.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plainNote } from "../lib/wording.js";
import { openDialog } from "./dialog.js";
import { later, noteList } from "./feedback.js";
import { outline, resultRows } from "./result.js";

/** @import { Phrase } from "../lib/statement.js" */

/** @param {Phrase} statement */
export function explanation(statement) {
  return later(async () => {
    const reply = await ask(statement);
    const lines = () => reply.rows.map((row) => ({ depth: row.depth, text: plainNote(row.text) }));
    return h("div", "stack", reply.layout === "outline" ? outline(lines()) : resultRows(reply), noteList(reply.notes));
  });
}

/** @type {(title: string, statement: Phrase) => void} */
export const showWhy = (title, statement) => openDialog(title, explanation(statement));
