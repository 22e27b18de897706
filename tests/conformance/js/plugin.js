// The conformance plugin, in JavaScript.

import { settings, store, workspace } from "agent";

function strings(...keys) {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
  return { type: "object", properties, required: keys };
}

export const tools = {
  greet: {
    description: "Greet someone.",
    parameters: strings("name"),
    run: ({ name }) => `${settings.greeting}, ${name}!`,
  },
  fail: {
    description: "Fail.",
    parameters: strings("message"),
    run({ message }) {
      throw new Error(message);
    },
  },
  copy: {
    description: "Copy a file.",
    parameters: strings("from", "to"),
    async run({ from, to }) {
      await workspace.write(to, await workspace.read(from));
      return "Copied.";
    },
  },
  count: {
    description: "Count the calls.",
    parameters: strings(),
    async run() {
      const sum = ((await store.project.get("count")) ?? 0) + 1;
      await store.project.set("count", sum);
      return String(sum);
    },
  },
};

export const commands = {
  hello: { description: "Say hello.", run: (args) => `Hello, ${args}` },
};

export const hooks = {
  tool_call({ tool, input }) {
    if (tool === "bash" && input.command.includes("--force")) return { block: "No force pushes." };
  },
};
