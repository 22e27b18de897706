// Words what a script threw: the message, its file and line, and what to do where that is known.

import host from "engine:host";
import * as agent from "./agent.js";
import { topLevel } from "./extensions.js";
import { inspect } from "./inspect.js";

const MAX_PLACES = 4;
/** A bundle can be one long line. */
const MAX_QUOTED = 120;
/** The language's own errors, which often do not say what they are about. */
const QUOTED = ["TypeError", "RangeError", "SyntaxError"];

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
  const places = placesOf(thrown);
  let description = headline(thrown).replace("'engine:agent.js'", '"agent"');
  if (places.length > 0) {
    description += ` (at ${places.join(", from ")})`;
  }
  const code = places.length > 0 && QUOTED.includes(thrown.name) ? codeAt(places[0]) : "";
  if (code) {
    description += ` in \`${code}\``;
  }
  if (thrown.cause !== undefined) {
    const { cause } = thrown;
    description += `. Caused by: ${cause instanceof Error ? headline(cause) : inspect(cause)}`;
  }
  const advice = adviceOn(String(thrown.message), code);
  return advice ? `${description}. ${advice}` : description;
}

/**
 * @param {string} message
 * @param {string} code
 * @returns {string | undefined}
 */
function adviceOn(message, code) {
  for (const [pattern, advice] of ADVICE) {
    const [matched] = pattern.exec(message) ?? [];
    if (matched) {
      return matched.replace(pattern, advice);
    }
  }
  const missing = message.endsWith("not a function") && missingMember(code);
  if (missing) {
    return missing;
  }
  if (!topLevel.ended && topLevel.missedSetting) {
    const remedy = `read \`settings.${topLevel.missedSetting}\` in a function`;
    return `\`settings\` is empty while the plugin is being listed, so ${remedy}`;
  }
  return undefined;
}

/**
 * @param {string} code
 * @returns {string | undefined} What there is instead, if it calls something that "agent" lacks.
 */
function missingMember(code) {
  const { workspace, store, ui, model, session, context } = agent;
  /** @type {Map<string, object>} */
  const owners = new Map(Object.entries({ workspace, store, ui, model, session, context }));
  for (const [name, scope] of Object.entries(store)) {
    owners.set(`store.${name}`, scope);
  }
  for (const [, name, member] of code.matchAll(/([\w.]+)\.(\w+)\(/g)) {
    const owner = owners.get(name);
    if (owner && !(member in owner)) {
      return `\`${name}\` has no \`${member}\`, only ${Object.keys(owner).join(", ")}`;
    }
  }
  return undefined;
}

/**
 * @param {string} place
 * @returns {string} The code around it, or nothing if it has no column.
 */
function codeAt(place) {
  const [, file, line, column] = /^(.+):(\d{1,9}):(\d+)$/.exec(place) ?? [];
  const code = (file && host.sourceLine(file, Number(line))) || "";
  if (code.trim().length <= MAX_QUOTED) {
    return code.trim();
  }
  const start = Math.max(Math.min(Number(column) - MAX_QUOTED / 2, code.length - MAX_QUOTED), 0);
  return `…${code.slice(start, start + MAX_QUOTED).trim()}…`;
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
