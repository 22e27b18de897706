"""Tools that the model can call."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import overload

from wit_world.exports.tools import Part

from . import _host, _schema
from ._registry import Registry, introduce

TOOLS = Registry[Callable[[str], list[Part]]]("tool")


@dataclass(frozen=True)
class Image:
    """A PNG, JPEG, GIF or WebP picture of up to 3.75 MB, for a tool to return."""

    data: bytes
    media_type: str = "image/png"


@overload
def tool[F: Callable[..., object]](function: F, /) -> F: ...
@overload
def tool[F: Callable[..., object]](*, name: str | None = None) -> Callable[[F], F]: ...
def tool(function: Callable[..., object] | None = None, /, *, name: str | None = None) -> object:
    """Adds a tool. Its schema comes from the type hints, and from `Args:` in the docstring.

    It returns text, an `Image`, or a list with images and texts. Anything else is sent as JSON.
    """

    def add(run: Callable[..., object]) -> Callable[..., object]:
        own_name, description = introduce(run, name)
        shape = _schema.of_fields(run)

        def call(arguments: str) -> list[Part]:
            return _parts(run(**shape.convert(json.loads(arguments))))

        TOOLS.add(own_name, description, call, parameters=shape.schema)
        return run

    return add if function is None else add(function)


def _parts(result: object) -> list[Part]:
    match result:
        case None:
            return []
        case Image():
            return [Part(_host.text(result.media_type), _host.data(result.data))]
        case list() | tuple() if any(isinstance(item, Image) for item in result):
            return [part for item in result for part in _parts(item)]
        case _:
            text = result if isinstance(result, str) else _host.to_json(result)
            return [Part("text/plain", _host.data(text))]
