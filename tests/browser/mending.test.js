// Mistakes are mended where they are seen, and rules are taught with limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

const GEOGRAPHY = `@prefix : <http://geo.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
  :borders rdfs:range :Country .
  :D a :Country ; :name "Germany" ; :motto "Einigkeit"@de ; :census [ :year 2011 ] .
  :F a :Country ; :name "France" ; :borders :D .
  :c75 a :City ; :name "Paris" .`;

async function inDialog(bench, button, fields, confirmation) {
  await bench.press(button);
  for (const [label, text] of Object.entries(fields)) await bench.type(label, text, bench.dialog);
  await bench.press(confirmation, bench.dialog);
}

test("concepts, features, objects, scenarios and tasks are renamed, moved, reworded and deleted", () =>
  withWorkbench(async (bench) => {
    await bench.run(`concept person. concept clerck < person. concept firm. clerck('John Smith'). age('John Smith', 40).
      task vet(?person) "Vet {?person}". scenario 'Tom\\'s flood'.`);
    await bench.open("Ontology");
    await bench.follow("clerck");
    await inDialog(bench, "Rename", { "New name": "clerk" }, "Rename");
    await bench.type("New object", "John_Smith");
    await bench.press("Add");
    await bench.sees("There is “John Smith” already", bench.dialog);
    await bench.press("It is that one");
    await bench.sees("That was so already", bench.notice);

    await bench.follow("person");
    await bench.press("Move");
    await bench.choose("It is a kind of", "clerk");
    await bench.press("Move", bench.dialog);
    await bench.sees("a kind of itself", bench.dialog);
    await bench.choose("It is a kind of", "firm");
    await bench.press("Move", bench.dialog);
    await bench.follow("clerk");
    await bench.press("Delete");
    await bench.sees("pass to “person”", bench.dialog);
    await bench.look("delete");
    await bench.press("Delete it");
    assert.deepEqual(await bench.run("?- firm(?x)."), [{ x: "John Smith" }]);

    await bench.follow("John Smith");
    await bench.press("Move");
    await bench.choose("It is a", "firm");
    await bench.press("Move", bench.dialog);
    assert.deepEqual(await bench.run("?- person(?x)."), []);
    await bench.follow("age");
    await bench.press("Move");
    await bench.choose("Who has it", "firm");
    await bench.press("Move", bench.dialog);
    await inDialog(bench, "Delete", {}, "Delete it");
    await bench.follow("Vet [person]");
    await inDialog(bench, "Reword", { "In your words": "Look into [person] closely" }, "Save");
    await bench.sees("Look into [person] closely");
    await bench.follow("Tom's flood");
    await inDialog(bench, "Rename", { "New name": "storm" }, "Rename");
    await inDialog(bench, "Delete", {}, "Delete it");
    assert.deepEqual([(await bench.run("scenarios.")).length, await bench.run("features.")], [1, []]);
  }));

test("RDF is shown and found by its names, and a slip makes no new country unasked", () =>
  withWorkbench(async (bench) => {
    const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
    const files = [
      file("a.kb", `load "b.kb". rich(D).`),
      file("b.kb", "old(F)."),
      file("c.kb", "big(F)."),
      file("geo.ttl", GEOGRAPHY),
    ];
    await bench.field("Files").setInputFiles(files);
    await bench.press("Load");
    assert.deepEqual(await bench.run("?- rich(?a), old(?b), big(?b), borders(?b, ?a)."), [{ a: "D", b: "F" }]);

    await bench.open("Ontology");
    await bench.type("Search", "germ");
    await bench.follow("Germany");
    await bench.row("France borders Germany").waitFor();
    await bench.choose("Feature", "borders");
    for (const [entry, question] of [
      ["Paris", "Paris is no “Country”, but “City”"],
      ["Austira", "Nothing is known of “Austira”"],
    ]) {
      await bench.type("Value", entry);
      await bench.press("Add");
      await bench.sees(question, bench.dialog);
      await bench.press("Cancel");
    }
    await bench.type("Value", "Austria");
    await bench.press("Add");
    await bench.look("new-value");
    await bench.press("Add it");
    assert.equal((await bench.run("?- Country(?x).")).length, 3);

    await bench.open("Console");
    for (const query of ["?- motto(?a, ?b).", "?- census(?a, ?b).", "?- name(D, ?b)."]) {
      await bench.type("Statements", query);
      await bench.press("Run");
      await bench.press("Why?", bench.page.locator("section.card").first());
      await bench.sees("geo.ttl", bench.dialog);
      await bench.page.keyboard.press("Escape");
    }
    await bench.run("retract old(F).");
    await bench.type("Statements", "at 1 ?- old(?x).");
    await bench.press("Run");
    await bench.press("Why?", bench.page.locator("section.card").first());
    await bench.sees("b.kb", bench.dialog);
  }));

