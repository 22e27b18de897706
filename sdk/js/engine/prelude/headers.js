// `Headers`. The host judges names and values when a request is sent.

/** @implements {globalThis.Headers} */
export class Headers {
  /** @type {Map<string, string[]>} By lower-case name. */
  #values = new Map();

  /** @param {any} [init] */
  constructor(init) {
    const fields = init ?? {};
    for (const [name, value] of Symbol.iterator in fields ? fields : Object.entries(fields)) {
      this.append(name, value);
    }
  }

  /** @type {globalThis.Headers["append"]} */
  append(name, value) {
    const key = name.toLowerCase();
    this.#values.set(key, [...(this.#values.get(key) ?? []), String(value).trim()]);
  }

  /** @type {globalThis.Headers["set"]} */
  set(name, value) {
    this.delete(name);
    this.append(name, value);
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(name.toLowerCase());
  }

  /** @param {string} name */
  get(name) {
    return this.#values.get(name.toLowerCase())?.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(name.toLowerCase());
  }

  /** @type {globalThis.Headers["forEach"]} */
  forEach(visit) {
    this.entries().forEach(([name, value]) => visit(value, name));
  }

  keys() {
    return [...this.#values.keys()].sort().values();
  }

  values() {
    return this.keys().map((name) => this.get(name) ?? "");
  }

  entries() {
    return this.keys().map((name) => /** @type {[string, string]} */ ([name, this.get(name)]));
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}
