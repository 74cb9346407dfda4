// Uploads a table. When the file can be read in two ways, the refusal opens the options that settle it.

import { Refusal, exampleFile, run } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { name, say, text } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { fileName } from "../../lib/wording.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { announce, errorBox } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { importOptions } from "./options.js";

const ACCEPTED = ".csv,.tsv,.tab,.txt,.xlsx,.xlsm,.json,.jsonl,.ndjson";

/** @param {string[]} earlier The files of the tables that are there. */
export function uploadView(earlier) {
  const picker = h("input", { type: "file", required: true, accept: ACCEPTED });
  const concept = h("input", { placeholder: "such as: applicant" });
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
      await send(file, say`import ${text(file.name)}${naming}${options.clauses()}${replacing}.`);
    } catch (error) {
      if (!(error instanceof Refusal && error.kind === "invalid")) throw error;
      fill(refusal, errorBox(error));
      options.pointAt(error.message);
    }
  };
  const example = async () => {
    const file = await exampleFile("eligibility/applicants.csv");
    await send(file, say`import ${text(file.name)} as applicant key id.`);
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

/** @type {(file: File, statement: import("../../lib/statement.js").Phrase) => Promise<void>} */
async function send(file, statement) {
  const [{ notes }] = await run(statement, { files: [file] });
  /** @type {import("./page.js").Column[]} */
  const columns = (await run(say`tables.`))[0].rows;
  announce(notes);
  await go("spreadsheets", { concept: columns.find((column) => fileName(column.file) === file.name)?.concept });
}
