// Tables.

import { h } from "../lib/dom.js";
import { paged } from "./pager.js";

/** @import { Child } from "../lib/dom.js" */
/**
 * @template Row
 * @typedef {[heading: string, cell: (row: Row) => Child, classes?: string, sorting?: Sorting]} Column
 */
/** @typedef {{order: "ascending" | "descending" | null, turn: () => unknown}} Sorting */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function table(rows, columns) {
  const headings = columns.map(([heading, , classes, sorting]) =>
    h(
      "th",
      { scope: "col", class: classes, "aria-sort": sorting?.order },
      sorting ? h("button", { type: "button", class: "sort", onclick: sorting.turn }, heading) : heading,
    ),
  );
  const line = (/** @type {Row} */ row) =>
    columns.map(([heading, cell, classes]) => h("td", { class: classes, "data-heading": heading }, cell(row)));
  const lines = rows.map((row) => h("tr", "", line(row)));
  return h("div", "scrolls", h("table", "", h("thead", "", h("tr", "", headings)), h("tbody", "", lines)));
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {import("./pager.js").Options} [options]
 */
export function pagedTable(rows, columns, options) {
  return paged(rows, (page) => table(page, columns), options);
}
