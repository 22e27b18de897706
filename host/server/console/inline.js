// Markdown within a paragraph: code, links and emphasis.

import { element } from "./dom.js";

const MAX_DEPTH = 8;

// Each repetition is bounded, so that marks which never close cannot make the scan quadratic.
// A lone `*` or `_` counts only at a word's edge: `2*3*4` and `__init__.py` keep theirs.
const CONTENT = /(?:`[^`\n]{1,200}`|[^`]){1,1000}?(?<=\S)/.source;
const SPAN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/.source,
    /(?<!`)(?<ticks>`{1,8})(?!`)(?<code>[^]{1,2000}?)(?<!`)\k<ticks>(?!`)/.source,
    /(?<image>!)?\[(?<label>(?:[^[\]]|\[[^[\]]{0,200}\]){0,500})\]/.source +
      /\((?<target>(?:[^\s()]|\([^\s()]{0,200}\)){1,2000})(?: "[^"\n]{0,500}")?\)/.source,
    /<(?<bracketed>https?:\/\/[^\s<>]{1,2000})>/.source,
    /\b(?<bare>https?:\/\/(?:[^\s<>()`*"]|\([^\s<>()]{0,200}\)){1,2000}(?<![.,:;!?'\]]))/.source,
    String.raw`(?<![\w/])\*\*(?=[^\s/])(?<strong>${CONTENT})\*\*(?!\*)`,
    String.raw`~~(?=\S)(?<struck>${CONTENT})~~`,
    String.raw`(?<![\w/*])(?<mark>[*_])(?=[^\s*_.])(?<em>${CONTENT})(?<![/*_])\k<mark>(?![\w*])`,
  ].join("|"),
  "g",
);

/**
 * @param {string} text
 * @returns {(Node | string)[]}
 */
export function inline(text, depth = 0) {
  if (depth > MAX_DEPTH) return [text];
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(SPAN)) {
    nodes.push(text.slice(done, match.index), span(match, depth + 1));
    done = match.index + match[0].length;
  }
  return [...nodes, text.slice(done)];
}

/**
 * @param {RegExpMatchArray} match
 * @param {number} depth
 */
function span(match, depth) {
  const found = match.groups ?? {};
  if (found.escaped) return found.escaped;
  if (found.code) return element("code", {}, found.code.replace(/^ (.+) $/, "$1"));
  if (found.strong) return element("strong", {}, inline(found.strong, depth));
  if (found.struck) return element("s", {}, inline(found.struck, depth));
  if (found.em) return element("em", {}, inline(found.em, depth));

  const target = found.target ?? found.bracketed ?? found.bare;
  const url = /^https?:\/\//i.test(target) ? URL.parse(target) : null;
  if (!url) return match[0];
  // Loading an image would send its address, which the model chose, to another host.
  const label = found.image ? `Image: ${found.label}` : found.label;
  return link(url, label && label !== target ? inline(label, depth) : null);
}

/**
 * A label may say anything, so the host stands beside it.
 * @param {URL} url
 * @param {(Node | string)[] | null} label
 */
function link(url, label) {
  const properties = { href: url.href, title: url.href, target: "_blank", rel: "noreferrer" };
  const anchor = element("a", properties, label ?? url.href);
  return label ? element("span", {}, anchor, element("span", "host", ` (${url.host})`)) : anchor;
}
