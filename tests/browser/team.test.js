// Several people, tabs and loads of the page on one knowledge base.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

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
    await bench.undo();
    await bench.sees(/Undid.*firm/, bench.notice);

    const other = await bench.anotherTab();
    await other.press("Undo");
    await other.sees("another open session", other.notice);
    await bench.page.goto("about:blank");
    // The goodbye of a page may arrive after it has gone.
    for (let tries = 0; (await other.dialog.count()) === 0; tries++) {
      assert.ok(tries < 50, "the closed tab still holds its change");
      await other.press("Undo");
    }
    await other.sees("concept site", other.dialog);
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

test("a decision is not recorded on values or verdicts that the page never showed", () =>
  withWorkbench(async (bench) => {
    const rows = Array.from({ length: 30 }, (_, n) => `c${n},${n},${n < 15 ? "low" : "high"}`);
    const files = { "cases.csv": { text: ["id,size,grade", ...rows, "open,2,", "other,3,"].join("\n") } };
    await bench.run(`import "cases.csv" as case. learn grade.`, files);
    const bob = await bench.colleague("bob");
    for (const one of [bench, bob]) {
      await one.open("Spreadsheets");
      await one.follow("open");
    }
    await bob.press("Correct size: 2");
    await bob.type("size", "20", bob.dialog);
    await bob.press("Save");
    await bench.sees("bob made 1 change since this page was drawn");
    await bench.press("Record it");
    await bench.sees("Nothing was saved, because bob has changed the size of open");
    await bench.look("outdated");
    await bench.press("Show the latest", bench.page.getByRole("alert"));
    assert.equal(await bench.field("Your decision on grade").inputValue(), "high");

    await bob.choose("Your decision on grade", "low");
    await bob.press("Record it");
    await bench.press("Record it");
    await bench.sees("bob has changed the verdict on open");
    await bench.press("Show the latest", bench.page.getByRole("alert"));
    await bench.sees(/bob accepted “low”/);
    // Work on another case is not in the way.
    await bob.follow("other");
    await bob.press("Record it");
    await bench.press("Take back");
    assert.deepEqual(
      (await bench.run("decide grade for case.")).map((row) => row.confidence === "judged"),
      [false, true],
    );
  }));

test("a page from before a colleague's change neither overwrites it nor brings an old name back", () =>
  withWorkbench(async (bench) => {
    await add(bench, "concept", "site");
    await bench.press("New feature");
    await bench.run("feature staff: site -> number.");
    await bench.type("Name", "Staff", bench.dialog);
    await bench.press("Add", bench.dialog);
    await bench.sees("There is a feature “staff” already", bench.dialog);
    await bench.page.keyboard.press("Escape");
    await bench.follow("site");
    await bench.run("rename site to plant.");
    await bench.type("New object", "Leeds");
    await bench.press("Add");
    await bench.sees("site has been renamed or removed");
    assert.deepEqual(
      (await bench.run("concepts.")).map((row) => row.concept),
      ["plant"],
    );
  }));

test("undo names its target and acts once, there is a redo, and saving what is there says so", () =>
  withWorkbench(async (bench) => {
    await bench.run("concept site. site(leeds). rank(leeds, 1). size(leeds, 2). staff(leeds, 3).");
    await bench.open("Ontology");
    await bench.follow("leeds");
    const facts = async () => (await bench.run("facts leeds.")).length;
    await bench.row("leeds rank 1").getByRole("button", { name: "Remove" }).dblclick({ delay: 150 });
    await bench.settled();
    assert.equal(await facts(), 3);
    await bench.choose("Feature", "size");
    await bench.type("Value", "2");
    await bench.press("Add");
    await bench.sees("That was so already", bench.notice);
    await bench.press("Undo");
    await bench.sees("retract rank(leeds, 1).", bench.dialog);
    await bench.look("undo");
    await bench.page.getByRole("button", { name: "Undo it" }).dblclick({ delay: 150 });
    await bench.settled();
    assert.equal(await facts(), 4);
    await bench.press("Redo");
    await bench.press("Redo it");
    assert.equal(await facts(), 3);
  }));

test("after a lost answer, the page finds out whether the change was made", () =>
  withWorkbench(async (bench) => {
    let arrives = true;
    await bench.page.route("**/v1/run", async (route) => {
      if (!route.request().postDataJSON().text.startsWith("concept ")) return route.fallback();
      if (arrives) await route.fetch();
      return route.abort();
    });
    await add(bench, "concept", "site");
    await bench.sees("The answer was lost, but the change was made", bench.notice);
    await bench.follow("site");
    arrives = false;
    await add(bench, "concept", "firm");
    await bench.sees("The answer was lost, and nothing was changed", bench.dialog);
    await bench.page.keyboard.press("Escape");

    await bench.open("Console");
    await bench.type("Statements", "n(0). n(?b) :- n(?a), ?b = ?a + 1. ?- ?c = count { ?x : n(?x) }.");
    await bench.page.getByRole("button", { name: "Run" }).click();
    await bench.page.waitForTimeout(500);
    await bench.press("Stop");
    await bench.sees("Stopped. Nothing has changed.");
  }));

test("a reader gets no forms, a new tab goes on in the scenario, and there is a way out", () =>
  withWorkbench(async (bench) => {
    await bench.press("Load the example");
    const tab = await bench.anotherTab(`${bench.link.origin}/#/rules`);
    await tab.sees("in grenada 1983");
    await tab.press("Sign out");
    await bench.sees("Sign in");

    await bench.type("Token", `${bench.link.origin}/#token=${bench.site.newToken("rita", "read")}`);
    await bench.press("Sign in");
    await bench.sees(/rita\s*may only read/, bench.page.locator("aside"));
    await bench.choose("Scenario", "grenada 1983");
    const changing =
      /^(Accept|Reject|Undo|Redo|Add|New .*|Rename|Delete|Remove|Correct|Forget.*|Reword|Take back|Load)$/;
    for (const address of [
      "solve?task=analyze&object=Grenada_1983",
      "ontology?object=USA",
      "rules?rule=R1",
      "history",
      "load",
    ]) {
      await bench.page.goto(`${bench.link.origin}/#/${address}`);
      await bench.settled();
      assert.equal(await bench.page.getByRole("button", { name: changing }).count(), 0, address);
    }
    await bench.look("reader");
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
