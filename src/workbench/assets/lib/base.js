// What every page needs to know of the knowledge base.

import { currentScenario, isMistake, run, setScenario, tokenName } from "./api.js";
import { attend } from "./session.js";
import { say } from "./statement.js";
import { remember } from "./wording.js";

/** @import { Value } from "./terms.js" */
/**
 * @typedef {object} Base
 * @property {{scenario: string, current: boolean}[]} scenarios
 * @property {string | null} lostScenario The one that the user was in, if someone has renamed it or taken it back.
 * @property {import("./wording.js").Task[]} tasks Solutions too.
 * @property {{concept: Value, parents: Value[], stated: number}[]} concepts
 * @property {import("./wording.js").Feature[]} features
 */

/** @returns {Promise<Base>} */
export async function survey() {
  const look = () => run(say`scenarios. tasks. concepts. features.`);
  const [user, scenario] = [await tokenName(), currentScenario()];
  const replies = await look().catch((error) => {
    if (!isMistake(error)) throw error;
    setScenario(null);
    return look();
  });
  attend();
  const [scenarios, tasks, concepts, features] = replies.map((reply) => reply.rows);
  remember({ user, tasks, features });
  const lostScenario = scenarios.some((one) => one.scenario === scenario) ? null : scenario;
  return { scenarios, lostScenario, tasks, concepts, features };
}
