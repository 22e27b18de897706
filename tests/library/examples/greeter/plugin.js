export const tools = {
  greet: {
    description: "Greet someone.",
    parameters: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
    run: ({ name }) => `Hello, ${name}`,
  },
};
