// What the host can call: the script's start, its lists, and each kind of extension.

import host from "engine:host";
import { collect, topLevel } from "./extensions.js";
import "./globals.js";
import { toJson } from "./json.js";
import { bytes, kindOf, shown } from "./values.js";

export { advance, forgetPending } from "./events.js";

/** @type {import("./extensions.js").Extensions} */
let extensions;

/** @param {string} main */
export async function start(main) {
  const script = await import(main);
  topLevel.ended = true;
  extensions = collect(script, main);
}

/** @param {string} kind */
export async function list(kind) {
  return Array.from(extensions[kind], ([name, { description, details }]) => ({
    name,
    description,
    details,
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
  if (value instanceof Error) {
    return host.load("inspect.js").inspect(value);
  }
  return toJson(value, "The result") ?? "";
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
  const completions = (await find("commands", name).complete?.(typed)) ?? [];
  return Array.from(completions, (completion) => shown(completion, "A completion"));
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
  return toJson(reply, "The reply");
}

/** @param {any} span */
function toSpan(span) {
  return typeof span === "object" && !(span instanceof Promise)
    ? { ...span, text: shown(span?.text ?? "", "A widget's text") }
    : { text: shown(span, "A widget's text") };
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
  return toJson(messages, "The result");
}

/**
 * @param {string} name
 * @param {string} request
 */
export async function provide(name, request) {
  const reply = await find("providers", name).run(JSON.parse(request));
  if (reply === undefined) {
    const shape = "`async *run(request) { yield text; }`";
    throw new TypeError(`\`providers.${name}.run\` gave no reply. Write it as ${shape}`);
  }
  const isMany = Object(reply)[Symbol.asyncIterator] || Object(reply)[Symbol.iterator];
  for await (const piece of isMany && typeof reply !== "string" ? reply : [reply]) {
    const whole = typeof piece === "string" ? { type: "text", text: piece } : piece;
    host.reply(toJson(whole, "A piece of the reply") ?? "null");
  }
}
