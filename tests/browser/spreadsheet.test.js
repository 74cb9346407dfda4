// From a spreadsheet of past decisions to downloaded results, through the pages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

/** Loans go to those who earn 30,000 or more and are not in debt. No date shows which way round it is. */
function loans() {
  const past = Array.from({ length: 80 }, (_, n) => {
    const [income, debt] = [10_000 + ((n * 37) % 80) * 500, n % 4 === 0 ? "yes" : "no"];
    return [
      `p${n}`,
      income,
      debt,
      ["red", "blue", "green"][n % 3],
      income >= 30_000 && debt === "no" ? "granted" : "refused",
    ];
  });
  const open = Array.from({ length: 18 }, (_, n) => [`a${n}`, n % 2 ? 45_000 : 12_000, "no", "red", ""]);
  const rows = [...past, ...open, ["zoe", "awaited", "no", "blue", ""]];
  const lines = rows.map((row, n) => [...row, `0${1 + (n % 5)}/0${1 + (n % 7)}/2024`].join(","));
  return ["ID,Income,In debt,Colour,Loan,Applied", ...lines].join("\n");
}

test("an expert uploads past decisions, learns, reviews, answers and downloads", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    const decisions = page.locator("tbody tr");
    await bench.follow("Upload a spreadsheet");
    await bench.upload("File", "loans.csv", loans());
    await bench.type("Each row is a", "applicant");

    // Each refusal opens the option that settles it.
    await bench.press("Upload");
    await bench.sees("awaited", page.getByRole("alert"));
    await bench.look("upload");
    await page.keyboard.type("awaited");
    await bench.press("Upload");
    await bench.sees("Applied", page.getByRole("alert"));
    await bench.choose("Order of dates", "Day first");
    await bench.press("Upload");
    await bench.sees("loans.csv: 99 rows of “applicant”");

    assert.equal(await bench.field("The column with the decisions").inputValue(), "loan");
    await page.getByRole("checkbox", { name: "Learn from Colour" }).uncheck();
    await bench.look("learn");
    await bench.press("Learn");
    await bench.sees("80 of 80 past decisions", bench.notice);
    await bench.sees(/Ignored.*colour/, bench.notice);

    // Last in the file and in the alphabet, but the most doubtful.
    await bench.sees("19 decisions, the doubtful ones first");
    assert.match(await decisions.first().innerText(), /zoe\s+leans to refused\s+unknown.*Needs income/s);
    await bench.look("decisions");
    await bench.press("Next");
    await bench.sees("16–19 of 19");

    await bench.press("Previous");
    await bench.follow("a1");
    await bench.sees("45000");
    await bench.look("review");
    assert.equal(await bench.field("Your decision on Loan").inputValue(), "granted");
    await bench.choose("Your decision on Loan", "refused");
    await bench.press("Record it");
    // The expert may think again.
    await bench.press("Next");
    assert.match(await decisions.last().innerText(), /a1\s+refused\s+judged/);
    await bench.follow("a1");
    await bench.choose("Your decision on Loan", "granted");
    await bench.press("Record it");
    assert.match(await decisions.last().innerText(), /a1\s+granted\s+judged/);

    await bench.follow("Questions");
    await bench.type("income of zoe", "41.000");
    await bench.press("Save and learn again");
    await bench.sees("“41.000” can be read in two ways");
    await bench.type("income of zoe", "41000");
    await page
      .getByRole("combobox", { name: /^loan of a\d*[13579]$/ })
      .first()
      .selectOption("granted");
    await bench.look("questions");
    await bench.press("Save and learn again");
    await bench.sees("82 of 82 past decisions", bench.notice);

    await bench.follow("Columns");
    assert.equal(await page.getByRole("checkbox", { name: "Learn from Colour" }).isChecked(), false);
    await bench.follow("Decision table");
    await bench.sees(/at least|at most|more than|less than/);
    await bench.look("learned");
    await page
      .locator("tr", { hasText: /at least|at most| than/ })
      .getByRole("link")
      .first()
      .click();
    await bench.sees(/income [≥≤<>]/, page.locator("dl"));
    await bench.look("learned-rule");

    await bench.open("Spreadsheets");
    const rows = String(await bench.download("Download CSV"))
      .trim()
      .split(/\r?\n/)
      .slice(1);
    const decided = Object.fromEntries(rows.map((row) => [row.split(",")[0], row.split(",")[5]]));
    assert.equal(rows.length, 19);
    assert.deepEqual([decided.zoe, decided.a3, decided.a4, decided.a1], ["granted", "granted", "refused", "granted"]);
    assert.equal(String((await bench.download("Download Excel")).subarray(0, 2)), "PK");
  }));

test("the example spreadsheet can be learned at once", () =>
  withWorkbench(async (bench) => {
    await bench.open("Spreadsheets");
    await bench.press("Use an example instead");
    await bench.press("Learn");
    await bench.sees("20 decisions");
    await bench.look("example-decisions");
  }));

const dogs = (...more) => {
  const past = Array.from({ length: 30 }, (_, n) => `D-${n},${n % 15},${n % 15 > 9 ? "vet" : "home"}`);
  return ["Tag no.,Age,Next step", ...past, ...more].join("\n");
};

test("later files keep the rows' names, and may replace values given by hand", () =>
  withWorkbench(async (bench) => {
    const key = bench.field("Column that names the rows");
    await bench.follow("Upload a spreadsheet");
    await bench.upload("File", "dogs.csv", dogs("D-126,,"));
    await bench.page.waitForFunction((input) => input.value === "Tag no.", await key.elementHandle());
    await bench.type("Each row is a", "dog");
    await bench.press("Upload");
    await bench.press("Learn");
    await bench.press("Give age of D-126");
    await bench.type("age", "12", bench.dialog);
    await bench.press("Save");

    await bench.follow("Upload another");
    await bench.upload("File", "march.csv", "Tag no.,Age,Next step\nD-200,3,");
    await bench.press("Upload");
    await bench.sees("D-200", bench.page.locator("tbody"));

    await bench.follow("Upload another");
    await bench.upload("File", "dogs.csv", dogs("D-126,11,"));
    await bench.press("Upload");
    await bench.dialog.getByRole("row", { name: "D-126 age 12 given by hand 11" }).waitFor();
    await bench.look("clashes");
    await bench.press("Take the file’s values");
    assert.deepEqual(await bench.run("?- age('D-126', ?age)."), [{ age: 11 }]);

    await bench.follow("Decision table");
    await bench.follow("R1");
    await bench.press("Forget this rule");
    await bench.sees(/next step of D-126.*vet \(sure\).*home \(guess\)/, bench.dialog);
    await bench.press("Forget it");
    await bench.open("Spreadsheets");
    await bench.sees(/D-126\s*home\s*guess/, bench.page.locator("tbody"));
    await bench.follow("Columns");
    await bench.press("Learn");
    await bench.sees(/D-126\s*vet\s*sure/, bench.page.locator("tbody"));

    await bench.follow("Upload another");
    await bench.type("Each row is a", "pen");
    await bench.upload("File", "pens.csv", "Size,Colour\n1,red\n2,blue");
    await bench.press("Upload");
    await bench.sees(/position.*“Column that names the rows”/, bench.notice);
  }));
