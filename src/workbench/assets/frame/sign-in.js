// Asks for the token, when the address brought none or the server refused it.

import { h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { setToken } from "../lib/session.js";
import { field, form, submit } from "../ui/controls.js";
import { errorBox } from "../ui/feedback.js";
import { pageHeading } from "../ui/marks.js";

/** @param {boolean} wasRefused */
export function signInPage(wasRefused) {
  const token = h("input", { type: "password", required: true, autofocus: true, pattern: "\\s*[!-~]+\\s*" });
  const signIn = () => {
    setToken(token.value.trim());
    return refresh();
  };
  const fields = form(signIn, field("Token", token), h("div", "", submit("Sign in")));
  return [
    pageHeading(
      "Sign in",
      "Open the link that the server printed when it started, or paste that link or your token here.",
    ),
    h("div", "card stack narrow", wasRefused && errorBox("The server does not know that token."), fields),
  ];
}
