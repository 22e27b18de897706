// `AbortController` and `AbortSignal`.

import { startTimer } from "./events.js";

/** @typedef {(event: { type: "abort" }) => void} Listener */

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

/** @implements {globalThis.AbortSignal} */
export class AbortSignal {
  aborted = false;
  /** @type {unknown} */
  reason;
  /** @type {Listener | null} */
  onabort = null;
  /** @type {Set<Listener>} */
  #listeners = new Set();

  static {
    abort = (signal, reason = new DOMException("The operation was aborted", "AbortError")) => {
      if (signal.aborted) {
        return;
      }
      signal.aborted = true;
      signal.reason = reason;
      for (const listener of [signal.onabort, ...signal.#listeners]) {
        listener?.({ type: "abort" });
      }
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  /** @param {number} milliseconds */
  static timeout(milliseconds) {
    const signal = new AbortSignal();
    // Made now, so that it has the caller's line.
    const reason = new DOMException(`Timed out after ${milliseconds} ms`, "TimeoutError");
    startTimer(abort, milliseconds, [signal, reason], false);
    return signal;
  }

  /** @param {AbortSignal[]} signals */
  static any(signals) {
    const signal = new AbortSignal();
    for (const source of signals) {
      if (source.aborted) {
        abort(signal, source.reason);
      }
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  /** @type {globalThis.AbortSignal["addEventListener"]} */
  addEventListener(type, listener) {
    if (type === "abort") {
      this.#listeners.add(listener);
    }
  }

  /** @type {globalThis.AbortSignal["removeEventListener"]} */
  removeEventListener(type, listener) {
    if (type === "abort") {
      this.#listeners.delete(listener);
    }
  }

  throwIfAborted() {
    if (this.aborted) {
      throw this.reason;
    }
  }
}

/** @implements {globalThis.AbortController} */
export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}
