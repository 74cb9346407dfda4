// What must hold on every page: text stays text, the keyboard is enough, and failures are told.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

const MARKUP = `<b id="made">it's</b> {x}), ok(a).`;
const QUOTED = `'${MARKUP.replace("'", "\\'")}'`;
const BASE = `
  concept '<i>firm</i>'. concept site.
  '<i>firm</i>'(${QUOTED}). '<i>firm</i>'(bolt). site(leeds). site(york).
  '<u>runs</u>'(${QUOTED}, leeds). '<u>runs</u>'(bolt, york).
  task inspect(?site) "<h6>Inspect</h6> {?site}".
  solution passes(?site) "{?site} <s>passes</s>".`;

test("markup and the language's own signs in a name stay text", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    const showsAsText = async (text, within) => {
      await bench.sees(text, within);
      assert.equal(await page.locator("b, i, u, s, h6, #made").count(), 0);
    };
    await bench.upload("Files", "<b>sites.kb", BASE);
    await bench.press("Load");
    await showsAsText("<b>sites.kb", bench.notice);

    await bench.open("Teach a step");
    await bench.type("site", "leeds", page.getByRole("group", { name: "Task" }));
    await bench.type("Answer", `${MARKUP} runs {it}`);
    await bench.press("Propose explanations");
    await showsAsText(`${MARKUP} <u>runs</u> leeds`);
    await page.getByRole("checkbox").first().check();
    await bench.press("Teach this step");
    await showsAsText("<i>firm</i>", page.locator(".hierarchy"));

    await bench.open("Solve");
    await bench.press("Solve");
    await showsAsText(`${MARKUP} runs {it}`);
    await showsAsText("bolt runs {it}");
    await bench.press("Reject", page.getByRole("group", { name: "Step to: york <s>passes</s>" }));
    await bench.press("Reject", bench.dialog);

    await bench.open("Exceptions");
    await bench.choose("Kind", "New feature");
    await page
      .getByRole("radio", { name: /asks about.*bolt/ })
      .first()
      .check();
    await bench.settled();
    await bench.type("Name of the new feature", "<b>holds</b>");
    await bench.type(MARKUP, `<s>licence</s>"). ok(b`);
    await page.getByRole("checkbox", { name: "bolt has none" }).check();
    await bench.press("Preview");
    await bench.press("Adopt");
    await bench.open("Audit");
    await showsAsText(`${MARKUP} has <s>licence</s>"). ok(b as “<b>holds</b>”`);

    await bench.open("Ontology");
    await bench.follow(MARKUP);
    await showsAsText("<u>runs</u>", bench.card(MARKUP));
    await bench.open("History");
    await showsAsText("<b>holds</b>");

    // Nor does a value in the address become part of a statement.
    await page.goto(`${bench.link.origin}/#/solve?task=inspect&object=${encodeURIComponent("york). ok(c")}`);
    assert.doesNotMatch(await page.getByRole("alert").innerText(), /\$p/);
    await bench.open("Console");
    await bench.type("Statements", "?- ok(?x).");
    await bench.press("Run");
    await bench.sees(/Line 1, column 4: .*ok/, page.getByRole("alert"));
  }));

test("a task can be solved and a step accepted by keyboard alone", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    const tabTo = async (target) => {
      for (let presses = 0; !(await target.evaluate((one) => one === document.activeElement)); presses++) {
        assert.ok(presses < 60, "Tab does not reach it");
        await page.keyboard.press("Tab");
      }
      assert.equal(await target.evaluate((one) => one.computedStyleMap().get("outline-style").value), "solid");
    };
    await tabTo(page.getByRole("button", { name: "Load the example" }));
    await page.keyboard.press("Enter");
    await bench.sees("Reduction");
    await tabTo(bench.field("Task"));
    await page.keyboard.type("Examine");
    await tabTo(bench.field("state"));
    await page.keyboard.type("carib");
    await page.getByRole("option", { name: /^Caribbean States Union/ }).waitFor();
    await page.keyboard.press("ArrowDown");
    await bench.look("suggestions");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.waitForURL(/analyze_state/);
    await bench.settled();
    await tabTo(page.getByRole("button", { name: "Accept" }));
    await page.keyboard.press("Enter");
    await bench.sees("judged", page.locator(".step:focus"));
  }));

test("a knowledge base can be started from nothing", () =>
  withWorkbench(async (bench) => {
    for (const title of ["Solve", "Exceptions", "Rules", "Audit", "History", "Ontology"]) {
      await bench.open(title);
      await bench.page.locator(".empty").waitFor();
    }
    await bench.look("empty");
    const add = async (button, label, text) => {
      await bench.press(button);
      await bench.type(label, text, bench.dialog);
      await bench.press("Add", bench.dialog);
    };
    await add("New concept", "Name", "site");
    await add("New feature", "Name", "staff");
    await bench.follow("site");
    await bench.field("New object").fill("Leeds");
    await bench.page.keyboard.press("Enter");
    await bench.hasFocus(bench.field("New object"));
    await bench.follow("Leeds");
    await bench.type("Value", "12");
    await bench.press("Add");

    await bench.open("Teach a step");
    await add("Name a task", "In your words", "Inspect [site]");
    await add("Name a solution", "In your words", "[site] passes");
    await bench.type("site", "leeds", bench.page.getByRole("group", { name: "Task" }));
    await bench.press("Propose explanations");
    await bench.page.getByRole("checkbox", { name: "Leeds staff 12" }).check();
    await bench.press("Teach this step");
    await bench.sees("exactly 12");
    await bench.look("number-bounds");
  }));

test("a wrong token and a server that has gone are both told", () =>
  withWorkbench(async (bench) => {
    await bench.sees("Welcome");
    await bench.page.goto(`${bench.link.origin}/#token=wrong`);
    await bench.sees("The server does not know that token");
    await bench.hasFocus(bench.field("Token"));
    await bench.look("sign-in");
    await bench.type("Token", bench.link.hash.slice("#token=".length));
    await bench.press("Sign in");
    await bench.sees("Welcome");

    await bench.stopServer();
    await bench.page.getByRole("link", { name: "Rules" }).click();
    await bench.sees("The server cannot be reached");
    await bench.look("unreachable");
  }));
