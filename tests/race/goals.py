"""The goals for speed, and how a race's results stand to each."""

from dataclasses import dataclass

from results import Result, markdown

OURS = "agent"


@dataclass(frozen=True)
class Goal:
    label: str
    kind: str
    figure: str
    divisor: int  # ours must be at most the best rival's figure divided by this
    rivals: str = ""  # how their names start


GOALS = [
    Goal("Start to first request, ms", "one_reply", "first_request_ms", 10, "codex"),
    Goal("The same in a new home, ms", "first_run", "first_request_ms", 10, "codex"),
    Goal("A `read` round, over 50, ms", "read_50", "median_ms", 7),
    Goal("A `read` round, in the last tenth of 500, ms", "read_500", "last_tenth_ms", 7),
    Goal("A `bash` round, over 50, ms", "shell_50", "median_ms", 2),
    Goal("A `bash` round, over 500, ms", "shell_500", "median_ms", 2),
    Goal("Peak memory for one reply, MB", "one_reply", "rss_mb", 2),
    Goal("First key drawn, ms", "tui", "usable_ms", 2, "codex"),
    Goal("Installed size, MB", "install", "mb", 1),
]


def _verdict(is_met: bool, ours: Result, kind: str) -> str:
    if kind in ours.errors:
        return "missed: a run failed"
    return "met" if is_met else "missed"


def _row(goal: Goal, results: dict[str, Result]) -> list[str]:
    figures = {
        name: medians[goal.figure]
        for name, result in results.items()
        if (medians := result.medians(goal.kind))
    }
    rivals = [name for name in figures if name.startswith(goal.rivals) and not _is_ours(name)]
    limit = f"{1 / goal.divisor:.3f}"
    if OURS not in figures or not rivals:
        return [goal.label, "-", "-", "-", limit, "not measured"]
    best = min(rivals, key=figures.__getitem__)
    ours, theirs = figures[OURS], figures[best]
    verdict = _verdict(ours * goal.divisor <= theirs, results[OURS], goal.kind)
    ratio = f"{ours / theirs:.3f}"
    return [goal.label, f"{ours:.2f}", f"{theirs:.2f} ({best})", ratio, limit, verdict]


def _is_ours(name: str) -> bool:
    return name in (OURS, f"{OURS}-sandbox")


def _idle_row(ours: Result) -> list[str]:
    label, idle = "Idle CPU, %", ours.medians("tui").get("idle_cpu_pct")
    if idle is None:
        return [label, "-", "-", "-", "0", "not measured"]
    return [label, f"{idle:.2f}", "-", "-", "0", _verdict(idle == 0, ours, "tui")]


def verdicts(results: dict[str, Result]) -> str:
    rows = [_row(goal, results) for goal in GOALS]
    rows.append(_idle_row(results.get(OURS, Result())))
    return markdown(["Goal", OURS, "Best rival", "Ratio", "At most", ""], rows)
