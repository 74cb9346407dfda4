// Numbers and dates: giving them, replacing them, and speaking of them in a rule.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readNumber } from "../../src/workbench/assets/lib/numbers.js";
import { template } from "../../src/workbench/assets/pages/teach/template.js";
import { withWorkbench } from "./support.js";

test("a value is found however a sentence spells it, and never within another", () => {
  for (const [sentence, value, expected] of [
    ["It is 400cm, or 400.", "400", "It is {400}cm, or {400}."],
    ["1,200.50 in all", "1200.5", "{1200.5} in all"],
    ["At -5 degrees", "-5", "At {-5} degrees"],
    ["Since 1 March 2024, or 2024-03-01", "2024-03-01", "Since {2024-03-01}, or {2024-03-01}"],
    ["It has 2, which is at most 2.", "2", "It has {2}, which is at most 2."],
    ["在北京有工厂", "北京", "在{北京}有工厂"],
    ["1,400 or 400.5 or 4000 or -400 or B400", "400", null],
    ["On 2024-03-12 at 12:30, the 12th", "12", null],
  ]) {
    const kind = /^\d{4}-/.test(value) ? "date" : Number.isNaN(Number(value)) ? "name" : "number";
    assert.equal(template(sentence, [{ kind, text: value, typed: value, words: value }]), expected ?? sentence);
  }
});

test("a number is read as the user's language writes it, or not at all", () => {
  for (const [entry, english, german] of [
    ["25.000", null, "25000"],
    ["25,000", "25000", null],
    ["1.234,5", null, "1234.5"],
    ["1,234.5", "1234.5", null],
    ["12.5", "12.5", "12.5"],
    ["12,5", null, "12.5"],
    ["0.125", "0.125", "0.125"],
    ["−1 200", "-1200", "-1200"],
  ]) {
    assert.deepEqual([readNumber(entry, "en"), readNumber(entry, "de")], [english, german], entry);
  }
});

test("a measure is declared, replaced, spoken of in a rule, and asked for", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    await bench.run(`concept tree. tree(bramley). tree(cox). tree(gala). width(bramley, 400).
      planted(bramley, 2001-03-01). planted(cox, 2001-03-01). planted(gala, 2001-03-01).
      task tend(?tree) "Tend {?tree}". solution prune(?tree) "Prune {?tree}".`);
    await bench.open("Ontology");
    await bench.press("New feature");
    await bench.type("Name", "height", bench.dialog);
    await bench.choose("Its value is", "A number");
    await bench.look("new-feature");
    await bench.press("Add", bench.dialog);
    const give = async (value) => {
      await bench.choose("Feature", "height");
      await bench.field("Value").fill(value);
      await page.keyboard.press("Enter");
      await bench.hasFocus(bench.field("Value"));
    };
    await bench.follow("bramley");
    await give("1,2");
    await bench.sees("“1,2” can be read in two ways");
    await give("1,200");
    await give("400");
    await bench.sees("in place of 1200", bench.notice);
    assert.deepEqual(await bench.run("height(cox, 350). ?- height(bramley, ?h)."), [{ h: 400 }]);

    await bench.open("Teach a step");
    await bench.type("tree", "bramley", page.getByRole("group", { name: "Task" }));
    await bench.type("Answer", "It is 400 cm, planted on 1 March 2001");
    await bench.press("Propose explanations");
    const fact = (name) => page.getByRole("checkbox", { name }).first();
    for (const name of ["bramley height 400", "bramley width 400", "bramley planted"]) await fact(name).check();
    await bench.press("Teach this step");
    await bench.sees(/400 could be the \w+ of bramley or the \w+ of bramley/);
    await fact("bramley width 400").uncheck();
    await bench.press("Teach this step");

    await bench.open("Solve");
    await bench.press("Solve");
    const cox = page.getByRole("group", { name: "Step to: Prune cox" });
    await bench.sees("It is 350 cm, planted on 2001-03-01", cox);
    await bench.sees("Needs “height” of gala");
    await bench.press("Reject", cox);
    await bench.sees("differs from the accepted cases in cox height 350", bench.dialog);
    await bench.look("reject-number");
    await bench.press("Cancel");

    await bench.follow("R1");
    await bench.press("Forget this rule");
    await bench.sees("and with it 1 verdict", bench.dialog);
    await bench.look("forget");
    await page.keyboard.press("Enter");
    assert.equal((await bench.run("rules.")).length, 1);
  }));
