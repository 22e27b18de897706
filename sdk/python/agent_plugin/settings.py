"""The plugin's own settings."""

import json
from typing import Any

from wit_world.imports import settings as _settings

from . import _host


def get() -> dict[str, Any]:
    """The manifest's `settings`, with the user's values over them."""
    values: dict[str, Any] = json.loads(_host.call(_settings.get))
    return values
