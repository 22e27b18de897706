"""Reads descriptions from docstrings in Google's style."""

import inspect
import re
import textwrap

_SECTION = re.compile(r"^(?:Args|Arguments|Attributes):\n((?:[ \t]+.*\n?|\n)*)", re.MULTILINE)
# A name, perhaps a type in brackets, and text that goes on in indented lines.
_ENTRY = re.compile(r"^(\w+)(?: *\(.*?\))?:(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def parse(item: object) -> tuple[str, dict[str, str]]:
    """The text outside the `Args:` or `Attributes:` section, and that section's entries."""
    text = inspect.cleandoc(item.__doc__ or "")
    section = textwrap.dedent("".join(_SECTION.findall(text)))
    entries = {name: " ".join(words.split()) for name, words in _ENTRY.findall(section)}
    return _SECTION.sub("", text).strip(), entries
