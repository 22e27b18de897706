// Writes a script's values as JSON, where `JSON.stringify` alone would lose some as `{}`.

import { kindOf } from "./values.js";

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {string | undefined}
 */
export function toJson(value, what) {
  return JSON.stringify(value, (key, item) =>
    typeof item !== "object" || item === null || Array.isArray(item)
      ? item
      : convert(item, key, what),
  );
}

/**
 * @param {any} item
 * @param {string} key
 * @param {string} what
 * @returns {unknown}
 */
function convert(item, key, what) {
  if (item.constructor === Object) {
    return item;
  }
  const refusal = (/** @type {string} */ kind) =>
    new TypeError(`${what} ${key ? `has, at \`${key}\`,` : "is"} ${kind}`);
  if (item instanceof Promise) {
    throw refusal(kindOf(item));
  }
  if (item instanceof Map) {
    if (!item.keys().every((name) => typeof name === "string" || typeof name === "number")) {
      throw refusal("a Map whose keys are not strings or numbers. Write `[...map]` for its pairs");
    }
    return Object.fromEntries(item);
  }
  if (item instanceof Error || item instanceof RegExp || item instanceof String) {
    return String(item);
  }
  if (Symbol.iterator in item) {
    return Array.from(item);
  }
  // What the language's other built-in objects hold is not in their properties.
  const tag = item[Symbol.toStringTag];
  if (tag && Object.keys(item).length === 0) {
    throw refusal(`an object that JSON cannot hold (${tag}). Convert it`);
  }
  return item;
}
