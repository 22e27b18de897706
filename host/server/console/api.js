// The HTTP API, and the token that it needs.

/** A request that the server refused, or that did not reach it. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export function codeOf(error) {
  return error instanceof Failure ? error.code : null;
}

/** It lasts as long as the tab. A cookie would also go to every other port of this host. */
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (/** @type {string} */ value) => sessionStorage.setItem("token", value.trim()),
  forget: () => sessionStorage.removeItem("token"),
};

/**
 * @param {string} method
 * @param {string} path Relative, so that a proxy may serve all of this under a prefix.
 * @param {{ body?: object, signal?: AbortSignal, headers?: Record<string, string> }} [options]
 */
export async function request(method, path, { body, signal, headers } = {}) {
  const secret = token.get() ?? "";
  if (/[^ -~]/.test(secret)) throw new Failure("unauthorized", "A token is plain ASCII.");
  const response = await fetch(path, {
    method,
    signal,
    cache: "no-store",
    body: body && JSON.stringify(body),
    headers: { ...headers, authorization: `Bearer ${secret}`, "content-type": "application/json" },
  }).catch(() => {
    signal?.throwIfAborted();
    throw new Failure("unreachable", "The server does not answer. Is `agent serve` running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw new Failure(error?.code ?? "unreachable", message);
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function get(path, signal) {
  return (await request("GET", path, { signal })).json();
}

/** @param {string} id */
export function threadPath(id) {
  return `threads/${encodeURIComponent(id)}`;
}

/**
 * The first `count` entries of a paged list, and whether it has more.
 * @param {string} path
 * @param {"threads" | "messages"} field
 * @param {number} count
 * @param {AbortSignal} [signal]
 */
export async function firstOf(path, field, count, signal) {
  const entries = [];
  const query = new URLSearchParams();
  let more = true;
  while (more && entries.length < count) {
    query.set("limit", String(Math.min(count - entries.length, 1000)));
    const page = await get(`${path}?${query}`, signal);
    entries.push(...page[field]);
    more = page.next !== null;
    query.set("cursor", page.next);
  }
  return { entries, more };
}

/**
 * The server-sent events of a response. `EventSource` would do, but it cannot send the token.
 * @param {Response} response
 * @returns {AsyncGenerator<{ id: number, event: AgentEvent }>}
 */
export async function* events(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const records = (partial + read.value).split("\n\n");
    partial = records.pop() ?? "";
    for (const record of records) {
      // Not `.`, which stops at the Unicode line separators that JSON leaves as they are.
      const data = /(?:^|\n)data: ?([^\n]*)/.exec(record);
      const id = /(?:^|\n)id: ?(\d+)/.exec(record);
      if (data && id) yield { id: Number(id[1]), event: JSON.parse(data[1]) };
    }
  }
}
