"""Rewrites host/cli/hot_code.txt, the functions that the linker keeps together.

    cargo rustc --release --package agent-cli --bin agent -- -C strip=none
    AGENT_BIN=target/release/agent python3 tests/race/hot_code.py

It needs valgrind, and a release binary that still has its symbols.
"""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from contenders import CONTENDERS
from headless import one_reply, tool_rounds
from rig import Rig

LIST = Path(__file__).parents[2] / "host/cli/hot_code.txt"
# A name is cut short so that it also stands for its neighbours, and outlasts most changes.
PREFIX_LENGTH = 32
HASH = re.compile(r"17h[0-9a-f]{16}E.*")
TIMEOUT = 300
CALLGRIND = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]


def prefix(name: str) -> str:
    # The standard library's own names start with what differs between toolchains.
    return "_R" if name.startswith("_R") else HASH.sub("", name)[:PREFIX_LENGTH]


def called(profile: Path, binary: Path) -> set[str]:
    """The prefixes of the binary's functions that ran."""
    names, is_ours = set(), False
    for line in profile.read_text().splitlines():
        if line.startswith("ob="):
            # Valgrind knows no file for the section that an earlier list has made.
            is_ours = line.removeprefix("ob=") in (str(binary), "???")
        elif is_ours and (found := re.match(r"fn=([A-Za-z_][\w$.]*)", line)):
            names.add(prefix(found[1]))
    return names


def main() -> None:
    agent = CONTENDERS[0]
    binary = Path(agent.program[0]).resolve()
    runs: list[Callable[[Rig], object]] = [
        partial(one_reply, timeout=TIMEOUT),
        partial(tool_rounds, tool="read", count=3, timeout=TIMEOUT),
        partial(tool_rounds, tool="shell", count=3, timeout=TIMEOUT),
    ]
    prefixes: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        profile = Path(scratch) / "profile"
        rig = Rig(agent, Path(scratch))
        for run in runs:
            # The first run fills the caches, as compiling a plugin is not hot.
            rig.contender = agent
            run(rig)
            program: list[str | Path] = [*CALLGRIND, f"--callgrind-out-file={profile}", binary]
            rig.contender = replace(agent, program=program)
            run(rig)
            for name in sorted(called(profile, binary)):
                if not name.startswith(tuple(prefixes)):
                    prefixes.append(name)
    LIST.write_text("".join(f"{name}\n" for name in prefixes))


if __name__ == "__main__":
    main()
