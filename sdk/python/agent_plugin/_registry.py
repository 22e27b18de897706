"""The things that a plugin adds, by kind."""

import inspect
from collections.abc import Callable

from wit_world.imports.agent_plugin_types import Entry

from . import _docstring, _host
from ._errors import Error


class Registry[T]:
    """The things of one kind, each with what the host is told of it."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._items: dict[str, T] = {}
        self.entries: list[Entry] = []

    def add(self, name: str, description: str, item: T, **details: object) -> None:
        if name in self._items:
            raise ValueError(f"this plugin already has the {self._kind} `{name}`")
        self._items[name] = item
        given = {key: value for key, value in details.items() if value is not None}
        self.entries.append(Entry(_host.text(name), _host.text(description), _host.to_json(given)))

    def __getitem__(self, name: str) -> T:
        if name not in self._items:
            raise Error(f"this plugin has no {self._kind} `{name}`")
        return self._items[name]


def introduce(function: Callable[..., object], name: str | None = None) -> tuple[str, str]:
    """The name and the description of a decorated function."""
    if not callable(function):
        raise TypeError(f"a decorator takes its options by keyword, such as name={function!r}")
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"`{function.__name__}` cannot be async, since calls to the host block")
    description, _ = _docstring.parse(function)
    return name or function.__name__, description
