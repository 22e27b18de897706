"""What was measured, and the table of its medians."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rig import Sample


@dataclass
class Result:
    """One contender's samples and failures, by the kind of run."""

    samples: dict[str, list[Sample]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def medians(self, kind: str) -> Sample:
        samples = self.samples.get(kind, [])
        names = samples[0] if samples else {}
        return {name: statistics.median(sample[name] for sample in samples) for name in names}


def markdown(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def _rows(rounds: Sequence[int]) -> Iterator[tuple[str, str, str]]:
    """Each row's label, kind of run and format."""
    yield "Start to first request, ms", "one_reply", "{first_request_ms:.1f}"
    yield "The same in a new home (one run), ms", "first_run", "{first_request_ms:.1f}"
    yield "One reply: wall / CPU, ms", "one_reply", "{wall_ms:.0f} / {cpu_ms:.0f}"
    yield "One reply: peak RSS, MB", "one_reply", "{rss_mb:.0f}"
    times = "{median_ms:.2f} ({first_tenth_ms:.2f}, {last_tenth_ms:.2f})"
    totals = "{rounds:.0f}, {cpu_ms:.0f}, {rss_mb:.0f}"
    for tool in ("read", "shell"):
        for count in rounds:
            yield f"{tool} x{count}: ms a round (first, last tenth)", f"{tool}_{count}", times
            yield f"{tool} x{count}: rounds done, CPU ms, RSS MB", f"{tool}_{count}", totals
    sizes = "{system_bytes:.0f} + {tools_bytes:.0f} ({tools:.0f})"
    yield "System + tool schemas, bytes (tools)", "one_reply", sizes
    yield "Install without runtime, MB", "install", "{mb:.1f}"
    yield "TUI: first typed key drawn, ms", "tui", "{usable_ms:.0f}"
    yield "TUI: idle CPU, % of a core", "tui", "{idle_cpu_pct:.1f}"
    yield "TUI: idle RSS, MB", "tui", "{rss_mb:.0f}"


def _cell(result: Result, kind: str, form: str) -> str:
    if medians := result.medians(kind):
        return form.format(**medians) + (" !" if kind in result.errors else "")
    return "failed" if kind in result.errors else "-"


def table(results: dict[str, Result], rounds: Sequence[int]) -> str:
    rows = [
        [label, *(_cell(result, kind, form) for result in results.values())]
        for label, kind, form in _rows(rounds)
    ]
    measured = [row for row in rows if set(row[1:]) != {"-"}]
    notes = [
        f"- {name}, {kind}: {why}"
        for name, result in results.items()
        for kind, why in result.errors.items()
    ]
    return "\n".join([markdown(["", *results], measured), "", *notes]).rstrip()
