"""Cuts the race off from the network, and accounts for every process that it starts."""

import contextlib
import ctypes
import os
import re
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from resource import RUSAGE_CHILDREN, getrusage

MB = 1e6
PR_SET_CHILD_SUBREAPER = 36
PF_FORKNOEXEC = 0x40


def isolate() -> None:
    """Continue in a loopback-only network namespace, adopting any process that gets orphaned."""
    if os.environ.get("RACE_ISOLATED") != str(os.getpid()):
        os.environ["RACE_ISOLATED"] = str(os.getpid())
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvp("unshare", ["unshare", "--net", *user, sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("the network namespace has more than loopback")
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def proc(path: str) -> str:
    try:
        with open(f"/proc/{path}", errors="replace") as file:
            return file.read()
    except OSError:
        return ""  # the process has gone


def descendants(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            for child in map(int, proc(f"{pid}/task/{task}/children").split()):
                yield child
                yield from descendants(child)


def tree_stats() -> Iterator[tuple[int, list[str]]]:
    """Each descendant with the fields of its stat file that follow the name."""
    for pid in descendants(os.getpid()):
        if fields := proc(f"{pid}/stat").rpartition(")")[2].split():
            yield pid, fields


def tree_rss() -> tuple[float, float]:
    """In MB: the summed RSS of all descendants, and the highest peak of any one of them.

    A fork that has not yet called exec is skipped, since it reports its parent's pages.
    """
    total = peak = 0
    for pid, fields in tree_stats():
        found = re.search(r"VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)", proc(f"{pid}/status"))
        if found and not int(fields[6]) & PF_FORKNOEXEC:
            peak, total = max(peak, int(found[1])), total + int(found[2])
    return total * 1024 / MB, peak * 1024 / MB


def tree_cpu() -> float:
    ticks = sum(int(value) for _, fields in tree_stats() for value in fields[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def reaped_cpu() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def end_descendants() -> None:
    """Kill and reap whatever this process has started, directly or not."""
    while True:
        for pid in list(descendants(os.getpid())):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        try:
            os.wait()
        except ChildProcessError:
            return
