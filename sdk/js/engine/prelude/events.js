// What a script can wait for: timers and HTTP exchanges.

import host from "engine:host";

/** @type {Map<number, { due: number, interval?: number, fire: () => void }>} */
const timers = new Map();
/** @type {Map<number, (value: void) => void>} */
const exchanges = new Map();
let lastTimer = 0;

/**
 * @param {unknown} callback
 * @param {unknown} delay
 * @param {unknown[]} args
 * @param {boolean} repeats
 * @returns {number}
 */
export function startTimer(callback, delay, args, repeats) {
  if (typeof callback !== "function") {
    throw new TypeError("A timer's first argument must be a function");
  }
  const milliseconds = Math.max(Number(delay) || 0, 0);
  lastTimer += 1;
  timers.set(lastTimer, {
    due: performance.now() + milliseconds,
    interval: repeats ? Math.max(milliseconds, 1) : undefined,
    fire: () => callback(...args),
  });
  return lastTimer;
}

/** @param {number} [id] */
export function stopTimer(id) {
  timers.delete(Number(id));
}

/**
 * @param {number} id
 * @returns {Promise<void>} Resolves when the exchange can go on, or has been closed.
 */
export function whenReady(id) {
  return new Promise((resolve) => exchanges.set(id, resolve));
}

/**
 * Blocks until something happens. It fires one timer at most, so that promises run in between.
 *
 * @returns {boolean} False if nothing ever will.
 */
export function advance() {
  if (timers.size === 0 && exchanges.size === 0) {
    return false;
  }
  let next;
  for (const [id, timer] of timers) {
    if (!next || timer.due < next.timer.due) {
      next = { id, timer };
    }
  }
  const delay = next && Math.max(next.timer.due - performance.now(), 0);
  for (const id of host.wait([...exchanges.keys()], delay)) {
    exchanges.get(id)?.();
    exchanges.delete(id);
  }
  if (next && next.timer.due <= performance.now()) {
    if (next.timer.interval === undefined) {
      timers.delete(next.id);
    } else {
      next.timer.due = performance.now() + next.timer.interval;
    }
    next.timer.fire();
  }
  return true;
}

export function forgetPending() {
  timers.clear();
  exchanges.clear();
}
