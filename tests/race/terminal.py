"""Measures an agent's interface in a pseudo-terminal."""

import os
import re
import select
import subprocess
import termios
import time
from collections.abc import Callable

from model import ModelServer
from processes import end_descendants, tree_cpu, tree_rss
from rig import FINAL, Failed, Rig, Sample

TERMINAL_ANSWERS = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
    b"\x1b[c": b"\x1b[?62;22c",
}
TERMINAL_QUERY = re.compile(b"|".join(map(re.escape, TERMINAL_ANSWERS)))
PROBE = "ж".encode()


def tui(rig: Rig, timeout: float, settle: float = 4, idle: float = 5) -> Sample:
    """Usable means that the program itself has drawn a typed key, in a 120x40 pty."""
    contender, screen = rig.contender, bytearray()
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (40, 120))

    def pump(seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        deadline = time.monotonic() + seconds
        while not until():
            if time.monotonic() > deadline:
                return False
            if select.select([master], [], [], 0.002)[0]:
                data = os.read(master, 65536)
                screen.extend(data)
                queries = TERMINAL_QUERY.findall(data)
                os.write(master, b"".join(TERMINAL_ANSWERS[query] for query in queries))
        return True

    def takes_keys() -> bool:
        if contender.line_prompt:
            return contender.line_prompt in screen
        return not termios.tcgetattr(slave)[3] & termios.ECHO

    with ModelServer(lambda _: FINAL) as server:
        env = rig.configure(server.url)
        argv = ["setsid", "--ctty", *contender.program, *contender.interactive]
        started = time.monotonic()
        child = subprocess.Popen(
            argv, cwd=rig.work, env=env, stdin=slave, stdout=slave, stderr=slave
        )
        try:
            while PROBE not in screen:  # keys typed too early may be dropped, so keep typing
                if child.poll() is not None or time.monotonic() - started > timeout:
                    raise Failed(f"no typed key was drawn: {bytes(screen[-300:])!r}")
                if pump(0.05, takes_keys):
                    os.write(master, PROBE)
                    pump(0.05, lambda: PROBE in screen)
            usable = time.monotonic() - started
            pump(settle)
            cpu = tree_cpu()
            pump(idle)
            sample = {"usable_ms": 1000 * usable, "idle_cpu_pct": 100 * (tree_cpu() - cpu) / idle}
            sample["rss_mb"] = tree_rss()[0]
            os.write(master, b"\r")
            if not pump(timeout, lambda: any(request.protocol for request in server.requests)):
                raise Failed(f"Enter sent no model request: {bytes(screen[-300:])!r}")
            return sample
        finally:
            end_descendants()
            os.close(master)
            os.close(slave)
