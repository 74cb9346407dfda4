// Tells when someone else has changed the knowledge base. It does not draw the page again unasked, since that would
// move rows under the pointer and drop what is being typed.

import { ask, shownCommit, status } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { hasToken } from "../lib/session.js";
import { say } from "../lib/statement.js";
import { counted } from "../lib/wording.js";
import { action } from "../ui/controls.js";

const PULSE_MS = 4000;
const MOST_NAMED = 50;

export const news = h("div", { class: "news slot", role: "status" });

let told = 0;

export function clearNews() {
  told = 0;
  fill(news);
}

async function look() {
  // While a button is at work, a later commit is most likely its own.
  const isQuiet = () => !document.hidden && hasToken() && !document.querySelector("[aria-busy]");
  if (!isQuiet()) return;
  const [seen, { commit }] = [shownCommit(), await status()];
  if (commit <= Math.max(seen, told)) return;
  /** @type {{who: string}[]} */
  const commits = (await ask(say`history to ${commit} top ${Math.min(commit - seen, MOST_NAMED)}.`)).rows;
  if (!isQuiet() || seen !== shownCommit()) return;
  told = commit;
  const who = new Intl.ListFormat("en").format(new Set(commits.map((one) => one.who)));
  fill(
    news,
    h("span", "", `${who} made ${counted(commit - seen, "change")} since this page was drawn.`),
    action("Show the latest", refresh, { class: "small" }),
  );
}

// Whatever is wrong, the next statement will tell.
const quietly = () => look().catch(() => {});
setInterval(quietly, PULSE_MS);
document.addEventListener("visibilitychange", quietly);
