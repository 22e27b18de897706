"""Speaks to the user. A question raises `RefusedError` when nobody is there to answer."""

from collections.abc import Iterable
from typing import Literal

from wit_world.imports import ui as _ui

from . import _host


def notify(text: str, level: Literal["info", "warning", "error"] = "info") -> None:
    """Shows a notice."""
    _host.call(_ui.notify, _ui.Level[level.upper()], _host.text(text))


def progress(text: str) -> None:
    """In a tool, shows how far it has come, in place of the last such text."""
    _host.call(_ui.progress, _host.text(text))


def confirm(question: str) -> bool:
    """Asks for a yes or a no."""
    return _host.call(_ui.confirm, _host.text(question))


def select(question: str, options: Iterable[str]) -> int | None:
    """The index of the chosen option, or `None` if the user declined."""
    return _host.call(_ui.select, _host.text(question), _host.texts(options))


def input(question: str) -> str | None:
    """A line of text, or `None` if the user declined."""
    return _host.call(_ui.input, _host.text(question))


def draft(text: str) -> None:
    """In a command, puts text in the prompt for the user to edit and send."""
    _host.call(_ui.draft, _host.text(text))
