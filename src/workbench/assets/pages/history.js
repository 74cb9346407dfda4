// Who changed what, and which decisions that flipped.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/statement.js";
import { localTime } from "../lib/wording.js";
import { action } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { changedDecisions } from "../ui/differences.js";
import { emptyState, later, noteList } from "../ui/feedback.js";
import { badge, pageHeading } from "../ui/marks.js";
import { pagedTable } from "../ui/table.js";

/** @typedef {{commit: number, when: string, who: string, what: string, undoes: number | null}} Commit */

const MOST = 1000;

/** @type {import("./index.js").Page} */
export async function historyPage() {
  /** @type {Commit[]} */
  const commits = (await ask(say`history top ${MOST}.`)).rows;
  const extent = commits.length === MOST ? `The last ${MOST} changes` : "Every change";
  const heading = pageHeading("History", `${extent}, newest first. Undo takes back only your own.`);
  if (commits.length === 0) return [heading, emptyState("Nothing has changed yet", "Each change is recorded here.")];
  const undone = new Set(commits.map((row) => row.undoes));
  const listing = pagedTable(commits, [
    ["No.", (row) => row.commit, "number"],
    ["Who", (row) => [row.who, h("small", "", localTime(row.when))], "nowrap"],
    [
      "What",
      (row) => [
        h("span", "code", row.undoes ? `undo of ${row.undoes}` : row.what),
        " ",
        undone.has(row.commit) && badge("undone"),
      ],
    ],
    ["Action", (row) => action("Effect", () => showEffect(row.commit), { class: "small" }), "actions"],
  ]);
  return [heading, h("div", "card", listing)];
}

/** @param {number} commit */
function showEffect(commit) {
  const effect = later(async () => {
    const reply = await ask(say`changes from ${commit - 1} to ${commit}.`);
    return [noteList(reply.messages), changedDecisions(reply.rows)];
  });
  openDialog(`The effect of change ${commit}`, effect);
}
