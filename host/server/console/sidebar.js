// The list of threads. On a narrow screen it is a drawer.

import { firstOf } from "./api.js";
import { element, fill, find } from "./dom.js";
import { attempt } from "./problem.js";
import { showTitle } from "./status.js";
import { printable } from "./text.js";

const PAGE = 50;
const POLL_MS = 5000;

export class Sidebar {
  #list = find("ul", "threads");
  #older = find("button", "older");
  #opener = find("button", "show-threads");
  #wanted = PAGE;
  #current = "";
  /** @type {Summary[]} */
  #threads = [];
  /** Replies may overtake each other, and only the last one asked for counts. */
  #requests = 0;

  constructor() {
    this.#older.onclick = () => {
      this.#wanted += PAGE;
      attempt(() => this.load());
    };
    this.#opener.onclick = () => this.#setOpen(true);
    find("div", "scrim").onclick = () => this.close();
    find("aside", "sidebar").onclick = ({ target }) => {
      if (target instanceof Element && target.closest("a")) this.close();
    };
    // No stream tells of other threads.
    const poll = () => this.#threads.some(({ running }) => running) && this.refresh();
    setInterval(() => document.hidden || poll(), POLL_MS);
    addEventListener("focus", () => this.#threads.length && this.refresh());
  }

  get isOpen() {
    return this.#opener.ariaExpanded === "true";
  }

  close() {
    if (this.isOpen) this.#setOpen(false);
  }

  /** @param {string} id */
  select(id) {
    this.#current = id;
    this.#draw();
  }

  async load() {
    const request = ++this.#requests;
    const { entries, more } = await firstOf("threads", "threads", this.#wanted);
    if (request !== this.#requests) return;
    this.#threads = entries;
    this.#older.hidden = !more;
    // No event tells of the title that a first message gives.
    const current = this.#threads.find(({ id }) => id === this.#current);
    if (current) showTitle(current.title);
    this.#draw();
  }

  /** The open thread already reports a server that is away. */
  refresh() {
    this.load().catch(() => {});
  }

  /** @param {boolean} open */
  #setOpen(open) {
    find("div", "app").classList.toggle("browsing", open);
    find("main", "main").inert = open;
    this.#opener.ariaExpanded = String(open);
    (open ? find("a", "new-thread") : this.#opener).focus();
    if (open) this.refresh();
  }

  #draw() {
    const focused = document.activeElement?.getAttribute("href");
    // One with no title has no message either.
    const used = this.#threads.filter(({ title, running }) => title || running);
    const links = used.map(({ id, title, updated, running }) =>
      element(
        "a",
        { href: addressOf(id), title, ariaCurrent: id === this.#current ? "page" : null },
        element("span", "name", printable(title) || "Untitled"),
        running ? element("small", "running", "running") : element("small", {}, age(updated)),
      ),
    );
    fill(this.#list, ...links.map((link) => element("li", {}, link)));
    links.find((link) => link.getAttribute("href") === focused)?.focus();
  }
}

/** @param {string} thread */
export function addressOf(thread) {
  return `#thread=${encodeURIComponent(thread)}`;
}

/** @param {string} time */
function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}
