// Starts the workbench, and draws the page that the address names.

import { Refusal, hasToken, takeTokenFromAddress } from "./lib/api.js";
import { survey } from "./lib/base.js";
import { fill, h } from "./lib/dom.js";
import { currentRoute, refresh, startRouter } from "./lib/router.js";
import { spaced } from "./lib/terms.js";
import { PAGES } from "./pages/index.js";
import { signInPage } from "./pages/sign-in.js";
import { action } from "./ui/controls.js";
import { closeDialogs } from "./ui/dialog.js";
import { announceFailure, clearNotice, errorBox, noticeBoard, spinner } from "./ui/feedback.js";
import { sidebar, updateSidebar } from "./ui/sidebar.js";

const SIGN_IN = "Sign in";

const content = h("div", "page", spinner());
const main = h("main", { tabindex: -1 }, noticeBoard, content);
const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the page");

let [turns, lastPage] = [0, ""];

/** @param {boolean} isNew Whether the user has followed a link, and so left the last notice behind. */
async function draw(isNew) {
  takeTokenFromAddress();
  const turn = ++turns;
  if (isNew) clearNotice();
  closeDialogs();
  content.ariaBusy = "true";
  const { id, title, view } = await build();
  if (turn !== turns) return;

  const focusKey = document.activeElement?.closest("[data-focus]")?.getAttribute("data-focus");
  const hadFocus = content.contains(document.activeElement);
  fill(content, view).ariaBusy = null;
  sidebar.inert = title === SIGN_IN;
  document.title = `${title} · Prentice`;
  if (id !== lastPage) scrollTo(0, 0);
  const successors = Array.from(content.querySelectorAll("[data-focus]"));
  const successor = successors.find((element) => element.getAttribute("data-focus") === focusKey);
  const target = successor?.querySelector("input") ?? successor;
  const first = content.querySelector("[autofocus]");
  if (first instanceof HTMLElement) first.focus();
  else if (target instanceof HTMLElement && id === lastPage) target.focus({ preventScroll: true });
  else if (hadFocus || (lastPage && id !== lastPage)) main.focus({ preventScroll: true });
  lastPage = id;
}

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
    const page = PAGES.find(({ id }) => id === route.page) ?? PAGES.find(({ id }) => id === home) ?? PAGES[0];
    updateSidebar(base, page.id);
    return { ...page, view: await page.draw(route.query, base) };
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return signIn(true);
    const heading = h("h1", "", "This page could not be shown");
    return {
      id: route.page,
      title: "Error",
      view: [heading, errorBox(error), h("div", "", action("Try again", refresh))],
    };
  }
}

document.body.append(skip, sidebar, main);
await startRouter(draw);
