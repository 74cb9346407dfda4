// The table's rows with their decisions. The server searches, filters, sorts and pages them.

import { ask } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { oneOf, say, text, typed } from "../../lib/statement.js";
import { isSame, words } from "../../lib/terms.js";
import { counted } from "../../lib/wording.js";
import { action, editAction, field, form, select } from "../../ui/controls.js";
import { causeLines } from "../../ui/differences.js";
import { downloadButtons } from "../../ui/download.js";
import { announceFailure } from "../../ui/feedback.js";
import { MEANINGS, badge } from "../../ui/marks.js";
import { pages } from "../../ui/pager.js";
import { prose } from "../../ui/prose.js";
import { askForValue } from "../../ui/stating.js";
import { table } from "../../ui/table.js";
import { testField } from "../../ui/test-field.js";
import { choicesOf, testable } from "./columns.js";

/** @import { Atom, Cell, Message, Value } from "../../lib/terms.js" */
/** @import { Phrase } from "../../lib/statement.js" */
/** @import { Sheet } from "./page.js" */
/**
 * @typedef {object} Row A row of `sheet`.
 * @property {Cell} key
 * @property {Value} object
 * @property {Cell[]} cells
 * @property {Value | null} value
 * @property {Value | null} leaning
 * @property {string} confidence
 * @property {Message} reason
 * @property {Atom[]} needs
 * @property {Message | null} before
 * @property {Message[]} cause
 * @property {Value | null} stated
 * @property {Value | null} accepted
 * @property {string | null} who
 * @property {boolean} stale
 * @property {boolean} gone
 */
/** @typedef {import("../../lib/api.js").Reply<Row> & {summary: Record<string, any>}} Listing */

const PAGE = 15;
/** For a larger table, working out the earlier decisions each time would slow the page. */
const ALWAYS_COMPARED = 10_000;

/** What the rows can be narrowed to. */
const KINDS = {
  changed: "It flipped with the last upload, or since",
  contradicted: "A file has another decision than the expert",
  stale: "Its values changed after an expert decided it",
  unknown: MEANINGS.unknown,
  guess: MEANINGS.guess,
  plausible: "A rule gives it, but not surely",
  sure: "It is like the past cases",
  judged: "An expert decided it",
  gone: "An expert decided it, and its row is gone",
  past: "A file has its decision",
};

/** The test on a column. It has no spelling in the address, so it is kept here. */
let filter = /** @type {{table: string, field: ReturnType<typeof testField>, phrase: Phrase | null} | null} */ (null);

/** @type {import("./page.js").View} */
export async function decisionsView(sheet) {
  const { query, outcome, concept } = sheet;
  if (filter?.table !== concept.typed) filter = null;
  const [tally, listing] = [h("div", "tally"), h("div", "stack")];
  const title = h("h2", { class: "grow", "aria-live": "polite" });
  let turns = 0;
  /** @type {(entry: [string, string | null]) => void} */
  const keep = ([key, value]) => (value ? query.set(key, value) : query.delete(key));
  /** @type {(changes: Record<string, string | null>) => Promise<void>} */
  const show = async (changes) => {
    const turn = ++turns;
    Object.entries(changes).forEach(keep);
    const fetchFrom = async (/** @type {number} */ skip) =>
      /** @type {Listing} */ (await ask(say`${statementFor(sheet)}${ordering(query)} skip ${skip} top ${PAGE}.`));
    const start = Math.max(Math.trunc(Number(query.get("skip"))) || 0, 0);
    listing.ariaBusy = "true";
    const reply = await fetchFrom(start).finally(() => (listing.ariaBusy = null));
    if (turn !== turns) return;
    if (reply.rows.length === 0 && start > 0) return show({ skip: null });
    const draw = (/** @type {Listing} */ page, /** @type {number} */ skip) => {
      keep(["skip", skip ? String(skip) : null]);
      if (listing.isConnected) history.replaceState(null, "", address("spreadsheets", Object.fromEntries(query)));
      return page.rows.length > 0 ? rowTable(sheet, page, narrow) : h("p", "muted", nothingFits(sheet, page));
    };
    fill(
      title,
      `${counted(reply.summary.total, "decision")}${query.has("sort") || reply.summary.total < 2 ? "" : ", the doubtful ones first"}`,
    );
    const focused = document.activeElement?.getAttribute("data-kind");
    fill(
      tally,
      tiles(reply.summary, query.get("only"), (only) => narrow({ only }), outcome.rows > ALWAYS_COMPARED),
    );
    tally.querySelector(`[data-kind="${focused}"]`)?.closest("button")?.focus();
    fill(
      listing,
      pages(draw(reply, start), { start, size: PAGE, total: reply.summary.total }, async (skip) =>
        draw(await fetchFrom(skip), skip),
      ),
    );
  };
  const narrow = (/** @type {Record<string, string | null>} */ changes) =>
    show({ ...changes, skip: null }).catch(announceFailure);
  await show({});
  const downloads = downloadButtons(
    `${outcome.feature.text}-decisions`,
    () => say`${statementFor(sheet)}${query.has("sort") && ordering(query)}`,
  );
  return h("section", "card stack", h("div", "row", title, downloads), tally, searchForm(sheet, show), listing);
}

