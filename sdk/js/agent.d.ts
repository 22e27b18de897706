// The API of script plugins for `agent`: the module "agent", the exports and the globals.
//
// To have an export checked, write `/** @type {import("agent").Tools} */` above it. Leave "dom" out
// of `lib` in jsconfig.json, since a script has only the globals that are declared here.

declare module "agent" {
  /** What the host throws. When it refuses, the message says what would allow the call. */
  export interface HostError extends Error {
    code: "refused" | "too-large" | "failed";
  }

  export type Bytes = ArrayBuffer | ArrayBufferView;

  /** The user's files, as far as `read` and `write` reach. Paths start at the current directory. */
  export const workspace: {
    /** A whole UTF-8 file of up to 16 MB, with its line ends as they are, less any BOM. */
    read(path: string): Promise<string>;
    readBytes(path: string): Promise<Uint8Array>;
    /** Creates or replaces a file, and any folders above it. */
    write(path: string, content: string | Bytes): Promise<void>;
    /** The names in a folder, in order, with `/` after those of folders. */
    list(folder?: string): Promise<string[]>;
  };

  /**
   * Runs a program that the manifest's `exec` names. A failing `code` is no error. Nothing else in
   * the script runs until it ends, not even a timer.
   */
  export function exec(
    argv: string[],
    options?: { cwd?: string; stdin?: string | Bytes },
  ): Promise<{ code: number; stdout: string; stderr: string }>;

  /** JSON values by key, up to 1 MB in all. */
  export interface Store {
    /** Undefined if there is none. */
    get(key: string): Promise<any>;
    /** `null` or `undefined` removes the key. A Set is kept as an array, and a Map as an object. */
    set(key: string, value: unknown): Promise<void>;
    keys(): Promise<string[]>;
  }

  /** Data that is private to the plugin, and that survives reloads and upgrades. */
  export const store: { user: Store; project: Store; session: Store };

  /** The manifest's `settings` with the user's values over them. Empty while exports are listed. */
  export const settings: Readonly<Record<string, any>>;

  /** Where the plugin is running. Each property is read afresh. */
  export const context: {
    /** The current directory, as an absolute path. */
    readonly folder: string;
    /** The workspace's root, as an absolute path. */
    readonly workspace: string;
    readonly branch: string | undefined;
    readonly sessionId: string;
    /** As `provider:model`. */
    readonly model: string | undefined;
    /** The permission mode, such as "ask" or "plan". */
    readonly mode: string;
    /** About how many tokens the next request would have. */
    readonly tokensUsed: number;
    /** How many tokens the model's window holds. */
    readonly window: number;
    /** Whether a person is there to see widgets and answer questions. */
    readonly attended: boolean;
  };

  /** Speaks to the user. Questions are refused when nobody is there. */
  export const ui: {
    notify(text: string, level?: "info" | "warning" | "error"): void;
    /** In a tool, shows how far it has come. */
    progress(text: string): void;
    confirm(question: string): Promise<boolean>;
    /** The chosen option, or undefined if the user declined. */
    select<Option extends string>(question: string, options: Option[]): Promise<Option | undefined>;
    /** A line of text, or undefined if the user declined. */
    input(question: string): Promise<string | undefined>;
    /** In a command, puts text in the prompt for the user to edit and send. */
    draft(text: string): Promise<void>;
  };

  /** Single completions from the session's model, with no tools. It takes `"model": true`. */
  export const model: {
    complete(prompt: string, options?: { system?: string }): Promise<string>;
  };

  /** Nested agents. It takes `"agent"`, with the names of the tools that they may call. */
  export const subagent: {
    /** Runs a task with an empty history, and gives the answer. `tools` narrows the manifest's. */
    run(
      task: string,
      options?: { system?: string; tools?: string[]; role?: "cheap" | "medium" | "high" },
    ): Promise<string>;
  };

