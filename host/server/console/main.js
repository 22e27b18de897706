// Starts the console: takes the token, opens the thread that the address names, wires the controls.

import { token } from "./api.js";
import { blankThread } from "./blank.js";
import { Composer } from "./composer.js";
import { find } from "./dom.js";
import { showPlugins } from "./plugins.js";
import { askForToken, attempt } from "./problem.js";
import { Sidebar, addressOf } from "./sidebar.js";
import { Thread } from "./thread.js";

const THEMES = ["system", "light", "dark"];

/** @type {Thread | undefined} */
let thread;
const sidebar = new Sidebar();
const composer = new Composer(async (content) => thread?.send(content));

/** @param {string} name */
function fromAddress(name) {
  // A token may hold a `+`, which here is no space.
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get(name);
}

async function navigate() {
  const given = fromAddress("token");
  if (given !== null) {
    token.set(given);
    history.replaceState(null, "", thread ? addressOf(thread.id) : location.pathname);
  }
  if (!token.get()) return askForToken();
  find("form", "sign-in").hidden = true;
  find("div", "app").hidden = false;

  composer.suspend();
  const address = location.hash;
  const id = fromAddress("thread") || (await blankThread());
  if (location.hash !== address) return;
  history.replaceState(null, "", addressOf(id));
  thread?.close();
  thread = new Thread(id, composer, sidebar);
  composer.focus();
  await sidebar.load();
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  const button = find("button", "theme");
  button.textContent = `Theme: ${theme}`;
  button.onclick = () => setTheme(THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length]);
}

/** @param {KeyboardEvent} event */
function pressed(event) {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.altKey && event.code === "KeyN" && !event.ctrlKey && event.key !== "Dead") {
    event.preventDefault();
    location.hash = "";
  } else if (event.key === "Escape" && !document.querySelector("dialog[open], :popover-open")) {
    if (sidebar.isOpen) sidebar.close();
    else if (thread?.isRunning) attempt(() => thread?.cancel());
  }
}

function wireTitle() {
  const title = find("input", "title");
  title.onchange = () => {
    if (title.value.trim()) attempt(() => thread?.rename(title.value.trim()));
    else title.value = title.defaultValue;
  };
  title.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") title.value = title.defaultValue;
    title.blur();
    composer.focus();
  };
}

function wireButtons() {
  const actions = {
    "show-plugins": showPlugins,
    stop: () => {
      composer.focus();
      return thread?.cancel();
    },
    compact: () => thread?.run({ command: "/compact" }),
    export: () => thread?.download(),
    delete: async () => {
      if (!confirm("Delete this thread for good?")) return;
      await thread?.delete();
      location.hash = "";
    },
  };
  for (const [id, action] of Object.entries(actions)) {
    find("button", id).onclick = () => {
      find("div", "actions").togglePopover(false);
      attempt(action);
    };
  }
}

find("form", "sign-in").onsubmit = (event) => {
  event.preventDefault();
  const field = find("input", "token");
  token.set(field.value);
  field.value = "";
  attempt(navigate);
};
const mode = find("select", "mode");
mode.onchange = () => attempt(() => thread?.setMode(mode.value));
wireTitle();
wireButtons();
setTheme(localStorage.getItem("theme") ?? "system");
addEventListener("keydown", pressed);
addEventListener("hashchange", () => attempt(navigate));
document.addEventListener("visibilitychange", () => thread?.feed.suitVisibility());
attempt(navigate);
