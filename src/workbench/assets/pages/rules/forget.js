// Forgets a rule, once the expert has seen what goes with it.

import { write } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { go } from "../../lib/router.js";
import { name, say } from "../../lib/statement.js";
import { counted } from "../../lib/wording.js";
import { report } from "../../ui/change.js";
import { askFirst } from "../../ui/confirm.js";
import { effectOf } from "../../ui/differences.js";

/** @type {(rule: import("./page.js").Rule, cases: import("./page.js").Case[]) => void} */
export function askToForget({ rule, outcome }, cases) {
  const forgetting = say`forget ${name(rule.text)}.`;
  const own = cases.filter((one) => one.rules.length === 1).length;
  const loss = outcome
    ? "The rules after it will decide its cases."
    : `The rule will be lost${own > 0 ? `, and with it ${counted(own, "verdict")} that no other rule has` : ""}.`;
  const losses = [h("p", "", loss), effectOf(forgetting)];
  askFirst({ title: `Forget the rule ${rule.text}?`, losses, yes: "Forget it" }, async () => {
    report(await write(forgetting));
    await go("rules");
  });
}
