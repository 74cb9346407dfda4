// The options of `import`, as fields.

import { fill, h } from "../../lib/dom.js";
import { list, say, text, typed } from "../../lib/statement.js";
import { action, field, select } from "../../ui/controls.js";

/** @import { Message } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/**
 * @typedef {object} Option
 * @property {string} keyword The first word of its clause.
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
    keyword: "years",
    label: "Two-digit years start at",
    input: "such as: 1930",
    clause: (year) => say` years from ${typed(year)}`,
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
    input: "such as: 3, or none",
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
    keyword: "quotes",
    label: "Quotes",
    input: [
      ["in_line", "End in their line"],
      ["across_lines", "May span lines"],
    ],
    clause: (value) => say` quotes ${typed(value)}`,
  },
  {
    keyword: "keys",
    label: "Keys that another table has too",
    input: "shared, or a prefix such as: room_",
    clause: (value) => (value === "shared" ? say` keys shared` : say` keys prefixed ${text(value)}`),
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

/** @type {(option: string) => string} */
const keywordOf = (option) => option.split(" ")[0];

/**
 * What the form calls an option of `import`, such as `dates day_first`.
 * @type {(option: string, otherLabels: Record<string, string>) => string | undefined}
 */
export function optionLabel(option, otherLabels) {
  const keyword = keywordOf(option);
  const [own, value] = [OPTIONS.find((one) => one.keyword === keyword), option.slice(keyword.length + 1)];
  const label = own?.label ?? (keyword === "column" ? COLUMN_TYPE : otherLabels[keyword]);
  const shown = typeof own?.input === "string" ? value : own?.input.find(([id]) => id === value)?.[1];
  return label && `${own ? "the option " : ""}“${label}”${shown ? ` (${shown.replaceAll('"', "")})` : ""}`;
}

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
     * Opens and marks the fields for the options that would settle a refusal.
     * @param {Message} refusal
     */
    markWanted({ fields: { option, option_2, option_3 } }) {
      const keywords = [option, option_2, option_3].filter(Boolean).map(keywordOf);
      const wanted = keywords.flatMap((keyword) => fields.find((one) => one.keyword === keyword)?.control ?? []);
      element.open ||= wanted.length > 0 || keywords.includes("column");
      fields.forEach(({ control }) => (control.ariaInvalid = wanted.includes(control) ? "true" : null));
      wanted[0]?.focus();
    },
  };
}
