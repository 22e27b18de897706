import { context, exec, model, session, settings, store, subagent, ui, workspace } from "agent";

const tool = (run) => ({ description: "A tool.", parameters: { type: "object" }, run });
const scopes = ["user", "project", "session"];

export const tools = {
  greet: tool(() => "Hello."),
  copy: tool(async () => {
    await workspace.write("out/copy.txt", await workspace.read("notes.txt"));
    return "Copied.";
  }),
  echo: tool(async () => (await exec(["echo", settings.units, context.mode])).stdout),
  keep: tool(async () => {
    for (const scope of scopes) await store[scope].set("kept", `for the ${scope}`);
    ui.notify("A notice.");
    return "Kept.";
  }),
  kept: tool(async () => (await Promise.all(scopes.map((it) => store[it].get("kept")))).join(", ")),
  page: tool(async () => (await fetch(`http://${settings.server}/page`)).text()),
  consult: tool(async () => `${await model.complete("One?")} ${await subagent.run("Two?")}`),
  first: tool(async () => (await session.messages())[0].content[0].text),
};

export const commands = {
  hello: {
    description: "Say hello.",
    run: () => "Hello from a command.",
    complete: () => ["completed"],
  },
};

export const hooks = {
  tool_call: ({ tool }) => (tool === "bash" ? { block: "No commands." } : undefined),
};

export const themes = { frost: { colors: { accent: "cyan" }, logo: ["* FROST *"] } };

export const widgets = { note: { slot: "above-prompt", render: () => "A widget." } };

export const compaction = {
  forget: {
    description: "Forget everything.",
    run: () => [{ role: "user", content: [{ type: "text", text: "All is forgotten." }] }],
  },
};

export const providers = {
  frozen: {
    description: "Always says the same.",
    async *run() {
      yield "Hello from a provider.";
    },
  },
};
