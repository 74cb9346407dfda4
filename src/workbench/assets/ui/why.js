// Shows the answer to a `why`.

import { run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { openDialog } from "./dialog.js";
import { later, noteList } from "./feedback.js";
import { prose } from "./prose.js";
import { outline, resultRows } from "./result.js";

/** @import { Cell } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */

/** @type {(reply: import("../lib/api.js").Reply<any>) => HTMLElement} */
export const explanation = (reply) =>
  h(
    "div",
    "stack",
    reply.layout === "outline" ? outline(reply.rows, line) : resultRows(reply),
    noteList(reply.messages),
  );

/** @type {(title: string, statement: Phrase, scenario?: string) => void} */
export function showWhy(title, statement, scenario) {
  openDialog(
    title,
    later(async () => explanation((await run(statement, { scenario }))[0])),
  );
}

/** @param {Cell} text */
function line(text) {
  if (typeof text !== "object" || text?.kind !== "message" || text.code !== "fact_stated") return prose(text);
  const { fact, place, scenario } = text.fields;
  const source = [place ? ["stated in ", place] : "given by hand", scenario ? [", in the scenario ", scenario] : []];
  return h("span", "", prose(fact), h("small", "", prose(source.flat())));
}
