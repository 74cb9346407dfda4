// An officer's months: finding a case, the next file, the decision table, and an appeal.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

const example = (name) => readFileSync(new URL(`../../kb/eligibility/${name}.csv`, import.meta.url), "utf8");

async function learnExample(bench) {
  await bench.open("Spreadsheets");
  await bench.press("Use an example instead");
  await bench.page.getByRole("checkbox", { name: "Learn from gender" }).uncheck();
  await bench.choose("The column with the decisions", "tenure");
  await bench.choose("The column with the decisions", "outcome");
  await bench.press("Learn");
  await bench.sees(/Ignored.*gender/, bench.notice);
}

async function decide(bench, key, decision) {
  await bench.follow(key);
  await bench.choose("Your decision on outcome", decision);
  await bench.press("Record it");
}

test("a German table is searched, sorted, corrected and downloaded as it came", () =>
  withWorkbench(
    async (bench) => {
      const line = (n) => {
        const income = 8000 + ((n * 37) % 100) * 300;
        const decision = n < 100 ? (income <= 21_000 ? "bewilligt" : "abgelehnt") : "";
        return [
          `00${500 + n}`,
          n === 101 ? "Jürgen Weiß" : `Person ${n}`,
          decision,
          income,
          n % 3 ? "Nord" : "Süd",
        ].join(";");
      };
      const lines = Array.from({ length: 220 }, (_, n) => line(n));
      await bench.uploadTable("anträge.csv", ["Antragsnr.;Name;Bescheid;Einkommen;Bezirk", ...lines].join("\n"));
      await bench.press("Learn");
      await bench.sees("120 decisions");
      await bench.type("Page", "8");
      await bench.sees("106–120 of 120");

      await bench.type("Search", "weiß");
      await bench.press("Find");
      await bench.sees("1 decision");
      await bench.follow("00601");
      await bench.press("Correct Einkommen: 19100");
      await bench.type("einkommen", "25.000", bench.dialog);
      await bench.press("Save");
      await bench.sees(/einkommen is 25000/);
      await bench.follow("All decisions");
      await bench.sees("1 decision");

      await bench.type("Search", "");
      await bench.choose("Decision", "abgelehnt");
      await bench.press("Filter by a column");
      await bench.choose("Column", "Einkommen");
      await bench.type("Limit", "25.000");
      await bench.press("Find");
      await bench.press("Einkommen");
      await bench.press("Einkommen");
      await bench.look("search");
      assert.match(await bench.page.locator("tbody tr").first().innerText(), /^00601/);
      const [header, first] = String(await bench.download("Download CSV")).split(/\r?\n/);
      assert.equal(header, "\uFEFFAntragsnr.,Name,Einkommen,Bezirk,Bescheid,confidence,reason");
      assert.match(first, /^00601,Jürgen Weiß,25000,Nord,abgelehnt,sure,Rule R\d: /);
    },
    { locale: "de-DE" },
  ));

test("a colleague brings next month's file, and sees what it removes, flips and contradicts", () =>
  withWorkbench(async (bench) => {
    await learnExample(bench);
    await bench.type("Search", "a60");
    await bench.press("Find");
    await decide(bench, "a601", "granted");
    await decide(bench, "a605", "granted");

    const bob = await bench.colleague("bob");
    const [header, ...rows] = example("next-month").trim().split("\n");
    const next = [`${header},outcome`, ...rows.map((row) => `${row},${row.startsWith("a605") ? "refused" : ""}`)];
    await bob.uploadTable("april.csv", next.join("\n"));
    await bob.sees("Replace admin’s this-month.csv?", bob.dialog);
    await bob.sees(/removes 2 objects of “applicant”/, bob.dialog);
    await bob.look("next-month");
    await bob.press("Replace it");
    await bob.sees(/contradicts.*refused for a605, where admin decided granted/, bob.notice);
    await bob.sees("income: blank → 18300", bob.row(/^a604/));
    await bob.sees("The file has “refused”", bob.row(/^a605/));
    await bob.look("changed");
    await bob.page.getByRole("button", { name: /^1 gone/ }).click();
    await bob.sees("Decided by admin; the row is gone", bob.row(/^a601/));

    // The appeal of someone whose row is gone.
    await bob.follow("a601");
    await bob.type("As it was on", "2");
    await bob.press("Show");
    await bob.sees("The outcome of a601 is refused");
    await bob.sees("41500");
    await bob.look("appeal");

    await bob.open("History");
    await bob.type("About", "a604");
    await bob.page.getByRole("checkbox", { name: /flipped/ }).check();
    await bob.press("Search");
    await bob.look("flips");
    await bob.press("Effect", bob.row(/april/));
    await bob.sees("income: blank → 18300", bob.dialog);
  }));

