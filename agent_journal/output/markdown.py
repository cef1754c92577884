"""Pieces of Markdown in which users' text stays text: no markup, no HTML, no mentions."""

from __future__ import annotations

import re

from agent_journal.model.wording import one_line
from agent_journal.output.terminal import safe

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NO_WIDTH = "&#8203;"
_SPECIAL = re.compile(
    # Hosts find mentions, issue numbers, links and emoji after parsing, past any backslash.
    r"(?P<host>[@#!](?=\w)|:(?=//|[\w+-]{1,40}:)|(?<=\bwww)\.)"
    r"|(?P<number>^\d+)(?=[.)](?: |$))(?P<dot>.)"
    r"|[&<>\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
)


def text(value: str, limit: int = 600) -> str:
    """One line of prose."""
    return _SPECIAL.sub(_defused, safe(one_line(value, limit)))


def _defused(found: re.Match[str]) -> str:
    if found["host"]:
        return found[0] + _NO_WIDTH
    if found["number"]:
        return f"{found['number']}\\{found['dot']}"
    return _ENTITIES.get(found[0]) or f"\\{found[0]}"


def code(value: str, limit: int = 300) -> str:
    flat = safe(one_line(value, limit)) or " "
    ticks = "`" * (_longest_run(flat) + 1)
    pad = " " if "`" in flat else ""
    return f"{ticks}{pad}{flat}{pad}{ticks}"


def fenced(value: str, language: str) -> str:
    fence = "`" * max(_longest_run(value) + 1, 3)
    return "\n".join([fence + language, *map(safe, value.split("\n")), fence])


def _longest_run(value: str) -> int:
    return max(map(len, re.findall("`+", value)), default=0)
