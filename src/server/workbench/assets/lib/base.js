// What every page needs to know of the knowledge base.

import { Refusal, run, setScenario } from "./api.js";
import { say } from "./statement.js";
import { remember } from "./wording.js";

/**
 * @typedef {object} Base
 * @property {{scenario: string, current: boolean}[]} scenarios
 * @property {import("./wording.js").Task[]} tasks Solutions too.
 * @property {{concept: string, typed: string, parents: string[], stated: number}[]} concepts
 * @property {{feature: string, typed: string, domain: string[], range: string[], parents: string[], qualities: string[]}[]} features
 */

/** @returns {Promise<Base>} */
export async function survey() {
  const look = () => run(say`scenarios. tasks. concepts. features.`);
  const replies = await look().catch((error) => {
    if (!(error instanceof Refusal && error.kind === "invalid")) throw error;
    // The scenario is gone: someone took it back, or this is another store.
    setScenario(null);
    return look();
  });
  const [scenarios, tasks, concepts, features] = replies.map((reply) => reply.rows);
  remember(
    tasks,
    features.map((feature) => feature.typed),
  );
  return { scenarios, tasks, concepts, features };
}
