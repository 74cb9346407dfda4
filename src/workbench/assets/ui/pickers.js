// Fields for an object, for a feature's value, and for a task with its objects.

import { ask, run } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { name, say, text, typed } from "../lib/statement.js";
import { kindOf, split, words } from "../lib/terms.js";
import { VARIABLE, featureNamed, headOf, parametersOf } from "../lib/wording.js";
import { combobox, folded } from "./combobox.js";
import { field, select } from "./controls.js";

/** @import { Phrase } from "../lib/statement.js" */
/** @import { Task } from "../lib/wording.js" */
/** @import { Suggestion } from "./combobox.js" */

const SUGGESTED = 30;
const KINDS = ["number", "date", "text", "name"];

/** Such as `1,200` or `3,5`, which may be read in two ways. */
const GROUPED_NUMBER = /^-?\d+(,\d+)+(\.\d+)?$/;

/**
 * Objects of `concept` come first, and alone until something is typed.
 * @param {string} like
 * @param {string | null} [concept]
 * @returns {Promise<Suggestion[]>}
 */
export async function findObjects(like, concept) {
  const search = say`like ${text(like)} top ${SUGGESTED}`;
  const replies = await run(
    say`${concept ? say`objects in ${typed(concept)} ${search}. ` : null}objects ${search}. objects within ${text(like)}.`,
  );
  /** @type {{object: string, concepts: string[]}[][]} */
  const found = replies.map((reply) => reply.rows);
  const exact = (found.pop() ?? []).filter((row) => folded(words(row.object)) === folded(like));
  const rows = !like && found[0].length ? found[0] : [...exact, ...found.flat()];
  return distinct(rows.map((row) => ({ value: row.object, note: row.concepts.map(words).join(", ") })));
}

/** @param {{concept?: string | null, value?: string | null, placeholder?: string}} options */
export function objectPicker({ concept, ...options }) {
  const box = combobox((like) => findObjects(like, concept), options);
  return {
    ...box,
    /** The object as it would be typed; null if the field is blank. */
    async object() {
      const [spelled, known] = [box.input.value.trim(), await box.known()];
      if (known || !spelled) return known;
      if (kindOf(spelled) === "number" || kindOf(spelled) === "date") return spelled;
      throw new Error(`Nothing is known of “${spelled}” in this scenario. Pick one of the suggestions.`);
    },
  };
}

/**
 * A value of the kind that the feature is declared with or has elsewhere, so that `1,200` never becomes a name among numbers.
 * @param {() => string | null} feature As it would be typed; null while it is new.
 * @param {string[]} [likely]
 */
export function valuePicker(feature, likely = []) {
  /** @type {Map<string | null, string[]>} */
  const seen = new Map([[null, []]]);
  const usual = async () => {
    const current = feature();
    if (current && !seen.has(current)) seen.set(current, await someValues(current));
    return seen.get(current) ?? [];
  };
  const range = () => featureNamed(feature() ?? "")?.range ?? [];
  const declaredKind = () => range().find((one) => KINDS.includes(one));
  const box = combobox(async (like) => {
    if (declaredKind() && declaredKind() !== "name") return [];
    const own = [...likely, ...(await usual())];
    if (own.length > 0 && own.every((value) => kindOf(value) !== "name")) return [];
    const fitting = own.filter((value) => folded(words(value)).includes(folded(like))).map((value) => ({ value }));
    return distinct([
      ...fitting.slice(0, SUGGESTED),
      ...(like || !own.length ? await findObjects(like, declaredKind() ? null : range()[0]) : []),
    ]);
  });
  return {
    ...box,
    /** @returns {Promise<Phrase | null>} Null if the field is blank. */
    async value() {
      const spelled = box.input.value.trim();
      if (!spelled) return null;
      const known = await box.known();
      if (known) return typed(known);
      const kinds = new Set((await usual()).map(kindOf));
      const [usualKind] = kinds.size === 1 ? kinds : [];
      const only = declaredKind() ?? usualKind ?? (GROUPED_NUMBER.test(spelled) ? "number" : undefined);
      if (only === "text") return text(spelled);
      if (only === "name") return name(spelled);
      if (only && only !== kindOf(spelled)) {
        throw new Error(`“${spelled}” is no ${only}; write one like ${only === "date" ? "2024-03-01" : "1200.50"}.`);
      }
      return /^-?0\d/.test(spelled) || ["name", "text"].includes(kindOf(spelled)) ? name(spelled) : typed(spelled);
    },
  };
}

/**
 * @param {string} label
 * @param {Task[]} tasks
 * @param {{head?: string | null, objects?: string[], placeholder?: string}} [start]
 */
export function taskPicker(label, tasks, { head, objects = [], placeholder } = {}) {
  const options = tasks.map((task) => [headOf(task), task.text.replace(VARIABLE, (one) => `[${labelOf(one)}]`)]);
  const menu = select(options, head, { onchange: () => showObjects([]) });
  const fields = h("div", "objects");
  /** @type {ReturnType<typeof objectPicker>[]} */
  let pickers = [];
  const showObjects = (/** @type {string[]} */ values) => {
    const task = tasks[menu.selectedIndex];
    pickers = task.takes.map((concept, index) => objectPicker({ concept, value: values[index] || null, placeholder }));
    const names = parametersOf(task).map(labelOf);
    const labelled = pickers.map((picker, index) => field(names[index], picker.element));
    fill(fields, labelled);
  };
  showObjects(objects);
  return {
    element: h("div", { class: "task-picker", role: "group", "aria-label": label }, field(label, menu), fields),
    chosen: async () => ({ head: menu.value, objects: await Promise.all(pickers.map((picker) => picker.object())) }),
  };
}

/** @param {string} feature */
async function someValues(feature) {
  /** @type {{fact: string}[]} */
  const rows = (await ask(say`facts ${typed(feature)} top 500.`)).rows;
  const atoms = rows.map((row) => split(row.fact)[0]);
  return atoms.filter((atom) => atom.head === feature && atom.values.length === 2).map((atom) => atom.values[1]);
}

/** @type {(parameter: string) => string} */
const labelOf = (parameter) => (parameter.length > 2 ? words(parameter.slice(1)) : "object");

/** @param {Suggestion[]} suggestions */
function distinct(suggestions) {
  return [...new Map(suggestions.map((one) => [one.value, one])).values()];
}
