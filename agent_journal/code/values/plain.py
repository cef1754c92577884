"""Keys in files that have no parser: `KEY=value`, INI sections, `ARG`, `ENV` and `go.mod`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.code.comments import without_comments

_SECTION = re.compile(r"\[([^\]]+)\]\s*")
_ASSIGNMENT = re.compile(
    r"\s*(?:(?:export|override|ARG|ENV)\s+)?(?P<key>[\w.-]+)\s*(?P<sign>[:?+!]{0,2}=)\s*(?P<text>.*)"
)
_SPACED = re.compile(r"\s*(?:(?:require|ENV)\s+)?(?P<key>[\w./~-]+)\s+(?P<sign>)(?P<text>\S+)\s*")
_SPACED_FILES = ("go.mod", "go.work", ".tool-versions")


class Setting(NamedTuple):
    name: str
    line: int
    text: str | None  # None if it is computed, or runs over several lines


def settings(path: str, content: bytes) -> Iterator[Setting]:
    """Each key that a file sets. One in an INI section has the section's name in front."""
    lines = without_comments(path, content).text.split("\n")
    is_spaced = path.rpartition("/")[2] in _SPACED_FILES
    section = ""
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        spaced = is_spaced or line.startswith("ENV ")
        if header := _SECTION.fullmatch(line):
            section = f"{header[1].strip()}."
        elif match := _ASSIGNMENT.fullmatch(line) or (spaced and _SPACED.fullmatch(line)):
            text = match["text"].strip()
            runs_on = text.endswith("\\") or (section and _indent(following) > _indent(line))
            computed = match["sign"] in ("+=", "!=") or re.search(r"\$[\w({]|%\(|`", text)
            quoted = re.fullmatch(r"""(["'])(.*)\1""", text)
            text = quoted[2] if quoted else text
            yield Setting(section + match["key"], number, None if runs_on or computed else text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
