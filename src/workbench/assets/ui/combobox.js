// A text field that suggests values as one types, after the ARIA combobox pattern.

import { fill, h, newId } from "../lib/dom.js";
import { folded, words } from "../lib/terms.js";

/** @import { Value } from "../lib/terms.js" */
/** @typedef {{value: Value, note?: string}} Suggestion */

const PAUSE_MS = 120;

/**
 * @param {(text: string) => Promise<Suggestion[]>} suggest
 * @param {{value?: Value | string | null, placeholder?: string}} [options] A string is what was typed so far.
 */
export function combobox(suggest, { value = null, placeholder } = {}) {
  const list = h("ul", { id: newId(), role: "listbox", hidden: true, tabindex: -1, "aria-label": "Suggestions" });
  const input = h("input", {
    role: "combobox",
    placeholder,
    value: typeof value === "string" ? value : value && words(value),
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
  });
  /** @type {Suggestion[]} */
  let offered = [];
  let [picked, active, asked, timer] = [typeof value === "string" ? null : value, -1, 0, 0];

  /** @param {Suggestion[]} suggestions */
  function show(suggestions) {
    offered = suggestions;
    const option = (/** @type {Suggestion} */ one) =>
      h("li", { id: newId(), role: "option", onclick: () => pick(one) }, words(one.value), h("small", "", one.note));
    fill(list, offered.map(option));
    list.hidden = offered.length === 0;
    input.ariaExpanded = String(!list.hidden);
    highlight(-1);
  }

  /** @param {number} index */
  function highlight(index) {
    active = index;
    Array.from(list.children).forEach((option, position) => (option.ariaSelected = String(position === index)));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  async function open() {
    const turn = ++asked;
    // Suggestions are a convenience; submitting the form reports whatever is wrong.
    const suggestions = await suggest(picked ? "" : input.value.trim()).catch(() => []);
    if (turn === asked && document.activeElement === input) show(suggestions);
  }

  function close() {
    clearTimeout(timer);
    asked++;
    show([]);
  }

  /** @param {Suggestion} suggestion */
  function pick(suggestion) {
    picked = suggestion.value;
    input.value = words(picked);
    close();
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  input.addEventListener("input", () => {
    picked = null;
    highlight(-1);
    clearTimeout(timer);
    timer = setTimeout(open, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && list.hidden) open();
    else if (move)
      highlight((active < 0 ? Math.min(move, 0) + offered.length : active + move + offered.length) % offered.length);
    else if (event.key === "Enter" && active >= 0) pick(offered[active]);
    else if (event.key === "Escape" && !list.hidden) close();
    else return event.key === "Enter" && close();
    return event.preventDefault();
  });
  input.addEventListener("click", open);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());

  return {
    element: h("div", "combobox", input, list),
    input,
    entry: () => picked ?? input.value,
    /** The value that was picked, or that the text spells; null if there is none. */
    async known() {
      const text = input.value.trim();
      if (picked || !text) return picked;
      const values = (await suggest(text)).map((one) => one.value);
      const alike = values.filter((one) => isAlike(words(one), text) || isAlike(one.text, text));
      // Several objects may have one label. The suggestions have the likeliest first.
      return alike.find((one) => one.typed === text || words(one) === text) ?? (alike.length === 1 ? alike[0] : null);
    },
  };
}

/** @type {(a: string, b: string) => boolean} */
const isAlike = (a, b) => folded(a) === folded(b);
