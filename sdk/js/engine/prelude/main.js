// What the host can call: the script's start, its lists, and each kind of extension.

import host from "engine:host";
import { collect } from "./extensions.js";
import "./globals.js";
import { bytes, kindOf } from "./values.js";

export { advance, forgetPending } from "./events.js";

/** @type {import("./extensions.js").Extensions} */
let extensions;

/** @param {string} main */
export async function start(main) {
  extensions = collect(await import(main), main);
}

/** @param {string} kind */
export async function list(kind) {
  return Array.from(extensions[kind], ([name, { description, details }]) => ({
    name,
    description,
    details: JSON.stringify(details),
  }));
}

/**
 * @param {string} kind
 * @param {string} name
 * @returns {any} What the script wrote for it.
 */
function find(kind, name) {
  const found = extensions[kind].get(name);
  if (!found) {
    throw new Error(`\`${kind}.${name}\` is gone. What a script exports must never vary`);
  }
  return found.definition;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function toText(value) {
  if (typeof value === "string" || typeof value === "bigint") {
    return String(value);
  }
  // As JSON these would be `{}`, and the result would be lost without a word.
  if (value instanceof Map || value instanceof Set || value instanceof Error) {
    return host.load("inspect.js").inspect(value);
  }
  return JSON.stringify(value) ?? "";
}

/**
 * @param {any} value
 * @returns {boolean}
 */
function isImage(value) {
  return value?.type === "image" && "data" in value;
}

/** @param {any} value */
function toPart(value) {
  if (!isImage(value)) {
    return { media_type: "text/plain", data: toText(value?.type === "text" ? value.text : value) };
  }
  const { media_type = "image/png", data } = value;
  return {
    media_type,
    data: typeof data === "string" ? Uint8Array.fromBase64(data) : bytes(data, "An image's data"),
  };
}

/**
 * @param {string} name
 * @param {string} input
 */
export async function callTool(name, input) {
  const result = await find("tools", name).run(JSON.parse(input));
  const parts = Array.isArray(result) ? result : [result];
  return parts.some(isImage)
    ? parts.map(toPart)
    : [{ media_type: "text/plain", data: toText(result) }];
}

/**
 * @param {string} name
 * @param {string} args
 */
export async function runCommand(name, args) {
  return toText(await find("commands", name).run(args));
}

/**
 * @param {string} name
 * @param {string} typed
 */
export async function completeCommand(name, typed) {
  return Array.from((await find("commands", name).complete?.(typed)) ?? [], String);
}

/**
 * @param {string} event
 * @param {string} payload
 */
export async function handleHook(event, payload) {
  // `condition && { block }` is a natural thing to return.
  const reply = (await find("hooks", event).run(JSON.parse(payload))) || {};
  if (typeof reply !== "object" || Array.isArray(reply)) {
    throw new TypeError(
      `\`hooks.${event}\` must return an object or nothing, not ${kindOf(reply)}`,
    );
  }
  return JSON.stringify(reply);
}

/** @param {any} span */
function toSpan(span) {
  return typeof span === "object"
    ? { ...span, text: String(span?.text ?? "") }
    : { text: String(span) };
}

/** @param {string} name */
export async function renderWidget(name) {
  const view = (await find("widgets", name).render()) ?? "";
  if (view === "" || view === false) {
    return [];
  }
  const lines = typeof view === "string" ? view.split("\n") : [view].flat();
  return lines.map((line) => [line].flat().map(toSpan));
}

/**
 * @param {string} name
 * @param {string} request
 */
export async function compact(name, request) {
  const messages = await find("compaction", name).run(JSON.parse(request));
  if (!Array.isArray(messages)) {
    const problem = `must return an array of messages, not ${kindOf(messages)}`;
    throw new TypeError(`\`compaction.${name}.run\` ${problem}`);
  }
  return JSON.stringify(messages);
}
