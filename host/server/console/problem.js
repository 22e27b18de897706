// Tells the user what failed: above the prompt or, for a wrong token, by asking for another.

import { codeOf, token } from "./api.js";
import { find } from "./dom.js";
import { printable } from "./text.js";

const problem = find("p", "problem");

/** @param {unknown} error */
export function report(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  if (codeOf(error) === "unauthorized") {
    return askForToken(
      "The server did not accept the token. It may have restarted with a new one.",
    );
  }
  const text = printable(error instanceof Error ? error.message : String(error));
  problem.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  problem.hidden = false;
}

export function clearProblem() {
  problem.hidden = true;
}

/**
 * Does something that the user asked for, and shows any failure.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  clearProblem();
  try {
    await action();
  } catch (error) {
    report(error);
  }
}

export function askForToken(reason = "") {
  token.forget();
  find("div", "app").hidden = true;
  find("form", "sign-in").hidden = false;
  find("p", "refusal").textContent = reason;
  find("input", "token").focus();
}
