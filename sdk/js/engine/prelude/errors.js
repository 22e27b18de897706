// Words what a script threw: the message, its file and line, and what to do where that is known.

import host from "engine:host";
import * as agent from "./agent.js";
import { inspect } from "./inspect.js";

const MAX_PLACES = 4;

/** @type {[RegExp, string][]} */
const ADVICE = [
  [
    /^require is not defined/,
    'A script is an ES module: write `import { x } from "./file.js"`, or import from "agent"',
  ],
  [
    /^(module|exports) is not defined/,
    "A script is an ES module: write `export const tools = { ... }`",
  ],
  [
    /^(process|Buffer|__dirname|__filename|Deno|Bun) is not defined/,
    'This is not Node.js: use `context`, `settings` and `exec` from "agent", and Uint8Array',
  ],
  [
    new RegExp(`^(${Object.keys(agent).join("|")}) is not defined`),
    'Import it: `import { $1 } from "agent"`',
  ],
  [
    /^Could not find export .* in module 'engine:agent.js'/,
    `It exports ${Object.keys(agent).join(", ")}`,
  ],
  [/^Maximum call stack size exceeded/, "Look for recursion that never ends"],
  [
    /^`list` runs with no capability/,
    "A script's top level is run to list what it adds, so move this into a function",
  ],
];

/**
 * @param {unknown} thrown
 * @returns {string}
 */
export function describe(thrown) {
  if (!(thrown instanceof Error)) {
    return typeof thrown === "string" ? thrown : `The script threw ${inspect(thrown)}`;
  }
  const message = String(thrown.message);
  const places = placesOf(thrown);
  let description = headline(thrown).replace("'engine:agent.js'", '"agent"');
  if (places.length > 0) {
    description += ` (at ${places.join(", from ")})`;
  }
  if (thrown.cause !== undefined) {
    const { cause } = thrown;
    description += `. Caused by: ${cause instanceof Error ? headline(cause) : inspect(cause)}`;
  }
  for (const [pattern, advice] of ADVICE) {
    const [matched] = pattern.exec(message) ?? [];
    if (matched) {
      description += `. ${matched.replace(pattern, advice)}`;
    }
  }
  return description;
}

/**
 * @param {Error} error
 * @returns {string}
 */
function headline({ name, message }) {
  return name === "Error" && message ? String(message) : `${name}: ${message}`;
}

/**
 * @param {Error} error
 * @returns {string[]} The innermost places in the plugin's own files.
 */
function placesOf(error) {
  // A default import is found by the name of its module.
  const missing = /^Could not find export '(.*)' in module '.*?(\w+)\.\w+'/.exec(error.message);
  const imported = missing && host.findImport(missing[1] === "default" ? missing[2] : missing[1]);
  if (imported) {
    return [imported];
  }
  const frames = String(error.stack ?? "").matchAll(/^\s+at (?:.*? \()?(.+?:\d+:\d+)\)?$/gm);
  const places = new Set(Array.from(frames, ([, place]) => place));
  return [...places].filter((place) => !/^(engine:|<)/.test(place)).slice(0, MAX_PLACES);
}
