// Starts the workbench, and draws the page that the address names.

import { sidebar, updateSidebar } from "./frame/sidebar.js";
import { signInPage } from "./frame/sign-in.js";
import { clearNews, news } from "./frame/watch.js";
import { Refusal, setShownCommit } from "./lib/api.js";
import { mayTeach, survey } from "./lib/base.js";
import { fill, h } from "./lib/dom.js";
import { currentRoute, refresh, startRouter } from "./lib/router.js";
import { hasToken, joinOtherTabs, takeTokenFromAddress } from "./lib/session.js";
import { spaced } from "./lib/terms.js";
import { PAGES } from "./pages/index.js";
import { action } from "./ui/controls.js";
import { closeDialogs } from "./ui/dialog.js";
import { announceFailure, clearNotice, errorBox, noticeBoard, spinner } from "./ui/feedback.js";

const SIGN_IN = "Sign in";

const content = h("div", "page", spinner());
const main = h("main", { tabindex: -1 }, noticeBoard, content, news);
const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the page");

let [turns, lastPage] = [0, ""];

/** @param {boolean} isNew Whether the user has followed a link, and so left the last notice behind. */
async function draw(isNew) {
  takeTokenFromAddress();
  const turn = ++turns;
  if (isNew) clearNotice();
  closeDialogs();
  content.ariaBusy = "true";
  const { id, title, view, base } = await build();
  if (turn !== turns) return;
  if (base) {
    setShownCommit(base.commit);
    updateSidebar(base, id);
  }
  clearNews();

  const focusKey = document.activeElement?.closest("[data-focus]")?.getAttribute("data-focus");
  const hadFocus = content.contains(document.activeElement);
  const scrolled = content.querySelector("[data-scrolls]")?.scrollTop ?? 0;
  fill(content, view).ariaBusy = null;
  content.querySelector("[data-scrolls]")?.scrollTo(0, scrolled);
  sidebar.inert = title === SIGN_IN;
  document.title = `${title} · Prentice`;
  if (id !== lastPage) scrollTo(0, 0);
  if (isNew) reveal(content.querySelector("[data-subject]"));
  const successors = Array.from(content.querySelectorAll("[data-focus]"));
  const successor = successors.find((element) => element.getAttribute("data-focus") === focusKey);
  const target = successor?.querySelector("input") ?? successor;
  const first = content.querySelector("[autofocus]");
  if (first instanceof HTMLElement) first.focus();
  else if (target instanceof HTMLElement && id === lastPage) target.focus({ preventScroll: true });
  else if (hadFocus || (lastPage && id !== lastPage)) main.focus({ preventScroll: true });
  lastPage = id;
}

/** @param {Element | null} subject What the link that was followed is about. */
function reveal(subject) {
  const top = subject?.getBoundingClientRect().top ?? 0;
  if (top < 0 || top > innerHeight / 2) subject?.scrollIntoView({ block: "start" });
}

/** @returns {Promise<{id: string, title: string, view: import("./lib/dom.js").Child, base?: import("./lib/base.js").Base}>} */
async function build() {
  const route = currentRoute();
  const signIn = (/** @type {boolean} */ wasRefused) => ({ id: "", title: SIGN_IN, view: signInPage(wasRefused) });
  if (!hasToken()) return signIn(false);
  try {
    const base = await survey();
    if (base.lostScenario) {
      const gone = `The scenario “${spaced(base.lostScenario)}” has been renamed or taken back.`;
      announceFailure(`${gone} You are in the shared facts now, and what you change holds in every scenario.`);
    }
    const home = base.tasks.length > 0 ? "solve" : base.concepts.length > 0 ? "ontology" : "load";
    const open = PAGES.filter((page) => mayTeach() || !page.onlyChanges);
    const page = open.find(({ id }) => id === route.page) ?? open.find(({ id }) => id === home) ?? open[0];
    const draw = async () => page.draw(route.query, base);
    return { ...page, base, view: await draw().catch(failure) };
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return signIn(true);
    return { id: route.page, title: "Error", view: failure(error) };
  }
}

/** @param {unknown} error */
function failure(error) {
  return [h("h1", "", "This page could not be shown"), errorBox(error), h("div", "", action("Try again", refresh))];
}

// Until the first page is drawn, the tab does not know its scenario, and drawing would wipe any notice.
sidebar.inert = true;
document.body.append(skip, sidebar, main);
takeTokenFromAddress();
await joinOtherTabs();
await startRouter(draw);
