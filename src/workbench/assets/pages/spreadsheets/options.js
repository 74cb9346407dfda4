// The options of `import`, as fields.

import { fill, h } from "../../lib/dom.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { action, field, select } from "../../ui/controls.js";

/** @import { Phrase } from "../../lib/statement.js" */
/**
 * @typedef {object} Option
 * @property {string} keyword How a refusal names it.
 * @property {string} label
 * @property {string | string[][]} input A placeholder, or the choices.
 * @property {(value: string) => Phrase} clause
 */

/** @type {(value: string) => string[]} */
const items = (value) =>
  value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** @type {Option[]} */
const OPTIONS = [
  {
    keyword: "dates",
    label: "Order of dates",
    input: [
      ["day_first", "Day first"],
      ["month_first", "Month first"],
    ],
    clause: (value) => say` dates ${typed(value)}`,
  },
  {
    keyword: "decimal",
    label: "Decimal mark",
    input: [
      ["point", "Point: 1,234.5"],
      ["comma", "Comma: 1.234,5"],
    ],
    clause: (value) => say` decimal ${typed(value)}`,
  },
  {
    keyword: "missing",
    label: "Cells that count as blank",
    input: "such as: n/a, -",
    clause: (value) => say` missing ${list(items(value).map(text))}`,
  },
  {
    keyword: "skip",
    label: "Rows to leave out",
    input: "such as: 41, 42",
    clause: (value) => say` skip ${list(items(value).map(typed))}`,
  },
  {
    keyword: "header",
    label: "Row with the headers",
    input: "such as: 3",
    clause: (row) => say` header ${typed(row)}`,
  },
  { keyword: "sheet", label: "Sheet", input: "its name", clause: (value) => say` sheet ${text(value)}` },
  {
    keyword: "separator",
    label: "Separator",
    input: [
      [",", "Comma"],
      [";", "Semicolon"],
      ["\t", "Tab"],
      ["|", "Bar"],
    ],
    clause: (value) => say` separator ${text(value)}`,
  },
  {
    keyword: "encoding",
    label: "Encoding",
    input: "such as: windows-1252",
    clause: (value) => say` encoding ${text(value)}`,
  },
];

const COLUMN_TYPE = "Say what a column holds";

const ROLES = [
  { label: "Names or categories", clause: say`name` },
  { label: "Numbers", clause: say`number` },
  { label: "Dates", clause: say`date` },
  { label: "Free text", clause: say`text` },
  { label: "Nothing: leave it out", clause: say`ignored` },
];

export function importOptions() {
  const fields = OPTIONS.map((option) => {
    const { input } = option;
    const control =
      typeof input === "string" ? h("input", { placeholder: input }) : select([["", "As the file shows"], ...input]);
    return { ...option, control };
  });
  /** @type {{header: HTMLInputElement, role: HTMLSelectElement}[]} */
  const columns = [];
  const columnFields = h("div", "stack slot");
  const addColumn = () => {
    const [header, role] = [h("input"), select(ROLES.map(({ label }) => [label, label]))];
    columns.push({ header, role });
    columnFields.append(h("div", "options", field("The column headed", header), field("Holds", role)));
    header.focus();
  };
  const element = h("details");
  fill(
    element,
    h("summary", "", "How to read the file"),
    h(
      "div",
      "stack",
      h(
        "div",
        "options",
        fields.map(({ label, control }) => field(label, control)),
      ),
      columnFields,
      h("div", "", action(COLUMN_TYPE, addColumn, { class: "small" })),
    ),
  );
  return {
    element,
    clauses() {
      const value = (/** @type {HTMLElement & {value: string}} */ control) =>
        control instanceof HTMLInputElement ? control.value.trim() : control.value;
      const general = fields
        .filter(({ control }) => value(control))
        .map(({ clause, control }) => clause(value(control)));
      const typings = columns
        .filter(({ header }) => value(header))
        .map(({ header, role }) => say` column ${text(value(header))} as ${ROLES[role.selectedIndex].clause}`);
      return list([...general, ...typings], say``);
    },
    /**
     * Marks the fields for the options that a refusal names in backticks, and words it by their labels.
     * @param {string} refusal
     */
    settle(refusal) {
      /** @type {HTMLElement[]} */
      const wanted = [];
      const reworded = refusal.replace(/`([a-z]+) ([^`]*)`/g, (code, keyword, value) => {
        const option = fields.find((one) => one.keyword === keyword);
        element.open ||= option !== undefined || keyword === "column";
        if (!option) return keyword === "column" ? `“${COLUMN_TYPE}”` : code;
        wanted.push(option.control);
        const shown = typeof option.input === "string" ? value : option.input.find(([id]) => id === value)?.[1];
        return `“${option.label}”${shown ? ` (${shown.replaceAll('"', "")})` : ""}`;
      });
      fields.forEach(({ control }) => (control.ariaInvalid = wanted.includes(control) ? "true" : null));
      wanted[0]?.focus();
      return reworded.replace(/\badd “/g, "use “");
    },
  };
}
