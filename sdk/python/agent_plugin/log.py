"""The plugin's log, which `agent plugin logs` shows. `print` goes there too."""

from wit_world.imports import log as _log

from . import _host


def write(line: str) -> None:
    """Of one call's log and output, the last 16 KB are kept."""
    _host.call(_log.write, _host.text(line))
