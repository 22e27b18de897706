// The module "agent", which ../../agent.d.ts documents.

import host from "engine:host";
import { topLevel } from "./extensions.js";
import { toJson } from "./json.js";
import { content, isObject, options, shown, text, texts } from "./values.js";

const values = JSON.parse(host.settings());

/** @type {ProxyHandler<object>} Notes what is read, which may explain an error in the top level. */
const WHEN_EMPTY = {
  get(target, key) {
    if (typeof key === "string" && !(key in target)) {
      topLevel.missedSetting = key;
    }
    return Reflect.get(target, key);
  },
};

/** @type {typeof import("agent").settings} */
export const settings = Object.keys(values).length > 0 ? values : new Proxy(values, WHEN_EMPTY);

/** @type {typeof import("agent").context} */
export const context = {
  get folder() {
    return host.folder();
  },
  get workspace() {
    return host.workspace();
  },
  get branch() {
    return host.branch();
  },
  get sessionId() {
    return host.sessionId();
  },
  get model() {
    return host.model();
  },
  get mode() {
    return host.mode();
  },
  get tokensUsed() {
    return host.tokensUsed();
  },
  get window() {
    return host.window();
  },
  get attended() {
    return host.attended();
  },
};

/**
 * @param {Uint8Array} bytes
 * @returns {string} With no BOM, as from `TextDecoder`.
 */
function decode(bytes) {
  const decoded = host.decode(bytes);
  return decoded.startsWith("\uFEFF") ? decoded.slice(1) : decoded;
}

/**
 * Refuses such options as Node.js has, `append` or `recursive`. What is no object may be the index
 * that `map` passes.
 *
 * @param {unknown[]} extra
 * @param {string} what
 */
function refuseOptions([given], what) {
  if (isObject(given)) {
    options(given, [], what, /^utf-?8$/i.test(given.encoding) ? ["encoding"] : []);
  }
}

/** @type {typeof import("agent").workspace} */
export const workspace = {
  async read(path, ...extra) {
    refuseOptions(extra, "workspace.read");
    const bytes = host.read(text(path, "The path"));
    // Text with U+FFFD in it would damage the file if it were written back.
    if (!host.isUtf8(bytes)) {
      throw new TypeError(`${path} is not UTF-8 text. Use \`workspace.readBytes\``);
    }
    return decode(bytes);
  },
  readBytes: async (path) => host.read(text(path, "The path")),
  async write(path, data, ...extra) {
    refuseOptions(extra, "workspace.write");
    host.write(text(path, "The path"), content(data, "The content"));
  },
  async list(folder = ".", ...extra) {
    refuseOptions(extra, "workspace.list");
    return host.list(text(folder, "The folder"));
  },
};

/** @type {typeof import("agent").exec} */
export const exec = async (argv, given) => {
  const command = texts(argv, "There is no shell, so the command");
  const { cwd, stdin = "" } = options(given, ["cwd", "stdin"], "exec");
  const [code, stdout, stderr] = host.exec(
    command,
    cwd === undefined ? undefined : text(cwd, "`cwd`"),
    content(stdin, "`stdin`"),
  );
  return { code, stdout: decode(stdout), stderr: decode(stderr) };
};

/**
 * @param {import("engine:host").Scope} scope
 * @returns {import("agent").Store}
 */
function storeOf(scope) {
  return {
    async get(key) {
      const json = host.get(scope, text(key, "The key"));
      return json === undefined ? undefined : JSON.parse(json);
    },
    async set(key, value) {
      host.set(scope, text(key, "The key"), toJson(value, "The value") ?? "null");
    },
    keys: async () => host.keys(scope),
  };
}

/** @type {typeof import("agent").store} */
export const store = {
  user: storeOf("user"),
  project: storeOf("project"),
  session: storeOf("session"),
};

/** @type {typeof import("agent").ui} */
export const ui = {
  notify(message, level = "info") {
    if (!["info", "warning", "error"].includes(level)) {
      throw new TypeError('Write `ui.notify(text, level)`, with "info", "warning" or "error"');
    }
    host.notify(level, shown(message, "The text"));
  },
  progress: (message) => host.progress(shown(message, "The text")),
  confirm: async (question) => host.confirm(text(question, "The question")),
  async select(question, choices) {
    const index = host.select(text(question, "The question"), texts(choices, "The options"));
    return index === undefined ? undefined : choices[index];
  },
  input: async (question) => host.input(text(question, "The question")),
  draft: async (draft) => host.draft(text(draft, "The draft")),
};

/** @type {typeof import("agent").model} */
export const model = {
  async complete(prompt, given) {
    const { system = "" } = options(given, ["system"], "model.complete");
    return host.complete(text(system, "`system`"), text(prompt, "The prompt"));
  },
};

/** @type {typeof import("agent").subagent} */
export const subagent = {
  async run(task, given) {
    const chosen = options(given, ["system", "tools", "role"], "subagent.run");
    return host.subagent(text(task, "The task"), JSON.stringify(chosen));
  },
};

/** @type {typeof import("agent").session} */
export const session = {
  messages: async () => JSON.parse(host.messages()),
  sendPrompt: async (prompt) => host.sendPrompt(text(prompt, "The prompt")),
  setModel: async (name) => host.setModel(text(name, "The model")),
  setTools: async (names) => host.setTools(names ? texts(names, "The tools") : undefined),
  setTitle: async (title) => host.setTitle(text(title, "The title")),
  compact: async (focus = "") => host.compact(text(focus, "The focus")),
  startAnew: async () => host.startAnew(),
};

/** @type {typeof import("agent").serverEvents} */
export const serverEvents = (response) => host.load("sse.js").serverEvents(response);
