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

const log = writer("");
const warn = writer("warning: ");

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} When each timer was started. */
const starts = new Map();

/** @type {typeof globalThis.console.timeLog} */
function timeLog(label = "default", ...values) {
  const start = starts.get(label);
  if (start === undefined) {
    warn("console.time was not called for", label);
  } else {
    log("%s: %s ms", label, (performance.now() - start).toFixed(3), ...values);
  }
}

/** @param {unknown[]} values */
function group(...values) {
  if (values.length > 0) {
    log(...values);
  }
}

/** @type {typeof globalThis.console} */
export const console = {
  log,
  info: log,
  debug: log,
  dir: log,
  dirxml: log,
  table: log,
  trace: log,
  warn,
  error: writer("error: "),
  assert(condition, ...values) {
    if (!condition) {
      writer("assertion failed: ")(...values);
    }
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log("%s: %d", label, counts.get(label));
  },
  countReset(label = "default") {
    counts.delete(label);
  },
  time(label = "default") {
    starts.set(label, performance.now());
  },
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    starts.delete(label);
  },
  group,
  groupCollapsed: group,
  // A log is plain lines, with no nesting to end, screen to clear or profiler to tell.
  groupEnd() {},
  clear() {},
  profile() {},
  profileEnd() {},
  timeStamp() {},
};
