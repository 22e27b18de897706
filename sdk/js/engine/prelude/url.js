// `URL` and `URLSearchParams`. The parsing is done in Rust.

import host from "engine:host";

/** @typedef {import("engine:host").Pair} Pair */

/**
 * The parameters that belong to a URL, each with the function that writes them back.
 *
 * @type {WeakMap<object, (query: string) => void>}
 */
const owners = new WeakMap();
/** @type {(params: URLSearchParams, query: string) => void} */
let reparse;

/** @implements {globalThis.URLSearchParams} */
export class URLSearchParams {
  /** @type {Pair[]} */
  #pairs = [];

  static {
    reparse = (params, query) => {
      params.#pairs = host.parseQuery(query.replace(/^\?/, ""));
    };
  }

  /** @param {any} [init] */
  constructor(init = "") {
    if (typeof init !== "object" || init === null) {
      reparse(this, String(init ?? ""));
      return;
    }
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) {
      this.#pairs.push([String(name), String(value)]);
    }
  }

  /** @param {Pair[]} pairs */
  #replace(pairs) {
    this.#pairs = pairs;
    owners.get(this)?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter(matcher(name)).map(([, value]) => value);
  }

  /** @type {globalThis.URLSearchParams["has"]} */
  has(name, value) {
    return this.#pairs.some(matcher(name, value));
  }

  /** @type {globalThis.URLSearchParams["append"]} */
  append(name, value) {
    this.#replace([...this.#pairs, [String(name), String(value)]]);
  }

  /** @type {globalThis.URLSearchParams["set"]} */
  set(name, value) {
    const matches = matcher(name);
    const first = this.#pairs.findIndex(matches);
    const pairs = this.#pairs.filter((pair) => !matches(pair));
    pairs.splice(first < 0 ? pairs.length : first, 0, [String(name), String(value)]);
    this.#replace(pairs);
  }

  /** @type {globalThis.URLSearchParams["delete"]} */
  delete(name, value) {
    const matches = matcher(name, value);
    this.#replace(this.#pairs.filter((pair) => !matches(pair)));
  }

  sort() {
    this.#replace(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  /** @type {globalThis.URLSearchParams["forEach"]} */
  forEach(visit) {
    this.#pairs.forEach(([name, value]) => visit(value, name));
  }

  entries() {
    return this.#pairs.map((pair) => /** @type {Pair} */ ([...pair])).values();
  }

  keys() {
    return this.#pairs.map(([name]) => name).values();
  }

  values() {
    return this.#pairs.map(([, value]) => value).values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return host.formatQuery(this.#pairs);
  }
}

/**
 * @param {unknown} name
 * @param {unknown} [value]
 * @returns {(pair: Pair) => boolean}
 */
function matcher(name, value) {
  return (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value));
}

export class URL {
  /** @type {import("engine:host").UrlParts} */
  #parts;
  #params = new URLSearchParams();

  static {
    const address = ["protocol", "username", "password", "host", "hostname", "port"];
    for (const part of ["href", ...address, "pathname", "search", "hash"]) {
      Object.defineProperty(this.prototype, part, {
        enumerable: true,
        /** @this {URL} */
        get() {
          return this.#parts[part];
        },
        /** @this {URL} */
        set(value) {
          this.#change(part, value);
          reparse(this.#params, this.#parts.search);
        },
      });
    }
  }

  /**
   * @param {unknown} url
   * @param {unknown} [base]
   */
  constructor(url, base) {
    this.#parts = parse(url, base) ?? invalid(url);
    reparse(this.#params, this.#parts.search);
    owners.set(this.#params, (query) => this.#change("search", query));
  }

  /**
   * @param {unknown} url
   * @param {unknown} [base]
   */
  static canParse(url, base) {
    return parse(url, base) !== undefined;
  }

  /**
   * @param {string} part
   * @param {unknown} value
   */
  #change(part, value) {
    this.#parts = host.changeUrl(this.#parts.href, part, String(value)) ?? invalid(value);
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams() {
    return this.#params;
  }

  toString() {
    return this.#parts.href;
  }

  toJSON() {
    return this.#parts.href;
  }
}

/**
 * @param {unknown} url
 * @param {unknown} base
 */
function parse(url, base) {
  return host.parseUrl(String(url), base === undefined ? undefined : String(base));
}

/**
 * @param {unknown} url
 * @returns {never}
 */
function invalid(url) {
  throw new TypeError(`Invalid URL: ${JSON.stringify(String(url))}`);
}
