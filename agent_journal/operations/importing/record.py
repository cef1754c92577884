"""A decision record as people keep it: a file, or one section of a file that holds many."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.operations.importing.documents.model import Document

_INDEXES = ("readme", "index", "toc", "summary", "sidebar", "contents")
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
    return " ".join(words_of(posixpath.splitext(posixpath.basename(path))[0])) in _INDEXES


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())


def slug(heading: str) -> str:
    """Its first words, joined by hyphens."""
    return "-".join(_fitting(words_of(heading)))


def _fitting(words: list[str]) -> Iterator[str]:
    room = _LONGEST_SLUG
    for word in words:
        if len(word) > room and room < _LONGEST_SLUG:
            return
        yield word[:room]
        room -= len(word) + 1
