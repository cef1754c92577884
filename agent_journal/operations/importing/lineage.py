"""Which record supersedes which, from what either of the two says."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_journal.model import refs
from agent_journal.operations.importing.documents.model import Block
from agent_journal.operations.importing.sources import name_of
from agent_journal.operations.importing.status import Status

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")
_OWN_NUMBER = re.compile(r"(?:[a-z]{1,8}[-_ ]?)?(\d{1,6})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_NUMBERS = re.compile(
    r"(?:\b(?:m?adrs?|decisions?|records?)[\s_#-]*|^\W*(?:by\W+)?|\b(?=0\d))"
    r"(\d{1,6}(?:(?:,|,? and|,? &) \d{1,6})*)\b(?!\.\d)",
    re.IGNORECASE,
)


def successors(statuses: dict[str, Status], others: list[str]) -> dict[str, list[str]]:
    """For each superseded file, those that supersede it. `others` were imported before."""
    paths = list(dict.fromkeys([*statuses, *others]))
    found: dict[str, dict[str, None]] = {}
    for path, status in statuses.items():
        if status.standing not in ("amended", "rejected"):
            for later in _named(status.successors, path, paths):
                found.setdefault(path, {})[later] = None
        if status.standing in ("proposed", "rejected"):
            continue  # what was never accepted has replaced nothing
        for earlier in _named(status.predecessors, path, paths):
            if earlier not in statuses or statuses[earlier].standing != "amended":
                found.setdefault(earlier, {})[path] = None
    return {path: list(later) for path, later in found.items()}


def _named(phrases: list[Block], origin: str, paths: list[str]) -> Iterator[str]:
    for phrase in phrases:
        for meanings in _meanings(phrase, origin, paths):
            beside = [p for p in meanings if posixpath.dirname(p) == posixpath.dirname(origin)]
            if len(meanings := beside or meanings) == 1 and meanings[0] != origin:
                yield meanings[0]


def _meanings(phrase: Block, origin: str, paths: list[str]) -> Iterator[list[str]]:
    """For each record that the phrase names, the files that it may be."""
    text = phrase.text
    for link in phrase.links:
        target = unquote(link.value.partition("#")[0])
        exact = refs.clean(posixpath.join(posixpath.dirname(origin), target))
        linked = [p for p in paths if p == exact] or [
            p for p in paths if name_of(p) == name_of(target.rstrip("/"))
        ]
        yield linked
        if linked or "://" in target:  # else the link is broken, and its words may still tell
            text = text[: link.start] + "_" * (link.end - link.start) + text[link.end :]
    for word in re.findall(r"\w+[.-][\w.-]*\w", text):
        if named := [p for p in paths if word in (name_of(p), posixpath.basename(p))]:
            yield named
            text = text.replace(word, "_")
    for numbers in _NUMBERS.findall(_DATE.sub("", text)):
        for number in re.findall(r"\d+", numbers):
            numbered = [p for p in paths if _number(p) and int(_number(p)) == int(number)]
            yield [p for p in numbered if _number(p) == number] or numbered


def _number(path: str) -> str:
    found = _OWN_NUMBER.match(name_of(path))
    return found[1] if found else ""
