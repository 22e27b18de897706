// The official SDK's client, as a program. It starts the command that follows the SDK's folder in
// its arguments, runs each step that arrives as a line of JSON, and prints a line for each.

import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";

const [folder, command, ...args] = process.argv.slice(2);
const require = createRequire(`${folder}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ToolListChangedNotificationSchema } = require("@modelcontextprotocol/sdk/types.js");

const client = new Client({ name: "test", version: "1.0.0" });
const changed = new Promise((resolve) => {
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => resolve(true));
});
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

async function call({ name, input, cancel }) {
  const controller = new AbortController();
  const progress = [];
  const onprogress = ({ message }) => {
    progress.push(message);
    if (cancel) controller.abort("cancelled");
  };
  const options = { onprogress, signal: controller.signal };
  const result = await client.callTool({ name, arguments: input }, undefined, options);
  return { ...result, progress };
}

const steps = { call, list: () => client.listTools(), changed: () => changed };
for await (const line of createInterface({ input: process.stdin })) {
  const step = JSON.parse(line);
  console.log(JSON.stringify(await steps[step.do](step).catch((error) => String(error))));
}
await client.close();