  /** `messages` takes `"session": "read"`, and the rest `"session": "control"`. */
  export const session: {
    /** What the model would be sent now. */
    messages(): Promise<Message[]>;
    /** Starts a turn, after any that is running. */
    sendPrompt(text: string): Promise<void>;
    /** Switches this session to `provider:model`. */
    setModel(model: string): Promise<void>;
    /** Offers the model only these tools; or, given nothing, all of them again. */
    setTools(names?: string[]): Promise<void>;
    setTitle(title: string): Promise<void>;
    /** Compacts the conversation, after any turn that is running. */
    compact(focus?: string): Promise<void>;
    /** Leaves this session for a new one, after any turn that is running. */
    startAnew(): Promise<void>;
  };

  /** It may have other keys, which are best passed on as they came. */
  export type Message =
    | { role: "user"; content: Part[] }
    | { role: "assistant"; content: Block[] }
    | { role: "tool"; call_id: string; content: Part[]; is_error: boolean };

  export type Part =
    | { type: "text"; text: string }
    | { type: "image"; media_type: string; data: string }
    | { type: "context"; source: string; text: string };

  export type Block =
    | { type: "text"; text: string }
    | { type: "reasoning"; text: string }
    | { type: "tool_call"; id: string; name: string; input: any };

  type Awaitable<T> = T | Promise<T>;

  /** A PNG, JPEG, GIF or WebP of up to 3.75 MB, as bytes or in base64. */
  export interface Image {
    type: "image";
    media_type: string;
    data: Bytes | string;
  }

  export interface Tool {
    /** Tells the model what it is for. */
    description: string;
    /** The JSON Schema that the input is checked against. Without one there are no arguments. */
    parameters?: { type: "object"; [keyword: string]: unknown };
    /** Returns a string, an `Image`, an array of strings and images, or any value as JSON. */
    run(input: any): unknown;
  }

  export interface Command {
    description: string;
    /** Such as "ctrl+t", "alt+g" or "f5". */
    key?: string;
    /** Returns text for the user, which the model does not see. */
    run(args: string): Awaitable<string | void>;
    /** Whole argument strings that could follow from what the user has typed. */
    complete?(typed: string): Awaitable<string[]>;
  }

  /** Returning nothing changes nothing. */
  export type Hook<Event, Reply> = (event: Event) => Awaitable<Partial<Reply> | void>;

  /** `tools` names those to watch, with `*`, so that other calls do not wake the plugin. */
  export type ToolHook<Event, Reply> =
    Hook<Event, Reply> | { tools?: string[]; run: Hook<Event, Reply> };

  /** Each event must also be in the manifest's `hooks`. */
  export interface Hooks {
    session_start?: Hook<{ resumed: boolean }, { context: string }>;
    session_end?: (event: object) => Awaitable<void>;
    user_prompt?: Hook<{ text: string }, { text: string; context: string; block: string }>;
    system_prompt?: Hook<{ text: string }, { text: string }>;
    /** Changes one request, and not the history. */
    messages?: Hook<{ messages: Message[] }, { messages: Message[] }>;
    /** Replying with `input` takes "tool_call:rewrite" in the manifest. */
    tool_call?: ToolHook<
      { tool: string; input: any; final: boolean },
      { block: string; ask: string; input: object }
    >;
    tool_result?: ToolHook<
      { tool: string; input: any; output: string; is_error: boolean; changed: string[] },
      { output: string; is_error: boolean }
    >;
    turn_end?: Hook<{ text: string; stop_reason: string }, { continue: string }>;
    before_compaction?: Hook<
      { reason: CompactionReason; focus: string; tokens: number },
      { block: string; focus: string }
    >;
    after_compaction?: Hook<{ tokens_before: number; tokens_after: number }, { context: string }>;
  }

  export type Role =
    | "background"
    | "text"
    | "muted"
    | "accent"
    | "border"
    | "user"
    | "reasoning"
    | "success"
    | "warning"
    | "error"
    | "added"
    | "removed";

  type Hue = "black" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan" | "white";
  export type Color = `#${string}` | Hue | `bright-${Hue}`;

