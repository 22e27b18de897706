"""Slash commands that the user can run."""

from collections.abc import Callable, Iterable
from typing import overload

from . import _host
from ._registry import Registry, introduce

type Run = Callable[[str], str | None]
type Complete = Callable[[str], Iterable[str]]


class Command:
    """What `@command` makes of a function. It can still be called."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._complete: Complete = lambda _: []

    def __call__(self, arguments: str) -> str:
        reply = self._run(arguments)
        return "" if reply is None else _host.text(reply)

    def completer[F: Complete](self, function: F) -> F:
        """Decorates a function from what the user has typed to whole argument strings."""
        self._complete = function
        return function


COMMANDS = Registry[Command]("command")


@overload
def command(function: Run, /) -> Command: ...
@overload
def command(*, name: str | None = None, key: str | None = None) -> Callable[[Run], Command]: ...
def command(
    function: Run | None = None, /, *, name: str | None = None, key: str | None = None
) -> object:
    """Adds a command, from its arguments to text that only the user sees.

    `key`, such as `alt+t`, also runs it.
    """

    def add(run: Run) -> Command:
        made = Command(run)
        COMMANDS.add(*introduce(run, name), made, key=key)
        return made

    return add if function is None else add(function)


def complete(name: str, typed: str) -> list[str]:
    return _host.texts(COMMANDS[name]._complete(typed))
