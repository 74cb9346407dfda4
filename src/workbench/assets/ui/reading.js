// Sends files to be read, once the user has seen what that would remove or overrule.

import { isMistake, run, write } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { currentScenario } from "../lib/session.js";
import { list, name, say, typed } from "../lib/statement.js";
import { spaced, words } from "../lib/terms.js";
import { counted, fileName } from "../lib/wording.js";
import { choose } from "./confirm.js";
import { prose } from "./prose.js";
import { pagedTable } from "./table.js";

/** @import { Atom, Cell, Value } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */
/** @typedef {{given: Atom, instead: Atom, scenario: string, source: string | null}} Clash */
/** @typedef {{kind: string, name: Value | null, count: number, examples: Cell[], file: string | null}} Effect */

/**
 * Each kind of row of `preview` that is worth telling, the gravest first.
 * @type {Record<string, (count: number, name: string) => string>}
 */
const EFFECTS = {
  decisions: (count, name) => `removes ${counted(count, "past decision")} on “${name}”`,
  removed: (count, name) => `removes ${counted(count, "object")} of “${name}”`,
  blanked: (count, name) => `removes ${counted(count, "value")} of “${name}”`,
  facts: (count) => `removes ${counted(count, "other fact")}`,
  declarations: (count) => `removes ${counted(count, "declaration")}`,
  changed: (count, name) => `changes ${counted(count, "value")} of “${name}”`,
  added: (count, name) => `adds ${counted(count, "object")} of “${name}”`,
};

/** @type {(opening: Phrase | null, readings: Phrase[]) => Phrase} */
const each = (opening, readings) =>
  list(
    readings.map((reading) => say`${opening}${reading}.`),
    say` `,
  );

/** @type {(files: File[], readings: Phrase[]) => Promise<Effect[]>} */
export const effectsOf = async (files, readings) =>
  (await run(each(say`preview `, readings), { files })).flatMap(({ rows }) => rows);

/** @type {(effects: Effect[]) => boolean} */
export const losesAnything = (effects) => effects.some(({ kind }) => kind in EFFECTS && kind !== "added");

/** @param {Effect[]} effects */
export function effectList(effects) {
  const line = (/** @type {Effect} */ { kind, name, count, examples }) =>
    h(
      "li",
      { class: kind === "decisions" && "grave" },
      `It ${EFFECTS[kind](count, name ? words(name) : "")}.`,
      h(
        "small",
        "",
        prose(examples.flatMap((one, index) => [index ? ", " : "", one])),
        count > examples.length && ", …",
      ),
    );
  const told = Object.keys(EFFECTS).flatMap((kind) => effects.filter((effect) => effect.kind === kind));
  return h("ul", "lines", told.map(line));
}

/**
 * If a file contradicts values that were given by hand or by another file, offers to take the file's.
 * @param {File[]} files
 * @param {Phrase[]} readings Each an `import` or `load`, without its full stop.
 */
export async function readFiles(files, readings) {
  const read = (/** @type {Clash[]} */ clashes) =>
    write(say`${retractions(clashes)}${each(null, readings)}`, { files });
  try {
    return await read([]);
  } catch (error) {
    if (!isMistake(error)) throw error;
    // Any other fault of the file is told by the refusal itself.
    const replies = await run(each(say`clashes `, readings), { files }).catch(() => []);
    /** @type {Clash[]} */
    const clashes = replies.flatMap((reply) => reply.rows);
    if (clashes.length === 0) throw error;
    const lead = `The file contradicts ${counted(clashes.length, "value")}. Nothing has changed yet.`;
    const content = [h("p", "", lead), clashTable(clashes)];
    await choose({ title: "The file says otherwise", content, answers: ["Take the file’s values"] });
    return read(clashes);
  }
}

/**
 * A fact is retracted in the scenario where it was given.
 * @param {Clash[]} clashes
 */
function retractions(clashes) {
  const own = say`scenario ${name(currentScenario())}. `;
  const retraction = (/** @type {Clash} */ { given, scenario }) =>
    scenario === currentScenario()
      ? say`retract ${typed(given)}. `
      : say`scenario ${name(scenario)}. retract ${typed(given)}. ${own}`;
  return list(clashes.map(retraction), say``);
}

/** @param {Clash[]} clashes */
function clashTable(clashes) {
  const valueOf = (/** @type {Atom} */ fact) =>
    fact.kind === "absence" ? h("em", "", "none") : (fact.arguments[1]?.words ?? "yes");
  const place = (/** @type {Clash} */ { scenario }) => scenario !== "shared" && h("small", "", spaced(scenario));
  return pagedTable(
    clashes,
    [
      ["Object", (row) => [row.given.arguments[0].words, place(row)]],
      ["Feature", (row) => row.given.name.words],
      [
        "Now",
        (row) => [valueOf(row.given), h("small", "", row.source ? `from ${fileName(row.source)}` : "given by hand")],
      ],
      ["In the file", (row) => h("strong", "", valueOf(row.instead))],
    ],
    { size: 8 },
  );
}