/** @param {Sheet} sheet */
function statementFor({ subject, query, outcome }) {
  const [like, giving] = [query.get("like"), query.get("giving")];
  // A search is for one case, wherever that is.
  const only = oneOf(query.get("only"), Object.keys(KINDS)) ?? (like ? say`all` : say`open`);
  const compares = outcome.rows <= ALWAYS_COMPARED || query.get("only") === "changed";
  return say`sheet ${subject}${filter?.phrase && say` where ${filter.phrase}`} only ${only}${like ? say` like ${text(like)}` : null}${giving ? say` giving ${typed(giving)}` : null}${compares && say` since import`}`;
}

/** @param {URLSearchParams} query */
function ordering(query) {
  const sort = query.get("sort");
  return say` order by ${sort ? (sort === "#" ? say`key` : typed(sort)) : say`doubt`}${query.has("down") && say` descending`}`;
}

/** @type {(sheet: Sheet, listing: Listing) => string} */
function nothingFits({ outcome, query }, { summary }) {
  const isDone = summary.open === 0 && !query.has("like");
  return isDone
    ? `Every row has its ${outcome.column}. Upload another file with the cases that are open.`
    : "No row fits.";
}

/** @type {(summary: Listing["summary"], chosen: string | null, choose: (only: string | null) => unknown, isLarge: boolean) => HTMLElement[]} */
function tiles(summary, chosen, choose, isLarge) {
  const isUncounted = (/** @type {string} */ kind) => kind === "changed" && isLarge && chosen !== kind;
  const kinds = Object.entries(KINDS).filter(([kind]) => summary[kind] > 0 || kind === chosen || isUncounted(kind));
  return kinds.map(([kind, meaning]) =>
    h(
      "button",
      {
        type: "button",
        title: meaning,
        "data-kind": kind,
        "aria-pressed": String(kind === chosen),
        onclick: () => choose(kind === chosen ? null : kind),
      },
      h("strong", "", isUncounted(kind) ? "?" : summary[kind].toLocaleString()),
      ` ${kind}`,
      kind === chosen && `: ${meaning.toLowerCase()}`,
    ),
  );
}

