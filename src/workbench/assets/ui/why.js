// Shows the answer to a `why`.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { openDialog } from "./dialog.js";
import { later, noteList } from "./feedback.js";
import { prose } from "./prose.js";
import { outline, resultRows } from "./result.js";

/** @import { Cell } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */

/** @param {Phrase} statement */
export function explanation(statement) {
  return later(async () => {
    const reply = await ask(statement);

    return h(
      "div",
      "stack",
      reply.layout === "outline" ? outline(reply.rows, line) : resultRows(reply),
      noteList(reply.messages),
    );
  });
}

/** @type {(title: string, statement: Phrase) => void} */
export const showWhy = (title, statement) => openDialog(title, explanation(statement));

/** @param {Cell} text */
function line(text) {
  if (typeof text !== "object" || text?.kind !== "message" || text.code !== "fact_stated") return prose(text);
  const { fact, place, scenario } = text.fields;
  const source = [place ? ["stated in ", place] : "given by hand", scenario ? [", in the scenario ", scenario] : []];
  return h("span", "", prose(fact), h("small", "", prose(source.flat())));
}
