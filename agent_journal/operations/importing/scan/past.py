"""What history says of a page and of the code that it mentions."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent_journal.checks.moves.finder import MoveFinder
from agent_journal.git.objects import TooLarge
from agent_journal.git.timeline import Timeline
from agent_journal.model import refs
from agent_journal.model.callbacks import no_progress
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.records import Pin, Record
from agent_journal.model.refs import Target
from agent_journal.operations.importing import documents, mentions
from agent_journal.operations.importing.definitions import word_of
from agent_journal.operations.importing.scan.claims import Claim
from agent_journal.services.session import Session

_SAME_PAGE = 0.5  # the share of their words
_MAX_COMPARED = 20
_MAX_MOVES = 8


class Written(NamedTuple):
    """Since when a page has had a mention, without a break."""

    step: int
    folders: list[str]  # where the page has lain since, the latest first


class Past:
    """Methods raise Unavailable."""

    def __init__(self, session: Session, timeline: Timeline) -> None:
        self._session = session
        self._timeline = timeline
        self._finder = cache(self._new_finder)
        self._deleted_pages = cache(self._list_deleted_pages)
        self.moved_to = cache(self._moved_to)

    def written(self, page: str, claims: list[Claim]) -> list[Written | None]:
        """For each of a page's claims; None for one that is not committed."""
        found: list[Written | None] = [None] * len(claims)
        pending = list(range(len(claims)))
        folders: list[str] = []
        for step, path, text in self._versions(page):
            folders = list(dict.fromkeys([*folders, posixpath.dirname(path)]))
            pending = [n for n in pending if mentions.is_in(claims[n].mention, text)]
            if not pending:
                break
            for n in pending:
                found[n] = Written(step, folders)
        return found

    def knows_of(self, claim: Claim, step: int) -> bool:
        """Whether a step wrote a line with the mention. Who takes the code away has seen that."""
        blobs = [self._timeline.blob(claim.page, each) for each in (step - 1, step)]
        if not all(blobs) or blobs[0] == blobs[1]:
            return False
        before, after = (set(documents.text_of(self._content(b)).split("\n")) for b in blobs)
        return any(mentions.is_in(claim.mention, line) for line in after - before)

    def end_of(self, target: Target, step: int) -> int | None:
        """The step that took away for good what was there at `step`."""
        if not target.tail:
            return self._deletion(target.path)
        later = self._timeline.after(target.path, step)
        word = word_of(target.name).encode()
        for index, version in enumerate(later):
            if not version.blob or word not in self._content(version.blob):
                later = later[: index + 1]
                break
        # Most often the name and its definition go together, which one parse shows.
        if len(later) > 1 and self.has(target, later[-2].step):
            later = later[-1:]
        index = bisect_left(later, True, key=lambda version: not self.has(target, version.step))
        return later[index].step if index < len(later) else None

    def has(self, target: Target, step: int) -> bool:
        snapshot = self._timeline.snapshot(step)
        kind = snapshot.locate(target.path).kind
        if not target.tail or kind != "file":
            return kind != "absent" and not target.tail
        file = self._session.checker.reader.file(snapshot, target.path)
        return bool(file.resolve(target.name) if file.has_syntax else file.line_of(target.name))

    def _moved_to(self, target: Target, step: int) -> str | None:
        """Where what `step` took away is today, after any number of moves."""
        timeline = self._timeline
        for _ in range(_MAX_MOVES):
            pin = self._pin(target, step - 1)
            origin = Record("", "", "decision", "", "", {"base": timeline.commits[step - 1]})
            places = self._finder(step).find(target.path, pin, origin).places if pin else ()
            if len(places) != 1:
                return None
            target = refs.readings(places[0])[0]
            if self.has(target, len(timeline.commits) - 1):
                return places[0]
            if (end := self.end_of(target, step)) is None or end <= step:
                return None
            step = end
        return None

    def _pin(self, target: Target, step: int) -> Pin | None:
        """It is never stored, so it can do without a fingerprint that older versions read."""
        snapshot = self._timeline.snapshot(step)
        if target.tail and snapshot.locate(target.path).kind == "file":
            file = self._session.checker.reader.file(snapshot, target.path)
            if seen := file.symbol(target.name):
                return Pin(
                    path=file.path, blob=file.oid, symbol=seen.name, fingerprint=seen.fingerprint
                )
        return self._session.pinner(snapshot).stored("codebase", str(target)).pin

    def _new_finder(self, step: int) -> MoveFinder:
        timeline = self._timeline
        among = [path for path in timeline.touched[step] if timeline.blob(path, step)]
        return MoveFinder(timeline.snapshot(step), self._session.checker.reader, no_progress, among)

    def _deletion(self, path: str) -> int | None:
        """Of a folder, that of its last file."""
        versions = self._timeline.versions
        files = [path] if path in versions else [p for p in versions if p.startswith(f"{path}/")]
        last = [versions[file][-1] for file in files]
        return max(last).step if last and not any(version.blob for version in last) else None

    def _versions(self, path: str) -> Iterator[tuple[int, str, str]]:
        """The step, path and text of each version of a page, the latest first, through renames."""
        before = len(self._timeline.commits)
        while path:
            text = ""
            for version in reversed(self._timeline.versions.get(path, ())):
                if version.step < before:
                    if not version.blob:
                        break
                    before, text = version.step, documents.text_of(self._content(version.blob))
                    yield before, path, text
            path = self._former_path(path, before, text) if text and before else ""

    def _former_path(self, path: str, step: int, text: str) -> str:
        timeline = self._timeline
        gone = self._deleted_pages(step)
        blob, stem = timeline.blob(path, step), _stem(path)
        likeliest = sorted(gone, key=lambda p: (gone[p] != blob, _stem(p) != stem))
        words = set(re.findall(r"\w+", text))
        for old in likeliest[:_MAX_COMPARED]:
            theirs = set(re.findall(r"\w+", documents.text_of(self._content(gone[old]))))
            if len(words & theirs) >= _SAME_PAGE * len(words | theirs):
                return old
        return ""

    def _list_deleted_pages(self, step: int) -> dict[str, str]:
        """Each with its last blob."""
        timeline = self._timeline
        gone = (path for path in timeline.touched[step] if not timeline.blob(path, step))
        return {
            p: timeline.blob(p, step - 1) for p in gone if documents.is_prose(p) or "." not in p[1:]
        }

    def _content(self, blob: str) -> bytes:
        try:
            return self._session.repo.objects.blob(blob, MAX_BYTES)
        except TooLarge:
            return b""


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lower()
