// The dialog that lists the plugins, and what each may do.

import { get } from "./api.js";
import { element, fill, find } from "./dom.js";
import { spelledOut } from "./text.js";

export async function showPlugins() {
  /** @type {{ plugins: PluginSummary[], warnings: string[] }} */
  const { plugins, warnings } = await get("plugins");
  fill(
    find("div", "plugin-list"),
    warnings.map((warning) => element("p", "warning", spelledOut(warning))),
    plugins.map(entry),
    element("p", "muted", "Type /plugins in a thread to trust, disable or install one."),
  );
  find("dialog", "plugins").showModal();
}

/** @param {PluginSummary} plugin */
function entry({ name, version, description, origin, state, running, effects, adds }) {
  const heading = element(
    "h3",
    {},
    spelledOut(name),
    element("small", "muted", spelledOut([version, origin].filter(Boolean).join(" · "))),
    element("small", running ? "state fine" : "state", spelledOut(state)),
  );
  const added = Object.entries(adds)
    .filter(([, names]) => names.length)
    .map(([kind, names]) => `${kind}: ${names.join(", ")}`);
  const facts = [...(effects.length ? effects : ["Needs no capability"]), ...added];
  const rows = facts.map((fact) => element("li", {}, spelledOut(fact)));
  const summary = element("p", {}, spelledOut(description));
  return element("section", {}, heading, summary, element("ul", {}, rows));
}
