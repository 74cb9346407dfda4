// Any statement's reply, laid out as the server suggests.

import { h } from "../lib/dom.js";
import { paged } from "./pager.js";
import { pagedTable } from "./table.js";

/** @import { Cell } from "../lib/terms.js" */
/** @import { Reply } from "../lib/api.js" */
/** @typedef {Record<string, any>} Row */

/**
 * @param {Reply<any>} reply
 * @param {(row: Row) => HTMLElement} [rowAction]
 */
export function resultRows(reply, rowAction) {
  if (reply.layout === "truth") return h("p", "truth", reply.rows.length ? "Yes." : "No.");
  if (reply.layout === "notes") return null;
  if (reply.rows.length === 0) return reply.messages.length === 0 && h("p", "muted", "No rows.");
  if (reply.layout === "outline") return outline(reply.rows);
  if (reply.layout === "records") return paged(reply.rows, (page) => page.map(record), { size: 10 });
  const shown = reply.layout === "reduction" ? ["n", "task", "then", "rule", "confidence", "needs"] : reply.shown;
  const columns = columnsOf(reply.rows, shown ?? reply.columns);
  if (rowAction) columns.push(["Action", rowAction, "actions"]);
  return pagedTable(reply.rows, columns);
}

/** @type {(rows: Row[], names: string[]) => import("./table.js").Column<Row>[]} */
const columnsOf = (rows, names) =>
  names.map((name) => [name, (row) => cell(row[name]), isNumber(rows[0]?.[name]) ? "number" : ""]);

/** @type {(value: any) => boolean} */
const isNumber = (value) => typeof value === "number" || value?.kind === "number";

/**
 * @param {{depth: number, text: Cell}[]} rows
 * @param {(text: any) => Node | string} [show]
 */
export function outline(rows, show = cell) {
  const line = (/** @type {(typeof rows)[number]} */ { depth, text }) => {
    const element = h("p", depth === 0 ? "top" : "", show(text));
    element.style.setProperty("--depth", String(Math.min(depth, 16)));
    return element;
  };
  return paged(rows, (page) => h("div", "outline", page.map(line)), { size: 200 });
}

/** @type {(value: any) => string} */
const cell = (value) => (Array.isArray(value) ? value.map(cell).join(", ") : String(value?.text ?? value ?? ""));

/** @param {Row} row */
function record(row) {
  const entries = Object.entries(row).map(([label, value]) => [h("dt", "", label), h("dd", "", cell(value))]);
  return h("dl", "", entries);
}
