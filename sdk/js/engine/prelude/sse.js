// Server-sent events, read from a response as they come.

import { TextDecoder } from "./encoding.js";

/** @type {typeof import("agent").serverEvents} */
export const serverEvents = async function* (response) {
  let event = "";
  /** @type {string[]} */
  let data = [];
  for await (const line of lines(response.body)) {
    const [, field, value] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (field === "event") {
      event = value;
    } else if (field === "data") {
      data.push(value);
    } else if (line === "") {
      if (data.length > 0) {
        yield { event: event || "message", data: data.join("\n") };
      }
      [event, data] = ["", []];
    }
  }
};

/**
 * What follows the last line break was cut short, and is left out.
 *
 * @param {AsyncIterable<Uint8Array>} body
 */
async function* lines(body) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of body) {
    const whole = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = whole.pop() ?? "";
    for (const line of whole) {
      yield line.endsWith("\r") ? line.slice(0, -1) : line;
    }
  }
}
