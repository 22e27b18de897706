// A unified diff, as numbered rows.

import { element } from "./dom.js";
import { spelledOut } from "./text.js";

const HUNK = /^@@ -(\d+)\S* \+(\d+)/;

/**
 * A removed line has its number in the old file, and the others theirs in the new.
 * @param {string} text
 */
export function diff(text) {
  const lines = spelledOut(text.replaceAll("\r\n", "\n")).replace(/\n$/, "").split("\n");
  const rows = [];
  let [before, after] = [1, 1];
  for (const [at, line] of lines.entries()) {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (at > 0) rows.push(row("gap", "⋯", ""));
    } else if (line.startsWith("-")) {
      rows.push(row("removed", before++, "-", marked(line, partner(lines, at, 1))));
    } else if (line.startsWith("+")) {
      rows.push(row("added", after++, "+", marked(line, partner(lines, at, -1))));
    } else if (line.startsWith(" ")) {
      before++;
      rows.push(row("", after++, "", [line.slice(1)]));
    } else {
      rows.push(row("gap", "", "", [line]));
    }
  }
  return element("div", "diff", rows);
}

/**
 * How many lines it adds and removes.
 * @param {string} text
 */
export function tally(text) {
  const added = element("span", "plus", `+${text.match(/^\+/gm)?.length ?? 0}`);
  const removed = element("span", "minus", `−${text.match(/^-/gm)?.length ?? 0}`);
  return [added, " ", removed];
}

/**
 * @param {string} kind
 * @param {number | string} number
 * @param {string} sign
 * @param {(Node | string)[]} content
 */
function row(kind, number, sign, content = []) {
  const gutter = [element("span", "number", String(number)), element("span", "sign", sign)];
  return element("div", kind, gutter, element("span", {}, content));
}

/**
 * The other form of the line, where one line alone was replaced by one.
 * @param {string[]} lines
 * @param {number} at
 * @param {1 | -1} step
 */
function partner(lines, at, step) {
  const first = Math.min(at, at + step);
  const signs = [-1, 0, 1, 2].map((offset) => lines[first + offset]?.[0] ?? " ").join("");
  return /^[^-]-\+[^+]$/.test(signs) ? lines[at + step] : null;
}

/**
 * The line without its sign, with the words marked that differ from the other's.
 * @param {string} line
 * @param {string | null} other
 */
function marked(line, other) {
  if (other === null) return [line.slice(1)];
  const [ours, theirs] = [line, other].map((text) => text.slice(1).match(/\w+|[^]/gu) ?? []);
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  if (head + tail === 0) return [line.slice(1)];
  const end = ours.length - tail;
  const changed = element("mark", {}, ours.slice(head, end).join(""));
  return [ours.slice(0, head).join(""), changed, ours.slice(end).join("")];
}
