// Adds the web's globals. Most are compiled on first use, which keeps a new instance quick.

import host from "engine:host";
import { startTimer, stopTimer } from "./events.js";

const LAZY = {
  "abort.js": ["AbortController", "AbortSignal"],
  "clone.js": ["structuredClone"],
  "console.js": ["console"],
  "crypto.js": ["crypto"],
  "encoding.js": ["TextDecoder", "TextEncoder"],
  "fetch.js": ["fetch", "Response"],
  "headers.js": ["Headers"],
  "url.js": ["URL", "URLSearchParams"],
};

/**
 * @param {string} name
 * @param {unknown} value
 */
function define(name, value) {
  Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  return value;
}

for (const [file, names] of Object.entries(LAZY)) {
  for (const name of names) {
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get: () => define(name, host.load(file)[name]),
      set(value) {
        define(name, value);
      },
    });
  }
}

/**
 * @param {boolean} repeats
 * @returns {typeof setTimeout}
 */
function timer(repeats) {
  return (callback, delay, ...args) => startTimer(callback, delay, args, repeats);
}

define("setTimeout", timer(false));
define("setInterval", timer(true));
define("clearTimeout", stopTimer);
define("clearInterval", stopTimer);
// Bundled packages look for the global object under this name.
define("self", globalThis);
