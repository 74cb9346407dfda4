// Shows the answer to a `why`.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { openDialog } from "./dialog.js";
import { later, noteList } from "./feedback.js";
import { prose } from "./prose.js";
import { outline, resultRows } from "./result.js";

/** @import { Phrase } from "../lib/statement.js" */

/** @param {Phrase} statement */
export function explanation(statement) {
  return later(async () => {
    const reply = await ask(statement);

    return h(
      "div",
      "stack",
      reply.layout === "outline" ? outline(reply.rows, line) : resultRows(reply),
      noteList(reply.notes),
    );
  });
}

/** @type {(title: string, statement: Phrase) => void} */
export const showWhy = (title, statement) => openDialog(title, explanation(statement));

/** @param {string} text */
function line(text) {
  const [claim, source] = text.split(/, (?=stated in |typed\b)/, 2);
  return h("span", "", prose(claim), source && h("small", "", prose(source)));
}
