// The empty thread behind the welcome page. Each tab has its own, or two conversations would land
// in one. A tab that closes leaves it to the next, so that none pile up.

import { codeOf, get, request, threadPath } from "./api.js";

const KEY = "blank";

addEventListener("pagehide", () => {
  const own = sessionStorage.getItem(KEY);
  if (own) localStorage.setItem(KEY, own);
});
addEventListener("pageshow", () => {
  if (localStorage.getItem(KEY) === sessionStorage.getItem(KEY)) localStorage.removeItem(KEY);
});

export async function blankThread() {
  const last = sessionStorage.getItem(KEY) ?? inherit();
  const id = last && (await isBlank(last)) ? last : await create();
  sessionStorage.setItem(KEY, id);
  return id;
}

function inherit() {
  const id = localStorage.getItem(KEY);
  localStorage.removeItem(KEY);
  return id;
}

/** @param {string} id */
async function isBlank(id) {
  /** @type {Snapshot | null} */
  const known = await get(threadPath(id)).catch((error) => {
    if (codeOf(error) === "not_found") return null;
    throw error;
  });
  return known !== null && !known.title && !known.running;
}

async function create() {
  /** @type {Summary} */
  const { id } = await (await request("POST", "threads", { body: {} })).json();
  return id;
}
