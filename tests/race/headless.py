"""Measures runs without an interface, and the size of an install."""

import json
import statistics
import subprocess
from itertools import pairwise

from contenders import Contender
from model import Request
from processes import MB
from replies import Reply
from rig import FINAL, Failed, Rig, Run, Sample


def prompt_sizes(request: Request) -> Sample:
    def size(value: object) -> int:
        if isinstance(value, list):
            return sum(size(part.get("text", "")) for part in value)
        return len(str(value or "").encode())

    body = request.body
    tools = json.dumps(body["tools"], separators=(",", ":"), ensure_ascii=False)
    messages = body.get("messages") or body["input"]
    system = [m["content"] for m in messages if m.get("role") in ("system", "developer")]
    return {
        "system_bytes": sum(map(size, [body.get("instructions"), body.get("system"), *system])),
        "tools_bytes": len(tools.encode()),
        "tools": len(body["tools"]),
        "request_bytes": len(request.raw),
    }


def one_reply(rig: Rig, timeout: float) -> Sample:
    run = rig.run(lambda _: FINAL, timeout)
    if run.code != 0 or FINAL not in run.output or run.turns[0].protocol != rig.contender.protocol:
        raise Failed(f"exit {run.code} after {len(run.turns)} requests: {run.output[-300:]!r}")
    first = run.turns[0]
    times = {"first_request_ms": first.time - run.started, "wall_ms": run.wall, "cpu_ms": run.cpu}
    milliseconds = {name: 1000 * value for name, value in times.items()}
    return milliseconds | {"rss_mb": run.rss} | prompt_sizes(first)


def tool_rounds(rig: Rig, tool: str, count: int, timeout: float) -> Sample:
    """A round's overhead runs from the end of a reply to the arrival of the next request."""

    def marker(index: int) -> str:
        return f"value-{index:05}"

    def answer(run: Run) -> Reply | str:
        index = len(run.turns) - 1
        if index and marker(index - 1).encode() not in run.turns[-1].raw:
            return Reply(f"round {index} came back without its result", status=400)
        if index >= count:
            return FINAL
        # The quotes keep the marker out of the command, so only real output can match.
        echo = "echo " + marker(index).replace("-", "-''")
        agent = rig.contender
        return Reply(calls=[agent.read(f"f{index}.txt") if tool == "read" else agent.shell(echo)])

    files = [rig.work / f"f{index}.txt" for index in range(count if tool == "read" else 0)]
    for index, file in enumerate(files):
        file.write_text(marker(index) + "\n")
    run = rig.run(answer, timeout)
    for file in files:
        file.unlink()
    gaps = [1000 * (after.time - before.answered) for before, after in pairwise(run.turns)]
    errors = [request.error for request in run.requests if request.status == 400]
    if errors or not gaps:
        why = errors[:1] or run.output[-300:]
        raise Failed(f"exit {run.code} after {len(gaps)} rounds: {why!r}")
    tenth = max(1, len(gaps) // 10)
    sample = {
        "rounds": len(gaps),
        "median_ms": statistics.median(gaps),
        "first_tenth_ms": statistics.median(gaps[:tenth]),
        "last_tenth_ms": statistics.median(gaps[-tenth:]),
        "cpu_ms": 1000 * run.cpu,
        "wall_ms": 1000 * run.wall,
        "rss_mb": run.rss,
        "last_request_bytes": len(run.turns[-1].raw),
    }
    if run.code is None:
        raise Failed(f"timed out after {len(gaps)} rounds", sample)
    if run.code or len(gaps) != count:
        raise Failed(f"exit {run.code} after {len(gaps)} rounds: {run.output[-300:]!r}", sample)
    return sample


def install_size(contender: Contender) -> Sample:
    total = subprocess.check_output(["du", "-scb", *contender.install], text=True).splitlines()[-1]
    return {"mb": int(total.split()[0]) / MB}
