"""What a briefing is made from. The use case gathers it, and `render` puts it into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_journal.model.findings import Finding
from agent_journal.model.records import Record

Section = Literal["constraints", "in-play", "other"]
SECTIONS: tuple[Section, ...] = ("constraints", "in-play", "other")

SHORTEST_LINE = 20  # characters; it bounds how many entries a budget can hold


class BriefingItem(NamedTuple):
    section: Section
    entry: Record
    findings: list[Finding]


class BriefingContents(NamedTuple):
    items: Iterator[BriefingItem]  # best first; they are checked as they are taken
    total: int  # the entries that could be shown
    vitality: dict[str, int]
    names_workspaces: bool  # there are several, and the request picked none
