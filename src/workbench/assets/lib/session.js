// The tab's session on the server, which numbers its steps and candidates and knows which changes are its own.

/** For how many seconds a silent tab counts as still open. A browser may put a hidden one to sleep. */
const PRESENCE = 600;
const PULSE_MS = 60_000;

// The id is in storage only between two loads, as a duplicated tab gets a copy of that.
export const session = sessionStorage.getItem("session") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
sessionStorage.removeItem("session");

export const credentials = () => ({ Authorization: `Bearer ${sessionStorage.getItem("token")}` });

/** Keeps other users of the same token from undoing this tab's changes, for as long as it is open. */
export function attend(seconds = PRESENCE) {
  if (sessionStorage.getItem("token") === null) return;
  const request = { method: "PUT", headers: credentials(), keepalive: true };
  // Whatever is wrong, the next statement will tell.
  fetch(`v1/sessions/${session}?seconds=${seconds}`, request).catch(() => {});
}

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
