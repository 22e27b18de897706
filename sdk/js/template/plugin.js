// A plugin for `agent`. See agent.d.ts for all that it can import and export.

/** @type {import("agent").Tools} */
export const tools = {
  greet: {
    description: "Greet someone by name.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", description: "Who to greet." } },
      required: ["name"],
    },
    /**
     * @param {{ name: string }} input
     * @returns {string}
     */
    run({ name }) {
      return `Hello, ${name}!`;
    },
  },
};
