"""The metadata of a document: its front matter, or a file beside it."""

from __future__ import annotations

import re

from agent_journal.adopt.documents.model import label
from agent_journal.store import yaml_reader

_FRONT_MATTER = re.compile(
    r"\A\s*(?:---|\+\+\+)[ \t]*\n(.*?\n)??(?:---|\+\+\+)[ \t]*$", re.S | re.M
)
_SETTING = re.compile(r"^([^\W\d_][\w -]{0,40}?)[ \t]*[:=][ \t]*(.*)$", re.MULTILINE)


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The settings, and the text with empty lines in their place."""
    front = _FRONT_MATTER.match(text)
    # A page may open with a rule, and have another further down.
    if front and _SETTING.search(front[1] or "") and not re.search(r"\n\n#+ ", front[1]):
        return read(front[1]), "\n" * front[0].count("\n") + text[front.end() :]
    return {}, text


def read(text: str) -> dict[str, str]:
    """Values by the label of their key."""
    try:
        tree = yaml_reader.load(text).tree
    except yaml_reader.Unreadable:
        tree = None
    if not isinstance(tree, dict):  # one bad line, or TOML, still leaves the others readable
        tree = {key: value.strip().strip("\"'") for key, value in _SETTING.findall(text)}
    return {
        label(key): value if isinstance(value, str) else ", ".join(map(str, value))
        for key, value in tree.items()
    }