  export interface Theme {
    description?: string;
    colors: Partial<Record<Role, Color>>;
    /** Up to 8 lines of 60 characters, for the header. */
    logo?: string[];
  }

  export interface Span {
    text: string;
    color?: Role | Color;
    bold?: boolean;
    dim?: boolean;
    italic?: boolean;
    strikethrough?: boolean;
  }

  export type Line = string | Span | (string | Span)[];

  export interface Widget {
    description?: string;
    slot: "sidebar" | "above-prompt" | "below-prompt" | "status";
    /** Also redraw this often; at least 250. */
    intervalMs?: number;
    /** Not drawn until the plugin has run, or has data, in this session. */
    lazy?: boolean;
    /** Up to 50 lines of 500 characters. Returning nothing hides the widget. */
    render(): Awaitable<string | Span | Line[] | void>;
  }

  export type CompactionReason = "threshold" | "overflow" | "manual";

  export interface CompactionRequest {
    messages: Message[];
    /** The index from which the user wants messages kept as they are. */
    keep_from: number;
    /** The most tokens that the result should have, at about 3 bytes each. */
    budget: number;
    window: number;
    reason: CompactionReason;
    /** What the user asked to keep in mind; perhaps empty. */
    focus: string;
  }

  export interface Strategy {
    description?: string;
    /** The result must start with a user's message, and keep each call with its result. */
    run(request: CompactionRequest): Awaitable<Message[]>;
  }

  /** What holds for a provider's models. The user's `providers.NAME` settings override it. */
  export interface ModelFacts {
    contextWindow?: number;
    maxOutputTokens?: number;
    /** False if it reads only text. */
    images?: boolean;
    tier?: "small" | "large";
  }

  export interface ProviderRequest {
    /** The id, without the provider's name. */
    model: string;
    system: string;
    /** With no context parts, and with only this provider's own reasoning and `opaque` values. */
    messages: Message[];
    tools: { name: string; description: string; parameters: object }[];
    max_output_tokens?: number;
    effort?: string;
  }

  /** A piece of a reply. `opaque`, such as a signature, comes back with its block. */
  export type Piece =
    | string
    | { type: "text"; text: string }
    | { type: "reasoning"; text: string; opaque?: object }
    | { type: "tool_call"; id?: string; name: string; input: object | string; opaque?: object }
    | {
        type: "usage";
        /** Includes both cache counts. */
        input_tokens?: number;
        output_tokens?: number;
        cache_read_tokens?: number;
        cache_write_tokens?: number;
      }
    | { type: "stop"; reason: "length" | "refusal" }
    /** Ends the call. The host retries, compacts or reports. No `status` is a broken connection. */
    | { type: "failure"; message: string; status?: number; retry_after_ms?: number };

  export interface Provider extends ModelFacts {
    description?: string;
    /** Those that lists offer, by id. Other ids can be selected too. */
    models?: Record<string, ModelFacts>;
    /** Usually an async generator. The time limit starts anew with each piece. */
    run(request: ProviderRequest): Awaitable<Piece | Iterable<Piece> | AsyncIterable<Piece>>;
  }

  /** The server-sent events in a response's body, as they come. */
  export function serverEvents(response: Response): AsyncIterable<{ event: string; data: string }>;

  export type Tools = Record<string, Tool>;
  export type Commands = Record<string, Command>;
  export type Themes = Record<string, Theme>;
  export type Widgets = Record<string, Widget>;
  export type Compaction = Record<string, Strategy>;
  export type Providers = Record<string, Provider>;
}

/** Reaches the hosts in the manifest's `http`. A request ends with the call that made it. */
declare function fetch(
  url: string | URL,
  options?: {
    method?: string;
    headers?: HeadersInit;
    body?: BodyInit;
    signal?: AbortSignal | null;
    redirect?: "follow";
    // These are accepted, and change nothing.
    cache?: string;
    credentials?: string;
    duplex?: string;
    keepalive?: boolean;
    mode?: string;
    priority?: string;
    referrerPolicy?: string;
  },
): Promise<Response>;