test("a missing value is no reason to reject, and conditions read as words", () =>
  withWorkbench(async (bench) => {
    await bench.run(`concept firm. feature licence: firm -> name, open. feature staff: firm -> number, single, open.
      firm(acme). firm(bolt). licence(acme, full). staff(acme, 3). staff(bolt, 3). fined(bolt, 2020).
      task vet(?firm) "Vet {?firm}". solution passes(?firm) "{?firm} passes".
      teach vet(acme) => passes(acme) because staff(acme, ?n), ?n <= 5.
      small(?f) :- firm(?f), not (staff(?f, ?staff), ?staff > 5).`);
    await bench.open("Solve");
    await bench.press("Solve");
    await bench.press("Reject", bench.page.getByRole("group", { name: "Step to: bolt passes" }));
    assert.deepEqual(await bench.dialog.getByRole("checkbox").count(), 1);
    await bench.sees("bolt fined 2020", bench.dialog);
    await bench.press("Cancel");
    await bench.open("Console");
    await bench.type("Statements", "?- small(?f).");
    await bench.press("Run");
    await bench.press("Why?", bench.row("bolt"));
    await bench.sees("it is not so that staff of bolt is more than 5", bench.dialog);
  }));

test("“at most 2 complaints” is taught, reworded, and its verdicts taken back", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    await bench.run(`concept site. concept firm. site(leeds). site(york). site(hull).
      complaints(leeds, 2). complaints(york, 7). complaints(hull, 2).
      task inspect(?site) "Inspect {?site}". task vet(?firm) "Vet {?firm}". solution fails(?site) "{?site} fails".`);
    await bench.open("Teach a step");
    await bench.type("site", "leeds", page.getByRole("group", { name: "Task" }));
    await bench.type("Answer", "Yes, it has at most 2 complaints");
    await bench.choose("It leads to", "Subtasks");
    await bench.choose("Subtask 1", "Vet [firm]");
    await bench.press("Propose explanations");
    await bench.sees("fill in “firm”");

    await bench.press("New task or solution");
    await bench.choose("Kind", "A solution");
    await bench.type("In your words", "[site]通过检查", bench.dialog);
    await bench.press("Add", bench.dialog);
    assert.equal(await bench.field("Answer").inputValue(), "Yes, it has at most 2 complaints");
    await bench.choose("It leads to", "A solution");
    await bench.choose("Solution", "[site]通过检查");
    await bench.press("Propose explanations");
    await page.getByRole("checkbox", { name: "leeds complaints 2" }).check();
    await bench.press("Teach this step");
    await bench.sees("the rule would compare nothing", bench.dialog);
    await bench.press("Cancel");
    await page.getByRole("checkbox", { name: "leeds complaints 2" }).uncheck();
    await bench.press("Add a comparison or an absence");
    await bench.type("Limit", "2");
    await bench.look("comparison");
    await bench.press("Teach this step");
    await inDialog(bench, "Reword", { Question: "How is [site] doing?" }, "Save");

    await bench.open("Solve");
    await bench.press("Solve");
    const hull = page.getByRole("group", { name: "Step to: hull通过检查" });
    await bench.sees(/How is hull doing\?\s*Yes, it has at most 2 complaints/, hull);
    assert.equal(await page.getByRole("group", { name: /york/ }).count(), 0);
    await bench.press("Reject", hull);
    await bench.press("Reject", bench.dialog);
    await bench.open("Rules");
    await bench.press("Take back", bench.row(/hull/));
    assert.equal((await bench.run("cases.")).length, 1);

    await page.goto(`${bench.link.origin}/#/rules?rule=R9`);
    await bench.sees("There is no rule R9 now");
  }));
