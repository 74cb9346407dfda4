// Takes a change back, or brings it back, once the user has seen which it is.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/statement.js";
import { fileName } from "../lib/wording.js";
import { change } from "./change.js";
import { askFirst } from "./confirm.js";
import { changedDecisions } from "./differences.js";

/** @param {number} [commit] The user's last, if none is given. */
export const askToUndo = (commit) => askAbout(commit ? say`undo ${commit}.` : say`undo.`);

export const askToRedo = () => askAbout(say`redo.`);

/** @param {import("../lib/statement.js").Phrase} statement */
async function askAbout(statement) {
  const { rows, messages } = await ask(say`try ${statement}`);
  const { commit, undo } = messages[0].fields.note.fields;
  const [verb, number] = undo ? ["Redo", undo] : ["Undo", commit.fields.number];
  const losses = [h("p", "quote code", fileName(commit.fields.what)), changedDecisions(rows)];
  // By its number, so that a second press or another tab cannot make it take back something else.
  askFirst({ title: `${verb} change ${commit.fields.number}?`, losses, yes: `${verb} it` }, () =>
    change(say`undo ${number}.`),
  );
}
