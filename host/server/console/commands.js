// The menu of slash commands, which opens while the prompt holds the start of one.

import { element, fill, find } from "./dom.js";
import { printable } from "./text.js";

export class CommandMenu {
  /** @type {Command[]} */
  #commands = [];
  #list = find("ul", "commands");
  #prompt;
  /** @type {Command[]} */
  #matches = [];
  #selected = 0;

  /** @param {HTMLTextAreaElement} prompt */
  constructor(prompt) {
    this.#prompt = prompt;
    prompt.addEventListener("input", () => this.#filter());
    prompt.addEventListener("blur", () => this.close());
    // The prompt keeps the focus.
    this.#list.onmousedown = (event) => event.preventDefault();
  }

  /** @param {Command[]} commands */
  offer(commands) {
    this.#commands = commands;
    if (document.activeElement === this.#prompt && !this.#matches.length) this.#filter();
  }

  close() {
    this.#matches = [];
    this.#draw();
  }

  /**
   * Whether the menu used the key. Enter on a name that is typed in full is left to send it.
   * @param {KeyboardEvent} event
   */
  takes({ key, shiftKey }) {
    const { length } = this.#matches;
    if (!length || shiftKey) return false;
    const chosen = this.#matches[this.#selected];
    if (key === "ArrowDown" || key === "ArrowUp") {
      this.#selected = (this.#selected + (key === "ArrowDown" ? 1 : length - 1)) % length;
      this.#draw();
    } else if (key === "Tab" || (key === "Enter" && this.#prompt.value !== `/${chosen.name}`)) {
      this.#choose(chosen);
    } else if (key === "Escape") {
      this.close();
    } else {
      return false;
    }
    return true;
  }

  #filter() {
    const typed = /^\/(\S*)$/.exec(this.#prompt.value)?.[1].toLowerCase();
    const matching = (/** @type {string} */ part) =>
      this.#commands
        .filter(({ name }) => name.includes(part))
        .sort((a, b) => a.name.indexOf(part) - b.name.indexOf(part) || (a.name < b.name ? -1 : 1));
    this.#matches = typed === undefined ? [] : matching(typed);
    this.#selected = 0;
    this.#draw();
  }

  /** @param {Command} command */
  #choose({ name }) {
    this.#prompt.value = `/${name} `;
    this.#prompt.dispatchEvent(new Event("input"));
  }

  #draw() {
    const rows = this.#matches.map((command, index) =>
      element(
        "li",
        {
          id: `command-${index}`,
          role: "option",
          ariaSelected: String(index === this.#selected),
          onclick: () => this.#choose(command),
        },
        element("b", {}, `/${printable(command.name)}`),
        element("span", "muted", printable(command.description)),
      ),
    );
    fill(this.#list, rows);
    this.#list.hidden = !rows.length;
    const selected = rows.at(this.#selected);
    this.#prompt.setAttribute("aria-activedescendant", selected?.id ?? "");
    selected?.scrollIntoView({ block: "nearest" });
  }
}
