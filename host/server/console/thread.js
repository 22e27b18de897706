// The open thread: draws what its feed brings, and sends what the user does.

import { codeOf, request, threadPath } from "./api.js";
import { element, fill, find } from "./dom.js";
import { Feed } from "./feed.js";
import { attempt } from "./problem.js";
import { questionCard } from "./question.js";
import { Queue } from "./queue.js";
import { followEnd } from "./scroll.js";
import { addressOf } from "./sidebar.js";
import { showActivity, showContext, showStatus, showTitle } from "./status.js";
import { joined } from "./text.js";
import { Transcript } from "./transcript.js";

const COMMAND = /^\/[\p{L}\p{N}_:-]+(\s|$)/u;
const WORKING = "Working…";
/** @type {Partial<Record<AgentEvent["type"], string>>} */
const ACTIVITIES = {
  session: WORKING,
  turn_started: WORKING,
  reasoning_delta: "Thinking…",
  text_delta: "Writing…",
  tool_started: WORKING,
  retry: "Trying again…",
  compaction_started: "Compacting…",
  compaction_ended: WORKING,
};

export class Thread {
  #composer;
  #sidebar;
  #path;
  #queue;
  #transcript = new Transcript(find("div", "transcript"));
  /** @type {string | null} What the run is at, if there is one. */
  #work = null;
  /** @type {OpenQuestion | null} */
  #question = null;
  /** @type {Status | null} */
  #status = null;
  /** Whether this page started the run. Only then does it act on a new session or a draft. */
  #isOurs = false;
  /** Each run opens with a `session` event. A second one means a new history, as after a rewind. */
  #sessions = 0;
  /** What the command that changed the history said, to show once that has been drawn again. */
  #epilogue = "";
  /** Once another thread is open, a late reply must leave the page alone. */
  #isOpen = true;
  /** @type {Promise<unknown>} A message must not overtake the mode that was chosen for it. */
  #modeSet = Promise.resolve();

