// What comes before applications get the rules: the review, the tests, and publishing.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say, typed } from "../../lib/statement.js";
import { spaced } from "../../lib/terms.js";
import { fileName, localTime } from "../../lib/wording.js";
import { change } from "../../ui/change.js";
import { askFirst } from "../../ui/confirm.js";
import { editAction } from "../../ui/controls.js";
import { later, noteList } from "../../ui/feedback.js";
import { badge, card } from "../../ui/marks.js";
import { prose } from "../../ui/prose.js";
import { pagedTable } from "../../ui/table.js";
import { explanation } from "../../ui/why.js";

/** @import { Atom, Cell, Message } from "../../lib/terms.js" */
/** @import { Sheet } from "./page.js" */

/** @type {import("./page.js").View} */
export const checksView = (sheet) => [
  card(
    "Review of the rules",
    later(() => findings(sheet)),
  ),
  card("Tests", later(tests)),
  card(
    "Published versions",
    later(() => versions(sheet)),
  ),
];

/** @param {Sheet} sheet */
async function findings({ subject }) {
  /** @type {import("../../lib/api.js").Reply<{kind: string, rules: Cell[], example: Record<string, unknown>, text: Message}>} */
  const { rows, messages } = await ask(say`review ${subject}.`);
  const example = (/** @type {(typeof rows)[number]} */ row) =>
    Object.entries(row.example).map(([feature, value]) =>
      h("div", "", `${spaced(feature)}: ${spaced(String(value ?? "none"))}`),
    );
  const listing = pagedTable(
    rows,
    [
      ["Finding", (row) => [badge("stale", row.kind), h("small", "", prose(row.text))]],
      ["Rules", (row) => row.rules.map((rule) => h("div", "", prose(rule)))],
      ["For example", example],
    ],
    { size: 10 },
  );
  return [noteList(messages), rows.length > 0 && listing];
}

async function tests() {
  const [stored, results] = await run(say`expectations. tests.`);
  /** @type {{n: number, expect: Cell, given: Atom[], source: string | null}[]} */
  const rows = stored.rows;
  if (rows.length === 0)
    return h("p", "muted", "There are none. Open a case under Decisions, and press “Keep as a test”.");
  const value = (/** @type {Atom} */ fact) =>
    fact.arguments.length === 2 ? prose([fact.name, ": ", fact.arguments[1]]) : prose(fact);
  const remove = (/** @type {(typeof rows)[number]} */ { n, source }) =>
    source
      ? h("span", "muted", fileName(source))
      : editAction("Remove", () => change(say`forget expectation ${n}.`), { class: "small quiet" });
  const listing = pagedTable(
    rows,
    [
      ["Given", (row) => row.given.map((fact) => h("div", "", value(fact)))],
      ["It must be that", (row) => prose(row.expect)],
      ["Action", remove, "actions"],
    ],
    { size: 10 },
  );
  const failures = results.rows.slice(0, results.rows.findIndex(({ kind }) => kind === "unreached") >>> 0);
  return [explanation({ ...results, rows: failures, messages: results.messages.slice(0, 1) }), listing];
}

/** @param {Sheet} sheet */
async function versions({ outcome: { feature } }) {
  /** @type {{version: number, when: string, who: string}[]} */
  const rows = (await ask(say`versions ${typed(feature)}.`)).rows.toReversed();
  const publish = async (/** @type {number | undefined} */ version) => {
    const statement = say`publish ${typed(feature)}${version !== undefined && say` version ${version}`}.`;
    const { messages } = await ask(say`try ${statement}`);
    const said = messages.filter(({ code, fields }) => code === "would_say" && fields.note.code !== "published");
    const losses = [
      h("p", "", "Applications get it at once. That cannot be undone, but you can go back to an earlier version."),
      noteList(said),
    ];
    askFirst({ title: version ? `Go back to version ${version}?` : "Publish the rules?", losses, yes: "Publish" }, () =>
      change(statement),
    );
  };
  const state = (/** @type {(typeof rows)[number]} */ row) =>
    row === rows[0]
      ? badge("sure", "in use")
      : editAction("Go back to it", () => publish(row.version), { class: "small" });
  const listing = pagedTable(
    rows,
    [
      ["Version", (row) => row.version],
      ["Published", (row) => `${row.who}, ${localTime(row.when)}`],
      ["Action", state, "actions"],
    ],
    { size: 10 },
  );
  const lead =
    rows.length > 0
      ? "Applications get the latest version, while you go on teaching."
      : "Until there is one, applications get the working rules, with every change at once.";
  return [
    h(
      "div",
      "row",
      h("p", "muted grow", lead),
      editAction("Publish the rules", () => publish(undefined), { class: "primary" }),
    ),
    rows.length > 0 && listing,
  ];
}
