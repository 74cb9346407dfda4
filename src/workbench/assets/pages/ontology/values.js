// Gives an object a value.

import { ask, isMistake, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { refresh } from "../../lib/router.js";
import { list, say, typed } from "../../lib/statement.js";
import { split, words } from "../../lib/terms.js";
import { featureNamed } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { field, form, select } from "../../ui/controls.js";
import { valuePicker } from "../../ui/pickers.js";

const MOST_FACTS = 10_000;

/** The feature that was last given a value, as the next value is often for the same. */
let lastFeature = "";

/** @type {(chosen: string, features: import("../../lib/wording.js").Feature[]) => HTMLElement} */
export function valueForm(chosen, features) {
  const options = features.map((one) => [one.typed, words(one.typed)]);
  const feature = select(options, lastFeature);
  const picker = valuePicker(() => feature.value);
  picker.input.required = true;
  const add = async () => setValue((lastFeature = feature.value), chosen, await picker.value());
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
 * @type {(feature: string, object: string, value: import("../../lib/statement.js").Phrase | null) => Promise<void>}
 */
async function setValue(feature, object, value) {
  if (!value) throw new Error("Give a value.");
  const isSingle = featureNamed(feature)?.qualities.includes("single");
  /** @type {{fact: string}[]} */
  const facts = (await ask(say`facts ${typed(object)} top ${MOST_FACTS}.`)).rows;
  const earlier = facts
    .map((row) => split(row.fact)[0])
    .filter(({ sign, head, values }) => head === feature && values[0] === object && (sign || isSingle));
  const retractions = earlier.map(({ printed }) => say`retract ${typed(printed)}. `);
  const replies = await run(say`${list(retractions, say``)}${typed(feature)}(${typed(object)}, ${value}).`).catch(
    (error) => {
      throw isMistake(error) ? new Error(inPlainWords(error.message, feature)) : error;
    },
  );
  const replaced = earlier.map(({ sign, values }) => (sign ? "“none”" : words(values[1]))).join(", ");
  report(replies, replaced ? `Saved, in place of ${replaced}.` : "Saved.");
  await refresh();
}

/** @type {(refusal: string, feature: string) => string} */
function inPlainWords(refusal, feature) {
  if (refusal.includes("`scenario shared.`") && refusal.includes("retract")) {
    return "Its present value holds in every scenario. To change it, choose “Shared facts” in the sidebar.";
  }
  const [lacking] = split(/it needs `([^`]+)`/.exec(refusal)?.[1] ?? "");
  if (!lacking) return refusal;
  return `For “${words(feature)}”, ${words(lacking.values[0])} must first be added to the concept “${words(lacking.head)}”.`;
}
