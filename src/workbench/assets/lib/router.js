// The address says which page is shown, and with what: `#/rules?rule=R1`.

/** @typedef {Record<string, string | string[] | null | undefined>} Query */

/** @type {() => Promise<void>} */
let redraw = async () => {};

/** @param {(isNew: boolean) => Promise<void>} draw Is told whether the address has changed. */
export function startRouter(draw) {
  redraw = () => draw(false);
  addEventListener("hashchange", () => draw(true));
  return draw(true);
}

/** Draws the page again, from what the knowledge base holds now. */
export const refresh = () => redraw();

export function currentRoute() {
  const [, page = "", query = ""] = /^#\/([a-z]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: new URLSearchParams(query) };
}

/** @type {(page: string, query?: Query) => string} */
export function address(page, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values || []].flat().map((value) => [key, value]));
  return `#/${page}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/**
 * Goes to a page, and keeps any notice in view.
 * @type {(page: string, query?: Query) => Promise<void>}
 */
export function go(page, query) {
  const target = address(page, query);
  if (target !== location.hash) history.pushState(null, "", target);
  return redraw();
}

/**
 * The present address with some of its parts changed.
 * @param {Query} changes
 */
function amended(changes) {
  const { page, query } = currentRoute();
  return { page, query: { ...Object.fromEntries(query), ...changes } };
}

/** @type {(changes: Query) => string} */
export const amendedAddress = (changes) => address(amended(changes).page, amended(changes).query);

/** @type {(changes: Query) => Promise<void>} */
export const amend = (changes) => go(amended(changes).page, amended(changes).query);
