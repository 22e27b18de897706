"""Hooks into the agent's work."""

import inspect
import json
import typing
from collections.abc import Callable, Iterable
from typing import Any, overload

from . import _host, _schema
from ._registry import Registry, introduce
from .events import Event, Reply

type Handler = Callable[[Any], Reply | None]

HOOKS = Registry[Callable[[str], str]]("hook")


@overload
def hook[F: Handler](function: F, /) -> F: ...
@overload
def hook[F: Handler](*, tools: Iterable[str] | None = None) -> Callable[[F], F]: ...
def hook(function: Handler | None = None, /, *, tools: Iterable[str] | None = None) -> object:
    """Adds a hook for the event, from `events`, that is the type of the function's parameter.

    The manifest must list the event too. `tools` limits a tool hook to these names, with `*`.
    The function returns `event.reply(...)`, or `None` to change nothing.
    """

    def add(handler: Handler) -> Handler:
        _, description = introduce(handler)
        event = _event_of(handler)
        fields = _schema.of_fields(event)

        def handle(payload: str) -> str:
            reply = handler(event(**fields.convert(json.loads(payload))))
            if not isinstance(reply, Reply | None):
                raise TypeError(f"`{handler.__name__}` must return event.reply(...) or None")
            return _host.to_json(reply.changes if reply else {})

        watched = None if tools is None else _host.texts(tools)
        HOOKS.add(event.NAME, description, handle, tools=watched)
        return handler

    return add if function is None else add(function)


def _event_of(handler: Handler) -> type[Event]:
    hints = typing.get_type_hints(handler)
    match [hints.get(name) for name in inspect.signature(handler).parameters]:
        case [type() as event] if issubclass(event, Event) and event is not Event:
            return event
        case _:
            raise TypeError(
                f"`{handler.__name__}` must have one parameter, whose type is an event, "
                "such as `call: events.ToolCall`"
            )
