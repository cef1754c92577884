"""The journal as pages show it: a card for each entry, with its address, grade and links."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.adopt.register import keys_with_id
from agent_journal.model import path_kinds
from agent_journal.model.findings import (
    NOT_CHECKABLE,
    NOT_IMPLEMENTED,
    PASSING,
    TITLE_LENGTH,
    TROUBLED,
)
from agent_journal.model.ids import fold
from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS, LOAD_BEARING
from agent_journal.model.wording import one_line
from agent_journal.output import phrases
from agent_journal.remote.forge import Forge
from agent_journal.site.markup import Excerpt

if TYPE_CHECKING:
    from agent_journal import results

_PLAIN = re.compile(r"[a-z0-9][a-z0-9_.-]{0,79}")

SUPERSEDES, RESTS_ON = "supersedes", "rests on"

_SUMMARY_LENGTH = 170
_HEADINGS = {
    "rule": "Rules",
    "until": "Due for another look when",
    "influence": "Sources",
    "anchor": "Circumstances",
}
_VERBS = {
    "invalidation": "Invalidated",
    "reaffirmation": "Reaffirmed",
    "confirmation": "Confirmed",
    "archival": "Archived",
    "restoration": "Restored",
    "keep": "Kept after a review",
}


class Grade(NamedTuple):
    """The word, icon and colour by which the site shows how an entry or a citation stands."""

    word: str
    look: str  # the name of its icon, and of its colours in the style sheet
    meaning: str

    @property
    def key(self) -> str:
        return self.word.replace(" ", "-")

    @property
    def label(self) -> str:
        return self.word.capitalize()

    @property
    def is_alarm(self) -> bool:
        return self.word in TROUBLED


# What a reader should hear of first comes first.
GRADES = {
    grade.word: grade
    for grade in (
        Grade("failing", "failing", "A rule is broken, or something that is cited is gone."),
        Grade("drifted", "drifted", "Cited code has changed, or it is due for another look."),
        Grade("partly checked", "partly", "Some of it passes, and the rest cannot be checked."),
        Grade("no new violation", "partly", "A rule is broken only where that was accepted."),
        Grade("broken elsewhere", "partly", "A rule covers this file, and is broken in others."),
        Grade("holds", "holds", "Its rules are true of the repository."),
        Grade("unchanged", "unchanged", "The cited code is as it was when it was cited."),
        Grade("not due", "unchanged", "The condition for another look has not come true."),
        Grade("only present", "present", "What it cites is there. No more is known."),
        Grade("not checked", "unchecked", "It cites nothing that can be checked here."),
        Grade("withdrawn", "withdrawn", "It was superseded, invalidated or archived."),
    )
}
WITHDRAWN, NOT_CHECKED = GRADES["withdrawn"], GRADES["not checked"]
RANK = {grade: rank for rank, grade in enumerate(GRADES.values())}


def grade_of(findings: Sequence[results.Finding]) -> Grade:
    word = phrases.overall(findings)
    if word in (NOT_CHECKABLE, NOT_IMPLEMENTED) and any(f["status"] == PASSING for f in findings):
        word = "partly checked"
    return GRADES.get(word or "", NOT_CHECKED)


def worst_grade(grades: Iterable[Grade]) -> Grade:
    return min(grades, key=RANK.__getitem__, default=NOT_CHECKED)


def tally(grades: Iterable[Grade]) -> list[tuple[Grade, int]]:
    return sorted(Counter(grades).items(), key=lambda pair: RANK[pair[0]])


class Code(NamedTuple):
    """Where cited code is at the commit, even after a move."""

    path: str = ""
    lines: tuple[int, int] = (0, 0)  # its first and last
    excerpt: Excerpt | None = None


class Cited(NamedTuple):
    """A citation or a rule of an entry."""

    written: results.Citation
    number: int  # its place among those of its entry, from 1
    finding: results.Finding | None  # None if it is not checked. An alarm has its cause too.
    grade: Grade | None  # that of the finding
    code: Code
    violations: Mapping[str, int]  # how many there are in each file
    observation: results.AnyRecord | None  # the one that it names

    @property
    def ref(self) -> str:
        return self.written["ref"] or ""

    @property
    def anchor(self) -> str:
        return f"c{self.number}"

    @property
    def is_alarm(self) -> bool:
        return self.grade is not None and self.grade.is_alarm

    @property
    def folder(self) -> str:
        """The folder of the file that it names, if it names one."""
        return posixpath.dirname(self.code.path)

    def grade_in(self, path: str) -> Grade:
        if self.violations and path not in self.violations:
            return GRADES["broken elsewhere"]
        return self.grade or NOT_CHECKED


class Link(NamedTuple):
    start: Card
    relation: str
    end: Card


class Event(NamedTuple):
    time: str
    verb: str
    card: Card
    by_agent: bool = False
    notes: tuple[str, ...] = ()
    other: Card | None = None
    is_overruled: bool = False


class Card:
    """An entry."""

    def __init__(
        self,
        state: results.EntryState,
        number: int,
        citations: Sequence[Cited],
        is_committed: bool,
    ) -> None:
        self.state = state
        self.number = number  # the newest has the lowest
        self.citations = citations
        self.is_committed = is_committed
        self.href = entry_page(state["workspace"], fold(state["id"]))
        self.title = one_line(state["title"], TITLE_LENGTH) or state["id"]
        self.day = state.get("time", "")[:10]
        # An entry that rests on an invalidated one no longer stands, and is still an alarm.
        grade = grade_of(self.findings)
        self.grade = grade if state["live"] or grade.is_alarm else WITHDRAWN
        self.label = state["state"].capitalize() if self.grade is WITHDRAWN else grade.label
        self.links: list[Link] = []  # from it and to it

    @property
    def findings(self) -> list[results.Finding]:
        return [cited.finding for cited in self.citations if cited.finding]

    @property
    def alarms(self) -> list[Cited]:
        found = [(c.grade, c) for c in self.citations if c.grade and c.grade.is_alarm]
        return [cited for _, cited in sorted(found, key=lambda pair: RANK[pair[0]])]

    @property
    def sections(self) -> dict[str, list[Cited]]:
        """Its citations under their headings, with the alarms first."""
        sections: dict[str, list[Cited]] = {heading: [] for heading in _HEADINGS.values()}
        for cited in (*self.alarms, *(c for c in self.citations if not c.is_alarm)):
            key = "influence" if "role" in cited.written else cited.written["type"]
            sections[_HEADINGS.get(key, _HEADINGS["anchor"])].append(cited)
        return {heading: group for heading, group in sections.items() if group}

    @property
    def whole_title(self) -> str:
        return str(self.state.get(KINDS[self.state["kind"]].fields[0].name))

    @property
    def long_title(self) -> str:
        """The title with its lines, if a heading cannot hold it."""
        whole = self.whole_title
        return whole if len(whole) > TITLE_LENGTH or "\n" in whole.strip() else ""

    @cached_property
    def document(self) -> str:
        """The path of the page that it cites first, as an imported entry does; else empty."""
        if not self.citations or self.citations[0].written["type"] != "document":
            return ""
        path = self.citations[0].ref
        return path if "extractOf" in self.state or path_kinds.markup(path) else ""

    @cached_property
    def extract_of(self) -> str | None:
        """The section of `document` that it was imported from: empty for all, None for none."""
        if source := self.state.get("extractOf"):
            return source.rpartition("#")[2] if "#" in source and source != self.document else ""
        # An entry that an earlier release imported has only its id to tell by.
        keys = keys_with_id(self.state["id"], self.document) if self.document else []
        return keys[0].section if keys else None

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        """Its own fields after the title, by their labels."""
        fields: dict[str, list[str]] = {}
        for label, text in phrases.labelled_fields(self.state):
            fields.setdefault(label, []).append(text)
        return fields

    @cached_property
    def summary(self) -> str:
        fields = self.fields
        texts = [t for key in ("chosen", "evidence", "if wrong") for t in fields.get(key, ())]
        texts += [text for key in ("rationale", "origin") for text in fields.get(key, ())]
        texts = [text for text in texts if text != self.title]
        return one_line(texts[0].replace("`", ""), _SUMMARY_LENGTH) if texts else ""

    def linked(self, relation: str) -> list[Card]:
        return [k.end for k in self.links if k.start is self and k.relation == relation]

    def linked_from(self, relation: str) -> list[Card]:
        return [k.start for k in self.links if k.end is self and k.relation == relation]

    @property
    def history(self) -> list[Event]:
        """The oldest first."""
        state = self.state
        events = [
            Event(
                act.get("time", ""),
                _VERBS[act["kind"]],
                self,
                act.get("author") == "agent",
                tuple(phrases.explanation(act)),
                is_overruled=act["replaced"] and act["kind"] != "reaffirmation",
            )
            for act in state["acts"]
        ]
        events += [
            Event(other.state.get("time", ""), "Superseded", self, other=other)
            for other in self.linked_from(SUPERSEDES)
        ]
        first = Event(state.get("time", ""), "Recorded", self, state.get("author") == "agent")
        return [first, *sorted(events, key=lambda event: event.time)]


class File(NamedTuple):
    """A file for which `why` gives entries."""

    path: str
    is_gone: bool
    entries: Mapping[str, Sequence[str]]  # by the path of each record, its refs that lead here


@dataclass
class Site:
    """All that the pages show."""

    cards: Sequence[Card]  # the newest first
    rivals: Sequence[results.Rivalry]
    damage: Sequence[results.Damage]
    commit: str | None
    today: str  # empty unless some entry has a date, so that its status can depend on the day
    files: Sequence[File]
    documents: Mapping[str, results.SourceDocument]  # by path
    forge: Forge | None
    workspace: str | None

    def __post_init__(self) -> None:
        self._by_key = {(c.state["workspace"], fold(c.state["id"])): c for c in self.cards}
        for link in dict.fromkeys(self._links()):
            link.start.links.append(link)
            link.end.links.append(link)

    def card(self, workspace: str, entry_id: str) -> Card | None:
        return self._by_key.get((workspace, fold(entry_id)))

    def _links(self) -> Iterator[Link]:
        for card in self.cards:
            named = [(SUPERSEDES, old) for old in card.state.get("supersedes", ())]
            named += [
                (RESTS_ON, each.ref)
                for each in card.citations
                if each.written["type"] == "journal" and each.written.get("role") in LOAD_BEARING
            ]
            for relation, entry_id in named:
                if (other := self.card(card.state["workspace"], entry_id)) and other is not card:
                    yield Link(card, relation, other)
        # An archival may name a successor that says nothing of it, as a later import's does.
        for card in self.cards:
            for entry_id in card.state["supersededBy"]:
                if successor := self.card(card.state["workspace"], entry_id):
                    yield Link(successor, SUPERSEDES, card)


def entry_page(workspace: str, folded_id: str) -> str:
    """An address that lasts as long as the entry, and is its id where that can be."""
    parts = [folded_id] if workspace == DEFAULT_WORKSPACE else [workspace, folded_id]
    if all(map(_PLAIN.fullmatch, parts)):
        return f"entry/{'~'.join(parts)}.html"
    return f"entry/{_hashed('/'.join(parts))}.html"


def code_page(path: str) -> str:
    return f"code/{_hashed(path)}.html" if path else "map.html"


def document_page(path: str) -> str:
    return f"document/{_hashed(path)}.html"


def numbered_page(stem: str, page: int) -> str:
    return f"{stem}.html" if page == 1 else f"{stem}-{page}.html"


def _hashed(name: str) -> str:
    """A file name that is safe on every file system and host, and never the same twice."""
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:10]
    slug = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-60:].lstrip("-")
    return f"{slug or 'x'}~~{digest}"
