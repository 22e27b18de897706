// Images in messages: showing them, and making them from files.

import { element } from "./dom.js";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** As `protocol::image::MAX_BYTES`. */
const MAX_BYTES = 3_750_000;
const REDUCED_PIXELS = 2000;

/** @param {Part[]} parts */
export function images(parts) {
  return parts.flatMap((part) => {
    if (part.type !== "image" || !TYPES.includes(part.media_type)) return [];
    const src = `data:${part.media_type};base64,${part.data}`;
    return [element("img", { className: "picture", src, alt: "Attached image" })];
  });
}

/**
 * One that is too large, as a phone's photos are, or of another type becomes a smaller JPEG.
 * @param {File} file
 * @returns {Promise<Picture>}
 */
export async function readImage(file) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not an image. Attach a PNG, JPEG, GIF or WebP.`);
  });
  const blob = TYPES.includes(file.type) && file.size <= MAX_BYTES ? file : await reduced(bitmap);
  bitmap.close();
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
  return { type: "image", media_type: blob.type, data: url.slice(url.indexOf(",") + 1) };
}

/** @param {ImageBitmap} bitmap */
function reduced(bitmap) {
  const scale = Math.min(1, REDUCED_PIXELS / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // What is transparent would turn black.
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
