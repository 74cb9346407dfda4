// Adds a concept, a feature or a scenario.

import { h } from "../../lib/dom.js";
import { name, say, typed } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { change } from "../../ui/change.js";
import { action, choice, field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";

/** @import { Phrase } from "../../lib/statement.js" */
/** @typedef {import("../../lib/base.js").Base["concepts"]} Concepts */

const PLAIN_VALUES = [
  ["number", "A number"],
  ["date", "A date"],
  ["text", "Free text"],
];

/** @param {Concepts} concepts */
export function additions(concepts) {
  const menu = (/** @type {string[][]} */ ...first) =>
    select([["", "Anything"], ...first, ...concepts.map((one) => [one.concept.typed, one.concept.words])]);
  const concept = () => {
    const parent = menu();
    askFor("concept", [field("It is a kind of", parent)], (own) =>
      parent.value ? say`concept ${own} < ${typed(parent.value)}.` : say`concept ${own}.`,
    );
  };
  const feature = () => {
    const [domain, range] = [menu(), menu(...PLAIN_VALUES)];
    const side = (/** @type {HTMLSelectElement} */ { value }) => (value ? typed(value) : say`_`);
    const plain = () => [null, say`number`, say`date`, say`text`][range.selectedIndex];
    const [single, open] = [
      h("input", { type: "checkbox", checked: true }),
      h("input", { type: "checkbox", checked: true }),
    ];
    // A measure has one value, while a link to other objects often has several.
    range.onchange = () => (single.checked = range.selectedIndex <= PLAIN_VALUES.length);
    single.onchange = () => (range.onchange = null);
    const qualities = () => say`${single.checked && say` single`}${open.checked && say` open`}`;
    const fields = [
      field("Who has it", domain),
      field("Its value is", range),
      choice(single, "Each has only one value", h("small", "", "A new value then replaces the old one.")),
      choice(
        open,
        "Ask for it when it is missing",
        h("small", "", "Otherwise a missing value means that there is none."),
      ),
    ];
    askFor(
      "feature",
      fields,
      (own) => say`feature ${own}: ${side(domain)} -> ${plain() ?? side(range)}${qualities()}.`,
    );
  };
  const scenario = () => askFor("scenario", [], (own) => say`scenario ${own}.`);
  return h(
    "div",
    "row",
    action("New concept", concept),
    action("New feature", feature),
    action("New scenario", scenario),
  );
}

/** @type {(kind: string, fields: HTMLElement[], statement: (name: Phrase) => Phrase) => void} */
function askFor(kind, fields, statement) {
  const input = h("input", { required: true, pattern: ".*\\S.*" });
  const add = () => change(statement(name(joined(input.value))), `The ${kind} is ready to use.`);
  openDialog(`New ${kind}`, form(add, field("Name", input), fields, h("div", "", submit("Add"))));
  input.focus();
}
