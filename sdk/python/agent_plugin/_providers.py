"""Providers of models."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, overload

from wit_world.imports import reply

from . import _host
from ._registry import Registry, introduce
from .messages import Message


@dataclass(frozen=True)
class ProviderRequest:
    """What a provider is asked for."""

    model: str
    """The id, without the provider's name."""
    system: str
    messages: list[Message]
    tools: list[dict[str, Any]]
    """Each has a `name`, a `description` and `parameters`."""
    max_output_tokens: int | None = None
    effort: str | None = None


type Piece = str | Mapping[str, Any]
"""Text, or one of the objects that the interface `reply` in the WIT describes."""
type Provider = Callable[[ProviderRequest], Iterable[Piece]]

PROVIDERS = Registry[Callable[[str], None]]("provider")
_KEYS = {field.name for field in fields(ProviderRequest)}


@overload
def provider[F: Provider](function: F, /) -> F: ...
@overload
def provider[F: Provider](
    *,
    name: str | None = None,
    context_window: int | None = None,
    images: bool | None = None,
    models: Mapping[str, Mapping[str, Any]] | None = None,
) -> Callable[[F], F]: ...
def provider(
    function: Provider | None = None,
    /,
    *,
    name: str | None = None,
    context_window: int | None = None,
    images: bool | None = None,
    models: Mapping[str, Mapping[str, Any]] | None = None,
) -> object:
    """Adds a provider: a generator that yields the pieces of one reply.

    The manifest lists its name under `providers`. `models` has those that lists offer, by id.
    """

    def add(generate: Provider) -> Provider:
        def complete(request: str) -> None:
            given = {key: value for key, value in json.loads(request).items() if key in _KEYS}
            pieces = generate(ProviderRequest(**given))
            for piece in [pieces] if isinstance(pieces, str) else pieces:
                whole = {"type": "text", "text": piece} if isinstance(piece, str) else piece
                _host.call(reply.send, _host.to_json(whole))

        PROVIDERS.add(
            *introduce(generate, name),
            complete,
            contextWindow=context_window,
            images=images,
            models=models,
        )
        return generate

    return add if function is None else add(function)
