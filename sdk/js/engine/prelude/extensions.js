// Reads a script's exports as the extensions that it adds.

import host from "engine:host";
import { toJson } from "./json.js";
import { isObject, shown } from "./values.js";

/**
 * @typedef {{ definition: object, description: string, details?: string }} Extension
 * @typedef {Record<string, Map<string, Extension>>} Extensions By kind, and then by name.
 */

/**
 * For each export: the function that an extension must have, and the keys that the host is told.
 *
 * @type {Record<string, { method?: string, details: string[] }>}
 */
export const KINDS = {
  tools: { method: "run", details: ["parameters"] },
  commands: { method: "run", details: ["key"] },
  hooks: { method: "run", details: ["tools"] },
  themes: { details: ["colors", "logo"] },
  widgets: { method: "render", details: ["slot", "intervalMs", "lazy"] },
  compaction: { method: "run", details: [] },
  providers: {
    method: "run",
    details: ["contextWindow", "maxOutputTokens", "images", "tier", "models"],
  },
};

/**
 * How the script's top level went, for wording an error in it.
 *
 * @type {{ ended: boolean, missedSetting?: string }}
 */
export const topLevel = { ended: false };

/**
 * The checks that explain a mistake are loaded only for a script that looks unusual.
 *
 * @returns {typeof import("./mistakes.js")}
 */
function mistakes() {
  return host.load("mistakes.js");
}

/**
 * @param {Record<string, any>} script
 * @param {string} file
 * @returns {Extensions}
 */
export function collect(script, file) {
  const names = Object.keys(script);
  const isUsual = (/** @type {string} */ name) =>
    Object.hasOwn(KINDS, name) && isObject(script[name]);
  if (names.length === 0 || !names.every(isUsual)) {
    mistakes().checkExports(script, file);
  }
  /** @type {Extensions} */
  const extensions = {};
  for (const kind of Object.keys(KINDS)) {
    extensions[kind] = new Map();
    for (const [name, written] of Object.entries(script[kind] ?? {})) {
      const isBare = kind === "hooks" && typeof written === "function";
      const definition = isBare ? { run: written.bind(script.hooks) } : written;
      extensions[kind].set(name, extension(kind, definition, `\`${kind}.${name}\` in ${file}`));
    }
  }
  return extensions;
}

/**
 * @param {string} kind
 * @param {any} definition
 * @param {string} place
 * @returns {Extension}
 */
function extension(kind, definition, place) {
  const { method, details } = KINDS[kind];
  const known = ["description", method, ...details];
  const isUsual =
    isObject(definition) &&
    (!method || typeof definition[method] === "function") &&
    Object.keys(definition).every((key) => known.includes(key));
  if (!isUsual) {
    mistakes().checkDefinition(kind, definition, place);
  }
  const listed = Object.fromEntries(details.map((key) => [key, definition[key]]));
  if (kind === "tools") {
    listed.parameters ??= { type: "object", properties: {} };
  }
  const description = shown(definition.description ?? "", `The description of ${place}`);
  return { definition, description, details: toJson(listed, place) };
}
