"""Single completions from the session's model, with no tools. It takes `"model": true`."""

from wit_world.imports import model as _model

from . import _host


def complete(prompt: str, *, system: str = "") -> str:
    """The reply's text. It raises `TooLargeError` if the request does not fit the window."""
    return _host.call(_model.complete, _host.text(system), _host.text(prompt))
