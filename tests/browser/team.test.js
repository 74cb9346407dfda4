// Several people, tabs and loads of the page on one knowledge base.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

const UNDO = "Undo my last change";

async function add(bench, kind, name) {
  await bench.open("Ontology");
  await bench.press(`New ${kind}`);
  await bench.type("Name", name, bench.dialog);
  await bench.press("Add", bench.dialog);
}

test("undo outlasts a reload, and reaches another tab's work only once that is closed", () =>
  withWorkbench(async (bench) => {
    await add(bench, "concept", "site");
    await add(bench, "concept", "firm");
    await bench.page.reload();
    await bench.press(UNDO);
    await bench.sees(/Undid.*firm/, bench.notice);

    const other = await bench.anotherTab();
    await other.press(UNDO);
    await other.sees("another open session", other.notice);
    await bench.page.goto("about:blank");
    // The goodbye of a page may arrive after it has gone.
    for (let tries = 0; !/Undid.*site/.test(await other.notice.innerText()); tries++) {
      assert.ok(tries < 50, "the closed tab still holds its change");
      await other.press(UNDO);
    }
  }));

test("a scenario that someone renames takes no more facts, and leaving it is told", () =>
  withWorkbench(async (bench) => {
    await add(bench, "concept", "site");
    await add(bench, "scenario", "flood");
    await bench.follow("site");
    await bench.run("rename flood to storm.");
    await bench.type("New object", "Leeds");
    await bench.press("Add");
    await bench.sees("There is no scenario flood", bench.page.getByRole("alert"));
    assert.deepEqual(await bench.run("?- site(?x)."), []);
    await bench.open("Rules");
    await bench.sees(/“flood” has been renamed.*shared facts now/, bench.notice);
    assert.equal(await bench.field("Scenario").inputValue(), "shared");
  }));

test("a stale page asks before it overrules a decision", () =>
  withWorkbench(async (bench) => {
    const rows = Array.from({ length: 30 }, (_, n) => `c${n},${n},${n < 15 ? "low" : "high"}`);
    const files = { "cases.csv": { text: ["id,size,grade", ...rows, "open,2,"].join("\n") } };
    await bench.run(`import "cases.csv" as case. learn grade.`, files);
    await bench.open("Spreadsheets");
    const decided = async () => (await bench.run("decide grade for case."))[0].value;
    const recordAgainst = async (theirs) => {
      await bench.press("Review open");
      await bench.run(`accept grade(open) => grade_is(open, ${theirs}).`);
      await bench.press("Record it");
      await bench.sees(new RegExp(`admin accepted this on .*grade of open: ${theirs}`), bench.dialog.last());
    };
    await recordAgainst("high");
    await bench.look("overruling");
    await bench.press("Keep theirs");
    assert.equal(await decided(), "high");
    await recordAgainst("low");
    await bench.press("Record mine instead");
    assert.equal(await decided(), "high");
    await bench.sees(/Your decision on open is recorded.*goes against the rules/, bench.notice);
  }));

test("files of one name are told apart by their senders", () =>
  withWorkbench(async (bench) => {
    const anns = "upload://ann/facts.kb";
    await bench.run(`load "${anns}".`, { [anns]: { text: "site(leeds)." } });
    await bench.open("Load");
    await bench.upload("Files", "facts.kb", "site(york).");
    await bench.press("Load");
    await bench.sees("also sent by ann", bench.notice);
    await bench.look("files");
    await bench.press("Forget", bench.page.getByRole("row", { name: "facts.kb ann" }));
    await bench.sees("Forget ann’s facts.kb?", bench.dialog);
    await bench.press("Forget it");
    assert.deepEqual(await bench.run("?- site(?x)."), [{ x: "york" }]);
  }));
