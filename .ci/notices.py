"""Prints the licences of all that is built into the binary: .ci/notices.py TARGET."""

import io
import json
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|acknowledgements", re.IGNORECASE)
NOT_TEXT = {".bin", ".c", ".h", ".py", ".rs", ".sh"}
RULE = "=" * 80


def dependencies(workspace: str, target: str) -> Iterator[dict[str, Any]]:
    """The crates that a workspace links, less those that only build or test it."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target]
    metadata = json.loads(subprocess.check_output(command, cwd=ROOT / workspace))
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    waiting, linked = list(metadata["workspace_members"]), set()
    while waiting:
        for edge in edges[waiting.pop()]:
            if edge["pkg"] not in linked and any(not it["kind"] for it in edge["dep_kinds"]):
                linked.add(edge["pkg"])
                waiting.append(edge["pkg"])
    return (it for it in metadata["packages"] if it["id"] in linked and it["source"])


def notices(crate: dict[str, Any]) -> Iterator[str]:
    """At any depth, since a crate may carry a C library that has a licence of its own."""
    folder = Path(crate["manifest_path"]).parent
    for path in sorted(folder.rglob("*")):
        if NOTICE.match(path.name) and path.suffix not in NOT_TEXT and path.is_file():
            yield path.read_text(encoding="utf-8", errors="replace").strip()
    if crate["name"] == "two-face":
        yield from grammar_notices(folder / "generated/acknowledgements_full.bin")


def grammar_notices(path: Path) -> Iterator[str]:
    """Those of the grammars that highlight code: a bincode list of kind, text and origin."""
    packed = io.BytesIO(zlib.decompress(path.read_bytes()))

    def number(size: int) -> int:
        return int.from_bytes(packed.read(size), "little")

    for _ in range(number(8)):
        number(4)
        text, origin = (packed.read(number(8)).decode() for _ in range(2))
        yield f"{origin}\n\n{text.strip()}"


def main(target: str) -> None:
    # The binary carries the bundled plugins and the script engine.
    crates = [*dependencies(".", target), *dependencies("plugins", "wasm32-wasip2")]
    by_name = {f"{crate['name']} {crate['version']}": crate for crate in crates}
    holders: dict[str, list[str]] = {}
    print("agent includes these crates. Their licences follow the list.\n")
    for name, crate in sorted(by_name.items()):
        facts = [crate["license"], crate["repository"], *crate["authors"]]
        print(f"{name}: {', '.join(filter(None, facts))}")
        for text in dict.fromkeys(notices(crate)):
            holders.setdefault(text, []).append(name)
    for text, names in holders.items():
        print("", RULE, *names, RULE, "", text, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
