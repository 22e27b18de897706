// Checks on the values that scripts pass.

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {unknown} value
 * @returns {string} Such as "a number", for an error.
 */
export function kindOf(value) {
  if (value === null || value === undefined) {
    return String(value);
  }
  if (value instanceof Promise) {
    return "a promise (is an `await` missing?)";
  }
  if (typeof value === "object") {
    return Array.isArray(value) ? "an array" : "an object";
  }
  return `a ${typeof value}`;
}

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {string}
 */
export function text(value, what) {
  if (typeof value !== "string") {
    throw new TypeError(`${what} must be a string, not ${kindOf(value)}`);
  }
  return value;
}

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {string[]}
 */
export function texts(value, what) {
  if (!Array.isArray(value)) {
    throw new TypeError(`${what} must be an array of strings, not ${kindOf(value)}`);
  }
  return value.map((item) => text(item, `${what}: each`));
}

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {Uint8Array} A view of the same memory.
 */
export function bytes(value, what) {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  if (value instanceof ArrayBuffer) {
    return new Uint8Array(value);
  }
  throw new TypeError(`${what} must be bytes, not ${kindOf(value)}`);
}

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {string | Uint8Array}
 */
export function content(value, what) {
  if (typeof value === "string") {
    return value;
  }
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) {
    return bytes(value, what);
  }
  throw new TypeError(`${what} must be a string or bytes, not ${kindOf(value)}`);
}

/**
 * @param {unknown} value
 * @param {string} what
 * @returns {string} Any value as text, but for a promise.
 */
export function shown(value, what) {
  return value instanceof Promise ? text(value, what) : String(value);
}

/**
 * An option that was passed over would leave the script believing that it had taken effect.
 *
 * @template {object} Options
 * @param {Options | undefined} value
 * @param {string[]} supported
 * @param {string} what
 * @param {string[]} [harmless] Keys that would change nothing here.
 * @returns {Partial<Options>}
 */
export function options(value, supported, what, harmless = []) {
  const given = value ?? {};
  if (!isObject(given) || given instanceof Promise) {
    throw new TypeError(`The options of \`${what}\` must be an object, not ${kindOf(given)}`);
  }
  for (const [key, option] of Object.entries(given)) {
    if (option !== undefined && !supported.includes(key) && !harmless.includes(key)) {
      const known = supported.join(", ") || "none";
      throw new TypeError(`\`${what}\` has no option \`${key}\`. It supports ${known}`);
    }
  }
  return /** @type {Partial<Options>} */ (given);
}
