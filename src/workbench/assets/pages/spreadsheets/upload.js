// Uploads a table. When the file can be read in two ways, the refusal opens the options that settle it.

import { ask, exampleFile, isMistake } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { name, say, text } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { fileName, fileParts } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { errorBox } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { readFiles } from "../../ui/reading.js";
import { KEY_LABEL, keyField } from "./key.js";
import { importOptions, optionLabel } from "./options.js";

/** @import { Cell, Message, Value } from "../../lib/terms.js" */
/** @import { Column } from "./page.js" */

const REPLACES_LABEL = "It replaces";
const EXAMPLE = ["last-year.csv", "this-month.csv"];
const ACCEPTED = ".csv,.tsv,.tab,.txt,.dat,.data,.xlsx,.xlsm,.xls,.xlsb,.ods,.json,.jsonl,.ndjson";

/**
 * @param {Column[]} columns Of the tables that are there.
 * @param {Value | null} joining The concept of the table that was in view.
 */
export function uploadView(columns, joining) {
  const earlier = [...new Set(columns.map((column) => column.file))];
  const picker = h("input", { type: "file", required: true, accept: ACCEPTED });
  const concept = h("input", { placeholder: "such as: applicant", value: joining?.text });
  const replaced = select([["", "No other file"], ...earlier.map((file) => [file, fileName(file)])]);
  const [options, refusal] = [importOptions(), h("div", "slot")];

  const chosenFile = () => picker.files?.[0];
  const reading = (/** @type {File} */ file, by = "") => {
    const as = joined(concept.value);
    const naming = say`${as !== "" && say` as ${name(as)}`}${by !== "" && say` key ${text(by)}`}`;
    const replacing = replaced.value !== "" && say` replacing ${text(replaced.value)}`;
    return say`import ${text(file.name)}${naming}${options.clauses()}${replacing}`;
  };
  const key = keyField(() => {
    const file = chosenFile();
    return {
      file,
      reading: file ? reading(file) : null,
      earlier: columns.find((one) => isFrom(one, file)) ?? columns.find((one) => one.file === replaced.value),
      usual: columns.find((one) => one.key && one.concept.text === joined(concept.value))?.key,
    };
  });
  for (const control of [picker, concept, replaced]) control.addEventListener("change", key.suggest);
  key.suggest();

  const upload = async () => {
    const [file] = picker.files ?? [];
    fill(refusal);
    try {
      await send([file], [reading(file, await key.value())]);
    } catch (error) {
      if (!isMistake(error)) throw error;
      options.markWanted(error.reason);
      error.reason = byLabels(error.reason);
      fill(refusal, errorBox(error));
    }
  };
  const example = async () => {
    const files = await Promise.all(EXAMPLE.map((file) => exampleFile(`eligibility/${file}`)));
    const imports = EXAMPLE.map((file) => say`import ${text(file)} as applicant key id`);
    await send(files, imports);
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
        key.element,
        earlier.length > 0 && field(REPLACES_LABEL, replaced, "Your own file of the same name is always replaced."),
      ),
      refusal,
      options.element,
      h("div", "row", submit("Upload"), earlier.length === 0 && action("Use an example instead", example)),
    ),
  );
}

/** @type {(files: File[], imports: import("../../lib/statement.js").Phrase[]) => Promise<void>} */
function send(files, imports) {
  return readFiles(files, imports, async (replies) => {
    /** @type {Column[]} */
    const columns = (await ask(say`tables.`)).rows;
    report(replies.map((reply) => ({ ...reply, messages: reply.messages.map(byLabels) })));
    await go("spreadsheets", { concept: columns.find((column) => isFrom(column, files[0]))?.concept.typed });
  });
}

/** @type {(column: Column, file: File | undefined) => boolean} */
function isFrom(column, file) {
  const { name, isOwn } = fileParts(column.file);
  return isOwn && name === file?.name;
}

/**
 * Calls each option of `import` that a message names by its field in this form.
 * @type {(message: Message) => Message}
 */
function byLabels(message) {
  const labels = { key: KEY_LABEL, replacing: REPLACES_LABEL };
  const relabelled = (/** @type {Cell} */ part) =>
    typeof part === "object" && part?.kind === "code" ? (optionLabel(part.text, labels) ?? part) : part;
  return { ...message, parts: message.parts.map(relabelled) };
}
