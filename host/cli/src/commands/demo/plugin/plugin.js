import { workspace } from "agent";

/** @type {import("agent").Tools} */
export const tools = {
  headings: {
    description: "List the headings of a Markdown file.",
    parameters: {
      type: "object",
      properties: { path: { type: "string" } },
      required: ["path"],
    },
    async run({ path }) {
      const lines = (await workspace.read(path)).split("\n");
      return lines.filter((line) => line.startsWith("#")).join("\n");
    },
  },
};