  /**
   * @param {string} id
   * @param {import("./composer.js").Composer} composer
   * @param {import("./sidebar.js").Sidebar} sidebar
   */
  constructor(id, composer, sidebar) {
    this.id = id;
    this.#path = threadPath(id);
    this.#queue = new Queue(id);
    this.#composer = composer;
    this.#sidebar = sidebar;
    this.feed = new Feed(this.#path, this);
    find("div", "transcript").ariaBusy = "true";
    fill(find("div", "queue"));
    showTitle("");
    this.#ask(null);
    composer.switchTo(id);
    sidebar.select(id);
    followEnd();
    this.feed.start();
  }

  get isRunning() {
    return this.#work !== null;
  }

  close() {
    this.#isOpen = false;
    this.feed.stop();
  }

  /**
   * @param {Snapshot} snapshot
   * @param {Message[]} messages
   */
  reset(snapshot, messages) {
    const node = find("div", "transcript");
    this.#transcript = new Transcript(node);
    for (const message of messages) this.#transcript.add(message);
    node.ariaBusy = "false";
    showTitle(snapshot.title);
    showContext(snapshot.window);
    this.#setStatus(snapshot.status);
    if (this.#epilogue) this.#transcript.notice("info", this.#epilogue);
    [this.#sessions, this.#epilogue] = [0, ""];
    this.#queue.reset(messages);
    if (!snapshot.running) this.#giveBack();
    this.#work = snapshot.running ? WORKING : null;
    this.#ask(snapshot.question);
  }

  /** @param {AgentEvent} event */
  apply(event) {
    this.#transcript.apply(event);
    this.#work = ACTIVITIES[event.type] ?? this.#work;
    this.#update(event);
    showActivity(this.#work, this.#question !== null);
  }

  /** @param {Part[]} content */
  async send(content) {
    followEnd();
    await this.#modeSet;
    const text = joined(content);
    if (content.length === 1 && COMMAND.test(text)) return this.run({ command: text });
    if (!this.isRunning) return this.run({ content });
    await this.#interject(content).catch((error) => {
      if (codeOf(error) !== "idle") throw error;
      return this.run({ content });
    });
  }

  /** @param {{ content: Part[] } | { command: string }} body */
  async run(body) {
    const wasRunning = this.isRunning;
    if (!wasRunning) this.#setWork(WORKING, true);
    if ("command" in body && !wasRunning)
      this.#transcript.said([{ type: "text", text: body.command }]);
    try {
      const response = await request("POST", `${this.#path}/run/stream`, { body });
      // The run goes on, and the feed brings its events.
      await response.body?.cancel();
      this.#sidebar.refresh();
    } catch (error) {
      if (!wasRunning && this.#isOpen) this.#setWork(null, false);
      throw error;
    }
  }

  async cancel() {
    await request("POST", `${this.#path}/cancel`);
  }

  /** @param {string} title */
  async rename(title) {
    const response = await request("PATCH", `${this.#path}/title`, { body: { title } });
    const saved = await response.json();
    if (this.#isOpen) showTitle(saved.title);
    this.#sidebar.refresh();
  }

  /** @param {string} mode */
  async setMode(mode) {
    const change = request("PATCH", `${this.#path}/mode`, { body: { mode } });
    this.#modeSet = change.catch(() => this.#isOpen && showStatus(this.#status));
    await change;
  }

  async download() {
    const href = URL.createObjectURL(await (await request("GET", `${this.#path}/export`)).blob());
    element("a", { href, download: `${this.id}.md` }).click();
    URL.revokeObjectURL(href);
  }

  async delete() {
    await request("DELETE", this.#path);
    this.feed.stop();
  }

  /** @param {AgentEvent} event */
  #update(event) {
    switch (event.type) {
      case "status":
        return this.#setStatus(event);
      case "window":
        return showContext(event);
      case "title":
        showTitle(event.title);
        return this.#sidebar.refresh();
      case "progress":
        this.#work = event.text;
        return;
      case "question":
        // The snapshot may have brought it, or a later one, already.
        if (event.id > (this.#question?.id ?? 0)) return this.#ask(event);
        return this.#transcript.waitFor(event.question);
      case "question_closed":
        return event.id === this.#question?.id && this.#ask(null);
      case "turn_started":
      case "interjection":
      case "added":
        return this.#queue.said(event.content);
      case "dequeued":
        return event.sent && this.#queue.sent(event.id);
      case "draft":
        return this.#isOurs && this.#composer.restore([{ type: "text", text: event.text }]);
      case "session":
        this.#sessions++;
        return;
      case "result":
        return this.#ended(event);
    }
  }

  /** @param {{ session_id: string, text: string }} result */
  #ended({ session_id, text }) {
    this.#giveBack();
    if (session_id !== this.id) {
      if (this.#isOurs) location.hash = addressOf(session_id);
    } else if (this.#sessions > 1) {
      this.#epilogue = text;
      this.feed.start();
    }
    this.#sessions = 0;
    this.#setWork(null, false);
    this.#sidebar.refresh();
    this.feed.suitVisibility();
  }

  /**
   * @param {string | null} work
   * @param {boolean} isOurs
   */
  #setWork(work, isOurs) {
    [this.#work, this.#isOurs] = [work, isOurs];
    showActivity(work, this.#question !== null);
  }

  /** @param {Status | null} status */
  #setStatus(status) {
    this.#status = status;
    this.#composer.menu.offer(status?.commands ?? []);
    showStatus(status);
  }

  /** @param {OpenQuestion | null} open */
  #ask(open) {
    const holder = find("div", "question");
    const hadFocus = holder.contains(document.activeElement);
    this.#question = open;
    this.#transcript.waitFor(open?.question ?? null);
    showActivity(this.#work, open !== null);
    if (!open) {
      fill(holder);
      if (hadFocus) this.#composer.focus();
      return;
    }
    const card = questionCard(open.question, (body) =>
      attempt(() => request("POST", `${this.#path}/approvals/${open.id}`, { body })),
    );
    fill(holder, card);
    // The card takes the focus and no button does, so that a stray key approves nothing.
    // A field that is the only way to answer takes it instead, ready for a pasted key.
    const field = card.querySelector("input.sole");
    if (hadFocus || this.#composer.isEmpty) (field instanceof HTMLElement ? field : card).focus();
  }

  /** @param {Part[]} content */
  async #interject(content) {
    const { position } = this.#queue;
    const response = await request("POST", `${this.#path}/interject`, { body: { content } });
    this.#queue.add({ id: (await response.json()).id, content, position });
    if (!this.#isOpen) return;
    // Its events may have come before this reply.
    this.#queue.review();
    if (!this.isRunning) this.#giveBack();
  }

  /** With no run, what is still queued will never be sent. */
  #giveBack() {
    const content = this.#queue.take();
    if (content.length) this.#composer.restore(content);
  }
}
