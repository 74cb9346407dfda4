// Keeps a new name from being one that is taken, or its twin.

import { run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { name, say, text, typed } from "../lib/statement.js";
import { folded, joined, spaced, words } from "../lib/terms.js";
import { choose } from "./confirm.js";

/** @import { Value } from "../lib/terms.js" */

/**
 * For a concept, feature or scenario. Declaring one again would change what is there.
 * @param {string} entry
 * @param {string} [own] The name that it is to replace.
 */
export async function checkNewName(entry, own) {
  const [concepts, features, scenarios] = (await run(say`concepts. features. scenarios.`)).map(({ rows }) => rows);
  const taken = [
    ...concepts.map((row) => ["concept", row.concept.text]),
    ...features.map((row) => ["feature", row.feature.text]),
    ...scenarios.map((row) => ["scenario", row.scenario]),
  ].find(([, other]) => other !== own && folded(other) === folded(joined(entry)));
  if (taken) throw new Error(`There is a ${taken[0]} “${spaced(taken[1])}” already. Choose another name.`);
}

/**
 * The object that a person means by a name: a new one, or after a question the one that is there.
 * @param {string} entry
 */
export async function objectNamed(entry) {
  /** @type {{object: Value, concepts: Value[]}[]} */
  const rows = (await run(say`objects within ${text(entry)}.`))[0].rows;
  const twin = rows.find(({ object }) => [object.text, object.words].map(folded).includes(folded(entry)));
  if (!twin) return name(entry);
  const kinds = twin.concepts.map(words).join(", ");
  const answers = ["It is that one", ...(twin.object.text === entry ? [] : ["It is another"])];
  const content = [h("p", "", `There is “${twin.object.words}” already${kinds && `, as “${kinds}”`}.`)];
  return (await choose({ title: "Is it the same object?", content, answers })) === 0 ? typed(twin.object) : name(entry);
}
