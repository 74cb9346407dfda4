// The story of Boicu et al., played through the pages without a word of the language.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withWorkbench } from "./support.js";

const UNION = "Caribbean States Union";
const TEST_WILL = "Test whether [will] is a strategic center of gravity candidate";
const TEST_MILITARY = "Test whether [military] is a strategic center of gravity candidate";
const excluded = (object) => `${object} is not a strategic center of gravity candidate`;

async function teachExcluded(bench, { question, answer, because }) {
  await bench.choose("Solution", excluded("[object]"));
  await bench.type("Question", question);
  await bench.type("Answer", answer);
  await bench.press("Propose explanations");
  await bench.page.getByRole("checkbox", { name: because }).first().check();
  await bench.look("teach");
  await bench.press("Teach this step");
}

async function solve(bench, task, parameter, object) {
  await bench.open("Solve");
  await bench.choose("Task", task);
  await bench.type(parameter, object);
  await bench.press("Solve");
}

const stepTo = (bench, result) => bench.page.getByRole("group", { name: `Step to: ${result}` });

test("an expert teaches two rules, corrects them, and names the feature that repairs both", () =>
  withWorkbench(async (bench) => {
    const { page } = bench;
    await bench.sees("This knowledge base is empty");
    assert.doesNotMatch(page.url(), /token/);
    await bench.look("welcome");
    await bench.press("Load the example");
    await bench.sees("Which is a member of OECS Coalition?");
    await bench.look("solve");

    await bench.press("Accept", stepTo(bench, `Examine the sources of strength of ${UNION}`));
    await bench.sees("judged", stepTo(bench, `Examine the sources of strength of ${UNION}`));

    // The tree ends where no rule applies yet, and offers to be taught there.
    await bench.follow("Teach a step", page.locator(".unsolved", { hasText: `will of the people of ${UNION}` }));
    await teachExcluded(bench, {
      question: `What is the role of ${UNION} in OECS Coalition?`,
      answer: `${UNION} is a minor member`,
      because: /has as will.*has as people.*has as member/,
    });
    await bench.sees("Learned the rule R5", bench.notice);
    const coalition = page.locator("figure", { hasText: "OECS Coalition" });
    assert.match(await coalition.locator(".node", { hasText: "lower bound" }).innerText(), /^coalition/);
    assert.match(await coalition.locator(".node", { hasText: "upper bound" }).innerText(), /^multi state force/);
    assert.match(await coalition.locator(".node", { hasText: "alliance" }).textContent(), /plausible/);
    await bench.look("rule");

    // The rule speaks of the USA in the expert's words, and is wrong there.
    await solve(bench, TEST_WILL, "will", "will of the people of usa");
    const wrong = stepTo(bench, excluded("will of the people of USA"));
    await bench.sees("What is the role of USA in OECS Coalition?", wrong);
    await bench.press("Why?", wrong);
    await bench.sees("R5", bench.dialog);
    await bench.look("why");
    await page.keyboard.press("Escape");

    // A known fact would keep it out, but is not the real reason; so the expert takes that back.
    await bench.press("Reject", wrong);
    await bench.dialog.getByRole("checkbox", { name: /USA has as economy/ }).check();
    await bench.look("reject");
    await bench.press("Reject", bench.dialog);
    await bench.sees(/R5 now does not apply when .*has as economy/, bench.notice);
    await bench.undo();
    await bench.sees("Undid", bench.notice);
    await bench.press("Reject", wrong);
    await bench.press("Reject", bench.dialog);
    await bench.sees("kept as a negative exception", bench.notice);
    assert.equal(await wrong.count(), 0);
    await bench.look("rejected");

    await bench.open("Teach a step");
    await bench.choose("Task", TEST_MILITARY);
    await bench.type("military", `military of ${UNION}`);
    await teachExcluded(bench, {
      question: `How much does OECS Coalition depend on the military of ${UNION}?`,
      answer: `Little, as ${UNION} is a minor member`,
      because: /has as military.*has as member Caribbean States Union ties/,
    });
    await solve(bench, TEST_MILITARY, "military", "military of USA");
    await bench.press("Reject", stepTo(bench, excluded("military of USA")));
    await bench.press("Reject", bench.dialog);

    await bench.follow("Find what is missing");
    await bench.sees(UNION, bench.card("An example"));
    await bench.sees("USA", bench.card("An exception"));
    await bench.look("candidates");
    await bench.choose("Kind", "New feature");
    await bench.type("Name of the new feature", "is minor member of");
    await bench.type(UNION, "OECS Coalition");
    await page.getByRole("checkbox", { name: "USA has none" }).check();
    // The answers outlast the filters.
    await bench.choose("Order by", "Fewest questions");
    await bench.choose("Kind", "Any");
    assert.equal(await bench.field("Name of the new feature").inputValue(), "is minor member of");
    await bench.press("Preview");
    await bench.sees(/R5 now also requires .*is minor member of/, page.locator(".preview"));
    await bench.sees(/R6 now also requires .*is minor member of/, page.locator(".preview"));
    await bench.look("elicit");
    await bench.press("Adopt");
    await bench.sees("There are no exceptions");

    await bench.open("Audit");
    await page.getByRole("columnheader", { name: "is minor member of" }).waitFor();
    assert.equal(await page.getByRole("img", { name: "eliminated" }).count(), 2);
    const audit = String(await bench.download("Download CSV"));
    assert.deepEqual(audit.match(/^is minor member of,Test whether \w+/gm), [
      "is minor member of,Test whether will",
      "is minor member of,Test whether military",
    ]);
    assert.doesNotMatch(audit + (await page.locator("main").innerText()), /_|\?|will is (a )?will/);
    await bench.look("audit");

    // In another war the repaired rule asks for what it lacks, and does not guess.
    await bench.choose("Scenario", "sicily 1943");
    await solve(bench, TEST_WILL, "will", "will of the people of Canada");
    const canada = stepTo(bench, excluded("will of the people of Canada"));
    await bench.sees("Needs “is minor member of” of Canada", canada);
    assert.deepEqual(await canada.getByRole("button").allInnerTexts(), ["Why?", "Give the value"]);
    assert.doesNotMatch(await canada.innerText(), /Canada is a minor member/);
    await bench.look("needs");
    await bench.press("Give the value", canada);
    await bench.type("is minor member of", "Allied Forces", bench.dialog);
    await bench.press("Save", bench.dialog);
    await bench.sees("plausible", canada);

    await bench.open("Ontology");
    await bench.follow("single state force");
    await bench.look("concept");
    await bench.follow("Canada");
    await page.getByRole("row", { name: /Canada is minor member of Allied Forces/ }).waitFor();
    await bench.look("object");
    await bench.follow("is minor member of");
    await bench.sees("single state force so far, but perhaps any object");
    await bench.look("feature");

    await bench.open("Console");
    await bench.type("Statements", "?- force(?f).");
    await bench.press("Run");
    await bench.look("console");
    await bench.press("Why?", page.getByRole("row", { name: "Canada" }));
    await bench.sees("sicily-1943.kb", bench.dialog);
    await page.keyboard.press("Escape");

    await bench.open("Rules");
    await bench.look("rules");
    await bench.open("History");
    await bench.look("history");
    await bench.press("Effect", page.getByRole("row", { name: /is_minor_member_of\(Canada/ }));
    await bench.sees(excluded("will of the people of Canada"), bench.dialog);
  }));
