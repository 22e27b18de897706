"""Races terminal coding agents against one scripted model, on Linux.

    export PEERS_DIR=~/.cache/peers
    tests/race/install-peers
    AGENT_BIN=target/release/agent python3 tests/race

It needs Python 3.11, git, unshare and ip, and an idle machine. The race runs in a network namespace
that has only loopback. Each agent gets a clean environment, and a scratch home and repository.
Agents take turns, run by run, and the tables show medians. CPU and memory cover every process that
an agent starts. A run that fails is marked "!" and explained, and the exit status is then 1.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from contenders import CONTENDERS, Contender
from goals import verdicts
from headless import install_size, one_reply, tool_rounds
from processes import isolate
from results import Result, table
from rig import Failed, Rig, Sample
from terminal import tui


def parse() -> tuple[argparse.Namespace, list[Contender]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = ",".join(contender.name for contender in CONTENDERS)
    add = parser.add_argument
    add("--only", type=lambda text: text.split(","), help=f"some of {names}")
    add("--runs", type=int, default=7, help="runs of one reply")
    add("--rounds", type=int, nargs="*", default=[50, 500], help="lengths of the tool loops")
    add("--round-runs", type=int, default=3, help="runs of each tool loop")
    add("--tui-runs", type=int, default=3, help="runs of the interface")
    add("--timeout", type=float, default=120, help="seconds for any one run")
    add("--json", type=Path, help="write every sample to this file")
    options = parser.parse_args()
    installed = [it for it in CONTENDERS if Path(it.program[0]).is_file()]
    chosen = [it for it in installed if not options.only or it.name in options.only]
    if missing := set(options.only or ()) - {it.name for it in chosen}:
        parser.error(f"unknown or not installed: {', '.join(sorted(missing))}")
    if not chosen:
        parser.error("nothing to measure: set PEERS_DIR or AGENT_BIN")
    return options, chosen


def heats(options: argparse.Namespace) -> Iterator[tuple[str, int, Callable[[Rig], Sample]]]:
    """Each kind of run, how often it is repeated, and how one is measured."""
    yield "first_run", 1, partial(one_reply, timeout=options.timeout)
    yield "one_reply", options.runs, partial(one_reply, timeout=options.timeout)
    yield "tui", options.tui_runs, partial(tui, timeout=min(options.timeout, 30))
    for count in options.rounds:
        for tool in ("read", "shell"):
            measure = partial(tool_rounds, tool=tool, count=count, timeout=options.timeout)
            yield f"{tool}_{count}", options.round_runs, measure


def run(rig: Rig, kind: str, measure: Callable[[Rig], Sample], result: Result) -> None:
    print(kind, rig.contender.name, file=sys.stderr, flush=True)
    try:
        sample: Sample | None = measure(rig)
    except Failed as error:
        sample, result.errors[kind] = error.sample, str(error)
    if sample:
        result.samples.setdefault(kind, []).append(sample | {"load": os.getloadavg()[0]})


def main() -> int:
    options, contenders = parse()
    isolate()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = {it.name: Result({"install": [install_size(it)]}) for it in contenders}
    with tempfile.TemporaryDirectory(prefix="race-") as root:
        rigs = [Rig(contender, Path(root)) for contender in contenders]
        for kind, runs, measure in heats(options):
            for rig in rigs * runs:
                run(rig, kind, measure, results[rig.contender.name])
                if options.json:
                    options.json.write_text(json.dumps(results, indent=1, default=asdict))
    print(table(results, options.rounds), verdicts(results), sep="\n\n")
    return int(any(result.errors for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
