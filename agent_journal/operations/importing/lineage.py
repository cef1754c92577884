"""Which record supersedes which, from what either of the two says."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_journal.model import refs
from agent_journal.operations.importing.documents.model import Block
from agent_journal.operations.importing.record import Key, name_of, slug
from agent_journal.operations.importing.status import Status

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")
_NUMBERS = re.compile(
    r"(?:\b(?:m?adrs?|decisions?|records?|keps?|rfcs?|peps?|dec|ad|dr?)[\s_#-]*|[#§№] ?"
    r"|^\W*(?:(?:by|par|durch|por|da|door)\W+)?|\b(?=0\d))"
    r"(\d{1,6}(?:(?:,|,? and|,? &) \d{1,6})*)\b(?!\.\d)",
    re.IGNORECASE | re.ASCII,
)


def successors(statuses: dict[Key, Status], others: list[Key]) -> dict[Key, list[Key]]:
    """For each superseded record, those that supersede it. `others` were imported before."""
    keys = list(dict.fromkeys([*statuses, *others]))
    found: dict[Key, dict[Key, None]] = {}
    for key, status in statuses.items():
        if status.standing not in ("amended", "rejected"):
            for later in _named(status.successors, key, keys):
                found.setdefault(key, {})[later] = None
        if status.standing in ("proposed", "rejected"):
            continue  # what was never accepted has replaced nothing
        for earlier in _named(status.predecessors, key, keys):
            if earlier not in statuses or statuses[earlier].standing != "amended":
                found.setdefault(earlier, {})[key] = None
    return {key: list(later) for key, later in found.items()}


def _named(phrases: list[Block], origin: Key, keys: list[Key]) -> Iterator[Key]:
    for phrase in phrases:
        for meanings in _meanings(phrase, origin, keys):
            inside = [key for key in meanings if origin.section and key.path == origin.path]
            beside = [key for key in meanings if key.folder == origin.folder]
            if len(meanings := inside or beside or meanings) == 1 and meanings[0] != origin:
                yield meanings[0]


def _meanings(phrase: Block, origin: Key, keys: list[Key]) -> Iterator[list[Key]]:
    """For each record that the phrase names, those that it may be."""
    text = phrase.text
    for link in phrase.links:
        target, _, anchor = unquote(link.value).partition("#")
        exact = refs.clean(posixpath.join(origin.folder, target)) if target else origin.path
        linked = [key for key in keys if key.path == exact] or [
            key for key in keys if name_of(key.path) == name_of(target.rstrip("/"))
        ]
        linked = [key for key in linked if key.section in ("", slug(anchor))]
        yield linked
        if linked or "://" in target:  # else the link is broken, and its words may still tell
            text = text[: link.start] + "_" * (link.end - link.start) + text[link.end :]
    for word in re.findall(r"\w+[.-][\w.-]*\w", text):
        if named := [key for key in keys if word in (key.name, posixpath.basename(key.path))]:
            yield named
            text = text.replace(word, "_")
    for numbers in _NUMBERS.findall(_DATE.sub("", text)):
        for number in re.findall(r"\d+", numbers):
            numbered = [key for key in keys if key.number and int(key.number) == int(number)]
            yield [key for key in numbered if key.number == number] or numbered
