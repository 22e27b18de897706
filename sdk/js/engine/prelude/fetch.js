// `fetch` and `Response`. The host checks the address, adds secrets and follows redirects.

import host from "engine:host";
import { Body } from "./body.js";
import { TextDecoder, concat } from "./encoding.js";
import { whenReady } from "./events.js";
import { Headers } from "./headers.js";
import { toJson } from "./json.js";
import { PHRASES } from "./statuses.js";
import { URL, URLSearchParams } from "./url.js";
import { content, options } from "./values.js";

const SUPPORTED = ["method", "headers", "body", "signal"];
/** With no cache, cookies or page, these change nothing. `redirect` is checked by its value. */
const HARMLESS = [
  "cache",
  "credentials",
  "duplex",
  "keepalive",
  "mode",
  "priority",
  "redirect",
  "referrerPolicy",
];

/** Few requests can be open at once, so one whose body nobody can read any more is closed. */
const unread = new FinalizationRegistry(host.close);

/** @implements {globalThis.Response} */
export class Response {
  url = "";

  /**
   * @param {unknown} [body]
   * @param {ResponseInit} [init]
   */
  constructor(body, { status = 200, statusText = "", headers } = {}) {
    this.status = status;
    this.statusText = statusText;
    this.headers = new Headers(headers);
    this.body = body instanceof Body ? body : Body.of(encode(body, this.headers));
  }

  /**
   * @param {unknown} value
   * @param {ResponseInit} [init]
   */
  static json(value, init) {
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) {
      headers.set("content-type", "application/json");
    }
    return new Response(toJson(value, "The value"), { ...init, headers });
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  get bodyUsed() {
    return this.body.used;
  }

  async bytes() {
    if (this.bodyUsed) {
      throw new TypeError("The body has been read already");
    }
    const chunks = [];
    for await (const chunk of this.body) {
      chunks.push(chunk);
    }
    return concat(chunks);
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  async text() {
    return new TextDecoder().decode(await this.bytes());
  }

  async json() {
    const { stack } = new Error();
    const text = await this.text();
    try {
      return JSON.parse(text);
    } catch {
      const start = JSON.stringify(text.slice(0, 200));
      const problem = `The response, of status ${this.status}, is not JSON: ${start}`;
      throw Object.assign(new SyntaxError(problem), { stack });
    }
  }
}

/** One request and its response. */
class Exchange {
  #id;
  #signal;
  #closed = false;
  /** By the time that an error comes, the caller's line has left the stack. */
  #stack = new Error().stack;

  /**
   * @param {number} id
   * @param {AbortSignal} [signal]
   */
  constructor(id, signal) {
    this.#id = id;
    this.#signal = signal;
    signal?.addEventListener("abort", () => this.close());
    unread.register(this, id);
  }

  /**
   * @template T
   * @param {(id: number) => T} step
   * @returns {Promise<T | undefined>} Undefined if it was closed meanwhile.
   */
  async #whenReady(step) {
    await whenReady(this.#id);
    this.#signal?.throwIfAborted();
    try {
      return this.#closed ? undefined : step(this.#id);
    } catch (error) {
      this.close();
      throw Object.assign(/** @type {Error} */ (error), { stack: this.#stack });
    }
  }

  async response() {
    const [status, headers] = (await this.#whenReady(host.head)) ?? [];
    return new Response(new Body(this), { status, statusText: PHRASES[status ?? 0], headers });
  }

  async pull() {
    /** @type {Uint8Array | undefined} */
    let chunk;
    do {
      chunk = await this.#whenReady(host.chunk);
    } while (chunk?.length === 0);
    if (!chunk) {
      this.close();
    }
    return chunk;
  }

  close() {
    this.#closed = true;
    host.close(this.#id);
  }
}

/**
 * Also sets the content's type, unless the headers have one.
 *
 * @param {unknown} body
 * @param {Headers} headers
 * @returns {Uint8Array}
 */
function encode(body, headers) {
  if (body === undefined || body === null) {
    return new Uint8Array();
  }
  const isForm = body instanceof URLSearchParams;
  const data = isForm ? body.toString() : content(body, "The body (try JSON.stringify)");
  if (typeof data !== "string") {
    return data;
  }
  if (!headers.has("content-type")) {
    const type = isForm ? "application/x-www-form-urlencoded" : "text/plain";
    headers.set("content-type", `${type};charset=UTF-8`);
  }
  return host.encode(data);
}

/** @type {typeof globalThis.fetch} */
export const fetch = async (address, given) => {
  const checked = options(given, SUPPORTED, "fetch", HARMLESS);
  const { method = "GET", headers, body, signal, redirect = "follow" } = checked;
  if (redirect !== "follow") {
    throw new TypeError('The host follows every redirect, so `redirect` can only be "follow"');
  }
  signal?.throwIfAborted();
  const url = new URL(address).toString();
  const fields = new Headers(headers);
  const bytes = encode(body, fields);
  if (bytes.length > 0) {
    fields.set("content-length", String(bytes.length));
  }
  const id = host.send(method.toUpperCase(), url, [...fields], bytes);
  return Object.assign(await new Exchange(id, signal ?? undefined).response(), { url });
};
