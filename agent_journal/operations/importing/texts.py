"""What a record's file said in each of its committed versions."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from agent_journal.git.file_versions import FileVersion
from agent_journal.git.objects import Objects, Unavailable
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.operations.importing.documents import text_of
from agent_journal.operations.importing.record import SourceRecord, words_of

_TELLING = 4  # words of a heading


class Texts:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._of_blob = lru_cache(maxsize=512)(self._read)
        self._words = lru_cache(maxsize=512)(lambda blob: "-".join(words_of(self._of_blob(blob))))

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
        words = words_of(source.document.title)
        words = words[
            next((n for n, word in enumerate(words) if len(word) > 3 and word.isalpha()), 0) :
        ]
        opening = "-".join(words[:_TELLING])
        held = (n for n, version in enumerate(versions) if opening in self._words(version.blob))
        return versions[next(held, len(versions)) :]

    def _read(self, blob: str) -> str:
        try:
            return text_of(self._objects.blob(blob, MAX_BYTES))
        except Unavailable:
            return ""
