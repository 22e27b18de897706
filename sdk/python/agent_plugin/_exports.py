"""The module that componentize-py wraps. It loads `plugin.py`, and answers the host's calls."""

import builtins
import importlib
import os.path
import sys
import traceback
from collections.abc import Callable

from componentize_py_types import Err
from wit_world.exports.tools import Part
from wit_world.exports.widgets import Span
from wit_world.imports.agent_plugin_types import Entry

from . import _commands, _host, _snapshot, _views
from ._compaction import STRATEGIES
from ._errors import Error
from ._hooks import HOOKS
from ._providers import PROVIDERS
from ._tools import TOOLS

_LOGGED_FRAMES = 20

_snapshot.prepare()
_FOLDER = os.path.dirname(importlib.import_module("plugin").__file__ or "") + "/"


def _answer[T](work: Callable[[], T]) -> T:
    """Turns any exception into an error. One that got past here would trap the instance."""
    _snapshot.wake()
    try:
        return work()
    except Error as error:
        message = str(error)
    except BaseException as error:
        message = _report(error)
    finally:
        _snapshot.flush()
    raise Err(_host.text(message))


def _report(error: BaseException) -> str:
    """Logs the traceback, and returns the error with the last place in the plugin's own code."""
    message = f"{type(error).__name__}: {error}"
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    # The module's own formatter would look for source files, and import more modules.
    print("Traceback (most recent call last):", file=sys.stderr)
    for code, line in frames[-_LOGGED_FRAMES:]:
        path = code.co_filename.removeprefix(_FOLDER)
        print(f"  {path}:{line} in {code.co_name}", file=sys.stderr)
    print(message, file=sys.stderr)
    for code, line in reversed(frames):
        if code.co_filename.startswith(_FOLDER):
            return f"{code.co_filename.removeprefix(_FOLDER)}:{line}: {message}"
    return message


class Tools:
    def list(self) -> builtins.list[Entry]:
        return TOOLS.entries

    def call(self, name: str, input: str) -> builtins.list[Part]:
        return _answer(lambda: TOOLS[name](input))


class Commands:
    def list(self) -> builtins.list[Entry]:
        return _commands.COMMANDS.entries

    def run(self, name: str, arguments: str) -> str:
        return _answer(lambda: _commands.COMMANDS[name](arguments))

    def complete(self, name: str, typed: str) -> builtins.list[str]:
        try:
            return _answer(lambda: _commands.complete(name, typed))
        except Err as failure:
            print(f"cannot complete /{name}: {failure.value}", file=sys.stderr)
            return []


class Hooks:
    def list(self) -> builtins.list[Entry]:
        return HOOKS.entries

    def handle(self, event: str, payload: str) -> str:
        return _answer(lambda: HOOKS[event](payload))


class Themes:
    def list(self) -> builtins.list[Entry]:
        return _views.THEMES.entries


class Widgets:
    def list(self) -> builtins.list[Entry]:
        return _views.WIDGETS.entries

    def render(self, name: str) -> builtins.list[builtins.list[Span]]:
        return _answer(lambda: _views.render(name))


class Compaction:
    def list(self) -> builtins.list[Entry]:
        return STRATEGIES.entries

    def compact(self, name: str, request: str) -> str:
        return _answer(lambda: STRATEGIES[name](request))


class Providers:
    def list(self) -> builtins.list[Entry]:
        return PROVIDERS.entries

    def complete(self, name: str, request: str) -> None:
        _answer(lambda: PROVIDERS[name](request))
