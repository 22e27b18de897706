"""One agent's scratch home and repository, and a headless run in them."""

import os
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from contenders import PEERS, PROMPT, Contender
from model import ModelServer, Request
from processes import end_descendants, reaped_cpu, tree_rss
from replies import Reply

FINAL = "All finished."
Sample = dict[str, float]


class Failed(Exception):
    """A run that went wrong, with whatever it had validly measured by then."""

    def __init__(self, why: str, sample: Sample | None = None) -> None:
        super().__init__(why)
        self.sample = sample


@dataclass
class Run:
    started: float = 0.0
    wall: float = 0.0
    cpu: float = 0.0
    rss: float = 0.0
    code: int | None = None  # None: it timed out
    output: str = ""
    turns: list[Request] = field(default_factory=list)  # model requests that offered tools
    requests: list[Request] = field(default_factory=list)


class Rig:
    """It lasts for the whole race, so only the first run finds a new home."""

    def __init__(self, contender: Contender, root: Path) -> None:
        self.contender = contender
        self.home = root / contender.name
        self.work = self.home / "work"
        self.work.mkdir(parents=True)
        (self.home / "tmp").mkdir()
        subprocess.run(["git", "init", "-q", "-b", "main", self.work], check=True)

    def configure(self, url: str) -> dict[str, str]:
        """Write the agent's configuration and return its whole environment."""

        def fill(text: str) -> str:
            return text.replace("@URL@", url).replace("@HOME@", str(self.home))

        for name, text in self.contender.files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(fill(text))
        return {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{PEERS}/node/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "DO_NOT_TRACK": "1",
        } | {name: fill(value) for name, value in self.contender.env.items()}

    def run(self, answer: Callable[[Run], Reply | str], timeout: float) -> Run:
        """Run headless. `answer` gives the reply to run.turns[-1]; side requests get a title."""
        run, done = Run(), threading.Event()

        def sample() -> None:
            run.rss = max(run.rss, *tree_rss())

        def script(request: Request) -> Reply | str:
            if not request.body.get("tools"):
                return "A title"
            run.turns.append(request)
            reply = answer(run)
            if reply == FINAL:
                sample()  # the sampler alone could miss a short run altogether
            return reply

        def sampler() -> None:
            while not done.wait(0.05):
                sample()

        args = self.contender.headless
        argv = [*self.contender.program, *args, *([] if PROMPT in args else [PROMPT])]
        with ModelServer(script) as server, tempfile.TemporaryFile(dir=self.home) as log:
            env, cpu = self.configure(server.url), reaped_cpu()
            thread = threading.Thread(target=sampler)
            thread.start()
            try:
                run.started = time.monotonic()
                child = subprocess.Popen(
                    argv,
                    cwd=self.work,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
                # Popen.wait(timeout) polls, which blurs short runs.
                with open(os.pidfd_open(child.pid)) as exited:
                    if select.select([exited], [], [], timeout)[0]:
                        run.code = child.wait()
                run.wall = time.monotonic() - run.started
            finally:
                done.set()
                thread.join()
                end_descendants()
            run.cpu, run.requests = reaped_cpu() - cpu, server.requests
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
            run.output = log.read().decode(errors="replace")
        return run
