// Gives an object a value.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { refresh } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { isSame } from "../../lib/terms.js";
import { featureNamed } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { field, form, select } from "../../ui/controls.js";
import { valuePicker } from "../../ui/pickers.js";

/** @import { Atom, Value } from "../../lib/terms.js" */

const MOST_FACTS = 10_000;

/** The feature that was last given a value, as the next value is often for the same. */
let lastFeature = "";

/** @type {(chosen: Value, features: import("../../lib/wording.js").Feature[]) => HTMLElement} */
export function valueForm(chosen, features) {
  const options = features.map((one) => [one.feature.typed, one.feature.words]);
  const feature = select(options, lastFeature);
  const current = () => features[feature.selectedIndex].feature;
  const picker = valuePicker(current);
  picker.input.required = true;
  const add = async () => {
    lastFeature = feature.value;
    await setValue(current(), chosen, await picker.value());
  };
  const fields = h(
    "div",
    "form-row",
    field("Feature", feature),
    field("Value", picker.element),
    h("button", { "data-focus": "Add" }, "Add"),
  );
  return form(add, fields);
}

/**
 * A value takes the place of “none”, and of a single feature's earlier one.
 * @type {(feature: Value, object: Value, value: import("../../lib/statement.js").Phrase | null) => Promise<void>}
 */
async function setValue(feature, object, value) {
  if (!value) throw new Error("Give a value.");
  const isSingle = featureNamed(feature)?.qualities.includes("single");
  /** @type {{fact: Atom}[]} */
  const facts = (await ask(say`facts ${typed(object)} top ${MOST_FACTS}.`)).rows;
  const earlier = facts
    .map((row) => row.fact)
    .filter((fact) => isSame(fact.name, feature) && isSame(fact.arguments[0], object))
    .filter((fact) => fact.kind === "absence" || isSingle);
  const retractions = earlier.map((fact) => say`retract ${typed(fact)}. `);
  const replies = await run(say`${list(retractions, say``)}${typed(feature)}(${typed(object)}, ${value}).`);
  const replaced = earlier.map((fact) => fact.arguments[1]?.words ?? "“none”").join(", ");
  report(replies, replaced ? `Saved, in place of ${replaced}.` : "Saved.");
  await refresh();
}
