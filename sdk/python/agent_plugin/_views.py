"""Themes and widgets, for the terminal interface."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from wit_world.exports import widgets

from . import _host
from ._registry import Registry, introduce


@dataclass(frozen=True)
class Span:
    """A run of text in one style. `color` is a theme's role, such as `accent`, or a colour."""

    text: str
    _: KW_ONLY
    color: str | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    strikethrough: bool = False


type Line = str | Span | Iterable[str | Span]
type Render = Callable[[], str | Span | Iterable[Line] | None]

THEMES = Registry[None]("theme")
WIDGETS = Registry[Render]("widget")


def theme(
    name: str, description: str, *, colors: Mapping[str, str], logo: Iterable[str] | None = None
) -> None:
    """Adds a theme. `colors` maps roles such as `accent` to `#rrggbb`, or to names like `red`."""
    lines = None if logo is None else _host.texts(logo)
    THEMES.add(name, description, None, colors=dict(colors), logo=lines)


def widget[F: Render](
    slot: Literal["sidebar", "above-prompt", "below-prompt", "status"],
    *,
    name: str | None = None,
    every: float | None = None,
    lazy: bool = False,
) -> Callable[[F], F]:
    """Adds a widget, whose function returns lines: each a text, a `Span` or a list of those.

    No lines hide it. `every` also redraws it on a timer, in seconds, from 0.25. A `lazy` one is
    not drawn until the plugin has run, or has data, in this session.
    """
    if not isinstance(slot, str):
        raise TypeError('a widget needs a slot, as in @widget("status")')

    def add(render: F) -> F:
        interval = None if every is None else round(every * 1000)
        WIDGETS.add(*introduce(render, name), render, slot=slot, intervalMs=interval, lazy=lazy)
        return render

    return add


def render(name: str) -> list[list[widgets.Span]]:
    view = WIDGETS[name]() or []
    if isinstance(view, str):
        view = view.splitlines()
    lines = [view] if isinstance(view, Span) else view
    return [[_span(it) for it in _pieces(line)] for line in lines]


def _pieces(line: Line) -> Iterable[str | Span]:
    return [line] if isinstance(line, str | Span) else line


def _span(piece: str | Span) -> widgets.Span:
    span = piece if isinstance(piece, Span) else Span(piece)
    return widgets.Span(
        text=_host.text(span.text),
        color=None if span.color is None else _host.text(span.color),
        bold=bool(span.bold),
        dim=bool(span.dim),
        italic=bool(span.italic),
        strikethrough=bool(span.strikethrough),
    )
