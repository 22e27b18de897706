"""Write plugins for `agent` in Python.

A plugin's `plugin.py` adds things with `tool`, `command`, `hook`, `theme`, `widget`, `compaction`
and `provider`. Their functions can always use `context`, `log`, `settings`, `store` and `ui`. The
manifest must ask for `exec`, `http`, `model`, `session`, `subagent` and `workspace`.
"""

from . import (
    context,
    events,
    exec,
    http,
    log,
    messages,
    model,
    session,
    settings,
    store,
    subagent,
    ui,
    workspace,
)
from ._commands import Command, command
from ._compaction import CompactionRequest, compaction
from ._errors import Error, FailedError, RefusedError, TooLargeError
from ._hooks import hook
from ._providers import Piece, ProviderRequest, provider
from ._tools import Image, tool
from ._views import Span, theme, widget

__all__ = [
    "Command",
    "CompactionRequest",
    "Error",
    "FailedError",
    "Image",
    "Piece",
    "ProviderRequest",
    "RefusedError",
    "Span",
    "TooLargeError",
    "command",
    "compaction",
    "context",
    "events",
    "exec",
    "hook",
    "http",
    "log",
    "messages",
    "model",
    "provider",
    "session",
    "settings",
    "store",
    "subagent",
    "theme",
    "tool",
    "ui",
    "widget",
    "workspace",
]
