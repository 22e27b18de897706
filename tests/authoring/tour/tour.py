"""Uses all of the SDK that the guide's samples leave out. `tour.go` does the same."""

import enum
import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, NotRequired, TypedDict

from agent_plugin import (
    Image,
    RefusedError,
    command,
    context,
    events,
    exec,
    hook,
    http,
    log,
    messages,
    model,
    session,
    store,
    subagent,
    tool,
    ui,
    workspace,
)


@tool
def crash() -> str:
    """Crash."""
    print("printed wörds")
    log.write("logged words")
    return ["only"][1]  # The crash.


@tool
def dice() -> int:
    """Roll."""
    return random.getrandbits(64)


@tool
def files(path: str) -> str:
    """Write a file and list its folder."""
    try:
        workspace.write(path, "één")
    except RefusedError as error:
        return f"caught {error}"
    return f"{workspace.read(path)} in {workspace.list('out')[0]}"


@tool
def churn() -> int:
    """Read more in all than fits in memory."""
    return sum(len(workspace.read_bytes("large.txt")) for _ in range(100))


@tool
def run(arguments: list[str]) -> str:
    """Run a program."""
    return exec.read(arguments, folder="out", stdin="piped ")


@tool
def stores() -> str:
    """Set and remove keys."""
    store.session.set("a", [1])
    store.session.set("b", 2)
    store.session.set("b", None)
    return f"{' '.join(store.session.keys())} {store.session.get('a')} {store.project.get('a', 0)}"


@tool
def where() -> list[object]:
    """Give the context."""
    ui.progress("looking")
    ui.notify("a notice", "warning")
    places = [context.folder(), context.workspace(), context.branch()]
    state = [context.session_id(), context.model(), context.mode(), context.attended()]
    return [*places, *state, 0 < context.tokens_used() < context.window()]


@tool
def post(url: str) -> str:
    """Send a long body."""
    response = http.post(url, headers={"X-Mark": "sent"}, json="x" * 100_000).success()
    return f"{response.status} {response.headers['x-mark']} {len(response.body)}"


@tool
def consult() -> str:
    """Ask the model."""
    return model.complete("Well?", system="Be brief.")


@tool
def delegate() -> str:
    """Run a subagent."""
    return subagent.run("Look.", system="Be brief.", tools=["read"], role="cheap")


@tool
def picture() -> list[str | Image]:
    """Show a picture."""
    return ["A pixel.", Image(workspace.read_bytes("pixel.png"))]


@command
def size(_: str) -> str:
    """Measure the conversation."""
    history = session.messages()
    return f"{len(history)} {len(messages.rounds(history))} {messages.tokens(history)}"


@command
def steer(_: str) -> None:
    """Control the session."""
    session.set_title("Steered")
    session.set_model("openai:other")
    session.set_tools(["read"])
    session.send_prompt("Sent by the plugin.")


@command
def squeeze(focus: str) -> None:
    """Compact."""
    session.compact(focus)


@command
def anew(_: str) -> None:
    """Start again."""
    session.start_anew()
    session.send_prompt("A fresh start.")


@command
def ask(_: str) -> None:
    """Ask three questions."""
    answers = ui.confirm("Sure?"), ui.select("Which?", ["a", "b"]), ui.input("Who?")
    ui.draft(" ".join(map(str, answers)).lower())


@hook
def session_start(event: events.SessionStart) -> events.Reply:
    return event.reply(context=f"resumed={event.resumed}".lower())


@hook
def user_prompt(event: events.UserPrompt) -> events.Reply:
    return event.reply(text=event.text.replace("teh", "the"))


@hook
def system_prompt(event: events.SystemPrompt) -> events.Reply:
    return event.reply(text=f"{event.text} Be kind.")


@hook
def before_request(event: events.Messages) -> events.Reply:
    return event.reply(messages=[messages.note("tour", "For this request."), *event.messages])


@hook(tools=["write"])
def tool_result(event: events.ToolResult) -> events.Reply:
    return event.reply(output=f"{event.tool} changed {event.changed[0]}")


@hook
def turn_end(event: events.TurnEnd) -> events.Reply | None:
    return event.reply(continue_with="Go on.") if event.text == "Halfway." else None


@hook
def before_compaction(event: events.BeforeCompaction) -> events.Reply:
    return event.reply(block=f"Not a {event.reason} one." if event.focus == "never" else None)


@hook
def after_compaction(event: events.AfterCompaction) -> events.Reply:
    return event.reply(context=f"counted={event.tokens_before > 0}".lower())


@hook
def session_end(_: events.SessionEnd) -> None:
    print("the session ended", end="")


# The rest is Python's alone.


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Box:
    """A box.

    Attributes:
        size: How big
            it is.
    """

    size: Size
    weight: float = 1


class Label(TypedDict):
    text: str
    urgent: NotRequired[bool]


@tool(name="ship")
def ship_boxes(
    from_: Literal["north", "south"],
    boxes: list[Box],
    days: Annotated[int, "How soon.", {"minimum": 1}],
    labels: dict[str, Label] | None = None,
) -> str:
    """Ship boxes.

    Args:
        from_ (str): The depot.

    Nothing comes back.
    """
    return repr((from_, boxes, days, labels))


@tool
def attempt(what: str) -> object:
    """Do something that a snapshot or the bindings make hard."""
    match what:
        case "late import":
            import colorsys

            return colorsys.__name__
        case "library":
            day = datetime.strptime("2001-02-03", "%Y-%m-%d").day
            return [day, Counter("aab").most_common(1), "é".encode("utf-16").decode("utf-16")]
        case "recursion":
            return attempt(what)
        case "wrong type":
            log.write(7)  # type: ignore[arg-type]
        case "surrogate":
            return "a\ud800b"
        case "own file":
            with open("/plugin/plugin.json", encoding="utf-8") as file:
                return file.read()
    raise SystemExit(3)
