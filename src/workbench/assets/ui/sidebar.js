// The scenario, the links to the pages, and undo.

import { setScenario } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { address, refresh } from "../lib/router.js";
import { say } from "../lib/statement.js";
import { spaced } from "../lib/terms.js";
import { PAGES } from "../pages/index.js";
import { change } from "./change.js";
import { action, field } from "./controls.js";
import { clearNotice } from "./feedback.js";

const scenarios = h("select", { onchange: enter });
const links = new Map(PAGES.map((page) => [page.id, h("a", { href: address(page.id) }, page.title)]));

export const sidebar = h(
  "aside",
  "sidebar",
  h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Prentice"),
  field("Scenario", scenarios),
  h("nav", { "aria-label": "Workbench" }, [...new Set(PAGES.map((page) => page.section))].map(section)),
  action("Undo my last change", () => change(say`undo.`)),
);

/** @type {(base: import("../lib/base.js").Base, page: string) => void} */
export function updateSidebar(base, page) {
  const options = base.scenarios.map(({ scenario, current }) =>
    h("option", { value: scenario, selected: current }, scenario === "shared" ? "Shared facts" : spaced(scenario)),
  );
  fill(scenarios, options);
  links.forEach((link, id) => (link.ariaCurrent = id === page ? "page" : null));
}

/** @param {string} title */
function section(title) {
  const own = PAGES.filter((page) => page.section === title).map((page) => links.get(page.id));
  return h("div", "section", h("p", "eyebrow", title), own);
}

function enter() {
  clearNotice();
  setScenario(scenarios.value);
  return refresh();
}
