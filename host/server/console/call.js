// A tool call in the transcript: a line that unfolds to its arguments and its result.

import { diff, tally } from "./diff.js";
import { element, fill } from "./dom.js";
import { images } from "./images.js";
import { callSummary, joined, printable, spelledOut } from "./text.js";

/** What these find is for the model, so it stays folded. */
const LOOKING = ["read", "grep", "glob"];
const GLIMPSE_LINES = 5;
const STATES = { running: "Running", asking: "Waiting for you", done: "Done", failed: "Failed" };

export class Call {
  #mark = element("span", { className: "mark", role: "img" });
  #subject = element("span", "subject");
  #tally = element("span", "tally");
  #whole = element("div");
  #notes = element("div", "notes");
  /** What shows while the call is folded. */
  #glimpse = element("div", "glimpse");
  #diff = element("div");
  #name;
  #input;
  /** @type {ToolResult | null} */
  #result = null;

  /**
   * @param {string} name
   * @param {unknown} input
   */
  constructor(name, input) {
    this.#name = name;
    this.#input = input;
    this.#subject.textContent = callSummary(input);
    const title = element("b", {}, spelledOut(name));
    const summary = element("summary", {}, this.#mark, title, this.#subject, this.#tally);
    this.details = element("details", { ontoggle: () => this.#unfold() }, summary, this.#whole);
    this.node = element("div", "call", this.details, this.#notes, this.#glimpse, this.#diff);
    this.setState("running");
  }

  get isFinished() {
    return this.#result !== null;
  }

  /** @param {keyof typeof STATES} state */
  setState(state) {
    this.node.dataset.state = state;
    this.#mark.ariaLabel = STATES[state];
  }

  /**
   * @param {unknown} input
   * @param {string[]} plugins
   */
  rewrite(input, plugins) {
    this.note(`Rewritten by ${plugins.join(", ")}, from: ${callSummary(this.#input)}`);
    this.#input = input;
    this.#subject.textContent = callSummary(input);
    this.#unfold();
  }

  /**
   * Adds a line under the call, and returns it.
   * @param {string} text
   */
  note(text) {
    return this.#notes.appendChild(element("div", {}, printable(text)));
  }

  /** @param {string} text */
  progress(text) {
    const lines = printable(text).trimEnd().split("\n").slice(-GLIMPSE_LINES);
    fill(this.#glimpse, text.trim() && element("pre", {}, lines.join("\n")));
  }

  /** @param {ToolResult} result */
  finish(result) {
    this.#result = result;
    this.setState(result.is_error ? "failed" : "done");
    this.#unfold();
    fill(this.#glimpse);
    if (result.diff) {
      fill(this.#tally, tally(result.diff));
      fill(this.#diff, diff(result.diff));
      return;
    }
    const text = printable(joined(result.content)).trimEnd();
    const lines = text ? text.split("\n") : [];
    const quiet = LOOKING.includes(this.#name) && !result.is_error;
    if (lines.length > (quiet ? 0 : GLIMPSE_LINES)) {
      fill(this.#tally, lines.length === 1 ? "1 line" : `${lines.length} lines`);
    }
    const first = lines.slice(0, GLIMPSE_LINES).join("\n");
    fill(this.#glimpse, !quiet && first && element("pre", {}, first), images(result.content));
  }

  /** Most calls are never unfolded, so their content is built only then. */
  #unfold() {
    if (!this.details.open) return;
    const parts = this.#result?.content ?? [];
    const output = printable(joined(parts)).trimEnd();
    const input = element("pre", "arguments", spelledOut(JSON.stringify(this.#input, null, 2)));
    fill(this.#whole, input, output && element("pre", {}, output), images(parts));
  }
}
