"""The conformance plugin, in Python."""

from agent_plugin import Error, command, events, hook, settings, store, tool, workspace


@tool
def greet(name: str) -> str:
    """Greet someone."""
    return f"{settings.get()['greeting']}, {name}!"


@tool
def fail(message: str) -> str:
    """Fail with a message."""
    raise Error(message)


@tool
def copy(from_: str, to: str) -> str:
    """Copy a file."""
    workspace.write(to, workspace.read_bytes(from_))
    return "Copied."


@tool
def count() -> int:
    """Count the calls."""
    total = store.project.get("count", 0) + 1
    store.project.set("count", total)
    return total


@command
def hello(arguments: str) -> str:
    """Say hello."""
    return f"Hello, {arguments}"


@hook(tools=["bash"])
def no_force(call: events.ToolCall) -> events.Reply | None:
    if "--force" in call.input["command"]:
        return call.reply(block="No force pushes.")
    return None
