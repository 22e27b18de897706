// The messages that wait for a run's next step. The server drops them if the run is stopped, so
// they are kept here, across a reload or a visit to another thread, until the model has them.

import { element, fill, find } from "./dom.js";
import { joined } from "./text.js";

/**
 * @typedef {object} Waiting
 * @property {number} id That of its `dequeued` event.
 * @property {Part[]} content
 * @property {number} position How many of the user's messages came before it.
 */

/** @type {Map<string, Waiting[]>} By thread, with the images that would not fit in storage. */
const queues = new Map();

export class Queue {
  #key;
  /** @type {string[]} The text of each of the user's messages in the thread. */
  #said = [];

  /** @param {string} thread */
  constructor(thread) {
    this.#key = `queue:${thread}`;
  }

  get position() {
    return this.#said.length;
  }

  /** @param {Waiting} message */
  add(message) {
    this.#waiting = [...this.#waiting, message];
  }

  /** @param {Message[]} messages */
  reset(messages) {
    this.#said = [];
    for (const { role, content } of messages) {
      if (role === "user") this.#note(content);
    }
    this.review();
  }

  /** @param {Part[]} content A message that the thread has gained. */
  said(content) {
    this.#note(content);
    this.review();
  }

  /** @param {number} id */
  sent(id) {
    this.#waiting = this.#waiting.filter((message) => message.id !== id);
    this.review();
  }

  /** Drops those that are in the thread, whose events the page may have missed. Shows the rest. */
  review() {
    const unmatched = /** @type {(string | null)[]} */ ([...this.#said]);
    this.#waiting = this.#waiting.filter(({ content, position }) => {
      const at = unmatched.indexOf(joined(content), position);
      if (at >= 0) unmatched[at] = null;
      return at < 0;
    });
    const labels = this.#waiting.map(({ content }) => `Queued: ${joined(content) || "an image"}`);
    fill(find("div", "queue"), ...labels.map((label) => element("p", {}, label)));
  }

  /** Empties the queue, and gives what was in it as one message. */
  take() {
    const content = this.#waiting.flatMap((message) => message.content);
    this.#waiting = [];
    this.review();
    return content;
  }

  /** @param {Part[]} content */
  #note(content) {
    if (content.some(({ type }) => type !== "context")) this.#said.push(joined(content));
  }

  /** @returns {Waiting[]} */
  get #waiting() {
    return queues.get(this.#key) ?? JSON.parse(sessionStorage.getItem(this.#key) ?? "[]");
  }

  set #waiting(messages) {
    queues.set(this.#key, messages);
    const texts = messages.map((message) => ({
      ...message,
      content: message.content.filter(({ type }) => type === "text"),
    }));
    if (texts.length) sessionStorage.setItem(this.#key, JSON.stringify(texts));
    else sessionStorage.removeItem(this.#key);
  }
}
