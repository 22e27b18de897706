// `console`, which writes to the plugin's log.

import host from "engine:host";
import { inspect } from "./inspect.js";

/**
 * @param {unknown} value
 * @returns {string}
 */
function show(value) {
  return typeof value === "string" ? value : inspect(value);
}

/**
 * @param {string} prefix
 * @returns {(...values: unknown[]) => void}
 */
function writer(prefix) {
  return (...values) => {
    const [first, ...rest] = values;
    const fill = (/** @type {string} */ mark) => (rest.length > 0 ? show(rest.shift()) : mark);
    const start = typeof first === "string" ? first.replace(/%[sdifoO]/g, fill) : inspect(first);
    host.log(prefix + (values.length > 0 ? [start, ...rest.map(show)].join(" ") : ""));
  };
}

/** @type {typeof globalThis.console} */
export const console = {
  log: writer(""),
  info: writer(""),
  debug: writer(""),
  dir: writer(""),
  table: writer(""),
  trace: writer(""),
  warn: writer("warning: "),
  error: writer("error: "),
  assert(condition, ...values) {
    if (!condition) {
      writer("assertion failed: ")(...values);
    }
  },
};
