// What every page needs to know of the knowledge base.

import { Refusal, run, setScenario } from "./api.js";
import { say } from "./statement.js";
import { rememberTasks } from "./wording.js";

/**
 * @typedef {object} Base
 * @property {{scenario: string, current: boolean}[]} scenarios
 * @property {import("./wording.js").Task[]} tasks Solutions too.
 * @property {{concept: string, typed: string, parents: string[], stated: number}[]} concepts
 */

/** @returns {Promise<Base>} */
export async function survey() {
  const look = () => run(say`scenarios. tasks. concepts.`);
  const replies = await look().catch((error) => {
    if (!(error instanceof Refusal && error.kind === "invalid")) throw error;
    // The scenario is gone: someone took it back, or this is another store.
    setScenario(null);
    return look();
  });
  const [scenarios, tasks, concepts] = replies.map((reply) => reply.rows);
  rememberTasks(tasks);
  return { scenarios, tasks, concepts };
}