type BodyInit = string | ArrayBuffer | ArrayBufferView | URLSearchParams | null;
type HeadersInit = Record<string, string> | Iterable<[string, string]>;
type ResponseInit = { status?: number; statusText?: string; headers?: HeadersInit };

declare class Response {
  constructor(body?: BodyInit, init?: ResponseInit);
  static json(value: unknown, init?: ResponseInit): Response;
  readonly ok: boolean;
  readonly status: number;
  /** From `fetch`, the standard phrase for the status. */
  readonly statusText: string;
  /** The address that was asked for, before any redirect. */
  readonly url: string;
  readonly headers: Headers;
  readonly body: ResponseBody;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json(): Promise<any>;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/** A body's chunks, as they come. */
interface ResponseBody extends AsyncIterable<Uint8Array> {
  getReader(): {
    read(): Promise<{ done: false; value: Uint8Array } | { done: true; value: undefined }>;
    cancel(): Promise<void>;
    releaseLock(): void;
  };
  cancel(): Promise<void>;
}

/** What `Headers` and `URLSearchParams` share. */
interface NamedValues extends Iterable<[string, string]> {
  get(name: string): string | null;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  forEach(visit: (value: string, name: string) => void): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
}

interface Headers extends NamedValues {
  has(name: string): boolean;
  delete(name: string): void;
  getSetCookie(): string[];
}
declare var Headers: new (init?: HeadersInit) => Headers;

interface URLSearchParams extends NamedValues {
  readonly size: number;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  delete(name: string, value?: string): void;
  sort(): void;
}
declare var URLSearchParams: new (init?: string | HeadersInit) => URLSearchParams;

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  readonly searchParams: URLSearchParams;
  hash: string;
  toJSON(): string;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

declare class AbortSignal {
  static abort(reason?: unknown): AbortSignal;
  static any(signals: AbortSignal[]): AbortSignal;
  static timeout(milliseconds: number): AbortSignal;
  readonly aborted: boolean;
  readonly reason: any;
  onabort: ((event: { type: "abort" }) => void) | null;
  addEventListener(type: "abort", listener: (event: { type: "abort" }) => void): void;
  removeEventListener(type: "abort", listener: (event: { type: "abort" }) => void): void;
  throwIfAborted(): void;
}

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
}

declare class TextEncoder {
  readonly encoding: string;
  encode(text?: string): Uint8Array;
}

declare class TextDecoder {
  constructor(label?: "utf-8" | "utf8", options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: string;
  decode(bytes?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }): string;
}

/** Writes to the plugin's log, which `agent plugin logs NAME` shows. */
declare var console: Record<
  | "log"
  | "info"
  | "debug"
  | "warn"
  | "error"
  | "dir"
  | "dirxml"
  | "table"
  | "trace"
  | "group"
  | "groupCollapsed"
  | "groupEnd"
  | "clear"
  | "profile"
  | "profileEnd"
  | "timeStamp",
  (...values: unknown[]) => void
> &
  Record<"count" | "countReset" | "time" | "timeEnd", (label?: string) => void> & {
    assert(condition: unknown, ...values: unknown[]): void;
    timeLog(label?: string, ...values: unknown[]): void;
  };

interface ImportMeta {
  /** Such as "file:///plugin/lib/a.js", where `/plugin` stands for the plugin's folder. */
  url: string;
}

declare var crypto: {
  getRandomValues<View extends ArrayBufferView>(array: View): View;
  randomUUID(): string;
};

declare var performance: { now(): number };
declare var self: typeof globalThis;

/** A timer ends with the call that set it. */
declare function setTimeout(
  callback: (...args: any[]) => void,
  ms?: number,
  ...args: any[]
): number;
declare var setInterval: typeof setTimeout;
declare function clearTimeout(id?: number): void;
declare function clearInterval(id?: number): void;
declare function queueMicrotask(callback: () => void): void;
declare function structuredClone<Value>(value: Value): Value;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;
