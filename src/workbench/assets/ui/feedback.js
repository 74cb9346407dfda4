// What the pages say of themselves: notes, errors, and that they are empty or at work.

import { Refusal } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { capitalised } from "../lib/wording.js";
import { prose } from "./prose.js";

/** @import { Cell } from "../lib/terms.js" */
/** @import { Child } from "../lib/dom.js" */

/** Where the outcome of the last change is told. */
export const noticeBoard = h("div", { class: "notice-board", role: "status" });

/**
 * @param {Cell[]} notes
 * @param {Child} [next] The natural next step.
 */
export function announce(notes, next) {
  post("notice", noteList(notes) || h("p", "", "Saved."), next);
}

/** @param {unknown} error */
export function announceFailure(error) {
  post("notice failed", h("p", "", messageOf(error)), wayOn(error));
}

export const clearNotice = () => fill(noticeBoard);

/** @param {Cell[]} notes */
export function noteList(notes) {
  const shown = notes.map((note) => prose(note)).filter((note) => note.textContent);
  const paragraphs = shown.map((note) => h("p", "", note));
  return shown.length > 0 && h("div", "notes", paragraphs);
}

/** @param {unknown} error */
export function errorBox(error) {
  return h("p", { class: "error", role: "alert" }, messageOf(error), " ", wayOn(error));
}

/** @param {unknown} error */
function wayOn(error) {
  const onclick = () => clearNotice() && refresh();
  const isOutdated = error instanceof Refusal && error.kind === "conflict";
  return isOutdated && h("button", { type: "button", class: "small", onclick }, "Show the latest");
}

/** @type {(title: string, explanation: string, ...actions: Child[]) => HTMLElement} */
export const emptyState = (title, explanation, ...actions) =>
  h("div", "empty", h("h2", "", title), h("p", "", explanation), actions.length > 0 && h("div", "row", ...actions));

export const spinner = () => h("p", { class: "loading", role: "status" }, "Working…");

/**
 * A place for something that is still being fetched.
 * @param {() => Promise<Child>} make
 */
export function later(make) {
  const place = h("div", "stack", spinner());
  make().then(
    (content) => fill(place, content),
    (error) => fill(place, errorBox(error)),
  );
  return place;
}

/**
 * Text in which backticks mark code.
 * @param {string} note
 */
export function withCode(note) {
  return note.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", "", piece) : piece));
}

/** @param {unknown} error */
function messageOf(error) {
  if (!(error instanceof Refusal)) return withCode(error instanceof Error ? error.message : String(error));
  const [first, ...rest] = error.reason.parts;
  const opening = typeof first === "string" ? first.replace(/^[a-z]+ /, capitalised) : first;
  return prose({ ...error.reason, parts: [opening, ...rest] });
}

/** @type {(classes: string, body: Child, next?: Child) => void} */
function post(classes, body, next) {
  const close = h("button", { class: "quiet", "aria-label": "Dismiss this notice", onclick: clearNotice }, "×");
  fill(noticeBoard, h("div", classes, h("div", "grow", body), next, close));
  if (getComputedStyle(noticeBoard).position !== "sticky") scrollTo(0, 0);
}
