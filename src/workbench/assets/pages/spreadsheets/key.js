// The field for the column that names a table's rows. Rows that are named by position take one another's
// verdicts when the file changes, so it is filled in wherever the column is plain.

import { run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say } from "../../lib/statement.js";
import { field } from "../../ui/controls.js";

/** @import { Phrase } from "../../lib/statement.js" */
/**
 * @typedef {object} Upload What the other fields say.
 * @property {File | undefined} file
 * @property {Phrase | null} reading Its `import`, without a key.
 * @property {{key: string | null} | undefined} earlier The table that it replaces.
 * @property {string | null | undefined} usual The key of the table that it joins.
 */

export const KEY_LABEL = "Column that names the rows";

/** @param {() => Upload} upload */
export function keyField(upload) {
  let [isTouched, turns] = [false, 0];
  const input = h("input", { placeholder: "such as: id", oninput: () => (isTouched = true) });
  const suggest = async () => {
    const [turn, { file, reading, earlier, usual }] = [++turns, upload()];
    const key = earlier ? earlier.key : (usual ?? (file && !isTouched ? await plainKey(file, reading) : null));
    if (turn === turns && !isTouched) input.value = key ?? "";
  };
  return {
    element: field(KEY_LABEL, input, "Otherwise “id”, or the row’s position."),
    suggest,
    /** A file that needs options can be looked into only once they are given. */
    async value() {
      if (!input.value) await suggest();
      return input.value.trim();
    },
  };
}

/** @type {(file: File, reading: Phrase | null) => Promise<string | undefined>} */
async function plainKey(file, reading) {
  // Uploading will tell what is wrong with the file.
  const replies = await run(say`identifiers ${reading}.`, { files: [file] }).catch(() => []);
  return replies[0]?.rows[0]?.column;
}
