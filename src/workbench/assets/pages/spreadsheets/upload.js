// Uploads a table. When the file can be read in two ways, the refusal opens the options that settle it. When it is a
// new version of another, the user sees what replacing that would do, and chooses.

import { ask, exampleFile, isMistake } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { name, say, text } from "../../lib/statement.js";
import { joined } from "../../lib/terms.js";
import { counted, fileName, fileParts } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { choose } from "../../ui/confirm.js";
import { action, field, form, select, submit } from "../../ui/controls.js";
import { errorBox } from "../../ui/feedback.js";
import { card } from "../../ui/marks.js";
import { effectList, effectsOf, losesAnything, readFiles } from "../../ui/reading.js";
import { KEY_LABEL, namingFields } from "./naming.js";
import { importOptions, optionLabel } from "./options.js";

/** @import { Cell, Message } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Column } from "./page.js" */

const REPLACES_LABEL = "It replaces";
const EXAMPLE = ["last-year.csv", "this-month.csv"];
const ACCEPTED = ".csv,.tsv,.tab,.txt,.dat,.data,.xlsx,.xlsm,.xls,.xlsb,.ods,.json,.jsonl,.ndjson";

/** @param {Column[]} columns Of the tables that are there. */
export function uploadView(columns) {
  const earlier = [...new Set(columns.map((column) => column.file))];
  const picker = h("input", { type: "file", required: true, accept: ACCEPTED, onchange: () => naming.suggest() });
  const uploaded = earlier.filter((file) => fileParts(file).sender);
  const replaced = select([["", "Ask me if it does"], ...uploaded.map((file) => [file, fileName(file)])]);
  const [options, refusal] = [importOptions(), h("div", "slot")];

  /** @type {(file: File, concept: string, key?: string) => Phrase} */
  const importing = (file, concept, key = "") =>
    say`import ${text(file.name)}${concept !== "" && say` as ${name(concept)}`}${key !== "" && say` key ${text(key)}`}${options.clauses()}`;
  /** @type {ReturnType<typeof namingFields>} */
  const naming = namingFields(() => picker.files?.[0], importing);

  const upload = async () => {
    const [chosen] = picker.files ?? [];
    fill(refusal);
    try {
      const { concept, key } = await naming.values();
      const { file, reading } = await settlePlace(
        chosen,
        { named: replaced.value, hasKey: key !== "" },
        columns,
        (one, usual = "") => importing(one, concept || usual, key),
      );
      await send([file], [reading]);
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
        naming.fields,
        uploaded.length > 0 && field(REPLACES_LABEL, replaced, "You will see first what that removes."),
      ),
      refusal,
      options.element,
      h("div", "row", submit("Upload"), earlier.length === 0 && action("Use an example instead", example)),
    ),
  );
}

/**
 * Finds the file that this one would take the place of, and asks whether it should.
 * @param {File} file
 * @param {{named: string, hasKey: boolean}} wishes `named` is the file that the user says it replaces, if any.
 * @param {Column[]} columns
 * @param {(file: File, usualConcept?: string) => Phrase} importing
 */
async function settlePlace(file, { named, hasKey }, columns, importing) {
  const over = (/** @type {string | null} */ other) =>
    say`${importing(file)}${other ? say` replacing ${text(other)}` : null}`;
  const namesake = columns.find((column) => isFrom(column, file));
  const beside = () => {
    const own = namesake ? new File([file], freeName(file.name, columns)) : file;
    // Rows that are named by their position would otherwise get the names of the other file's.
    const prefix = !hasKey && say` keys prefixed ${text(`${joined(own.name.replace(/\.[^.]*$/, ""))}_`)}`;
    return { file: own, reading: say`${importing(own, namesake?.concept.text)}${prefix}` };
  };
  const first = await effectsOf([file], [over(named)]);
  const [shared] = first.filter(({ kind }) => kind === "shared").sort((a, b) => b.count - a.count);
  const found = !named && !namesake && shared;
  if (found && !hasKey) return beside();
  const other = named || (found && fileParts(found.file ?? "").sender ? found.file : null);
  const effects = found && other ? await effectsOf([file], [over(other)]) : first;
  if (!other && !losesAnything(effects)) return { file, reading: over(null) };

  const lead = found
    ? `It has ${counted(found.count, "row")} of that file, so it looks like its next version. If it replaces that:`
    : `${other ? "" : "You have uploaded a file of this name before. "}If this one replaces it:`;
  const content = [
    h("p", "", lead),
    effectList(effects),
    h("p", "muted", "Decisions that experts recorded here are kept either way."),
  ];
  const title = `Replace ${other ? fileName(other) : `the earlier ${file.name}`}?`;
  return (await choose({ title, content, answers: ["Replace it", "Keep both"] })) === 0
    ? { file, reading: over(other) }
    : beside();
}

/** @type {(taken: string, columns: Column[]) => string} */
function freeName(taken, columns) {
  for (let count = 2; ; count++) {
    const candidate = taken.replace(/(\.[^.]*)?$/, ` (${count})$1`);
    if (columns.every((column) => fileParts(column.file).name !== candidate)) return candidate;
  }
}

/** @type {(files: File[], imports: Phrase[]) => Promise<void>} */
async function send(files, imports) {
  const replies = await readFiles(files, imports);
  /** @type {Column[]} */
  const columns = (await ask(say`tables.`)).rows;
  const isPlain = (/** @type {Message} */ { code }) => code !== "file_changed";
  report(replies.map((reply) => ({ ...reply, messages: reply.messages.filter(isPlain).map(byLabels) })));
  await go("spreadsheets", { concept: columns.findLast((column) => isFrom(column, files[0]))?.concept.typed });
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
