// Markdown's blocks, as elements. HTML in the source is text like any other.

import { button, element } from "./dom.js";
import { inline } from "./inline.js";
import { printable } from "./text.js";

const MAX_DEPTH = 12;
const MAX_COLUMNS = 64;
const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *(\S*)/;
const HEADING = /^ {0,3}(#{1,6}) +(.*)/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)])(?: |$)/;
const TASK = /^\[([ xX])\] /;
const HEADINGS = /** @type {const} */ (["h2", "h3", "h4", "h5", "h6", "h6"]);

/**
 * A block ends before the line `end`. It is built only if its source has changed.
 * @typedef {{ end: number, build: () => HTMLElement }} Block
 * @typedef {(lines: string[], start: number, depth: number) => Block | null} Reader
 */

/** A text that may grow. Blocks that stay the same keep their elements, and so any selection. */
export class Markdown {
  node = element("div", "markdown");
  /** @type {string[]} */
  #sources = [];

  /** @param {string} text */
  show(text) {
    const found = blocks(printable(text).split("\n"), 0);
    let same = 0;
    while (same < found.length && found[same].source === this.#sources[same]) same++;
    for (let left = this.#sources.length; left > same; left--) this.node.lastChild?.remove();
    for (const block of found.slice(same)) this.node.append(block.build());
    this.#sources = found.map((block) => block.source);
  }
}

/**
 * @param {string[]} lines
 * @param {number} depth
 */
function blocks(lines, depth) {
  const found = [];
  for (let start = skip(lines, 0, isBlank); start < lines.length;) {
    const { end, build } = marked(lines, start, depth) ?? paragraph(lines, start, depth);
    found.push({ source: lines.slice(start, end).join("\n"), build });
    start = skip(lines, end, isBlank);
  }
  return found;
}

/**
 * @param {string[]} lines
 * @param {number} depth That of the block which holds them.
 */
function nested(lines, depth) {
  return blocks(lines, depth + 1).map((block) => block.build());
}

/** @type {Reader} */
function marked(lines, start, depth) {
  if (depth > MAX_DEPTH) return null;
  for (const read of [code, heading, rule, quote, list, table]) {
    const block = read(lines, start, depth);
    if (block) return block;
  }
  return null;
}

/**
 * @param {string[]} lines
 * @param {number} start
 * @param {number} depth
 */
function paragraph(lines, start, depth) {
  const end = skip(lines, start + 1, (line, at) => !isBlank(line) && !marked(lines, at, depth));
  return { end, build: () => element("p", {}, inline(lines.slice(start, end).join("\n"))) };
}

/** @type {Reader} */
function code(lines, start) {
  const match = FENCE.exec(lines[start]);
  if (!match) return null;
  const [, margin, fence, language] = match;
  const closes = (/** @type {string} */ line) => line.startsWith(fence) && /^[`~]+$/.test(line);
  const last = skip(lines, start + 1, (line) => !closes(line.trim()));
  const build = () => {
    const body = lines.slice(start + 1, last).map((line) => outdent(line, margin.length));
    return codeBlock(language, body.join("\n"));
  };
  return { end: last + 1, build };
}

/**
 * @param {string} language
 * @param {string} text
 */
function codeBlock(language, text) {
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  copy.onblur = () => (copy.textContent = "Copy");
  const caption = element("figcaption", {}, element("span", {}, language), isSecureContext && copy);
  return element("figure", "code", caption, element("pre", {}, text));
}

/** @type {Reader} */
function heading(lines, start) {
  const match = HEADING.exec(lines[start]);
  if (!match) return null;
  const [, marks, text] = match;
  return { end: start + 1, build: () => element(HEADINGS[marks.length - 1], {}, inline(text)) };
}

/** @type {Reader} */
function rule(lines, start) {
  return RULE.test(lines[start]) ? { end: start + 1, build: () => element("hr") } : null;
}

/** @type {Reader} */
function quote(lines, start, depth) {
  const end = skip(lines, start, (line) => QUOTE.test(line));
  if (end === start) return null;
  const inner = () => lines.slice(start, end).map((line) => line.replace(QUOTE, ""));
  return { end, build: () => element("blockquote", {}, nested(inner(), depth)) };
}

/** @type {Reader} */
function list(lines, start, depth) {
  const first = ITEM.exec(lines[start]);
  if (!first) return null;
  const [, margin, number] = first;
  // Models indent by two, three or four spaces, whatever the marker's width.
  const inside = (/** @type {string} */ line) => isBlank(line) || indent(line) > margin.length + 1;

  /** @type {string[][]} */
  const items = [];
  let end = start;
  while (end < lines.length && !RULE.test(lines[end])) {
    const item = ITEM.exec(lines[end]);
    if (!item || Boolean(item[2]) !== Boolean(number)) break;
    const width = item[0].length;
    const next = skip(lines, end + 1, inside);
    const rest = lines.slice(end + 1, next).map((line) => outdent(line, width));
    items.push([lines[end].slice(width), ...rest]);
    end = next;
  }
  const build = () => {
    const nodes = items.map((item) => listItem(item, depth));
    return number ? element("ol", { start: Number(number) }, nodes) : element("ul", {}, nodes);
  };
  return { end, build };
}

/**
 * @param {string[]} lines
 * @param {number} depth
 */
function listItem([first, ...rest], depth) {
  const task = TASK.exec(first);
  const content = nested([first.replace(TASK, ""), ...rest], depth);
  if (!task) return element("li", {}, content);
  const box = element("input", { type: "checkbox", disabled: true, checked: task[1] !== " " });
  return element("li", "task", box, content);
}

/** @type {Reader} */
function table(lines, start) {
  if (!lines[start].includes("|") || !lines[start + 1]?.includes("|")) return null;
  const rules = cells(lines[start + 1]);
  if (!rules.length || rules.length > MAX_COLUMNS) return null;
  if (!rules.every((cell) => /^:?-+:?$/.test(cell))) return null;
  const end = skip(lines, start + 2, (line) => line.includes("|"));
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string} */ line) => {
    const nodes = cells(line).map((cell, column) =>
      element(tag, alignment(rules[column] ?? ""), inline(cell)),
    );
    return element("tr", {}, nodes);
  };
  const build = () => {
    const body = lines.slice(start + 2, end).map((line) => row("td", line));
    return element("div", "table", element("table", {}, row("th", lines[start]), body));
  };
  return { end, build };
}

/** @param {string} line */
function cells(line) {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** @param {string} rule */
function alignment(rule) {
  if (!rule.endsWith(":")) return "";
  return rule.startsWith(":") ? "center" : "right";
}

/**
 * The first line from `start` on that fails the test.
 * @param {string[]} lines
 * @param {number} start
 * @param {(line: string, at: number) => boolean} test
 */
function skip(lines, start, test) {
  let at = start;
  while (at < lines.length && test(lines[at], at)) at++;
  return at;
}

/** @param {string} line */
function isBlank(line) {
  return !line.trim();
}

/** @param {string} line */
function indent(line) {
  return line.startsWith("\t") ? 4 : line.search(/[^ ]|$/);
}

/**
 * @param {string} line
 * @param {number} most
 */
function outdent(line, most) {
  return line.slice(Math.min(most, line.search(/[^ ]|$/)));
}
