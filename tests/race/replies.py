"""A model's reply in OpenAI's two protocols, both as one document and as server-sent events."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
PIECES = 3  # chunks that each streamed text or argument string is split into
TOKENS = 10  # usage reported for every prompt and every reply


@dataclass(frozen=True)
class Call:
    name: str
    args: Json

    @property
    def arguments(self) -> str:
        return json.dumps(self.args)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[Call] = ()
    status: int = 200  # anything else is an error whose message is `text`


def _pieces(text: str) -> list[str]:
    size = max(1, -(-len(text) // PIECES))
    return [text[start : start + size] for start in range(0, len(text), size)]


def _event(kind: str, **data: Any) -> bytes:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode()


def _chat(reply: Reply, model: str, serial: int) -> tuple[Json, list[bytes]]:
    head = {"id": f"chatcmpl-{serial}", "created": int(time.time()), "model": model}
    usage = {"prompt_tokens": TOKENS, "completion_tokens": TOKENS, "total_tokens": 2 * TOKENS}
    finish = "tool_calls" if reply.calls else "stop"
    message: Json = {"role": "assistant", "content": reply.text or None}
    deltas: list[Json] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": piece} for piece in _pieces(reply.text)]
    for index, call in enumerate(reply.calls):
        base = {"id": f"call_{serial}_{index}", "type": "function"}
        function = {"name": call.name, "arguments": call.arguments}
        message.setdefault("tool_calls", []).append({**base, "function": function})
        parts: list[Json] = [{**base, "function": {**function, "arguments": ""}}]
        parts += [{"function": {"arguments": piece}} for piece in _pieces(call.arguments)]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas
    ]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    chunks.append({"choices": [], "usage": usage})
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    return whole, [f"data: {line}\n\n".encode() for line in [*lines, "[DONE]"]]


def _responses(reply: Reply, model: str, serial: int) -> tuple[Json, list[bytes]]:
    head = {
        "id": f"resp_{serial}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
    }
    events: list[bytes] = []
    output: list[Json] = []

    def emit(kind: str, **data: Any) -> None:
        events.append(_event(f"response.{kind}", sequence_number=len(events), **data))

    def close(item: Json) -> None:
        item["status"] = "completed"
        emit("output_item.done", output_index=len(output), item=item)
        output.append(item)

    emit("created", response={**head, "status": "in_progress", "output": []})
    if reply.text:
        item: Json = {
            "id": f"msg_{serial}",
            "type": "message",
            "role": "assistant",
            "status": "in_progress",
        }
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        place: Json = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        emit("output_item.added", output_index=0, item={**item, "content": []})
        emit("content_part.added", **place, part={**part, "text": ""})
        for piece in _pieces(reply.text):
            emit("output_text.delta", **place, delta=piece)
        emit("output_text.done", **place, text=reply.text)
        emit("content_part.done", **place, part=part)
        close({**item, "content": [part]})
    for index, call in enumerate(reply.calls):
        item = {
            "id": f"fc_{serial}_{index}",
            "type": "function_call",
            "call_id": f"call_{serial}_{index}",
            "name": call.name,
        }
        place = {"item_id": item["id"], "output_index": len(output)}
        emit(
            "output_item.added",
            output_index=len(output),
            item={**item, "arguments": "", "status": "in_progress"},
        )
        for piece in _pieces(call.arguments):
            emit("function_call_arguments.delta", **place, delta=piece)
        emit("function_call_arguments.done", **place, arguments=call.arguments)
        close({**item, "arguments": call.arguments})
    usage: Json = {"input_tokens": TOKENS, "output_tokens": TOKENS, "total_tokens": 2 * TOKENS}
    usage |= {
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    whole = {**head, "status": "completed", "output": output, "usage": usage}
    emit("completed", response=whole)
    return whole, events


ENCODERS = {"chat": _chat, "responses": _responses}
