// Fields for an object, for a feature's value, and for a task with its objects.

import { ask, run, valuesSpelled } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { NUMERAL, localNumber, readNumber } from "../lib/numbers.js";
import { name, say, text, typed } from "../lib/statement.js";
import { folded, has, isSame, words } from "../lib/terms.js";
import { featureNamed, placeName, withPlaces } from "../lib/wording.js";
import { combobox } from "./combobox.js";
import { choose } from "./confirm.js";
import { field, select } from "./controls.js";

/** @import { Atom, Value } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */
/** @import { Task } from "../lib/wording.js" */
/** @import { Suggestion } from "./combobox.js" */

const SUGGESTED = 30;

/** A feature with more different values than this is not one of categories. */
const CATEGORIES = 24;

/** @typedef {{value: Phrase, first: Phrase}} Answer `first` is what to state before the value can be given. */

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
  const fitting = concept ? found[0].filter((row) => folded(words(row.object)) === folded(like)) : [];
  const rows = !like && found[0].length ? found[0] : [...fitting, ...exact, ...found.flat()];
  return unique(rows.map((row) => ({ value: row.object, note: row.concepts.map(words).join(", ") })));
}

/**
 * The number or date that a person has typed.
 * @type {(entry: string, kind: string) => Phrase}
 */
export function measure(entry, kind) {
  const spelled = kind === "number" ? readNumber(entry) : kindSpelled(entry) === "date" ? entry : null;
  if (spelled) return typed(spelled);
  const fault = kind === "number" && NUMERAL.test(entry) ? "can be read in two ways" : `is no ${kind}`;
  throw new Error(
    `“${entry}” ${fault}; write one like ${kind === "date" ? "2024-03-01" : `25000 or ${localNumber("12.5")}`}.`,
  );
}

/**
 * Asks before a value that may be a slip: a new category, a new object, or an object of another kind.
 * @param {Value} feature
 * @param {Phrase} value
 * @param {{spelled: string, known: Value | null, usual: Value[]}} entry
 * @returns {Promise<Phrase>} What to state first.
 */
async function admit(feature, value, { spelled, known, usual }) {
  if (has(usual, known) && known) return say``;
  const conceptsOf = async (/** @type {Value} */ object) => {
    /** @type {{object: Value, concepts: Value[]}[]} */
    const rows = (await ask(say`objects within ${text(object.words)}.`)).rows;
    return rows.find((row) => isSame(row.object, object))?.concepts ?? [];
  };
  const declared = featureNamed(feature)?.range.find((one) => typeof one !== "string");
  const concept = declared ?? (known || !usual[0] ? undefined : (await conceptsOf(usual[0]))[0]);
  if (!concept) {
    const categories = [...new Set(usual.map(words))];
    if (categories.length > CATEGORIES || categories.length * 3 > usual.length || !usual[0]) return say``;
    const content = [h("p", "", `So far, “${words(feature)}” is ${categories.join(", ")}.`)];
    return choose({ title: `“${spelled}” is a new value`, content, answers: ["Use it"] }).then(() => say``);
  }
  const membership = say`${typed(concept)}(${value})`;
  if ((await ask(say`?- ${membership}.`)).rows.length > 0) return say``;
  const kinds = known ? (await conceptsOf(known)).map(words).join(", ") : "";
  const state = known
    ? `${spelled} is no “${words(concept)}”${kinds && `, but “${kinds}”`}.`
    : `Nothing is known of “${spelled}”.`;
  await choose({
    title: known ? `Is ${spelled} a “${words(concept)}” too?` : `Add a new “${words(concept)}”?`,
    content: [h("p", "", `${state} A value of “${words(feature)}” must be a “${words(concept)}”.`)],
    answers: [known ? "Make it one" : "Add it"],
  });
  return say`${membership}. `;
}

/** @param {{concept?: Value | null, value?: Value | string | null, placeholder?: string}} options */
export function objectPicker({ concept, ...options }) {
  const box = combobox((like) => findObjects(like, concept), options);
  return {
    ...box,
    /** Null if the field is blank. */
    async object() {
      const [spelled, known] = [box.input.value.trim(), await box.known()];
      if (known || !spelled) return known;
      if (kindSpelled(spelled) !== "name") return (await valuesSpelled([readNumber(spelled) ?? spelled]))[0];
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
  /** @returns {Promise<Answer | null>} Null if the field is blank. */
  async function answer(asks = true) {
    const [spelled, current] = [box.input.value.trim(), feature()];
    if (!spelled) return null;
    const [known, values] = [await box.known(), await usual()];
    const kinds = new Set(values.map((value) => value.kind));
    const looksLike =
      NUMERAL.test(spelled) && !/^-?0\d/.test(spelled) ? "number" : kindSpelled(spelled) === "date" ? "date" : "name";
    const kind = known?.kind ?? declaredKind() ?? (kinds.size === 1 ? values[0].kind : looksLike);
    const value = known
      ? typed(known)
      : kind === "name"
        ? name(spelled)
        : kind === "text"
          ? text(spelled)
          : measure(spelled, kind);
    const isChecked = asks && kind === "name" && current;
    return { value, first: isChecked ? await admit(current, value, { spelled, known, usual: values }) : say`` };
  }
  return { ...box, answer };
}

/**
 * @param {string} label
 * @param {Task[]} tasks
 * @param {{head?: string | null, objects?: (Value | string | null)[], placeholder?: string}} [start] A string is half typed.
 */
export function taskPicker(label, tasks, { head, objects = [], placeholder } = {}) {
  const options = tasks.map((task) => [task.name.typed, withPlaces(task.text)]);
  const menu = select(options, head, { onchange: () => showObjects([]) });
  const fields = h("div", "objects");
  /** @type {ReturnType<typeof objectPicker>[]} */
  let pickers = [];
  const showObjects = (/** @type {typeof objects} */ values) => {
    const task = tasks[menu.selectedIndex];
    pickers = task.takes.map((concept, index) => objectPicker({ concept, value: values[index] || null, placeholder }));
    const names = task.form.arguments.map(placeName);
    const labelled = pickers.map((picker, index) => field(names[index], picker.element));
    fill(fields, labelled);
  };
  showObjects(objects);
  return {
    element: h("div", { class: "task-picker", role: "group", "aria-label": label }, field(label, menu), fields),
    chosen: async () => ({
      task: tasks[menu.selectedIndex],
      objects: await Promise.all(pickers.map((picker) => picker.object())),
    }),
    /** What another picker can start from. */
    draft: () => ({ head: menu.value, objects: pickers.map((picker) => picker.entry()) }),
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
  return isDate ? "date" : NUMERAL.test(entry) ? "number" : "name";
}

/** @param {Suggestion[]} suggestions */
function unique(suggestions) {
  return [...new Map(suggestions.map((one) => [one.value.typed, one])).values()];
}
