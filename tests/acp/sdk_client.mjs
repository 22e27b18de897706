// The official SDK's client, as a program. It starts the command that follows the SDK's entry file
// in its arguments, allows one call, cancels at the next, loads the session, and prints it all.

import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const [entry, command, ...args] = process.argv.slice(2);
const acp = await import(pathToFileURL(entry).href);
const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
const seen = { questions: [], updates: [], stops: [] };

async function decide({ params, agent }) {
  seen.questions.push(params.toolCall);
  if (seen.questions.length > 1) {
    await agent.notify("session/cancel", { sessionId: params.sessionId });
    return { outcome: { outcome: "cancelled" } };
  }
  const { optionId } = params.options.find(({ kind }) => kind === "allow_once");
  return { outcome: { outcome: "selected", optionId } };
}

async function converse(agent) {
  const hello = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} };
  seen.introduction = await agent.request("initialize", hello);
  const place = { cwd: process.cwd(), mcpServers: [] };
  const { sessionId } = await agent.request("session/new", place);
  for (const text of ["Write it.", "Remove it.", "Are you there?"]) {
    const prompt = [{ type: "text", text }];
    const { stopReason } = await agent.request("session/prompt", { sessionId, prompt });
    seen.stops.push(stopReason);
  }
  await agent.request("session/load", { sessionId, ...place });
  seen.list = await agent.request("session/list", {});
}

await acp
  .client({ name: "test" })
  .onRequest("session/request_permission", decide)
  .onNotification("session/update", ({ params }) => void seen.updates.push(params.update))
  .connectWith(stream, converse);
child.stdin.end();
[seen.exit] = await once(child, "exit");
console.log(JSON.stringify(seen));
