"""Where the plugin is running."""

from wit_world.imports import context as _context

from . import _host


def folder() -> str:
    """The current directory, as an absolute path."""
    return _host.call(_context.folder)


def workspace() -> str:
    """The workspace's root, as an absolute path."""
    return _host.call(_context.workspace)


def branch() -> str | None:
    """The git branch, if one is checked out."""
    return _host.call(_context.branch)


def session_id() -> str:
    """As `agent --session` takes it."""
    return _host.call(_context.session_id)


def model() -> str | None:
    """`provider:model`, if one is configured."""
    return _host.call(_context.model)


def mode() -> str:
    """The permission mode, such as `ask`, `edit` or `plan`."""
    return _host.call(_context.mode)


def tokens_used() -> int:
    """About how many tokens the next request would have."""
    return _host.call(_context.tokens_used)


def window() -> int:
    """How many tokens the model's window holds."""
    return _host.call(_context.window)


def attended() -> bool:
    """Whether a person is there to see widgets and answer questions."""
    return _host.call(_context.attended)
