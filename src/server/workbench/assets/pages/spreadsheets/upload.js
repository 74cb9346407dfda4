// Uploads a table. When the file can be read in two ways, the refusal opens the options that settle it.

import { Refusal, ask, exampleFile, run } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { list, name, say, text } from "../../lib/statement.js";
import { bare, joined } from "../../lib/terms.js";
import { fileName } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { errorBox } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { importOptions } from "./options.js";

const EXAMPLE = ["last-year.csv", "this-month.csv"];
const ACCEPTED = ".csv,.tsv,.tab,.txt,.xlsx,.xlsm,.json,.jsonl,.ndjson";

/**
 * @param {string[]} earlier The files of the tables that are there.
 * @param {string | null} joining The concept of the table that was in view.
 */
export function uploadView(earlier, joining) {
  const picker = h("input", { type: "file", required: true, accept: ACCEPTED });
  const concept = h("input", { placeholder: "such as: applicant", value: joining && bare(joining) });
  const key = h("input", { placeholder: "such as: id" });
  const replaced = select([["", "No other file"], ...earlier.map((file) => [file, fileName(file)])]);
  const [options, refusal] = [importOptions(), h("div", "slot")];

  const upload = async () => {
    const [file] = picker.files ?? [];
    const [as, by] = [joined(concept.value), key.value.trim()];
    const naming = say`${as !== "" && say` as ${name(as)}`}${by !== "" && say` key ${text(by)}`}`;
    const replacing = replaced.value !== "" && say` replacing ${text(replaced.value)}`;
    fill(refusal);
    try {
      await send([file], say`import ${text(file.name)}${naming}${options.clauses()}${replacing}.`);
    } catch (error) {
      if (!(error instanceof Refusal && error.kind === "invalid")) throw error;
      fill(refusal, errorBox(options.settle(error.message)));
    }
  };
  const example = async () => {
    const files = await Promise.all(EXAMPLE.map((file) => exampleFile(`eligibility/${file}`)));
    const imports = EXAMPLE.map((file) => say`import ${text(file)} as applicant key id.`);
    await send(files, list(imports, say` `));
  };
  return card(
    "Upload a spreadsheet",
    form(
      upload,
      field("File", picker, "CSV, Excel or JSON, with a row for each case. Leave the outcome blank where it is open."),
      h(
        "div",
        "options",
        field("Each row is a", concept, "Otherwise named after the file."),
        field("Column that names the rows", key, "Otherwise “id”, or the row’s number."),
        earlier.length > 0 && field("It replaces", replaced, "A file of the same name is always replaced."),
      ),
      refusal,
      options.element,
      h("div", "row", submit("Upload"), earlier.length === 0 && action("Use an example instead", example)),
    ),
  );
}

/** @type {(files: File[], imports: import("../../lib/statement.js").Phrase) => Promise<void>} */
async function send(files, imports) {
  const replies = await run(imports, { files });
  /** @type {import("./page.js").Column[]} */
  const columns = (await ask(say`tables.`)).rows;
  report(replies);
  await go("spreadsheets", { concept: columns.find((column) => fileName(column.file) === files[0].name)?.concept });
}