/** @type {(sheet: Sheet, show: (changes: Record<string, string | null>) => Promise<void>) => HTMLElement} */
function searchForm(sheet, show) {
  const { query, outcome } = sheet;
  const like = h("input", { type: "search", value: query.get("like"), placeholder: "A key, a name or another word" });
  const values = [["", "Any"], ...choicesOf(outcome).map((value) => [value.typed, words(value)])];
  const giving = select(values, query.get("giving"), { onchange: () => fields.requestSubmit() });
  const search = async () => {
    if (filter) filter.phrase = await filter.field.phrase(0);
    await show({ like: like.value.trim(), giving: giving.value, skip: null });
  };
  const test = h("div", "test-row slot");
  const setFilter = (/** @type {typeof filter} */ next) => {
    filter = next;
    add.hidden = filter !== null;
    const remove = action("Remove", () => setFilter(null) && search(), { class: "small quiet" });
    return fill(test, filter && [filter.field.element, remove]);
  };
  const add = action("Filter by a column", () =>
    setFilter({ table: sheet.concept.typed, field: testField(testable(sheet)), phrase: null }),
  );
  setFilter(filter);
  const fields = form(
    search,
    h("div", "form-row", field("Search", like), field("Decision", giving), h("button", "", "Find"), add),
    test,
  );
  return fields;
}

/** @type {(sheet: Sheet, listing: Listing, narrow: (changes: Record<string, string | null>) => unknown) => HTMLElement} */
function rowTable({ query, outcome }, { rows, summary }, narrow) {
  /** @type {(sort: string) => import("../../ui/table.js").Sorting} */
  const sorting = (sort) => {
    const order = query.get("sort") !== sort ? null : query.has("down") ? "descending" : "ascending";
    return {
      order,
      turn: () => narrow({ sort: order === "descending" ? null : sort, down: order === "ascending" ? "yes" : null }),
    };
  };
  /** @type {(header: string, index: number) => import("../../ui/table.js").Column<Row>} */
  const own = (header, index) => {
    const feature = summary.features[index];
    const isNumber = rows.some(({ cells }) => typeof cells[index] === "object" && cells[index]?.kind === "number");
    const cell = (/** @type {Row} */ row) => {
      const hasChanged = row.cause.some(({ fields }) => fields.feature?.typed === feature);
      const need = row.needs.find((one) => one.name.typed === feature && isSame(one.arguments[0], row.object));
      return need && row.cells[index] === null
        ? needButton(need, "Give it")
        : h(hasChanged ? "mark" : "span", "", prose([row.cells[index]]));
    };
    return [header, cell, isNumber ? "number" : "nowrap", feature ? sorting(feature) : undefined];
  };
  const elsewhere = (/** @type {Row} */ row) =>
    row.needs.filter((one) => !summary.features.includes(one.name.typed) || !isSame(one.arguments[0], row.object));
  const link = (/** @type {Row} */ { key, object }) =>
    h(
      "a",
      { href: address("spreadsheets", { ...Object.fromEntries(query), case: object.typed }), class: "strong" },
      prose(key),
    );
  return table(rows, [
    [summary.key, link, "nowrap", sorting("#")],
    [
      outcome.column,
      (row) => [decisionOf(row), elsewhere(row).map((need) => needButton(need, `Give ${need.name.words}`))],
      "decision",
      sorting(outcome.feature.typed),
    ],
    ...summary.columns.map(own),
  ]);
}

/** @param {Row} row */
function decisionOf(row) {
  const { value, leaning, before, stated, accepted, who } = row;
  const shown = value ? h("strong", "", value.words) : leaning && h("span", "muted", `leans to ${leaning.words}`);
  const standing = row.gone ? "gone" : stated && !accepted ? "past" : row.confidence;
  return h(
    "div",
    "",
    h("div", "row tight", shown, badge(standing), before && badge("changed")),
    h("small", "", prose(row.reason)),
    before &&
      h(
        "div",
        "remark",
        h("small", "", `It was ${before.fields.value?.words ?? "unknown"}, until:`),
        causeLines(row.cause),
      ),
    row.stale && h("small", "remark", `${who} decided “${accepted?.words}” on other values.`),
    accepted && stated && !isSame(accepted, stated) && h("small", "remark", `The file has “${stated.words}”.`),
  );
}

/** @type {(need: Atom, label: string) => HTMLElement | false} */
function needButton({ name, arguments: [object] }, label) {
  return editAction(label, () => askForValue(name, object), {
    class: "link",
    "aria-label": `Give ${name.words} of ${object.words}`,
  });
}
