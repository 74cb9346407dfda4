// The scenario, the links to the pages, undo, and who is signed in.

import { mayTeach } from "../lib/base.js";
import { fill, h } from "../lib/dom.js";
import { address, refresh } from "../lib/router.js";
import { setScenario, signOut } from "../lib/session.js";
import { spaced } from "../lib/terms.js";
import { PAGES } from "../pages/index.js";
import { action, field } from "../ui/controls.js";
import { clearNotice } from "../ui/feedback.js";
import { askToRedo, askToUndo } from "../ui/undo.js";

const scenarios = h("select", { onchange: enter });
const links = new Map(PAGES.map((page) => [page, h("a", { href: address(page.id) }, page.title)]));
const undoing = h(
  "div",
  "row",
  action("Undo", () => askToUndo(), { class: "grow" }),
  action("Redo", askToRedo, { class: "grow" }),
);
const user = h("span", "grow");

export const sidebar = h(
  "aside",
  "sidebar",
  h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Prentice"),
  field("Scenario", scenarios),
  undoing,
  h("nav", { "aria-label": "Workbench" }, [...new Set(PAGES.map((page) => page.section))].map(section)),
  h("div", "row user", user, action("Sign out", signOut, { class: "small quiet" })),
);

/** @type {(base: import("../lib/base.js").Base, shown: string) => void} */
export function updateSidebar(base, shown) {
  const options = base.scenarios.map(({ scenario, current }) =>
    h("option", { value: scenario, selected: current }, scenario === "shared" ? "Shared facts" : spaced(scenario)),
  );
  fill(scenarios, options);
  fill(user, h("strong", "", base.user), !mayTeach() && h("small", "", "may only read"));
  undoing.hidden = !mayTeach();
  for (const [page, link] of links) {
    link.ariaCurrent = page.id === shown ? "page" : null;
    link.hidden = !!page.onlyChanges && !mayTeach();
  }
}

/** @param {string} title */
function section(title) {
  const own = PAGES.filter((page) => page.section === title).map((page) => links.get(page));
  return h("div", "section", h("p", "eyebrow", title), own);
}

function enter() {
  clearNotice();
  setScenario(scenarios.value);
  return refresh();
}
