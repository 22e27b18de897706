"""What a hook can take, and how it can reply.

In a reply, an argument that is named after a field replaces it, also for later hooks. `context`
is text for the model. `block` and `ask` give a reason.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from .messages import Message


class Reply:
    """What an event's `reply` makes, for the hook to return."""

    def __init__(self, **changes: object) -> None:
        self.changes = {key: value for key, value in changes.items() if value is not None}


class Event:
    """Something that happens in a session."""

    NAME: ClassVar[str]
    """As the manifest's `hooks` has it."""


@dataclass(frozen=True)
class SessionStart(Event):
    """A session begins, or is resumed."""

    NAME = "session_start"
    resumed: bool

    def reply(self, *, context: str | None = None) -> Reply:
        return Reply(context=context)


@dataclass(frozen=True)
class SessionEnd(Event):
    """A session ends."""

    NAME = "session_end"


@dataclass(frozen=True)
class UserPrompt(Event):
    """The user has sent a prompt."""

    NAME = "user_prompt"
    text: str

    def reply(
        self, *, text: str | None = None, context: str | None = None, block: str | None = None
    ) -> Reply:
        return Reply(text=text, context=context, block=block)


@dataclass(frozen=True)
class SystemPrompt(Event):
    """The system prompt is about to be used."""

    NAME = "system_prompt"
    text: str

    def reply(self, *, text: str | None = None) -> Reply:
        return Reply(text=text)


@dataclass(frozen=True)
class Messages(Event):
    """A request is about to be sent. A reply changes that request, and not the history."""

    NAME = "messages"
    messages: list[Message]

    def reply(self, *, messages: list[Message] | None = None) -> Reply:
        return Reply(messages=messages)


@dataclass(frozen=True)
class ToolCall(Event):
    """A tool is about to run. If the hook fails, the call is blocked."""

    NAME = "tool_call"
    tool: str
    input: dict[str, Any]
    final: bool = False
    """Whether this is the second look at a rewritten call, which cannot be rewritten again."""

    def reply(
        self,
        *,
        block: str | None = None,
        ask: str | None = None,
        input: dict[str, Any] | None = None,
    ) -> Reply:
        """`input` takes `tool_call:rewrite` in the manifest."""
        return Reply(block=block, ask=ask, input=input)


@dataclass(frozen=True)
class ToolResult(Event):
    """A tool has run."""

    NAME = "tool_result"
    tool: str
    input: dict[str, Any]
    output: str
    is_error: bool
    changed: list[str]
    """The files that `write` or `edit` changed, from the current directory."""

    def reply(self, *, output: str | None = None, is_error: bool | None = None) -> Reply:
        return Reply(output=output, is_error=is_error)


@dataclass(frozen=True)
class TurnEnd(Event):
    """The model has finished."""

    NAME = "turn_end"
    text: str
    stop_reason: str

    def reply(self, *, continue_with: str | None = None) -> Reply:
        """`continue_with` is a message that makes the model go on."""
        return Reply(**{"continue": continue_with})


@dataclass(frozen=True)
class BeforeCompaction(Event):
    """The conversation is about to be shortened."""

    NAME = "before_compaction"
    reason: str
    focus: str
    tokens: int

    def reply(self, *, focus: str | None = None, block: str | None = None) -> Reply:
        return Reply(focus=focus, block=block)


@dataclass(frozen=True)
class AfterCompaction(Event):
    """The conversation has been shortened."""

    NAME = "after_compaction"
    tokens_before: int
    tokens_after: int

    def reply(self, *, context: str | None = None) -> Reply:
        return Reply(context=context)
