"""Ways to shorten a conversation."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import overload

from . import _host, _schema
from ._registry import Registry, introduce
from .messages import Message


@dataclass(frozen=True)
class CompactionRequest:
    """What a strategy is asked to do."""

    messages: list[Message]
    keep_from: int
    """From where the user wants messages kept. It never parts a call from its result."""
    budget: int
    """How many `messages.tokens` the result should have at most."""
    window: int
    """How many tokens one request to the model can have."""
    reason: str
    """`threshold`, `overflow` or `manual`."""
    focus: str = ""
    """What the user asked to keep in mind."""


type Strategy = Callable[[CompactionRequest], list[Message]]

STRATEGIES = Registry[Callable[[str], str]]("compaction strategy")


@overload
def compaction[F: Strategy](function: F, /) -> F: ...
@overload
def compaction[F: Strategy](*, name: str | None = None) -> Callable[[F], F]: ...
def compaction(function: Strategy | None = None, /, *, name: str | None = None) -> object:
    """Adds a strategy, which returns the messages to go on with.

    They must start with a user's message, and keep each call with its result.
    """
    fields = _schema.of_fields(CompactionRequest)

    def add(strategy: Strategy) -> Strategy:
        def compact(request: str) -> str:
            asked = CompactionRequest(**fields.convert(json.loads(request)))
            return _host.to_json(strategy(asked))

        STRATEGIES.add(*introduce(strategy, name), compact)
        return strategy

    return add if function is None else add(function)
