// The conversation on the page, drawn from stored messages and from live events alike.

import { Call } from "./call.js";
import { element, oncePerFrame } from "./dom.js";
import { images } from "./images.js";
import { Markdown } from "./markdown.js";
import { callSummary, count, joined, printable } from "./text.js";

/** @type {Partial<Record<StopReason, string>>} */
const UNFINISHED = {
  cancelled: "Stopped.",
  max_turns: "Stopped at the limit that --max-turns set.",
  max_tokens: "The reply reached the model's output limit. Ask it to go on.",
  refusal: "The provider declined to answer. Try other words.",
};

export class Transcript {
  #node;
  /** @type {Map<string, Call>} */
  #calls = new Map();
  /** @type {Map<number, { line: HTMLElement, label: string }>} */
  #subagents = new Map();
  /** @type {Draft | null} */
  #draft = null;
  /** @type {string | null} The result of the run may repeat it. */
  #lastError = null;

  /** @param {HTMLElement} node */
  constructor(node) {
    this.#node = node;
    node.replaceChildren();
  }

  /** @param {Message} message */
  add(message) {
    switch (message.role) {
      case "user":
        return this.said(message.content);
      case "assistant":
        this.#replied(message.content);
        for (const block of message.content) {
          if (block.type === "tool_call") this.#called(block.id, block.name, block.input);
        }
        return;
      case "tool":
        return this.#calls.get(message.call_id)?.finish(message);
    }
  }

  /** @param {AgentEvent} event */
  apply(event) {
    switch (event.type) {
      case "turn_started":
      case "interjection":
      case "added":
        return this.said(event.content);
      case "text_delta":
        return this.#drafting().add("", event.text);
      case "reasoning_delta":
        return this.#drafting().add(event.text, "");
      case "retry":
        this.#draft?.node.remove();
        this.#draft = null;
        return this.notice("warning", `${event.error} Trying again.`);
      case "reply":
        return this.#replied(event.content);
      case "tool_started":
        return this.#called(event.call_id, event.name, event.input);
      case "tool_rewritten":
        return this.#calls.get(event.call_id)?.rewrite(event.input, event.plugins);
      case "tool_progress":
        return this.#calls.get(event.call_id)?.progress(event.text);
      case "tool_finished":
        return this.#calls.get(event.call_id)?.finish(event);
      case "subagent_started":
      case "subagent_event":
      case "subagent_ended":
        return this.#delegated(event);
      case "notice":
        return this.notice(event.level, event.text);
      case "compaction_ended":
        return this.#compacted(event.tokens_before, event.tokens_after);
      case "command_ended":
        return this.#output(event.text, event.is_error);
      case "result":
        return this.#ended(event.stop_reason, event.text);
    }
  }

  /**
   * Marks the call that waits for an answer, if any does.
   * @param {Question | null} question
   */
  waitFor(question) {
    const asking = question?.kind === "approval" && question.call_id;
    for (const [id, call] of this.#calls) {
      if (!call.isFinished) call.setState(id === asking ? "asking" : "running");
    }
  }

  /** @param {Part[]} parts */
  said(parts) {
    const text = printable(joined(parts)).trim();
    const pictures = images(parts);
    const sources = parts.flatMap((part) => (part.type === "context" ? [part.source] : []));
    if (text || pictures.length) {
      this.#node.append(element("div", "user", text && element("p", {}, text), pictures));
    } else if (sources.length) {
      this.notice("info", sources.join("\n"));
    }
  }

  /**
   * @param {Level} level
   * @param {string} text
   */
  notice(level, text) {
    if (level === "error") this.#lastError = text;
    const pieces = printable(text)
      .trim()
      .split(/`([^`\n]+)`/);
    const content = pieces.map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));
    this.#node.append(element("p", `notice ${level}`, content));
  }

  /**
   * @param {string} text
   * @param {boolean} isError
   */
  #output(text, isError) {
    if (isError) this.notice("error", text);
    else if (text.trim()) this.#node.append(element("pre", "output", printable(text).trimEnd()));
  }

  #drafting() {
    if (!this.#draft) {
      this.#draft = new Draft();
      this.#node.append(this.#draft.node);
    }
    return this.#draft;
  }

  /** @param {Block[]} blocks */
  #replied(blocks) {
    const all = (/** @type {"text" | "reasoning"} */ type) =>
      blocks.flatMap((block) => (block.type === type ? [block.text] : [])).join("\n\n");
    this.#drafting().finish(all("reasoning"), all("text"));
    this.#draft = null;
  }

  /**
   * @param {string} id
   * @param {string} name
   * @param {unknown} input
   */
  #called(id, name, input) {
    // A stored reply names its calls before they start.
    if (this.#calls.get(id)?.isFinished === false) return;
    const call = new Call(name, input);
    this.#calls.set(id, call);
    this.#node.append(call.node);
  }

  /** @param {AgentEvent & { type: `subagent_${"started" | "event" | "ended"}` }} event */
  #delegated(event) {
    if (event.type === "subagent_started") {
      const line = this.#calls.get(event.call_id ?? "")?.note(event.name);
      if (line) this.#subagents.set(event.id, { line, label: printable(event.name) });
      return;
    }
    const subagent = this.#subagents.get(event.id);
    if (event.type === "subagent_ended") {
      subagent?.line.remove();
    } else if (subagent && event.event.type === "tool_started") {
      const { name, input } = event.event;
      subagent.line.textContent = `${subagent.label}: ${printable(name)} ${callSummary(input)}`;
    }
  }

  /**
   * @param {number} before
   * @param {number | null} after
   */
  #compacted(before, after) {
    if (after === null) return;
    this.notice("info", `Compacted from ${count(before)} to ${count(after)} tokens.`);
  }

  /**
   * @param {StopReason} reason
   * @param {string} text
   */
  #ended(reason, text) {
    this.#draft = null;
    const explanation = reason === "error" ? text : UNFINISHED[reason];
    const level = reason === "error" ? "error" : reason === "cancelled" ? "info" : "warning";
    if (explanation && text !== this.#lastError) this.notice(level, explanation);
    this.#lastError = null;
  }
}

/** A reply, which is drawn at most once a frame while it streams. */
class Draft {
  #thought = element("p");
  #thinking = element("details", "reasoning", element("summary", {}, "Reasoning"), this.#thought);
  #markdown = new Markdown();
  node = element("div", "reply", this.#thinking, this.#markdown.node);
  #reasoning = "";
  #text = "";
  #drawSoon = oncePerFrame(() => this.#draw());

  constructor() {
    this.#thinking.hidden = true;
  }

  /**
   * @param {string} reasoning
   * @param {string} text
   */
  add(reasoning, text) {
    this.#reasoning += reasoning;
    this.#text += text;
    this.#drawSoon();
  }

  /**
   * @param {string} reasoning
   * @param {string} text
   */
  finish(reasoning, text) {
    [this.#reasoning, this.#text] = [reasoning, text];
    if (reasoning.trim() || text.trim()) this.#draw();
    else this.node.remove();
  }

  #draw() {
    const reasoning = printable(this.#reasoning).trim();
    this.#thinking.hidden = !reasoning;
    if (this.#thought.textContent !== reasoning) this.#thought.textContent = reasoning;
    this.#markdown.node.hidden = !this.#text.trim();
    this.#markdown.show(this.#text);
  }
}