test("a file with an earlier one's name erases nothing unasked", () =>
  withWorkbench(async (bench) => {
    await learnExample(bench);
    const past = async () => (await bench.run("?- outcome(?a, ?o).")).length;
    const later = example("this-month").replaceAll("\na6", "\na7");
    await bench.uploadTable("last-year.csv", later);
    await bench.sees("removes 500 past decisions", bench.dialog);
    await bench.look("erasing");
    await bench.press("Cancel");
    await bench.press("Upload");
    await bench.press("Keep both");
    await bench.sees("40 decisions");
    assert.equal(await past(), 500);

    // A file of corrections need not replace the whole of the other.
    await bench.uploadTable("fixes.csv", later.split("\n").slice(0, 2).join("\n").replace("41500", "14500"));
    await bench.press("Keep both");
    await bench.row("a701 income 41500 from last-year (2).csv 14500").waitFor();
    await bench.press("Take the file’s values");
    await bench.sees("40 decisions");
    await bench.sees("income: 41500 → 14500");
  }));

test("tables without a key, and a workbook's sheets, stand side by side", () =>
  withWorkbench(async (bench) => {
    await bench.uploadTable("may.csv", "size,fine\n1,no\n1,no\n9,yes");
    await bench.uploadTable("june.csv", "size,fine\n8,\n8,");
    assert.deepEqual(
      (await bench.run("concepts.")).map((row) => [row.concept, row.stated]),
      [["may", 5]],
    );

    for (const sheet of ["2025", "2026"]) {
      await bench.follow("Upload another");
      await bench.field("File").setInputFiles(path.join(import.meta.dirname, "../sheets/years.xlsx"));
      await bench.page.getByText("How to read the file").click();
      await bench.type("Sheet", sheet);
      await bench.press("Upload");
    }
    assert.deepEqual(await bench.run("?- years(?x), income(?x, ?n)."), [
      { x: "years_1", n: 100 },
      { x: "years_2", n: 200 },
    ]);
  }));

test("the decision table is edited, measured, tested and published", () =>
  withWorkbench(async (bench) => {
    await learnExample(bench);
    const decided = async (key) => (await bench.run(`decide outcome for ${key}.`))[0].value;
    await bench.follow("a602");
    await bench.press("Keep as a test");
    await bench.follow("Decision table");
    await bench.look("decision-table");
    await bench.page
      .locator("tr", { hasText: /at most 2[01]\d{3}.*granted/ })
      .getByRole("button", { name: /^Edit/ })
      .click();
    const limit = bench.dialog
      .getByRole("group")
      .filter({ has: bench.page.locator("option:checked", { hasText: "income" }) });
    await bench.type("Limit", "19,000", limit);
    await bench.press("Preview");
    await bench.sees(/outcome of a602/, bench.dialog);
    await bench.look("edit-rule");
    await bench.press("Save");
    assert.equal(await decided("a602"), "refused");

    await bench.follow("Check and publish");
    await bench.sees(/1 failed/);
    await bench.press("Publish the rules");
    await bench.sees(/test/, bench.notice);
    await bench.follow("Decision table");
    await bench.press("Add a rule");
    await bench.choose("Column", "district");
    await bench.dialog.getByRole("checkbox", { name: "east" }).check();
    await bench.dialog.getByRole("checkbox", { name: "south" }).check();
    await bench.choose("It gives", "granted");
    await bench.press("Preview");
    await bench.press("Save");
    assert.equal(await decided("a602"), "granted");
    await bench.undo();
    await bench.undo();

    await bench.follow("Check and publish");
    await bench.press("Publish the rules");
    await bench.press("Publish");
    await bench.sees("in use");
    await bench.look("checks");
    await bench.press("Remove");
    assert.deepEqual(await bench.run("expectations."), []);

    await bench.follow("Accuracy");
    await bench.choose("Compare the groups of", "gender");
    await bench.sees(/% of 500 past decisions are decided rightly/);
    await bench.row(/^female \d+/).waitFor();
    await bench.look("accuracy");
  }));

test("the interview for a missing feature shows the exceptions falling", () =>
  withWorkbench(async (bench) => {
    const isInsured = (n) => n % 7 > 1;
    const rows = Array.from(
      { length: 120 },
      (_, n) => `c${n},${(n * 13) % 30},${(n * 13) % 30 < 20 && isInsured(n) ? "yes" : "no"}`,
    );
    await bench.uploadTable("claims.csv", ["id,amount,decision", ...rows].join("\n"));
    await bench.press("Learn");
    await bench.follow("Missing feature");
    await bench.choose("Kind", "New feature");
    await bench.press("Not this one");
    await bench.press("Restore");
    await bench.choose("Kind", "New feature");
    await bench.type("Name of the new feature", "insured");
    for (let round = 0; round < 2; round++) {
      for (const question of await bench.page.locator(".question:not(.known)").all()) {
        const n = Number(/c(\d+)/.exec(await question.innerText())[1]);
        await question.getByRole("combobox").fill(isInsured(n) ? "yes" : "no");
      }
      await bench.press("Preview");
      await bench.press("Adopt");
    }
    const counts = (await bench.page.getByText(/^Exceptions: /).innerText()).match(/\d+/g).map(Number);
    await bench.look("interview");
    assert.ok(counts.at(-1) < counts[0], String(counts));
  }));
