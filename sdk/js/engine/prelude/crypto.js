// `crypto`: random values from the host. There is no `subtle`.

import host from "engine:host";
import { bytes } from "./values.js";

const MAX_BYTES = 65536;

/** @type {typeof globalThis.crypto} */
export const crypto = {
  getRandomValues(array) {
    const view = bytes(array, "The array to fill");
    if (view.length > MAX_BYTES) {
      throw new DOMException(`At most ${MAX_BYTES} bytes at once`, "QuotaExceededError");
    }
    view.set(host.random(view.length));
    return array;
  },
  randomUUID() {
    const id = host.random(16);
    // The version, 4, and the variant.
    id[6] = (id[6] & 0x0f) | 0x40;
    id[8] = (id[8] & 0x3f) | 0x80;
    return id.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
