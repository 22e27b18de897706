"""What every call to the host goes through.

The bindings trap on a value of the wrong type, so each value is checked here first.
"""

import json
import os
from collections.abc import Callable, Iterable

from componentize_py_types import Err
from wit_world.imports import agent_plugin_types as types

from ._errors import Error, FailedError, RefusedError, TooLargeError

type Path = str | os.PathLike[str]

# False while the build runs the plugin's top level.
is_present = False


def require() -> None:
    if not is_present:
        raise RuntimeError(
            "a module's top level runs during the build, when there is no host. "
            "Move this call into a tool, command, hook or widget"
        )


def call[*Arguments, T](function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    require()
    try:
        return function(*arguments)
    except Err as failure:
        raise _error(failure.value) from None


def _error(error: types.Error) -> Error:
    match error:
        case types.Error_Refused(why):
            return RefusedError(why)
        case types.Error_TooLarge(why):
            return TooLargeError(why)
        case _:
            return FailedError(error.value)


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a str, not {type(value).__name__}")
    # A lone surrogate has no UTF-8 form.
    return value.encode(errors="replace").decode()


def texts(values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise TypeError("expected a list of str, not one str")
    return [text(value) for value in values]


def path(value: Path) -> str:
    return text(os.fspath(value))


def data(value: str | bytes) -> bytes:
    return text(value).encode() if isinstance(value, str) else bytes(memoryview(value))


def to_json(value: object) -> str:
    return text(json.dumps(value, ensure_ascii=False, allow_nan=False))
