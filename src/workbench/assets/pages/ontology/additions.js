// Adds a concept, a feature or a scenario.

import { mayTeach } from "../../lib/base.js";
import { h } from "../../lib/dom.js";
import { name, say, typed } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { change } from "../../ui/change.js";
import { action, choice, field, form, select, submit } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { checkNewName } from "../../ui/names.js";

/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Value } from "../../lib/terms.js" */
/** @typedef {import("../../lib/base.js").Base["concepts"]} Concepts */

const PLAIN_VALUES = [
  ["number", "A number"],
  ["date", "A date"],
  ["text", "Free text"],
  ["name", "A name or category"],
];

/** @type {(concepts: Concepts, chosen?: Value | string, first?: string[][]) => HTMLSelectElement} */
export function conceptMenu(concepts, chosen, first = []) {
  const options = [["", "Anything"], ...first, ...concepts.map((one) => [one.concept.typed, one.concept.words])];
  return select(options, typeof chosen === "string" ? chosen : chosen?.typed);
}

/** @type {(concepts: Concepts, start?: import("../../lib/wording.js").Feature) => {range: HTMLSelectElement, fields: HTMLElement[], sides: () => Phrase}} */
export function sideFields(concepts, start) {
  const [domain, range] = [
    conceptMenu(concepts, start?.domain[0]),
    conceptMenu(concepts, start?.range[0], PLAIN_VALUES),
  ];
  const side = (/** @type {HTMLSelectElement} */ { value }) => (value ? typed(value) : say`_`);
  const plain = () => [null, say`number`, say`date`, say`text`, say`name`][range.selectedIndex];
  const fields = [field("Who has it", domain), field("Its value is", range)];
  return { range, fields, sides: () => say`${side(domain)} -> ${plain() ?? side(range)}` };
}

/** @param {Concepts} concepts */
export function additions(concepts) {
  const concept = () => {
    const parent = conceptMenu(concepts);
    askFor("concept", [field("It is a kind of", parent)], (own) =>
      parent.value ? say`concept ${own} < ${typed(parent.value)}.` : say`concept ${own}.`,
    );
  };
  const feature = () => {
    const { range, fields, sides } = sideFields(concepts);
    const [single, open] = [
      h("input", { type: "checkbox", checked: true }),
      h("input", { type: "checkbox", checked: true }),
    ];
    // A measure has one value, while a link to other objects often has several.
    range.onchange = () => (single.checked = range.selectedIndex <= PLAIN_VALUES.length);
    single.onchange = () => (range.onchange = null);
    const qualities = [
      choice(single, "Each has only one value", h("small", "", "A new value then replaces the old one.")),
      choice(
        open,
        "Ask for it when it is missing",
        h("small", "", "Otherwise a missing value means that there is none."),
      ),
    ];
    askFor(
      "feature",
      [...fields, ...qualities],
      (own) => say`feature ${own}: ${sides()}${single.checked && say` single`}${open.checked && say` open`}.`,
    );
  };
  const scenario = () => askFor("scenario", [], (own) => say`scenario ${own}.`);
  return (
    mayTeach() &&
    h("div", "row", action("New concept", concept), action("New feature", feature), action("New scenario", scenario))
  );
}

/** @type {(kind: string, fields: HTMLElement[], statement: (name: Phrase) => Phrase) => void} */
function askFor(kind, fields, statement) {
  const input = h("input", { required: true, pattern: ".*\\S.*" });
  const add = async () => {
    await checkNewName(input.value);
    await change(statement(name(joined(input.value))), `The ${kind} is ready to use.`);
  };
  openDialog(`New ${kind}`, form(add, field("Name", input), fields, h("div", "", submit("Add"))));
  input.focus();
}
