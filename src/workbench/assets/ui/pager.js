// Shows a long list a page at a time.

import { fill, h } from "../lib/dom.js";
import { announceFailure } from "./feedback.js";

/** @import { Child } from "../lib/dom.js" */
/**
 * @typedef {object} Options
 * @property {number} [size]
 * @property {string} [key] A list that has one stays on its page when it is drawn again.
 * @property {number} [showing] The item whose page comes first.
 */

/** With more pages than this, one can be asked for by its number. */
const FEW = 5;

/** @type {Map<string, number>} */
const positions = new Map();

/**
 * @template Item
 * @param {Item[]} items
 * @param {(page: Item[]) => Child} draw
 * @param {Options} [options]
 */
export function paged(items, draw, { size = 25, key, showing = 0 } = {}) {
  const place = key && `${location.hash} ${key}`;
  const remembered = (place && positions.get(place)) || showing - (showing % size);
  const start = remembered < items.length ? remembered : 0;
  const drawFrom = (/** @type {number} */ skip) => {
    if (place) positions.set(place, skip);
    return draw(items.slice(skip, skip + size));
  };
  return pages(drawFrom(start), { start, size, total: items.length }, drawFrom);
}

/**
 * The same, for a list that the server gives a page at a time.
 * @template {{total: number}} Row
 * @param {(skip: number, top: number) => Promise<Row[]>} fetchRows
 * @param {(page: Row[]) => Child} draw
 */
export async function fetchedPages(fetchRows, draw, size = 25) {
  const first = await fetchRows(0, size);
  const drawFrom = async (/** @type {number} */ skip) => draw(await fetchRows(skip, size));
  return pages(draw(first), { start: 0, size, total: first[0]?.total ?? 0 }, drawFrom);
}

/**
 * @param {Child} first
 * @param {{start: number, size: number, total: number}} extent
 * @param {(skip: number) => Child | Promise<Child>} drawFrom
 */
export function pages(first, { start, size, total }, drawFrom) {
  const body = h("div", "stack", first);
  if (total <= size) return body;
  const turn = async (/** @type {number} */ target) => {
    if (target < 0 || target >= total) return;
    body.ariaBusy = "true";
    fill(body, await Promise.resolve(drawFrom(target)).finally(() => (body.ariaBusy = null)));
    start = target;
    label();
  };
  const button = (/** @type {string} */ text, /** @type {number} */ direction) =>
    h("button", { type: "button", onclick: () => turn(start + direction * size).catch(announceFailure) }, text);
  const [back, next, range] = [button("Previous", -1), button("Next", 1), h("span", { "aria-live": "polite" })];
  const last = Math.ceil(total / size);
  const onchange = () =>
    turn((Math.min(Math.max(Math.trunc(number.valueAsNumber) || 1, 1), last) - 1) * size).catch(announceFailure);
  /** @type {HTMLInputElement} */
  const number = h("input", { type: "number", min: 1, max: last, "aria-label": "Page", hidden: last <= FEW, onchange });
  const label = () => {
    number.valueAsNumber = Math.floor(start / size) + 1;
    const [from, to, all] = [start + 1, Math.min(start + size, total), total].map((count) => count.toLocaleString());
    fill(range, `${from}–${to} of ${all}`);
    back.ariaDisabled = String(start === 0);
    next.ariaDisabled = String(start + size >= total);
  };
  label();
  return h("div", "stack", body, h("nav", { class: "pager", "aria-label": "Pages" }, range, back, number, next));
}
