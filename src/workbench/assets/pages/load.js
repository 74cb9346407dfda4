// Fills the knowledge base: with the example, or with the user's own files.

import { ask, exampleFile, write } from "../lib/api.js";
import { mayTeach } from "../lib/base.js";
import { h } from "../lib/dom.js";
import { address, go, refresh } from "../lib/router.js";
import { say, text } from "../lib/statement.js";
import { counted, fileName, fileParts } from "../lib/wording.js";
import { change, report } from "../ui/change.js";
import { askFirst, choose } from "../ui/confirm.js";
import { action, editAction, field, form, submit } from "../ui/controls.js";
import { announce } from "../ui/feedback.js";
import { card, linkButton, pageHeading } from "../ui/marks.js";
import { effectList, effectsOf, losesAnything, readFiles } from "../ui/reading.js";
import { pagedTable } from "../ui/table.js";

/** @typedef {{file: string, facts: number, declarations: number}} Source */

const EXAMPLE = ["lessons.kb", "ontology.kb", "grenada-1983.kb", "sicily-1943.kb"];
const ACCEPTED = ".kb,.ttl,.n3,.nt,.nq,.trig,.rdf,.rdfs,.owl,.xml,.jsonld";
/** A statement that reads a file, outside a comment. */
const READING = /(?<=^[^%\n]*)\b(?:load|import)\s+["'](?:\.\/)?([^"']+)["']/gm;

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
    isEmpty && mayTeach()
      ? pageHeading("Welcome to Prentice", "This knowledge base is empty. Choose something to start from.")
      : pageHeading("Load", "A file owns what it states: loading it again replaces that."),
    mayTeach() && h("div", "tiles", isEmpty && example, spreadsheet, card("A knowledge base or ontology", ownFiles())),
    files.length > 0 &&
      card(
        "Files in use",
        pagedTable(files, [
          ["File", (row) => fileParts(row.file).name],
          ["Sent by", (row) => fileParts(row.file).sender ?? "the server", "muted"],
          ["Facts", (row) => row.facts.toLocaleString(), "number"],
          ["Declarations", (row) => row.declarations.toLocaleString(), "number"],
          ["Action", (row) => editAction("Forget", () => askToForget(row), { class: "small" }), "actions"],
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
  await write(say`load "lessons.kb". scenario grenada_1983.`, { files });
  announce(["The example is loaded. No rule tests a people’s will or a military yet: those are yours to teach."]);
  await go("solve", { task: "analyze", object: "Grenada_1983" });
}

function ownFiles() {
  const picker = h("input", { type: "file", multiple: true, required: true, accept: ACCEPTED });
  const load = async () => {
    const files = Array.from(picker.files ?? []);
    const readings = (await outermost(files)).map(
      (file) => say`${isBase(file) ? say`load` : say`import`} ${text(file.name)}`,
    );
    // A file may need the ones before it, and then has no preview of its own. Reading tells of any true fault.
    const effects = (await Promise.all(readings.map((one) => effectsOf(files, [one]).catch(() => [])))).flat();
    if (losesAnything(effects)) {
      const content = [h("p", "", "A file takes the place of your earlier one of the same name."), effectList(effects)];
      await choose({ title: "Replace what was read before?", content, answers: ["Replace it"] });
    }
    report(await readFiles(files, readings));
    await refresh();
  };
  const help = "Any number of .kb and RDF files. Those that another one loads are left to that.";
  return form(load, field("Files", picker, help), h("div", "", submit("Load")));
}

/** @param {File} file */
const isBase = (file) => /\.kb$/i.test(file.name);

/**
 * The files that none of the others reads; RDF first, as the rest may speak of its names.
 * @param {File[]} files
 */
async function outermost(files) {
  const texts = await Promise.all(files.filter(isBase).map((file) => file.text()));
  const read = texts.flatMap((contents) => Array.from(contents.matchAll(READING), ([, path]) => path));
  const own = files.filter((file) => !read.includes(file.name));
  return (own.length > 0 ? own : files).toSorted((a, b) => Number(isBase(a)) - Number(isBase(b)));
}
