// The message being written, with its images. Each thread keeps its own.

import { CommandMenu } from "./commands.js";
import { element, fill, find } from "./dom.js";
import { images, readImage } from "./images.js";
import { attempt } from "./problem.js";
import { joined } from "./text.js";

const TOUCH = matchMedia("(pointer: coarse)");

export class Composer {
  #form = find("form", "composer");
  #prompt = find("textarea", "prompt");
  menu = new CommandMenu(this.#prompt);
  #thread = "";
  /** @type {Map<string, Picture[]>} */
  #attached = new Map();

  /** @param {(content: Part[]) => Promise<void>} send */
  constructor(send) {
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => this.#submit(send));
    };
    this.#prompt.oninput = () => this.#textChanged();
    this.#prompt.onkeydown = (event) => this.#pressed(event);
    this.#acceptImages();
  }

  get isEmpty() {
    return !this.#prompt.value.trim() && !this.#pictures.length;
  }

  /** Until the next thread is open, what is typed would go to the last. */
  suspend() {
    this.#form.inert = true;
  }

  /** @param {string} thread */
  switchTo(thread) {
    this.#form.inert = false;
    this.#thread = thread;
    this.#set(draftOf(thread), this.#pictures);
  }

  /** On a phone this would cover the conversation with the keyboard. */
  focus() {
    if (!TOUCH.matches) this.#prompt.focus();
  }

  /**
   * Puts a message that was not sent before whatever has been typed since.
   * @param {Part[]} content
   */
  restore(content, thread = this.#thread) {
    const text = [joined(content), draftOf(thread)].filter(Boolean).join("\n");
    const returned = content.filter((part) => part.type === "image");
    saveDraft(thread, text);
    this.#attached.set(thread, [...returned, ...(this.#attached.get(thread) ?? [])]);
    if (thread === this.#thread) this.#set(text, this.#pictures);
  }

  get #pictures() {
    return this.#attached.get(this.#thread) ?? [];
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.isComposing) return;
    if (this.menu.takes(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey && !TOUCH.matches) {
      event.preventDefault();
      this.#form.requestSubmit();
    }
  }

  /** @param {(content: Part[]) => Promise<void>} send */
  async #submit(send) {
    if (this.isEmpty) return;
    const text = this.#prompt.value.trim();
    /** @type {Part[]} */
    const content = text ? [{ type: "text", text }, ...this.#pictures] : this.#pictures;
    const thread = this.#thread;
    this.#set("", []);
    this.focus();
    await send(content).catch((error) => {
      this.restore(content, thread);
      throw error;
    });
  }

  #acceptImages() {
    const picker = find("input", "files");
    find("button", "attach").onclick = () => picker.click();
    picker.onchange = () => {
      this.#attach([...(picker.files ?? [])]);
      picker.value = "";
    };
    const take = (/** @type {Event} */ event, /** @type {DataTransfer | null} */ data) => {
      if (!data?.files.length) return;
      event.preventDefault();
      this.#attach([...data.files]);
    };
    // Word processors copy a picture of the text along with the text.
    this.#prompt.onpaste = (event) => {
      if (!event.clipboardData?.types.includes("text/plain")) take(event, event.clipboardData);
    };
    document.ondrop = (event) => take(event, event.dataTransfer);
    document.ondragover = (event) => event.preventDefault();
  }

  /** @param {File[]} files */
  #attach(files) {
    attempt(async () => {
      const results = await Promise.allSettled(files.map(readImage));
      const read = results.flatMap((it) => (it.status === "fulfilled" ? [it.value] : []));
      this.#set(this.#prompt.value, [...this.#pictures, ...read]);
      this.focus();
      const refused = results.find((it) => it.status === "rejected");
      if (refused) throw refused.reason;
    });
  }

  /**
   * @param {string} text
   * @param {Picture[]} pictures
   */
  #set(text, pictures) {
    this.#prompt.value = text;
    this.#attached.set(this.#thread, pictures);
    const thumbnails = pictures.map((picture, index) => {
      const onclick = () => {
        this.#set(this.#prompt.value, pictures.toSpliced(index, 1));
        this.focus();
      };
      const ariaLabel = `Remove image ${index + 1}`;
      return element("button", { type: "button", ariaLabel, onclick }, images([picture]));
    });
    fill(find("div", "attachments"), thumbnails);
    this.menu.close();
    this.#textChanged();
  }

  #textChanged() {
    const { style, value } = this.#prompt;
    style.height = "auto";
    style.height = `${this.#prompt.scrollHeight}px`;
    find("button", "send").disabled = this.isEmpty;
    saveDraft(this.#thread, value);
  }
}

/** @param {string} thread */
function draftOf(thread) {
  return sessionStorage.getItem(`draft:${thread}`) ?? "";
}

/**
 * @param {string} thread
 * @param {string} text
 */
function saveDraft(thread, text) {
  if (text) sessionStorage.setItem(`draft:${thread}`, text);
  else sessionStorage.removeItem(`draft:${thread}`);
}
