// Browses concepts, features and objects.

import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { spaced, words } from "../../lib/terms.js";
import { folded } from "../../ui/combobox.js";
import { field } from "../../ui/controls.js";
import { emptyState, errorBox, later } from "../../ui/feedback.js";
import { card, linkButton, pageHeading } from "../../ui/marks.js";
import { paged } from "../../ui/pager.js";
import { additions } from "./additions.js";
import { conceptDetails, featureDetails, objectDetails, objectList } from "./details.js";

/** @import { Child } from "../../lib/dom.js" */

/** @typedef {import("../../lib/base.js").Base["concepts"][number]} Concept */

/** A hierarchy of more concepts than this starts closed. */
const SMALL = 60;

let search = "";

/** @type {import("../index.js").Page} */
export async function ontologyPage(query, { concepts, features }) {
  const heading = pageHeading(
    "Ontology",
    "The concepts, features and objects that rules are made of.",
    additions(concepts),
  );

  if (concepts.length + features.length === 0) {
    const load = linkButton("Load a file", address("load"));
    return [heading, emptyState("The ontology is empty", "A knowledge base, RDF or a spreadsheet brings one.", load)];
  }
  const [concept, feature, object] = ["concept", "feature", "object"].map((key) => query.get(key));
  const details = object
    ? objectDetails(object, features)
    : feature
      ? featureDetails(feature, features)
      : concept
        ? conceptDetails(concept, concepts, features)
        : objectList({}).then((objects) => card("Objects in this scenario", objects));

  /** @type {(kind: string, value: string) => HTMLElement} */
  const link = (kind, value) => {
    const href = address("ontology", { [kind]: value });
    return h("a", { href, "aria-current": query.get(kind) === value && "true", "data-focus": href }, words(value));
  };
  const index = h("div", "stack");
  const showIndex = () => {
    const fits = (/** @type {{typed: string}} */ one) => folded(words(one.typed)).includes(folded(search));
    const named = (/** @type {string} */ kind, /** @type {{typed: string}[]} */ all) =>
      linkList(all.filter(fits), (one) => link(kind, one.typed), kind);
    const tree = () => conceptTree(concepts, concept, (one) => link("concept", one.typed));
    fill(
      index,
      [h("h2", "eyebrow", "Concepts"), search ? named("concept", concepts) : tree()],
      [h("h2", "eyebrow", "Features"), named("feature", features)],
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
    h("div", "browser", h("div", "card stack", field("Search", box), index), await details.catch(errorBox)),
  ];
}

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

/** @type {(concepts: Concept[], chosen: string | null, link: (concept: Concept) => HTMLElement) => HTMLElement} */
function conceptTree(concepts, chosen, link) {
  const byName = new Map(concepts.map((one) => [one.concept, one]));
  const edges = concepts.flatMap((child) => child.parents.map((parent) => ({ parent, child })));
  const below = Map.groupBy(edges, (edge) => edge.parent);
  const path = new Set(concepts.filter((one) => one.typed === chosen).map((one) => one.concept));
  for (const name of path) byName.get(name)?.parents.forEach((parent) => path.add(parent));

  /** @type {(concept: Concept, above: Concept[]) => Child} */
  const node = (concept, above) => {
    const children = (below.get(concept.concept) ?? []).map((edge) => edge.child).filter((one) => !above.includes(one));
    if (children.length === 0) return link(concept);
    const branch = h("div", "branch");
    const show = (/** @type {boolean} */ isOpen) => {
      toggle.ariaExpanded = String(isOpen);
      fill(branch, isOpen && linkList(children, (child) => node(child, [...above, concept]), concept.concept));
    };
    const onclick = () => show(toggle.ariaExpanded !== "true");
    /** @type {HTMLElement} */
    const toggle = h("button", { class: "toggle", "aria-label": `Kinds of ${spaced(concept.concept)}`, onclick });
    show(concepts.length <= SMALL || path.has(concept.concept));
    return [toggle, link(concept), branch];
  };
  // Equivalent concepts are each other's parents, and may be at the top all the same.
  const isTop = (/** @type {Concept} */ one) =>
    one.parents.every((parent) => byName.get(parent)?.parents.includes(one.concept) ?? true);
  return linkList(concepts.filter(isTop), (root) => node(root, []), "roots");
}
