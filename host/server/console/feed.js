// A thread's state and then its events, with none lost or doubled, however the connection fares.

import { Failure, codeOf, events, firstOf, get, request } from "./api.js";
import { clearProblem, report } from "./problem.js";

const RETRY_MS = 1500;

/**
 * @typedef {object} Listener
 * @property {(snapshot: Snapshot, messages: Message[]) => void} reset Voids all that came before.
 * @property {(event: AgentEvent) => void} apply
 * @property {boolean} isRunning
 */

export class Feed {
  #path;
  #listener;
  #connection = new AbortController();
  /** The id of the last event. */
  #after = 0;
  /** @type {Promise<Snapshot | null> | null} The thread as it was when the feed fell asleep. */
  #asleep = null;
  #isRetrying = false;

  /**
   * @param {string} path
   * @param {Listener} listener
   */
  constructor(path, listener) {
    this.#path = path;
    this.#listener = listener;
  }

  /** Reads the thread anew, and follows it. */
  start() {
    this.#follow(null);
  }

  stop() {
    this.#connection.abort();
  }

  /** A browser has six connections to a host, so a hidden tab gives up an idle thread's. */
  suitVisibility() {
    if (document.hidden && !this.#asleep && !this.#listener.isRunning) {
      this.stop();
      this.#asleep = get(this.#path).catch(() => null);
    } else if (!document.hidden && this.#asleep) {
      this.#follow(this.#asleep);
    }
  }

  /** @param {Promise<Snapshot | null> | null} shown What the listener shows already. */
  async #follow(shown) {
    this.stop();
    this.#asleep = null;
    const { signal } = (this.#connection = new AbortController());
    for (let known = await shown; !signal.aborted; known = null) {
      try {
        await this.#connect(known, signal);
      } catch (error) {
        if (signal.aborted) return;
        // A stream that breaks off throws a `TypeError`.
        const isLost = error instanceof TypeError || codeOf(error) === "unreachable";
        if (isLost) report(new Failure("unreachable", "The connection is lost. Trying again…"));
        else if (codeOf(error) !== "gone") report(error);
        if (["unauthorized", "not_found", "invalid"].includes(codeOf(error) ?? "")) return;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      this.#isRetrying = true;
    }
  }

  /**
   * @param {Snapshot | null} known
   * @param {AbortSignal} signal
   */
  async #connect(known, signal) {
    /** @type {Snapshot} */
    const snapshot = await get(this.#path, signal);
    if (!this.#after || JSON.stringify(snapshot) !== JSON.stringify(known)) {
      const { messages, after } = snapshot.replay;
      const { entries } = await firstOf(`${this.#path}/messages`, "messages", messages, signal);
      signal.throwIfAborted();
      this.#listener.reset(snapshot, entries);
      this.#after = after;
    }
    const headers = { "last-event-id": String(this.#after) };
    const response = await request("GET", `${this.#path}/events`, { headers, signal });
    if (this.#isRetrying) clearProblem();
    this.#isRetrying = false;
    for await (const { id, event } of events(response)) {
      signal.throwIfAborted();
      this.#after = id;
      this.#listener.apply(event);
    }
  }
}
