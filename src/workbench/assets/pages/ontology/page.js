// Browses concepts, features and objects.

import { valuesSpelled } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { folded, has, spaced } from "../../lib/terms.js";
import { withPlaces } from "../../lib/wording.js";
import { field } from "../../ui/controls.js";
import { emptyState, errorBox, later } from "../../ui/feedback.js";
import { card, linkButton, pageHeading } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { additions } from "./additions.js";
import { conceptDetails, featureDetails, objectDetails, objectList, scenarioDetails, taskDetails } from "./details.js";

/** @import { Value } from "../../lib/terms.js" */
/** @import { Child } from "../../lib/dom.js" */

/** @typedef {import("../../lib/base.js").Base["concepts"][number]} Concept */

/** A hierarchy of more concepts than this starts closed. */
const SMALL = 60;

const DETAILS = Object.entries({
  object: objectDetails,
  feature: featureDetails,
  concept: conceptDetails,
  task: taskDetails,
  scenario: scenarioDetails,
});

let search = "";

/** @type {import("../index.js").Page} */
export async function ontologyPage(query, base) {
  const { concepts, features, tasks, scenarios } = base;
  const heading = pageHeading(
    "Ontology",
    "The concepts, features and objects that rules are made of.",
    additions(concepts),
  );

  if (concepts.length + features.length + tasks.length === 0 && scenarios.length === 1) {
    const load = linkButton("Load a file", address("load"));
    return [heading, emptyState("The ontology is empty", "A knowledge base, RDF or a spreadsheet brings one.", load)];
  }
  const [kind, draw] = DETAILS.find(([key]) => query.has(key)) ?? [];
  const [chosen] = await valuesSpelled([query.get(kind ?? "")]);
  const details = async () =>
    draw && chosen ? draw(chosen, base) : card("Objects in this scenario", await objectList({}));

  /** @type {(kind: string, entry: {typed: string, words: string}) => HTMLElement} */
  const link = (kind, { typed, words }) => {
    const href = address("ontology", { [kind]: typed });
    return h("a", { href, "aria-current": query.get(kind) === typed && "true", "data-focus": href }, words);
  };
  const index = h("div", { class: "stack catalogue", "data-scrolls": true });
  const showIndex = () => {
    /** @type {(title: string, kind: string, all: {typed: string, words: string}[]) => Child} */
    const section = (title, kind, all) => {
      const fitting = all.filter((one) => folded(one.words).includes(folded(search)));
      return fitting.length > 0 && [h("h2", "eyebrow", title), linkList(fitting, (one) => link(kind, one), kind)];
    };
    const tree = () => conceptTree(concepts, kind === "concept" ? chosen : null, (one) => link("concept", one.concept));
    const own = scenarios.filter(({ scenario }) => scenario !== "shared");
    fill(
      index,
      search
        ? section(
            "Concepts",
            "concept",
            concepts.map((one) => one.concept),
          )
        : [h("h2", "eyebrow", "Concepts"), tree()],
      section(
        "Features",
        "feature",
        features.map((one) => one.feature),
      ),
      section(
        "Tasks and solutions",
        "task",
        tasks.map((one) => ({ typed: one.name.typed, words: withPlaces(one.text) })),
      ),
      section(
        "Scenarios",
        "scenario",
        own.map(({ scenario }) => ({ typed: quoted(scenario), words: spaced(scenario) })),
      ),
      search !== "" && [h("h2", "eyebrow", "Objects"), later(() => objectList({ like: search, brief: true }))],
    );
  };
  const oninput = () => {
    search = box.value.trim();
    showIndex();
  };
  const box = h("input", { type: "search", value: search, oninput });
  showIndex();
  return [
    heading,
    h("div", "browser", h("div", "card stack", field("Search", box), index), await details().catch(errorBox)),
  ];
}

/** @type {(name: string) => string} */
const quoted = (name) => `'${name.replace(/['\\]/g, "\\$&")}'`;

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 * @param {string} key
 */
function linkList(items, draw, key) {
  const list = (/** @type {Item[]} */ page) =>
    h(
      "ul",
      "index",
      page.map((item) => h("li", "", draw(item))),
    );
  return items.length > 0 ? paged(items, list, { size: 40, key }) : h("p", "muted", "None");
}

/** @type {(concepts: Concept[], chosen: Value | null, link: (concept: Concept) => HTMLElement) => HTMLElement} */
function conceptTree(concepts, chosen, link) {
  const byName = new Map(concepts.map((one) => [one.concept.typed, one]));
  const edges = concepts.flatMap((child) => child.parents.map((parent) => ({ parent, child })));
  const below = Map.groupBy(edges, (edge) => edge.parent.typed);
  const path = new Set(chosen ? [chosen.typed] : []);
  for (const name of path) byName.get(name)?.parents.forEach((parent) => path.add(parent.typed));

  /** @type {(concept: Concept, above: Concept[]) => Child} */
  const node = (concept, above) => {
    const children = (below.get(concept.concept.typed) ?? [])
      .map((edge) => edge.child)
      .filter((one) => !above.includes(one));
    if (children.length === 0) return link(concept);
    const branch = h("div", "branch");
    const show = (/** @type {boolean} */ isOpen) => {
      toggle.ariaExpanded = String(isOpen);
      fill(branch, isOpen && linkList(children, (child) => node(child, [...above, concept]), concept.concept.typed));
    };
    const onclick = () => show(toggle.ariaExpanded !== "true");
    /** @type {HTMLElement} */
    const toggle = h("button", { class: "toggle", "aria-label": `Kinds of ${concept.concept.words}`, onclick });
    show(concepts.length <= SMALL || path.has(concept.concept.typed));
    return [toggle, link(concept), branch];
  };
  // Equivalent concepts are each other's parents, and may be at the top all the same.
  const isTop = (/** @type {Concept} */ one) =>
    one.parents.every((parent) => has(byName.get(parent.typed)?.parents ?? [one.concept], one.concept));
  return linkList(concepts.filter(isTop), (root) => node(root, []), "roots");
}
