// What is shown about the open thread: its title, model, mode, context use and activity.

import { find } from "./dom.js";
import { count, printable } from "./text.js";

const title = find("input", "title");
const activity = find("p", "activity");
let isWaiting = false;

/** @param {string} text */
export function showTitle(text) {
  // This leaves alone a title that the user is changing.
  const isEdited = document.activeElement === title && title.value !== title.defaultValue;
  title.defaultValue = printable(text);
  if (!isEdited) title.value = title.defaultValue;
  nameTab();
}

/** @param {Status | null} status */
export function showStatus(status) {
  const mode = find("select", "mode");
  mode.hidden = !status;
  mode.value = status?.mode ?? "";
  const model = status ? (status.model ?? "No model: type /setup") : "";
  const shown = model.startsWith("script:") ? "Scripted replies" : printable(model);
  Object.assign(find("span", "model"), { textContent: shown, title: model });
  find("p", "folder").textContent = printable(status?.folder ?? "");
}

/** @param {ContextUse | null} use */
export function showContext(use) {
  const context = find("span", "context");
  context.hidden = !use?.size;
  if (!use?.size) return;
  context.title = `${count(use.used)} of ${count(use.size)} tokens of context in use`;
  const percent = Math.round((100 * use.used) / use.size);
  context.ariaValueNow = String(percent);
  context.textContent = `${percent}%`;
  context.style.setProperty("--used", `${percent}%`);
  context.classList.toggle("full", percent >= 80);
}

/**
 * @param {string | null} work What the run is at, if there is one.
 * @param {boolean} waits Whether it waits for an answer.
 */
export function showActivity(work, waits) {
  const text = waits ? "Waiting for your answer" : printable(work ?? "");
  // A screen reader would announce each assignment.
  if (activity.textContent === text) return;
  activity.textContent = text;
  find("button", "stop").hidden = !text;
  find("textarea", "prompt").placeholder = text
    ? "Add a message for its next step"
    : "Ask anything";
  isWaiting = waits;
  nameTab();
}

function nameTab() {
  document.title =
    (isWaiting ? "? " : "") + [title.defaultValue, "agent"].filter(Boolean).join(" · ");
}
