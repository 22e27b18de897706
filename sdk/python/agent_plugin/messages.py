"""The conversation, as plain JSON, so that keys that providers need pass through untouched.

A message is one of:

- `{"role": "user", "content": [PART]}`
- `{"role": "assistant", "content": [BLOCK]}`
- `{"role": "tool", "call_id", "content": [PART], "is_error"}`

A part is `{"type": "text", "text"}`, `{"type": "image", "media_type", "data"}` or
`{"type": "context", "source", "text"}`. A block is `{"type": "text", "text"}`,
`{"type": "reasoning", "text"}` or `{"type": "tool_call", "id", "name", "input"}`.
"""

import json
import math
from collections.abc import Iterable
from typing import Any

type Message = dict[str, Any]

_BYTES_PER_TOKEN = 3
_FRAME_TOKENS = 10
_IMAGE_TOKENS = 1_500


def note(source: str, text: str) -> Message:
    """A message on the user's side, which is not shown as the user's own."""
    return {"role": "user", "content": [{"type": "context", "source": source, "text": text}]}


def rounds(messages: Iterable[Message]) -> list[list[Message]]:
    """The runs that must stay together: each message, with any results that follow it."""
    groups: list[list[Message]] = []
    for message in messages:
        if groups and message["role"] == "tool":
            groups[-1].append(message)
        else:
            groups.append([message])
    return groups


def tokens(messages: Iterable[Message]) -> int:
    """The size of the messages, as the host counts it against a compaction's budget."""
    return sum(_FRAME_TOKENS + sum(map(_piece, message["content"])) for message in messages)


def _piece(piece: dict[str, Any]) -> int:
    match piece["type"]:
        case "image":
            return _IMAGE_TOKENS
        case "tool_call":
            text = json.dumps(piece["input"], ensure_ascii=False, separators=(",", ":"))
            return _FRAME_TOKENS + _text(text)
        case _:
            return _text(piece.get("text", ""))


def _text(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
