// The module "agent", which ../../agent.d.ts documents.

import host from "engine:host";
import { content, text, texts } from "./values.js";

/** @type {typeof import("agent").settings} */
export const settings = JSON.parse(host.settings());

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

/** @type {typeof import("agent").workspace} */
export const workspace = {
  async read(path) {
    const bytes = host.read(text(path, "The path"));
    // Text with U+FFFD in it would damage the file if it were written back.
    if (!host.isUtf8(bytes)) {
      throw new TypeError(`${path} is not UTF-8 text. Use \`workspace.readBytes\``);
    }
    return host.decode(bytes);
  },
  readBytes: async (path) => host.read(text(path, "The path")),
  write: async (path, data) => host.write(text(path, "The path"), content(data, "The content")),
  list: async (folder = ".") => host.list(text(folder, "The folder")),
};

/** @type {typeof import("agent").exec} */
export const exec = async (argv, { cwd, stdin = "" } = {}) => {
  const [code, stdout, stderr] = host.exec(
    texts(argv, "There is no shell, so the command"),
    cwd === undefined ? undefined : text(cwd, "`cwd`"),
    content(stdin, "`stdin`"),
  );
  return { code, stdout: host.decode(stdout), stderr: host.decode(stderr) };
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
      host.set(scope, text(key, "The key"), JSON.stringify(value) ?? "null");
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
    host.notify(level, String(message));
  },
  progress: (message) => host.progress(String(message)),
  confirm: async (question) => host.confirm(text(question, "The question")),
  async select(question, options) {
    const index = host.select(text(question, "The question"), texts(options, "The options"));
    return index === undefined ? undefined : options[index];
  },
  input: async (question) => host.input(text(question, "The question")),
  draft: async (draft) => host.draft(text(draft, "The draft")),
};

/** @type {typeof import("agent").model} */
export const model = {
  complete: async (prompt, { system = "" } = {}) =>
    host.complete(text(system, "`system`"), text(prompt, "The prompt")),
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
