"""Data that is private to the plugin, and that survives its reloads and upgrades."""

import json
from typing import Any

from wit_world.imports import store as _store

from . import _host


class Store:
    """JSON values by key, up to 1 MB in all."""

    def __init__(self, scope: _store.Scope) -> None:
        self._scope = scope

    def get(self, key: str, default: Any = None) -> Any:
        """A copy of the value, so a change to it lasts only once it is `set`."""
        value = _host.call(_store.get, self._scope, _host.text(key))
        return default if value is None else json.loads(value)

    def set(self, key: str, value: object) -> None:
        """`None` removes the key."""
        _host.call(_store.set, self._scope, _host.text(key), _host.to_json(value))

    def keys(self) -> list[str]:
        """In order."""
        return _host.call(_store.keys, self._scope)


user = Store(_store.Scope.USER)
"""Shared by all of the user's projects."""

project = Store(_store.Scope.PROJECT)
"""For this repository."""

session = Store(_store.Scope.SESSION)
"""Follows the conversation wherever that is resumed."""
