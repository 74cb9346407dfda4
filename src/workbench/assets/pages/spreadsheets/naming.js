// The fields for what a table's rows are, and for the column that names them. Rows that are named by position take
// one another's verdicts when the file changes, and a table of its own shares nothing with last month's. So both are
// filled in wherever they are plain.

import { isMistake, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { field } from "../../ui/controls.js";
import { effectsOf } from "../../ui/reading.js";

/** @import { Phrase } from "../../lib/statement.js" */

export const KEY_LABEL = "Column that names the rows";

/**
 * @param {() => File | undefined} chosenFile
 * @param {(file: File, concept: string) => Phrase} reading Its `import`, without a key.
 */
export function namingFields(chosenFile, reading) {
  /** @type {Set<EventTarget | null>} */
  const touched = new Set();
  const oninput = (/** @type {Event} */ { target }) => touched.add(target);
  const concept = h("input", { placeholder: "such as: applicant", oninput, onchange: () => suggest() });
  const key = h("input", { placeholder: "such as: id", oninput });
  /** @type {{file?: File, options?: string}} */
  let last = {};
  const lookInto = async () => {
    const file = chosenFile();
    const options = file && JSON.stringify(reading(file, touched.has(concept) ? concept.value : ""));
    if (!file || (file === last.file && options === last.options)) return;
    last = { file, options };
    const isOpen = (/** @type {HTMLInputElement} */ input) => !touched.has(input) && file === chosenFile();
    const similar = isOpen(concept) && (await similarTable(file, reading(file, "")));
    if (isOpen(concept)) concept.value = similar || "";
    // Uploading will tell what is wrong with the file.
    const replies = isOpen(key)
      ? await run(say`identifiers ${reading(file, joined(concept.value))}.`, { files: [file] }).catch(() => [])
      : [];
    if (isOpen(key)) key.value = replies[0]?.rows[0]?.column ?? "";
  };
  let looking = Promise.resolve();
  const suggest = () => (looking = looking.then(lookInto));
  return {
    fields: [
      field("Each row is a", concept, "Otherwise named after the file."),
      field(KEY_LABEL, key, "Otherwise “id”, or the row’s position."),
    ],
    suggest,
    /** They follow the options, such as the sheet, which may have been given since. */
    async values() {
      await suggest();
      return { concept: joined(concept.value), key: key.value.trim() };
    },
  };
}

/** @type {(file: File, reading: Phrase) => Promise<string | undefined>} */
async function similarTable(file, reading) {
  try {
    const effects = await effectsOf([file], [reading]);
    return effects.filter(({ kind }) => kind === "similar").sort((a, b) => b.count - a.count)[0]?.name?.text;
  } catch (error) {
    return isMistake(error) && error.reason.code === "table_key_of_another"
      ? error.reason.fields.other.text
      : undefined;
  }
}
