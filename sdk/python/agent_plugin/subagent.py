"""Nested agents. It takes `"agent"`, with the names of the tools that they may call."""

import json
from collections.abc import Sequence
from typing import Literal

from wit_world.imports import subagent as _subagent

from . import _host


def run(
    task: str,
    *,
    system: str = "",
    tools: Sequence[str] | None = None,
    role: Literal["cheap", "medium", "high"] | None = None,
) -> str:
    """Runs a task with an empty history, and gives the answer. `tools` narrows the manifest's."""
    options = {"system": system, "tools": None if tools is None else list(tools), "role": role}
    return _host.call(_subagent.run, _host.text(task), json.dumps(options))
