"""The user's files, as far as the manifest's `read` and `write` globs reach."""

import builtins

from wit_world.imports import workspace as _workspace

from . import _host
from ._errors import FailedError


def read(path: _host.Path) -> str:
    """The whole of a UTF-8 file, with its line ends as they are."""
    try:
        return read_bytes(path).decode()
    except UnicodeDecodeError:
        raise FailedError(f"{path} is not UTF-8 text") from None


def read_bytes(path: _host.Path) -> bytes:
    """The whole of a file of up to 16 MB."""
    return _host.call(_workspace.read, _host.path(path))


def write(path: _host.Path, content: str | bytes) -> None:
    """Creates or replaces a file in one step, and any folders above it."""
    _host.call(_workspace.write, _host.path(path), _host.data(content))


def list(folder: _host.Path = ".") -> builtins.list[str]:
    """The names in a folder, in order, with `/` after those of folders."""
    return _host.call(_workspace.list, _host.path(folder))
