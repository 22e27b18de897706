// Shows any value as text, for `console` and for errors.

const MAX_DEPTH = 6;

/**
 * @param {any} value
 * @param {object[]} [parents]
 * @returns {string}
 */
export function inspect(value, parents = []) {
  if (typeof value === "string") {
    return JSON.stringify(value);
  }
  if (typeof value === "function") {
    return `[function ${value.name}]`;
  }
  if (typeof value !== "object" || value === null || value instanceof RegExp) {
    return String(value);
  }
  if (value instanceof Error) {
    return `${value}\n${value.stack ?? ""}`.replace(/\n.*\bengine:.*/g, "").trimEnd();
  }
  if (typeof value.toJSON === "function") {
    return inspect(value.toJSON(), parents);
  }
  if (parents.includes(value)) {
    return "[circular]";
  }
  return parents.length < MAX_DEPTH ? inspectItems(value, [...parents, value]) : "[...]";
}

/**
 * @param {any} value
 * @param {object[]} parents
 * @returns {string}
 */
function inspectItems(value, parents) {
  const show = (/** @type {unknown} */ item) => inspect(item, parents);
  const type = value.constructor?.name ?? "Object";
  const prefix = type === "Object" || type === "Array" ? "" : `${type} `;
  if (value instanceof Map) {
    const items = Array.from(value, ([key, item]) => `${show(key)} => ${show(item)}`);
    return `${prefix}{ ${items.join(", ")} }`;
  }
  if (Array.isArray(value) || value instanceof Set || value instanceof Uint8Array) {
    return `${prefix}[${Array.from(value, show).join(", ")}]`;
  }
  const items = Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`);
  return items.length > 0 ? `${prefix}{ ${items.join(", ")} }` : `${prefix}{}`;
}
