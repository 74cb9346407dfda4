// What every page needs to know of the knowledge base.

import { isMistake, run, status } from "./api.js";
import { attend, currentScenario, setScenario } from "./session.js";
import { say } from "./statement.js";
import { remember } from "./wording.js";

/** @import { Value } from "./terms.js" */
/**
 * @typedef {object} Base
 * @property {number} commit
 * @property {string} user
 * @property {{scenario: string, current: boolean, facts: number, cases: number}[]} scenarios
 * @property {string | null} lostScenario The one that the user was in, if someone has renamed it or taken it back.
 * @property {import("./wording.js").Task[]} tasks Solutions too.
 * @property {{concept: Value, parents: Value[], stated: number}[]} concepts
 * @property {import("./wording.js").Feature[]} features
 */

let access = "read";

/** Whether the token may change anything. */
export const mayTeach = () => access === "teach" || access === "administer";

/** @returns {Promise<Base>} */
export async function survey() {
  const look = () => run(say`scenarios. tasks. concepts. features.`);
  const [{ name: user, access: held }, scenario] = [await status(), currentScenario()];
  access = held;
  const replies = await look().catch((error) => {
    if (!isMistake(error)) throw error;
    setScenario(null);
    return look();
  });
  attend();
  const [scenarios, tasks, concepts, features] = replies.map((reply) => reply.rows);
  remember({ user, tasks, features });
  const lostScenario = scenarios.some((one) => one.scenario === scenario) ? null : scenario;
  return { commit: replies[0].commit, user, scenarios, lostScenario, tasks, concepts, features };
}
