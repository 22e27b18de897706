"""The conversation. `messages` takes `"session": "read"`, and the rest `"session": "control"`."""

import json
from collections.abc import Iterable

from wit_world.imports import session as _session

from . import _host
from .messages import Message


def messages() -> list[Message]:
    """What the model would be sent now."""
    conversation: list[Message] = json.loads(_host.call(_session.messages))
    return conversation


def send_prompt(text: str) -> None:
    """Starts a turn, after any that is running."""
    _host.call(_session.send_prompt, _host.text(text))


def set_model(model: str) -> None:
    """Switches this session to `provider:model`."""
    _host.call(_session.set_model, _host.text(model))


def set_tools(names: Iterable[str] | None) -> None:
    """Offers the model only these tools; or, given `None`, all of them again."""
    _host.call(_session.set_tools, None if names is None else _host.texts(names))


def set_title(title: str) -> None:
    """Names the session in lists."""
    _host.call(_session.set_title, _host.text(title))


def compact(focus: str = "") -> None:
    """Compacts the conversation, after any turn that is running."""
    _host.call(_session.compact, _host.text(focus))


def start_anew() -> None:
    """Leaves this session for a new one, after any turn that is running."""
    _host.call(_session.start_anew)
