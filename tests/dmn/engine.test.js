// Runs the DMN files that `cargo test` has written, each with the decisions that Prentice made.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Context, Definition, Environment } from "dmn-elements";
import { DmnModdle } from "dmn-moddle";
import { evaluate } from "feelin";
import { validateXML } from "xmllint-wasm";

/**
 * @typedef {string | number | boolean | null | { date: string }} Cell
 * @typedef {{ inputs: Record<string, Cell>, expected: Cell, mayBeNull: boolean }} Case
 * @typedef {{ name: string, dmn: string, decision: string, cases: Case[] }} Written
 */

const folder = process.env.DMN_CASES ?? assert.fail("DMN_CASES must name the folder of cases; see `run`");

/** @type {Written[]} */
const files = readdirSync(folder).map((name) => ({ name, ...JSON.parse(readFileSync(join(folder, name), "utf8")) }));

/** @param {string} fileName */
function schemaFile(fileName) {
  const path = join(import.meta.dirname, "node_modules/dmn-moddle/resources/dmn/xsd", fileName);
  return { fileName, contents: readFileSync(path, "utf8") };
}

/** @param {Cell} cell */
function feelValue(cell) {
  return cell !== null && typeof cell === "object" ? evaluate(`date("${cell.date}")`).value : cell;
}

test("every file is valid against the schema of DMN 1.3", async () => {
  const { valid, rawOutput } = await validateXML({
    xml: files.map(({ name, dmn }) => ({ fileName: `${name}.xml`, contents: dmn })),
    schema: [schemaFile("DMN13.xsd")],
    preload: ["DMNDI13.xsd", "DI.xsd", "DC.xsd"].map(schemaFile),
  });
  assert.ok(valid, rawOutput);
});

test("the engine decides as Prentice does", async (context) => {
  let [decided, leftOpen] = [0, 0];
  for (const { name, dmn, decision, cases } of files) {
    const { rootElement } = await new DmnModdle().fromXML(dmn);
    const engine = new Definition(new Context(rootElement, new Environment()));
    for (const { inputs, expected, mayBeNull } of cases) {
      // `date` is a word of FEEL, so a column of that name is written as `date_`.
      const given = Object.entries(inputs).map(([key, cell]) => [key === "date" ? "date_" : key, feelValue(cell)]);
      const result = (await engine.evaluate(decision, Object.fromEntries(given))) ?? null;
      if (mayBeNull && result === null && expected !== null) {
        leftOpen += 1;
      } else {
        assert.equal(result, expected, `${name}: ${JSON.stringify(inputs)} gives ${result}, not ${expected}\n${dmn}`);
        decided += 1;
      }
    }
  }
  context.diagnostic(`${files.length} files: ${decided} cases alike, and ${leftOpen} with a blank left open`);
  assert.ok(decided > 1000 && leftOpen < decided / 50);
});
