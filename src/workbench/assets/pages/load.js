// Fills the knowledge base: with the example, or with the user's own files.

import { ask, exampleFile, run } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { address, go, refresh } from "../lib/router.js";
import { say, text } from "../lib/statement.js";
import { counted, fileName, fileParts } from "../lib/wording.js";
import { change, report } from "../ui/change.js";
import { askFirst } from "../ui/confirm.js";
import { action, field, form, select, submit } from "../ui/controls.js";
import { announce } from "../ui/feedback.js";
import { card, linkButton, pageHeading } from "../ui/marks.js";
import { readFiles } from "../ui/reading.js";
import { pagedTable } from "../ui/table.js";

/** @typedef {{file: string, facts: number, declarations: number}} Source */

const EXAMPLE = ["lessons.kb", "ontology.kb", "grenada-1983.kb", "sicily-1943.kb"];
const ACCEPTED = ".kb,.ttl,.n3,.nt,.nq,.trig,.rdf,.rdfs,.owl,.xml,.jsonld";

/** @type {import("./index.js").Page} */
export async function loadPage(_query, base) {
  /** @type {Source[]} */
  const files = (await ask(say`files.`)).rows;
  const isEmpty = base.concepts.length === 0 && base.tasks.length === 0;
  const example = card(
    "The example",
    h("p", "muted grow", "Center of gravity analysis for Grenada, 1983: an ontology, two scenarios and six rules."),
    h("div", "", action("Load the example", loadExample, { class: "primary" })),
  );
  const spreadsheet = card(
    "A spreadsheet",
    h("p", "muted grow", "Prentice learns the rules behind past decisions, and decides the open cases."),
    h("div", "", linkButton("Upload a spreadsheet", address("spreadsheets", { view: "upload" }))),
  );
  return [
    isEmpty
      ? pageHeading("Welcome to Prentice", "This knowledge base is empty. Choose something to start from.")
      : pageHeading("Load", "A file owns what it states: loading it again replaces that."),
    h("div", "tiles", isEmpty && example, spreadsheet, card("A knowledge base or ontology", ownFiles())),
    files.length > 0 &&
      card(
        "Files in use",
        pagedTable(files, [
          ["File", (row) => fileParts(row.file).name],
          ["Sent by", (row) => fileParts(row.file).sender ?? "the server", "muted"],
          ["Facts", (row) => row.facts.toLocaleString(), "number"],
          ["Declarations", (row) => row.declarations.toLocaleString(), "number"],
          ["Action", (row) => action("Forget", () => askToForget(row), { class: "small" }), "actions"],
        ]),
      ),
  ];
}

/** @param {Source} source */
function askToForget({ file, facts, declarations }) {
  const stated = `${counted(facts, "fact")} and ${counted(declarations, "declaration")}`;
  const losses = [h("p", "", `This takes back its ${stated}. What was taught or given by hand stays.`)];
  askFirst({ title: `Forget ${fileName(file)}?`, losses, yes: "Forget it" }, () => change(say`forget ${text(file)}.`));
}

async function loadExample() {
  const files = await Promise.all(EXAMPLE.map((file) => exampleFile(`center-of-gravity/${file}`)));
  await run(say`load "lessons.kb". scenario grenada_1983.`, { files });
  announce(["The example is loaded. No rule tests a people’s will or a military yet: those are yours to teach."]);
  await go("solve", { task: "analyze", object: "Grenada_1983" });
}

function ownFiles() {
  const picker = h("input", { type: "file", multiple: true, required: true, accept: ACCEPTED });
  const first = select([]);
  const which = field("Start with", first, "It may load the others.");
  which.hidden = true;
  const chosen = () => Array.from(picker.files ?? []);
  const isBase = (/** @type {File} */ file) => /\.kb$/i.test(file.name);
  picker.addEventListener("change", () => {
    const bases = chosen().filter(isBase);
    first.replaceChildren(...bases.map((file) => new Option(file.name, file.name)));
    which.hidden = bases.length < 2;
  });
  const load = async () => {
    const files = chosen();
    const imports = files.map((file) => say`import ${text(file.name)}`);
    await readFiles(files, files.some(isBase) ? [say`load ${text(first.value)}`] : imports, (replies) => {
      report(replies);
      return refresh();
    });
  };
  return form(
    load,
    field("Files", picker, "A .kb file with any that it loads, or RDF."),
    which,
    h("div", "", submit("Load")),
  );
}
