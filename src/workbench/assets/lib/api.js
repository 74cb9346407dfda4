// Talks to the server.

import { credentials, session } from "./session.js";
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
 */
/** @typedef {{files?: File[], onFile?: (file: File) => void, signal?: AbortSignal}} Options */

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

export const hasToken = () => sessionStorage.getItem("token") !== null;

/** @type {(token: string) => void} */
export const setToken = (token) => sessionStorage.setItem("token", token);

/** Keeps the token out of the address bar, bookmarks and the browser's history. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!location.hash.startsWith("#token=") || !token) return;
  setToken(token);
  history.replaceState(null, "", "#/");
}

export const currentScenario = () => sessionStorage.getItem("scenario") ?? "shared";

/** @type {(scenario: string | null) => void} */
export const setScenario = (scenario) => sessionStorage.setItem("scenario", scenario ?? "shared");

/**
 * Runs statements as one transaction.
 * @param {Phrase} statements
 * @param {Options} [options]
 * @returns {Promise<Reply<any>[]>}
 */
export async function run(statements, { files = [], onFile, signal } = {}) {
  const scenario = currentScenario();
  const sent = await Promise.all(files.map(async (file) => [file.name, { base64: await toBase64(file) }]));
  const request = {
    ...toRequest(statements),
    session,
    scenario,
    files: Object.fromEntries(sent),
    download: !!onFile,
    typed: true,
  };
  const headers = { ...credentials(), "Content-Type": "application/json" };
  const response = await reach("v1/run", { method: "POST", headers, body: JSON.stringify(request), signal });
  const answer = await answerIn(response);
  if ((answer.scenario ?? "shared") !== scenario) setScenario(answer.scenario);
  for (const [path, { base64 }] of Object.entries(answer.files ?? {})) {
    onFile?.(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], path));
  }
  return answer.results;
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

/** @type {() => Promise<string>} */
export const tokenName = async () => (await answerIn(await reach("v1/status", { headers: credentials() }))).name;

/** @param {string} path Within the examples that the server has built in. */
export async function exampleFile(path) {
  const response = await reach(`examples/${path}`);
  if (!response.ok) throw new Error(`The server has no example ${path}.`);
  return new File([await response.blob()], path.split("/").pop() ?? path);
}

/** @param {Response} response */
async function answerIn(response) {
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Refusal(response.status, { message: `The server answered with the status ${response.status}.` });
  }
  const answer = JSON.parse(await response.text(), keepDigits);
  if (!answer.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/** @type {(url: string, request?: RequestInit) => Promise<Response>} */
function reach(url, request) {
  return fetch(url, request).catch((cause) => {
    throw new Error("The server cannot be reached. Is `prentice serve` still running?", { cause });
  });
}

/**
 * A number that JavaScript would round stays as its digits.
 * @type {(key: string, value: unknown, context?: {source?: string}) => unknown}
 */
function keepDigits(_key, value, context) {
  const digits = context?.source ?? "";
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
