// The open question: an approval, or an inquiry. Nothing of what would happen is cut short.

import { diff } from "./diff.js";
import { button, element } from "./dom.js";
import { spelledOut } from "./text.js";

/** @typedef {(answer: Answer) => void} Respond */

/**
 * @param {Question} question
 * @param {Respond} respond
 */
export function questionCard(question, respond) {
  const { title, body, controls } =
    question.kind === "approval" ? approval(question, respond) : inquiry(question, respond);
  const heading = spelledOut(title);
  const card = element(
    "section",
    { className: "question", role: "group", ariaLabel: heading, tabIndex: -1 },
    element("h2", {}, heading),
    element("div", "body", body),
    controls,
  );
  // The second click of a double click would answer the next question, unread.
  const ignoreRepeat = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  card.addEventListener("click", ignoreRepeat, { capture: true });
  return card;
}

/**
 * @param {Approval} approval
 * @param {Respond} respond
 */
function approval({ tool, subject, reason, subagent, preview, choices = [], rules }, respond) {
  const isTheCommand = preview?.kind === "command" && preview.content === subject;
  const body = [
    subject && !isTheCommand && element("p", "subject", spelledOut(subject)),
    element("p", "muted", `Asking because ${spelledOut(reason)}.`),
    subagent && element("p", "muted", `For the subagent ${spelledOut(subagent)}`),
    preview && element("div", "preview", previewed(preview)),
  ];

  const offersAlways = rules.length > 0 && choices.length === 0;
  const ways = (choices.length ? choices : ["Allow"]).map((label, index) => {
    /** @type {Answer} */
    const answer = choices.length ? { kind: "choice", index } : { kind: "yes" };
    return button(spelledOut(label), () => respond(answer), index ? "" : "primary");
  });
  const why = element("input", { placeholder: "Or say what to do instead", ariaLabel: "Reason" });
  const actions = form(
    () => respond({ kind: "no", reason: why.value.trim() || null }),
    ways,
    offersAlways && button("Always allow", () => respond({ kind: "always" })),
    element("button", {}, "Deny"),
    why,
  );
  const saved = offersAlways && element("p", "rules muted", "Always saves ", rules.flatMap(rule));
  return { title: `Allow ${tool}?`, body, controls: [saved, actions] };
}

/**
 * The widest rule is also the shortest, and would look the most harmless.
 * @param {string} text
 * @param {number} index
 */
function rule(text, index) {
  const reach =
    !text.includes("(") && element("span", "warning", ", which allows every call of it");
  return [index > 0 && " and ", element("code", {}, spelledOut(text)), reach];
}

/** @param {Preview} preview */
function previewed(preview) {
  switch (preview.kind) {
    case "diff":
      return [diff(preview.content)];
    case "command": {
      // Each line gets a mark, so that a new line cannot pass for the rest of a wrapped one.
      const lines = spelledOut(preview.content).split("\n");
      return lines.map((line) => element("pre", "command", line));
    }
    case "arguments":
      return [verbatim(preview.content)];
    case "plugin": {
      const files = preview.content.files.flatMap(({ path, text }) => [
        element("h3", {}, spelledOut(path)),
        text === null ? element("pre", "warning", "(not shown)") : verbatim(text),
      ]);
      return [verbatim(preview.content.description), ...files];
    }
  }
}

/** @param {string} text */
function verbatim(text) {
  return element("pre", {}, spelledOut(text.trimEnd()));
}

/**
 * @param {Inquiry} inquiry
 * @param {Respond} respond
 */
function inquiry({ asker, text, expected }, respond) {
  const no = button(expected === "yes" ? "No" : "Cancel", () =>
    respond({ kind: "no", reason: null }),
  );
  const title = asking(asker);
  /** @type {HTMLElement[]} */
  const body = [element("p", "text", spelledOut(text.trimEnd()))];
  const submit = element("button", "primary", expected === "yes" ? "Yes" : "Answer");
  if (expected === "yes") {
    return { title, body, controls: [form(() => respond({ kind: "yes" }), submit, no)] };
  }

  const choices = typeof expected === "string" ? null : expected.choice;
  const typed = element("input", {
    type: expected === "secret" ? "password" : "text",
    className: choices ? "" : "sole",
    ariaLabel: "Answer",
    autocomplete: "off",
    placeholder: choices ? "Or type an answer" : "",
  });
  /** @type {Set<number>} */
  const ticked = new Set();
  if (choices) body.push(options(choices, ticked, respond));
  const send = () => {
    if (typed.value || !choices) respond({ kind: "text", text: typed.value });
    else if (choices.several)
      respond({ kind: "choices", indices: [...ticked].sort((a, b) => a - b) });
  };
  const takesText = !choices || choices.or_text;
  const actions = form(send, takesText && typed, (takesText || choices.several) && submit, no);
  return { title, body, controls: [actions] };
}

/**
 * @param {Choices} choices
 * @param {Set<number>} ticked Kept up to date, where several may be chosen.
 * @param {Respond} respond
 */
function options({ options, current, several }, ticked, respond) {
  const rows = options.map(({ label, detail }, index) => {
    const words = [
      element("span", {}, spelledOut(label)),
      element("span", "muted", spelledOut(detail)),
    ];
    if (several) {
      const onchange = () => ticked.delete(index) || ticked.add(index);
      return element("label", {}, element("input", { type: "checkbox", onchange }), words);
    }
    const onclick = () => respond({ kind: "choice", index });
    return element("button", { onclick, ariaCurrent: String(index === current) }, words);
  });
  return element("div", "options", rows);
}

/** @param {Inquiry["asker"]} asker */
function asking(asker) {
  if (asker === "model") return "The model asks";
  if (asker === "plan") return "The plan is ready";
  if (asker === "agent") return "The agent asks";
  return "plugin" in asker
    ? `The plugin ${asker.plugin} asks`
    : `The MCP server ${asker.server} asks`;
}

/**
 * @param {() => void} submit
 * @param {...(import("./dom.js").Child | Node[])} controls
 */
function form(submit, ...controls) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    submit();
  };
  return element("form", { className: "actions", onsubmit }, ...controls);
}
