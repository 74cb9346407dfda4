// Sends files to be read. If one contradicts values that were given by hand, offers to take the file's.

import { currentScenario, isMistake, run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { list, name, say, typed } from "../lib/statement.js";
import { spaced } from "../lib/terms.js";
import { counted } from "../lib/wording.js";
import { askFirst } from "./confirm.js";
import { pagedTable } from "./table.js";

/** @import { Atom } from "../lib/terms.js" */
/** @import { Phrase } from "../lib/statement.js" */
/** @typedef {{given: Atom, instead: Atom, scenario: string}} Clash */

/**
 * @param {File[]} files
 * @param {Phrase[]} readings Each an `import` or `load`, without its full stop.
 * @param {(replies: import("../lib/api.js").Reply<unknown>[]) => Promise<void>} finish
 */
export async function readFiles(files, readings, finish) {
  const each = (/** @type {Phrase | null} */ opening) =>
    list(
      readings.map((reading) => say`${opening}${reading}.`),
      say` `,
    );
  const read = (/** @type {Clash[]} */ clashes) => run(say`${retractions(clashes)}${each(null)}`, { files });
  try {
    return await finish(await read([]));
  } catch (error) {
    if (!isMistake(error)) throw error;
    // Any other fault of the file is told by the refusal itself.
    const replies = await run(each(say`clashes `), { files }).catch(() => []);
    /** @type {Clash[]} */
    const clashes = replies.flatMap((reply) => reply.rows);
    if (clashes.length === 0) throw error;
    const lead = `The file contradicts ${counted(clashes.length, "value")} given by hand. Nothing has changed yet.`;
    const question = {
      title: "The file says otherwise",
      losses: [h("p", "", lead), clashTable(clashes)],
      yes: "Take the file’s values",
    };
    return askFirst(question, async () => finish(await read(clashes)));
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
      ["Given by hand", (row) => valueOf(row.given)],
      ["In the file", (row) => h("strong", "", valueOf(row.instead))],
    ],
    { size: 8 },
  );
}
