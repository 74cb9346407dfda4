// Fields for an object, for a feature's value, and for a task with its objects.

import { ask, run, valuesSpelled } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { name, say, text, typed } from "../lib/statement.js";
import { isSame, spaced, words } from "../lib/terms.js";
import { featureNamed } from "../lib/wording.js";
import { combobox, folded } from "./combobox.js";
import { field, select } from "./controls.js";

/** @import { Atom, Value } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */
/** @import { Task } from "../lib/wording.js" */
/** @import { Suggestion } from "./combobox.js" */

const SUGGESTED = 30;

/** Such as `1,200` or `3,5`, which may be read in two ways. */
const GROUPED_NUMBER = /^-?\d+(,\d+)+(\.\d+)?$/;

/**
 * Objects of `concept` come first, and alone until something is typed.
 * @param {string} like
 * @param {Value | null} [concept]
 * @returns {Promise<Suggestion[]>}
 */
export async function findObjects(like, concept) {
  const search = say`like ${text(like)} top ${SUGGESTED}`;
  const replies = await run(
    say`${concept ? say`objects in ${typed(concept)} ${search}. ` : null}objects ${search}. objects within ${text(like)}.`,
  );
  /** @type {{object: Value, concepts: Value[]}[][]} */
  const found = replies.map((reply) => reply.rows);
  const exact = (found.pop() ?? []).filter((row) => folded(words(row.object)) === folded(like));
  const rows = !like && found[0].length ? found[0] : [...exact, ...found.flat()];
  return unique(rows.map((row) => ({ value: row.object, note: row.concepts.map(words).join(", ") })));
}

/** @param {{concept?: Value | null, value?: Value | null, placeholder?: string}} options */
export function objectPicker({ concept, ...options }) {
  const box = combobox((like) => findObjects(like, concept), options);
  return {
    ...box,
    /** Null if the field is blank. */
    async object() {
      const [spelled, known] = [box.input.value.trim(), await box.known()];
      if (known || !spelled) return known;
      if (kindSpelled(spelled) !== "name") return (await valuesSpelled([spelled]))[0];
      throw new Error(`Nothing is known of “${spelled}” in this scenario. Pick one of the suggestions.`);
    },
  };
}

/**
 * A value of the kind that the feature is declared with or has elsewhere, so that `1,200` never becomes a name among numbers.
 * @param {() => Value | null} feature Null while it is new.
 * @param {Value[]} [likely]
 */
export function valuePicker(feature, likely = []) {
  /** @type {Map<string, Value[]>} */
  const seen = new Map();
  const usual = async () => {
    const current = feature();
    if (current && !seen.has(current.typed)) seen.set(current.typed, await someValues(current));
    return seen.get(current?.typed ?? "") ?? [];
  };
  const range = () => featureNamed(feature())?.range ?? [];
  const declaredKind = () => range().find((one) => typeof one === "string");
  const declaredConcept = () => range().find((one) => typeof one !== "string");
  const box = combobox(async (like) => {
    if (declaredKind() && declaredKind() !== "name") return [];
    const own = [...likely, ...(await usual())];
    if (own.length > 0 && own.every((value) => value.kind !== "name")) return [];
    const fitting = own.filter((value) => folded(words(value)).includes(folded(like))).map((value) => ({ value }));
    return unique([
      ...fitting.slice(0, SUGGESTED),
      ...(like || !own.length ? await findObjects(like, declaredConcept()) : []),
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
      const kinds = new Set((await usual()).map((value) => value.kind));
      const [usualKind] = kinds.size === 1 ? kinds : [];
      const only = declaredKind() ?? usualKind ?? (GROUPED_NUMBER.test(spelled) ? "number" : undefined);
      if (only === "text") return text(spelled);
      if (only === "name") return name(spelled);
      if (only && only !== kindSpelled(spelled)) {
        throw new Error(`“${spelled}” is no ${only}; write one like ${only === "date" ? "2024-03-01" : "1200.50"}.`);
      }
      return /^-?0\d/.test(spelled) || kindSpelled(spelled) === "name" ? name(spelled) : typed(spelled);
    },
  };
}

/**
 * @param {string} label
 * @param {Task[]} tasks
 * @param {{head?: string | null, objects?: (Value | null)[], placeholder?: string}} [start]
 */
export function taskPicker(label, tasks, { head, objects = [], placeholder } = {}) {
  const wording = (/** @type {Task} */ { text }) =>
    text.parts.map((part) =>
      typeof part === "string" ? part : part.kind === "variable" ? `[${labelOf(part)}]` : part.words,
    );
  const options = tasks.map((task) => [task.name.typed, wording(task).join("")]);
  const menu = select(options, head, { onchange: () => showObjects([]) });
  const fields = h("div", "objects");
  /** @type {ReturnType<typeof objectPicker>[]} */
  let pickers = [];
  const showObjects = (/** @type {(Value | null)[]} */ values) => {
    const task = tasks[menu.selectedIndex];
    pickers = task.takes.map((concept, index) => objectPicker({ concept, value: values[index] || null, placeholder }));
    const names = task.form.arguments.map(labelOf);
    const labelled = pickers.map((picker, index) => field(names[index], picker.element));
    fill(fields, labelled);
  };
  showObjects(objects);
  return {
    element: h("div", { class: "task-picker", role: "group", "aria-label": label }, field(label, menu), fields),
    chosen: async () => ({
      head: tasks[menu.selectedIndex].name,
      objects: await Promise.all(pickers.map((picker) => picker.object())),
    }),
  };
}

/** @param {Value} feature */
async function someValues(feature) {
  /** @type {{fact: Atom}[]} */
  const rows = (await ask(say`facts ${typed(feature)} top 500.`)).rows;
  return rows.flatMap(({ fact }) =>
    isSame(fact.name, feature) && fact.arguments.length === 2 ? fact.arguments[1] : [],
  );
}

/** @param {string} entry What a person has typed into a field. */
function kindSpelled(entry) {
  const isDate = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-][\d:]+)?)?$/.test(entry);
  return /^-?\d+(\.\d+)?$/.test(entry) ? "number" : isDate ? "date" : "name";
}

/** @type {(parameter: Value) => string} */
const labelOf = ({ text }) => (text.length > 2 ? spaced(text.slice(1)) : "object");

/** @param {Suggestion[]} suggestions */
function unique(suggestions) {
  return [...new Map(suggestions.map((one) => [one.value.typed, one])).values()];
}
