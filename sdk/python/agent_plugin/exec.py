"""Runs the programs that the manifest's `exec` names. There is no shell."""

from collections.abc import Iterable
from dataclasses import dataclass

from wit_world.imports import exec as _exec

from . import _host
from ._errors import FailedError


@dataclass(frozen=True)
class Output:
    """A program's exit status, or 128 plus the signal that ended it, and the first 4 MB of each
    of its outputs.
    """

    code: int
    stdout: bytes
    stderr: bytes


def run(
    arguments: Iterable[str], *, folder: _host.Path | None = None, stdin: str | bytes = b""
) -> Output:
    """Waits for a program to end. A status other than 0 is no error here."""
    start = None if folder is None else _host.path(folder)
    output = _host.call(_exec.run, _host.texts(arguments), start, _host.data(stdin))
    return Output(output.code, output.stdout, output.stderr)


def read(
    arguments: Iterable[str], *, folder: _host.Path | None = None, stdin: str | bytes = b""
) -> str:
    """What a program prints. A status other than 0 raises `FailedError` with its message."""
    words = _host.texts(arguments)
    output = run(words, folder=folder, stdin=stdin)
    if output.code != 0:
        message = output.stderr.decode(errors="replace").strip()
        raise FailedError(f"{words[0]} exited with status {output.code}: {message}")
    return output.stdout.decode(errors="replace")
