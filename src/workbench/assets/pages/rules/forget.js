// Forgets a rule, once the expert has seen what goes with it.

import { ask, run } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { name, say } from "../../lib/statement.js";
import { counted } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { askFirst } from "../../ui/confirm.js";
import { changedDecisions } from "../../ui/differences.js";
import { later } from "../../ui/feedback.js";

/** @type {(rule: import("./page.js").Rule, cases: import("./page.js").Case[]) => void} */
export function askToForget({ rule, outcome }, cases) {
  const forgetting = say`forget ${name(rule.text)}.`;
  const own = cases.filter((one) => one.rules.length === 1).length;
  const loss = outcome
    ? "The rules after it will decide its cases."
    : `The rule will be lost${own > 0 ? `, and with it ${counted(own, "verdict")} that no other rule has` : ""}.`;
  const effect = async () => {
    const { rows } = await ask(say`try ${forgetting}`);
    const extent = rows.length > 0 ? `It changes ${counted(rows.length, "decision")}:` : "It changes no decision.";
    return [h("p", "muted", extent), changedDecisions(rows)];
  };
  const losses = [h("p", "", loss), later(effect)];
  askFirst({ title: `Forget the rule ${rule.text}?`, losses, yes: "Forget it" }, async () => {
    report(await run(forgetting));
    await go("rules");
  });
}
