// Talks to the server.

import { localNumber } from "./numbers.js";
import { credentials, currentScenario, session, setScenario } from "./session.js";
import { list, say, toRequest, typed } from "./statement.js";

/** @import { Cell, Conditions, Message, Value } from "./terms.js" */
/** @import { Phrase } from "./statement.js" */
/**
 * @template Row
 * @typedef {object} Reply
 * @property {Row[]} rows
 * @property {string[]} columns
 * @property {string[]} [shown]
 * @property {string} layout
 * @property {Message[]} messages
 * @property {Message | null} hint_message
 * @property {Conditions} [query] What a `?-` asked.
 * @property {Record<string, any>} [summary]
 * @property {number} commit The one that answered.
 * @property {boolean} changed Whether its transaction changed anything.
 */
/** @typedef {{files?: File[], onFile?: (file: File) => void, scenario?: string, basedOn?: number | null}} Options */

/** How often, and how far apart, the server is asked what became of a change whose answer was lost. */
const [INQUIRIES, INQUIRY_MS] = [10, 500];

/** The commit that the page shows, and the latest that any answer has named. */
let [basis, latest] = [0, 0];

export const shownCommit = () => basis;

/** @type {(commit: number) => void} */
export const setShownCommit = (commit) => (basis = latest = commit);

/** A request whose answer did not arrive. */
export class Unanswered extends Error {
  /** Whether the server has been found to have made the change all the same. */
  wasMade = false;
}

/** A request that the server turned down, and which so changed nothing. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{message: string, kind?: string, code?: string, fields?: Message["fields"], parts?: Cell[], file?: string | null, line?: number | null, column?: number | null}} cause
   */
  constructor(status, { message, kind, code = "", fields = {}, parts = [message], file, line, column }) {
    // A place in a statement that a page put together would mean nothing to its user; one in their file does.
    const inFile = file ? [`${file.split("/").pop()}${line ? `, line ${line}` : ""}: `] : [];
    super([...inFile, message].join(""));
    /** @type {Message} */
    this.reason = { kind: "message", text: message, code, fields, parts: [...inFile, ...parts] };
    this.status = status;
    this.kind = kind;
    this.place = !file && line ? `Line ${line}, column ${column}` : null;
  }
}

/**
 * @param {unknown} error
 * @returns {error is Refusal}
 */
export function isMistake(error) {
  return error instanceof Refusal && error.kind === "invalid";
}

/**
 * Runs statements as one transaction.
 * @param {Phrase} statements
 * @param {Options} [options]
 * @returns {Promise<Reply<any>[]>}
 */
export async function run(statements, { files = [], onFile, scenario, basedOn = null } = {}) {
  const start = scenario ?? currentScenario();
  const sent = await Promise.all(files.map(async (file) => [file.name, { base64: await toBase64(file) }]));
  const request = {
    ...toRequest(statements),
    session,
    scenario: start,
    based_on: basedOn,
    files: Object.fromEntries(sent),
    download: !!onFile,
    typed: true,
  };
  const { results, commit, changed, ...answer } = await call("POST", "v1/run", request);
  latest = Math.max(latest, commit);
  if (!scenario && (answer.scenario ?? "shared") !== start) setScenario(answer.scenario);
  for (const [path, { base64 }] of Object.entries(answer.files ?? {})) {
    onFile?.(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], path));
  }
  return results.map((/** @type {object} */ reply) => ({ ...reply, commit, changed }));
}

/**
 * Runs statements that may change something. The server refuses them if what the page shows of that is outdated.
 * @type {typeof run}
 */
export async function write(statements, options) {
  const before = latest;
  try {
    return await run(statements, { basedOn: basis, ...options });
  } catch (error) {
    // A proxy may give up on a request that the server then finishes.
    const isLost = error instanceof Unanswered || (error instanceof Refusal && error.status > 500);
    throw isLost ? await fateOfChange(before) : error;
  }
}

/** Each running request still answers, and so tells whether it had made its change. */
export const stopRequests = () => call("POST", `v1/sessions/${session}/cancel`);

/** @param {number} before The last commit from before the request. */
async function fateOfChange(before) {
  for (let tries = 0; tries < INQUIRIES; tries++) {
    const activity = await stopRequests().catch(() => null);
    if (activity?.running === 0 && activity.commit > before) {
      return Object.assign(new Unanswered("The answer was lost, but the change was made."), { wasMade: true });
    }
    // A server that was started again knows nothing of the session, but has the commit.
    if (activity?.running === 0 && (activity.commit !== null || (await status()).commit <= before)) {
      return new Unanswered("The answer was lost, and nothing was changed. Try again.");
    }
    if (activity?.running === 0) break;
    await new Promise((resolve) => setTimeout(resolve, INQUIRY_MS));
  }
  return new Unanswered("The server did not answer. Before you try again, see in History whether the change was made.");
}

/** @type {(statement: Phrase) => Promise<Reply<any>>} */
export const ask = async (statement) => (await run(statement))[0];

/**
 * The values that an address spells; null for a blank.
 * @type {(spellings: (string | null)[]) => Promise<(Value | null)[]>}
 */
export async function valuesSpelled(spellings) {
  const queries = spellings.flatMap((spelling) => (spelling ? say`?- ?value = ${typed(spelling)}. ` : []));
  const replies = queries.length > 0 ? await run(list(queries, say``)) : [];
  return spellings.map((spelling) => (spelling ? replies.shift()?.rows[0].value : null));
}

/** @type {() => Promise<{name: string, access: string, commit: number}>} */
export const status = () => call("GET", "v1/status");

/** @param {string} path Within the examples that the server has built in. */
export async function exampleFile(path) {
  const response = await reach(`examples/${path}`);
  if (!response.ok) throw new Error(`The server has no example ${path}.`);
  return new File([await response.blob()], path.split("/").pop() ?? path);
}

/** @type {(method: string, url: string, body?: object) => Promise<any>} */
async function call(method, url, body) {
  const headers = { ...credentials(), "Content-Type": "application/json" };
  const response = await reach(url, { method, headers, body: body && JSON.stringify(body) });
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Refusal(response.status, { message: `The server answered with the status ${response.status}.` });
  }
  const answer = JSON.parse(await response.text().catch(unreachable), revive);
  if (!answer.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/** @type {(url: string, request?: RequestInit) => Promise<Response>} */
const reach = (url, request) => fetch(url, request).catch(unreachable);

/** @type {(cause: unknown) => never} */
function unreachable(cause) {
  throw new Unanswered("The server cannot be reached. Is `prentice serve` still running?", { cause });
}

/**
 * A number that JavaScript would round stays as its digits, and a typed one reads as the user would write it. The label
 * of a blank node says nothing to a reader.
 * @type {(key: string, value: any, context?: {source?: string}) => unknown}
 */
function revive(_key, value, context) {
  const digits = context?.source ?? "";
  if (value?.kind === "number" && typeof value.words === "string") return { ...value, words: localNumber(value.text) };
  if (value?.kind === "name" && value.words?.startsWith("_:")) return { ...value, words: "(unnamed)" };
  return typeof value === "number" && digits.length > 15 && String(value) !== digits ? digits : value;
}

/** @type {(file: File) => Promise<string>} */
function toBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. If it has changed, choose it again.`));
    reader.readAsDataURL(file);
  });
}
