// Makes text from users, models, tools and plugins fit to show, as `protocol::text` does.

/** Control characters but line breaks and tabs, and the marks that reorder text. */
const CONTROL = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
// eslint-disable-next-line no-control-regex
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)/g;
const TELLING = ["command", "pattern", "path", "url", "query", "question", "task"];

/**
 * The text as a terminal would leave it, without its colours.
 * @param {string} text
 */
export function printable(text) {
  const lines = text.replace(ESCAPE_SEQUENCE, "").split("\n");
  const lastForms = lines.map((line) => line.split("\r").findLast(Boolean) ?? "");
  return lastForms.join("\n").replace(CONTROL, "");
}

/**
 * Spells out each control character, for where hiding one could mislead.
 * @param {string} text
 */
export function spelledOut(text) {
  return text.replace(CONTROL, (character) =>
    character === "\r" ? "\\r" : `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

/**
 * One short line that says what a tool call is about.
 * @param {any} input
 */
export function callSummary(input) {
  const telling = TELLING.map((key) => input?.[key]).filter((value) => typeof value === "string");
  const whole = telling.join(" ").trim() || JSON.stringify(input).replace(/^\{\}$/, "");
  const line = whole.slice(0, 200).split("\n")[0];
  return spelledOut(line) + (line.length < whole.length ? " …" : "");
}

/** @param {number} tokens */
export function count(tokens) {
  const format = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  return format.format(tokens).replace("K", "k");
}

/**
 * The text parts, a line break between each two.
 * @param {Part[]} parts
 */
export function joined(parts) {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
