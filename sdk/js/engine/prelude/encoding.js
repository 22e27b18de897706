// `TextEncoder` and `TextDecoder`, for UTF-8.

import host from "engine:host";
import { bytes } from "./values.js";

/** @implements {globalThis.TextEncoder} */
export class TextEncoder {
  encoding = "utf-8";

  encode(text = "") {
    return host.encode(String(text));
  }
}

/** @implements {globalThis.TextDecoder} */
export class TextDecoder {
  encoding = "utf-8";
  /** @type {Uint8Array} The start of a character whose end is in the next chunk. */
  #held = new Uint8Array();
  #atStart = true;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label.trim())) {
      throw new RangeError(`TextDecoder reads only UTF-8, not ${label}`);
    }
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  /** @param {ArrayBuffer | ArrayBufferView} [input] */
  decode(input = new Uint8Array(), { stream = false } = {}) {
    const all = concat([this.#held, bytes(input, "What is decoded")]);
    const whole = all.subarray(0, stream ? wholeLength(all) : all.length);
    const skipsMark = this.#atStart && !this.ignoreBOM;
    this.#held = all.slice(whole.length);
    this.#atStart = !stream || (this.#atStart && whole.length === 0);
    if (this.fatal && !host.isUtf8(whole)) {
      throw new TypeError("The bytes are not valid UTF-8");
    }
    const text = host.decode(whole);
    return skipsMark && text.startsWith("\uFEFF") ? text.slice(1) : text;
  }
}

/**
 * @param {Uint8Array} utf8
 * @returns {number} Its length without an unfinished last character.
 */
function wholeLength(utf8) {
  for (let back = 1; back <= Math.min(3, utf8.length); back += 1) {
    // A character's first byte starts with as many ones as it has bytes; the others, with one.
    const ones = Math.clz32(~(utf8[utf8.length - back] << 24));
    if (ones !== 1) {
      return ones > back ? utf8.length - back : utf8.length;
    }
  }
  return utf8.length;
}

/** @param {Uint8Array[]} chunks */
export function concat(chunks) {
  const all = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}
