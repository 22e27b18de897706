/** What the engine's Rust gives the prelude. Its functions block, and throw the host's errors. */
declare module "engine:host" {
  export type Scope = "user" | "project" | "session";
  export type Pair = [name: string, value: string];
  export type UrlParts = Record<string, string>;

  const host: {
    /** The exports of one of the prelude's files. */
    load(file: string): any;
    /** Where a name is first imported, as `file:line`. */
    findImport(name: string): string | undefined;
    /** A line of one of the plugin's modules, counting from 1. */
    sourceLine(file: string, line: number): string | undefined;

    log(line: string): void;
    settings(): string;

    folder(): string;
    workspace(): string;
    branch(): string | undefined;
    sessionId(): string;
    model(): string | undefined;
    mode(): string;
    tokensUsed(): number;
    window(): number;
    attended(): boolean;

    read(path: string): Uint8Array;
    write(path: string, content: string | Uint8Array): void;
    list(folder: string): string[];
    exec(
      argv: string[],
      folder: string | undefined,
      stdin: string | Uint8Array,
    ): [code: number, stdout: Uint8Array, stderr: Uint8Array];

    get(scope: Scope, key: string): string | undefined;
    set(scope: Scope, key: string, json: string): void;
    keys(scope: Scope): string[];

    notify(level: string, text: string): void;
    progress(text: string): void;
    confirm(question: string): boolean;
    select(question: string, options: string[]): number | undefined;
    input(question: string): string | undefined;
    draft(text: string): void;

    complete(system: string, prompt: string): string;
    subagent(task: string, options: string): string;
    reply(piece: string): void;

    messages(): string;
    sendPrompt(text: string): void;
    setModel(model: string): void;
    setTools(names: string[] | undefined): void;
    setTitle(title: string): void;
    compact(focus: string): void;
    startAnew(): void;

    /** Starts an exchange, and returns its id. */
    send(method: string, url: string, headers: Pair[], body: Uint8Array): number;
    /** Returns those of the exchanges that can go on, as soon as one can or the time is up. */
    wait(ids: number[], milliseconds: number | undefined): number[];
    head(id: number): [status: number, headers: Pair[]];
    /** What has come of the body, which may be nothing yet; or undefined at its end. */
    chunk(id: number): Uint8Array | undefined;
    close(id: number): void;

    encode(text: string): Uint8Array;
    decode(bytes: Uint8Array): string;
    isUtf8(bytes: Uint8Array): boolean;
    random(count: number): Uint8Array;
    parseUrl(text: string, base: string | undefined): UrlParts | undefined;
    changeUrl(href: string, part: string, value: string): UrlParts | undefined;
    parseQuery(query: string): Pair[];
    formatQuery(pairs: Pair[]): string;
  };
  export default host;
}

/** QuickJS has these, and TypeScript's libraries do not yet. */
interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}
interface Uint8Array {
  toHex(): string;
}
