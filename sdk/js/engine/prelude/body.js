// A response's body, as the part of `ReadableStream` that reads.

/**
 * @typedef {object} Source
 * @property {() => Promise<Uint8Array | undefined>} pull The next chunk, or undefined at the end.
 * @property {() => void} close
 */

/** @implements {ResponseBody} */
export class Body {
  #source;
  #ended = false;
  /** @type {Promise<unknown>} Reads take turns. */
  #lastRead = Promise.resolve();
  used = false;

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {Uint8Array} bytes */
  static of(bytes) {
    const chunks = [bytes];
    return new Body({ pull: async () => chunks.pop(), close() {} });
  }

  /** @returns {ReturnType<ReturnType<ResponseBody["getReader"]>["read"]>} */
  #read() {
    this.used = true;
    const read = this.#lastRead.then(async () => {
      const value = this.#ended ? undefined : await this.#source.pull();
      this.#ended ||= value === undefined;
      return value ? { done: /** @type {const} */ (false), value } : END;
    });
    this.#lastRead = read;
    return read;
  }

  getReader() {
    return { read: () => this.#read(), cancel: () => this.cancel(), releaseLock() {} };
  }

  async cancel() {
    this.used = true;
    this.#ended = true;
    this.#source.close();
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let next = await this.#read(); !next.done; next = await this.#read()) {
        yield next.value;
      }
    } finally {
      await this.cancel();
    }
  }
}

const END = Object.freeze({ done: true, value: undefined });
