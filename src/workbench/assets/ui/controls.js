// Labelled fields, and buttons and forms that wait for the server and report its refusals.

import { Unanswered } from "../lib/api.js";
import { mayTeach } from "../lib/base.js";
import { fill, h, newId } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { announce, announceFailure, errorBox } from "./feedback.js";

/** @import { Attributes, Child } from "../lib/dom.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control A control, or what holds one.
 * @param {string} [help]
 */
export function field(label, control, help) {
  const input = control.querySelector("input") ?? control;
  input.id ||= newId();
  // The focus stays in it when the page is drawn again.
  input.dataset.focus ??= label;
  if (help) input.setAttribute("aria-describedby", `${input.id}-help`);
  const hint = help !== undefined && h("small", { id: `${input.id}-help` }, help);
  return h("div", "field", h("label", { for: input.id }, label), control, hint);
}

/**
 * @param {string[][]} options Each a value and its label.
 * @param {string | null} [chosen]
 * @param {Attributes} [attributes]
 */
export function select(options, chosen, attributes = {}) {
  const option = (/** @type {string[]} */ [value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", attributes, options.map(option));
}

/**
 * A checkbox or radio button with its label.
 * @type {(input: HTMLInputElement, ...label: Child[]) => HTMLElement}
 */
export const choice = (input, ...label) => h("label", "choice", input, h("span", "", ...label));

/** @type {(legend: string, ...children: Child[]) => HTMLElement} */
export const group = (legend, ...children) => h("fieldset", "", h("legend", "", legend), ...children);

/** @type {(label: string) => HTMLButtonElement} */
export function submit(label) {
  const onclick = (/** @type {MouseEvent} */ event) => isRepeat(event) && event.preventDefault();
  return h("button", { class: "primary", type: "submit", onclick, "data-focus": label }, label);
}

/**
 * By the second click of a double click, the page may have another row's button under the pointer.
 * @param {MouseEvent} event
 */
const isRepeat = (event) => event.detail > 1;

/** Ends a button's work without a word, when the user has said no to a question. */
export class Abandoned extends Error {}

/**
 * A button that leads to a change, and so none for a reader.
 * @type {(...button: Parameters<typeof action>) => HTMLElement | false}
 */
export const editAction = (label, work, attributes) => mayTeach() && action(label, work, attributes);

/**
 * @param {string} label
 * @param {() => unknown} work
 * @param {Attributes} [attributes]
 */
export function action(label, work, attributes = {}) {
  const onclick = (/** @type {MouseEvent} */ event) =>
    isRepeat(event) || whileBusy(button, work).catch(announceFailure);
  /** @type {HTMLElement} */
  const button = h("button", { type: "button", onclick, "data-focus": attributes["aria-label"], ...attributes }, label);
  return button;
}

/**
 * @param {() => unknown} work
 * @param {Child[]} children
 */
export function form(work, ...children) {
  const failure = h("div", "slot");
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    fill(failure);
    whileBusy(event.submitter ?? element, work).catch((error) => {
      fill(failure, errorBox(error)).scrollIntoView({ block: "nearest" });
    });
  };
  const element = h("form", { class: "stack", autocomplete: "off", onsubmit }, ...children, failure);
  return element;
}

/**
 * Ignores a second press. `disabled` would do that too, but would lose the keyboard's focus.
 * @type {(element: HTMLElement, work: () => unknown) => Promise<void>}
 */
async function whileBusy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (error instanceof Abandoned) return;
    if (!(error instanceof Unanswered && error.wasMade)) throw error;
    announce([error.message]);
    await refresh();
  } finally {
    element.ariaBusy = null;
  }
}
