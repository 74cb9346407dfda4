// Who is signed in, and the tab's session on the server, which numbers its steps and candidates and knows which
// changes are its own.

/** For how many seconds a silent tab counts as still open. A browser may put a hidden one to sleep. */
const PRESENCE = 600;
const PULSE_MS = 60_000;
/** How long a new tab listens for the others. */
const ASKING_MS = 200;

// The id is in storage only between two loads, as a duplicated tab gets a copy of that.
export const session = sessionStorage.getItem("session") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
sessionStorage.removeItem("session");

export const hasToken = () => sessionStorage.getItem("token") !== null;

/** @param {string} entry A token, or the link that the server printed. */
export function setToken(entry) {
  sessionStorage.setItem("token", new URLSearchParams(entry.split("#")[1]).get("token") ?? entry);
}

export const credentials = () => ({ Authorization: `Bearer ${sessionStorage.getItem("token")}` });

export const currentScenario = () => sessionStorage.getItem("scenario") ?? "shared";

/** @type {(scenario: string | null) => void} */
export const setScenario = (scenario) => sessionStorage.setItem("scenario", scenario ?? "shared");

/** Keeps the token out of the address bar, bookmarks and the browser's history. */
export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  setToken(location.hash);
  history.replaceState(null, "", "#/");
}

/** Keeps other users of the same token from undoing this tab's changes, for as long as it is open. */
export function attend(seconds = PRESENCE) {
  if (!hasToken()) return;
  const request = { method: "PUT", headers: credentials(), keepalive: true };
  // Whatever is wrong, the next statement will tell.
  fetch(`v1/sessions/${session}?seconds=${seconds}`, request).catch(() => {});
}

/** @typedef {{token: string, scenario: string, usedAt: number}} Tab */

const tabs = new BroadcastChannel("tabs");
let usedAt = Date.now();

/** A new tab goes on where the one that was used last is. So the token is never on disk. */
export async function joinOtherTabs() {
  if (sessionStorage.getItem("scenario") !== null) return;
  /** @type {Tab[]} */
  const others = [];
  const listen = (/** @type {MessageEvent} */ { data }) => data.tab && others.push(data.tab);
  tabs.addEventListener("message", listen);
  tabs.postMessage({ isNew: true });
  await new Promise((resolve) => setTimeout(resolve, ASKING_MS));
  tabs.removeEventListener("message", listen);
  const own = others.filter(({ token }) => !hasToken() || token === sessionStorage.getItem("token"));
  const [last] = own.sort((a, b) => b.usedAt - a.usedAt);
  if (last) setToken(last.token);
  setScenario(last?.scenario ?? null);
}

/** In every tab that has the same token. Loading the page again drops all that it has shown. */
export function signOut() {
  tabs.postMessage({ leaving: sessionStorage.getItem("token") });
  forgetToken();
}

function forgetToken() {
  attend(0);
  sessionStorage.removeItem("token");
  setScenario(null);
  history.replaceState(null, "", "#/");
  location.reload();
}

tabs.addEventListener("message", ({ data }) => {
  const token = sessionStorage.getItem("token");
  if (token && data.isNew) tabs.postMessage({ tab: { token, scenario: currentScenario(), usedAt } });
  if (token && data.leaving === token) forgetToken();
});
for (const event of ["pointerdown", "keydown"]) addEventListener(event, () => (usedAt = Date.now()));
setInterval(() => attend(), PULSE_MS);
addEventListener("pagehide", () => {
  sessionStorage.setItem("session", session);
  attend(0);
});
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  sessionStorage.removeItem("session");
  attend();
});
