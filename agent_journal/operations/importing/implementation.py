"""When a record was carried out. Up to then, a change of the code is what it asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from agent_journal.git.file_versions import FileVersion
from agent_journal.git.main_line import MainLine
from agent_journal.model.ids import FILLER
from agent_journal.model.times import DAY
from agent_journal.operations.importing import documents, status
from agent_journal.operations.importing.record import SourceRecord, words_of
from agent_journal.operations.importing.texts import Texts

_SOON, _AT_LATEST = 60 * DAY, 180 * DAY
_WRITING = 14 * DAY  # a record may follow its code by so much
_UNDOES = re.compile(r"\b(?:revert|revers|supersed|undo|contrary|despite|violat|deprecat)", re.I)
_NUMBERED = re.compile(r"\b([^\W\d_]+)[ _#:-]{0,2}(\d{1,6})\b")
_DULL = {*FILLER, "add", "use", "support", "adr", "new", "from", "as", "by", "not", "no", "over"}
_SAME_TITLE = 0.7  # the share of its words that a commit's subject has


class Moments(NamedTuple):
    """Commits."""

    written: str
    carried_out: str  # the same, unless history shows a later one
    soon_after: str  # what the record asked for has mostly happened by then
    before: str = ""  # what was there then did not come with the record


class Implementations:
    def __init__(self, main_line: MainLine, texts: Texts) -> None:
        self._line = main_line
        self._texts = texts

    def step(self, source: SourceRecord, standing: str | None, versions: list[FileVersion]) -> int:
        """The last step that history shows to be part of carrying the record out, or 0."""
        line = self._line
        first = line.step_of.get(versions[0].commit, 0)
        names_it = _naming(source)
        title = {_stem(word) for word in words_of(source.document.title) if _is_telling(word)}
        soon, latest = line.last_within(_SOON, first), line.last_within(_AT_LATEST, first)
        steps = [
            step
            for step in range(first + 1, latest + 1)
            for message in line.messages[step]
            if names_it(message) or (step <= soon and _repeats(title, message))
            if not _UNDOES.search(message.partition("\n")[0])
        ]
        if standing == "accepted" and not source.section:
            steps.append(self._acceptance(source, versions))
        return max((step for step in steps if step <= latest), default=0)

    def moments(self, written: FileVersion, step: int) -> Moments:
        line = self._line
        landed = line.step_of.get(written.commit, 0)
        # The branch that brings a record often brings its code, unless it was merged much later.
        if line.times[landed] - written.time > _AT_LATEST:
            return Moments(written.commit, written.commit, written.commit)
        last = max(step, line.last_within(_SOON, landed))
        earlier = line.last_within(-_WRITING, landed)
        before = line.commits[earlier] if earlier >= 0 else ""
        return Moments(written.commit, line.commits[max(landed, step)], line.commits[last], before)

    def _acceptance(self, source: SourceRecord, versions: list[FileVersion]) -> int:
        def is_settled(version: FileVersion) -> bool:
            try:
                document = documents.read(version.path, self._texts.of(version).encode())
            except documents.Unreadable:
                return True
            return status.read(source._replace(document=document)).standing != "proposed"

        if len(versions) == 1 or is_settled(versions[0]):
            return 0
        index = bisect_left(versions, True, 1, key=is_settled)
        return self._line.step_of.get(versions[index].commit, 0) if index < len(versions) else 0


def _naming(source: SourceRecord) -> Callable[[str], bool]:
    """Whether a commit's message names the record, by its number or its file."""
    key = source.key
    prefixes = ("adr", "kep", "rfc", "decision", re.split(r"[\W\d_]", key.name.lower())[0])
    numbers = {(each, int(key.number)) for each in prefixes if each and key.number}
    name = key.name.lower() if len(words_of(key.name)) > 2 else "\0"
    whole = re.compile(rf"\b{re.escape(name)}\b")

    def names_it(message: str) -> bool:
        lower, numbered = _read(message)
        return not numbers.isdisjoint(numbered) or (name in lower and bool(whole.search(lower)))

    return names_it


@lru_cache(maxsize=2**14)
def _read(message: str) -> tuple[str, set[tuple[str, int]]]:
    """In lower case, and each word that a number follows. Every record asks of every message."""
    lower = message.lower()
    return lower, {(word, int(number)) for word, number in _NUMBERED.findall(lower)}


def _repeats(title: set[str], message: str) -> bool:
    return len(title) > 1 and len(title & _subject(message)) >= len(title) * _SAME_TITLE


@lru_cache(maxsize=2**14)
def _subject(message: str) -> set[str]:
    return {_stem(word) for word in words_of(message.partition("\n")[0])}


def _is_telling(word: str) -> bool:
    return word not in _DULL and not word.isdecimal()


def _stem(word: str) -> str:
    return word.removesuffix("s")[:6]
