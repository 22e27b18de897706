"""Makes up for how a component is built: as a snapshot of an interpreter that has run the top
level of `plugin.py`, and that can read no more modules afterwards.
"""

import contextlib
import importlib
import importlib.machinery
import io
import random
import sys

from . import _host

_CODECS = [
    *["ascii", "cp437", "cp1252", "idna", "latin_1", "punycode"],
    *["raw_unicode_escape", "unicode_escape"],
    *["utf_8_sig", "utf_16", "utf_16_be", "utf_16_le", "utf_32", "utf_32_be", "utf_32_le"],
]
# What everyday functions import only when they are called: `strptime`, `most_common`, `asdict`...
_IMPORTED_LATE = ["_strptime", "copy", "heapq", "unicodedata", "warnings"]


class _NoMoreModules:
    """Takes the place of the finder of files, to say why a module is missing."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        raise ModuleNotFoundError(
            f"`{name}` is not in the component, which holds only the modules that were imported "
            f"during the build. Put `import {name}` at the top of plugin.py, and build again",
            name=name,
        )


def prepare() -> None:
    """Runs during the build."""
    for module in [*_IMPORTED_LATE, *(f"encodings.{codec}" for codec in _CODECS)]:
        importlib.import_module(module)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)


def wake() -> None:
    """Runs before each call, and acts on an instance's first."""
    if _host.is_present:
        return
    _host.is_present = True
    # Every instance starts with the state that the generator had in the build.
    random.seed()
    files = importlib.machinery.PathFinder
    sys.meta_path[:] = [*(it for it in sys.meta_path if it is not files), _NoMoreModules()]


def flush() -> None:
    """Sends a line with no end to the log, since the instance may never run again."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
