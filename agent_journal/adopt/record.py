"""A decision record as people keep it, and what it said in each committed version."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from agent_journal.adopt import words
from agent_journal.adopt.documents import text_of
from agent_journal.adopt.documents.model import Document
from agent_journal.git.history import FileVersion
from agent_journal.git.objects import Objects, Unavailable
from agent_journal.model.kinds import MAX_BYTES

_OWN_NUMBER = re.compile(r"(?:[a-z]{1,8}[-_ ]?)?(\d{1,6})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_LONGEST_SLUG = 60


class Key(NamedTuple):
    path: str
    section: str = ""  # the slug of its heading

    @property
    def name(self) -> str:
        return self.section or name_of(self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def number(self) -> str:
        found = _OWN_NUMBER.match(self.name)
        return found[1] if found else ""

    def __str__(self) -> str:
        return f"{self.path}#{self.section}" if self.section else self.path


class SourceRecord(NamedTuple):
    path: str
    document: Document
    section: str = ""
    group: str = ""  # the heading above a section, or a file's subfolder: a date or a status?

    @property
    def key(self) -> Key:
        return Key(self.path, self.section)


def name_of(path: str) -> str:
    """The file's name without its ending; for `0007-cache/README.md`, the folder's."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if is_index(path) and folder else name


def is_index(path: str) -> bool:
    return words.is_a("an index", posixpath.splitext(posixpath.basename(path))[0].strip("_"))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())


def slug(heading: str) -> str:
    """Its first words, joined by hyphens."""
    start = "-".join(words_of(heading))[: _LONGEST_SLUG + 1]
    return start if len(start) <= _LONGEST_SLUG else start.rpartition("-")[0] or start[:-1]


class Texts:
    """What a record's file said in each of its committed versions."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._of_blob = lru_cache(maxsize=512)(self._read)

    def of(self, version: FileVersion) -> str:
        """Empty where the clone lacks it."""
        return self._of_blob(version.blob)

    def first(
        self, versions: list[FileVersion], holds: Callable[[str], bool]
    ) -> FileVersion | None:
        """The version since which something holds. A log of decisions may have hundreds."""
        if versions and holds(self.of(versions[0])):
            return versions[0]
        index = bisect_left(versions, True, key=lambda version: holds(self.of(version)))
        return versions[index] if index < len(versions) else None

    def holding(self, source: SourceRecord, versions: list[FileVersion]) -> list[FileVersion]:
        """Of a file of many decisions, the versions since this one was added."""
        if not source.section:
            return versions
        # The number is left out, since lists get numbered afresh.
        opening = words_of(re.sub(r"^.*?(?=\b[^\W\d_]{4})", "", source.document.title))[:4]
        title = re.compile(r"[\W_]+".join(opening), re.IGNORECASE)
        first = self.first(versions, lambda text: title.search(text) is not None)
        return versions[versions.index(first) :] if first else []

    def _read(self, blob: str) -> str:
        try:
            return text_of(self._objects.blob(blob, MAX_BYTES))
        except Unavailable:
            return ""
