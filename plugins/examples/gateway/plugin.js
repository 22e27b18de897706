// A provider as a script. It speaks Chat Completions, and is a start for a gateway that differs.
// The host adds the key.

import { serverEvents, settings } from "agent";

/** @type {Record<string, "length" | "refusal">} */
const STOPS = { length: "length", content_filter: "refusal" };

/** @type {import("agent").Providers} */
export const providers = {
  gateway: {
    description: "The models behind your gateway.",
    async *run(request) {
      const response = await fetch(`${settings.server.replace(/\/+$/, "")}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body(request)),
      });
      if (response.ok) {
        yield* pieces(response);
      } else {
        yield { type: "failure", status: response.status, message: await response.text() };
      }
    },
  },
};

/**
 * @param {Response} response
 * @returns {AsyncGenerator<import("agent").Piece>}
 */
async function* pieces(response) {
  /** @type {{ type: "tool_call", id: string, name: string, input: string }[]} */
  const calls = [];
  let reason;
  for await (const { data } of serverEvents(response)) {
    const { choices, usage, error } = data === "[DONE]" ? {} : JSON.parse(data);
    if (error) {
      yield { type: "failure", message: error.message };
    }
    const { delta, finish_reason } = choices?.[0] ?? {};
    reason ??= finish_reason;
    if (delta?.reasoning_content) {
      yield { type: "reasoning", text: delta.reasoning_content };
    }
    // Even empty text tells the host that the model is still at work.
    yield delta?.content ?? "";
    for (const { index, id, function: part } of delta?.tool_calls ?? []) {
      calls[index] ??= { type: "tool_call", id, name: part.name, input: "" };
      calls[index].input += part.arguments ?? "";
    }
    if (usage) {
      const { prompt_tokens: input_tokens, completion_tokens: output_tokens } = usage;
      yield { type: "usage", input_tokens, output_tokens };
    }
  }
  yield* calls.filter(Boolean);
  if (!reason) {
    yield { type: "failure", message: "the stream ended early" };
  } else if (reason in STOPS) {
    yield { type: "stop", reason: STOPS[reason] };
  }
}

/** @param {import("agent").ProviderRequest} request */
function body({ model, system, messages, tools, max_output_tokens }) {
  const functions = tools.map((tool) => ({ type: "function", function: tool }));
  return {
    model,
    messages: [{ role: "system", content: system }, ...messages.map(message)],
    tools: functions.length > 0 ? functions : undefined,
    max_tokens: max_output_tokens,
    stream: true,
    stream_options: { include_usage: true },
  };
}

/** @param {{ role: string, content: any[], call_id?: string }} message */
function message({ role, content, call_id }) {
  const all = (/** @type {string} */ type) => content.filter((item) => item.type === type);
  const texts = all("text").map((part) => part.text);
  const text = texts.join("\n");
  if (role === "tool") {
    return { role, tool_call_id: call_id, content: text };
  }
  const images = all("image").map(({ media_type, data }) => ({
    type: "image_url",
    image_url: { url: `data:${media_type};base64,${data}` },
  }));
  const calls = all("tool_call").map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  return {
    role,
    content: images.length > 0 ? [{ type: "text", text }, ...images] : text,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}
