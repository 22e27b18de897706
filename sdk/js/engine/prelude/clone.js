// `structuredClone`, without transfers.

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const UNCLONEABLE = [Promise, WeakMap, WeakSet, WeakRef];

/** @type {typeof globalThis.structuredClone} */
export const structuredClone = (value) => clone(value, new Map());

/**
 * @param {any} value
 * @param {Map<object, object>} copies Keeps cycles and shared parts as they are.
 * @returns {any}
 */
function clone(value, copies) {
  const isCode = typeof value === "function" || typeof value === "symbol";
  if (isCode || UNCLONEABLE.some((type) => value instanceof type)) {
    throw new DOMException(`A ${value.constructor.name} cannot be cloned`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null) {
    return value;
  }
  if (copies.has(value)) {
    return copies.get(value);
  }
  const whole = cloneWhole(value, copies);
  const copy = whole ?? emptyLike(value);
  copies.set(value, copy);
  if (value instanceof Map) {
    value.forEach((item, key) => copy.set(clone(key, copies), clone(item, copies)));
  } else if (value instanceof Set) {
    value.forEach((item) => copy.add(clone(item, copies)));
  } else if (!whole) {
    // Assignment would treat a key named `__proto__` as the prototype.
    const plain = { configurable: true, enumerable: true, writable: true };
    for (const [key, item] of Object.entries(value)) {
      Object.defineProperty(copy, key, { ...plain, value: clone(item, copies) });
    }
  }
  return copy;
}

/**
 * @param {any} value
 * @param {Map<object, object>} copies
 * @returns {any} Undefined for a container.
 */
function cloneWhole(value, copies) {
  if (value instanceof Date) {
    return new Date(value.getTime());
  }
  if (value instanceof RegExp) {
    return new RegExp(value);
  }
  if (value instanceof ArrayBuffer) {
    return value.slice(0);
  }
  if (ArrayBuffer.isView(value)) {
    const {
      constructor: View,
      buffer,
      byteOffset,
      length,
      byteLength,
    } = /** @type {any} */ (value);
    return new View(clone(buffer, copies), byteOffset, length ?? byteLength);
  }
  if (value instanceof Error) {
    const Type = ERRORS.find((type) => value instanceof type) ?? Error;
    return Object.assign(new Type(value.message), { stack: value.stack });
  }
  const isBoxed = [Boolean, Number, String].some((type) => value instanceof type);
  return isBoxed ? Object(value.valueOf()) : undefined;
}

/**
 * @param {object} value
 * @returns {any}
 */
function emptyLike(value) {
  if (value instanceof Map) {
    return new Map();
  }
  if (value instanceof Set) {
    return new Set();
  }
  return Array.isArray(value) ? new Array(value.length) : {};
}
