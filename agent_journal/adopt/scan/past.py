"""What history says of a text and of the code that it mentions.

A *step* is the place of a commit in the `Timeline`.
"""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from agent_journal.adopt import code_index, documents
from agent_journal.adopt.code_index import CALLABLES, TYPES, CodeIndex, is_source, words_in
from agent_journal.citations.moves import MoveFinder
from agent_journal.citations.moves.vendored import VendoredFiles
from agent_journal.git.history import Timeline
from agent_journal.git.objects import Unavailable
from agent_journal.model import path_kinds, refs
from agent_journal.model.records import Pin, Record
from agent_journal.model.refs import Target
from agent_journal.model.wording import no_progress, with_progress
from agent_journal.session import Session

_MAX_VERSIONS = 40  # of one file; of more, this many are searched, evenly spread
_MAX_COMPARED = 30  # files or versions

Holds = Callable[[str], bool]  # takes a blob's id, or a text


class Loss(NamedTuple):
    """Something that the code had, and lost."""

    kind: str  # file, symbol, script, flag or variable; or link, for what was never there
    target: Target
    step: int  # the one that took it away
    arrival: int  # the step that brought it

    @staticmethod
    def last_of(losses: Iterable[Loss | None]) -> Loss | None:
        """Of one thing that has lain in several places: its last loss, and its first arrival."""
        found = sorted(filter(None, losses), key=lambda loss: loss.step)
        return found[-1]._replace(arrival=min(loss.arrival for loss in found)) if found else None


class LostLines(NamedTuple):
    """Lines that a version of a file had, and no later one has."""

    step: int
    path: str
    text: bytes


class Past:
    def __init__(self, session: Session, timeline: Timeline, index: CodeIndex) -> None:
        self._session = session
        self.timeline = timeline
        self.index = index
        index.add_paths(timeline.versions)
        self._lost: dict[str, list[LostLines]] = {}
        self._definitions: dict[object, list[code_index.Definition]] = {}
        self._text = lru_cache(maxsize=512)(lambda p, b: documents.text_of(index.content(p, b)))
        self._finder = cache(self._new_finder)
        self.deletion = cache(self._deletion)
        self.moved_to = cache(self._moved_to)

    def search_lost_lines(self, wanted: set[str]) -> None:
        """Find words in the lines that source files once had, and lack at HEAD."""
        sought, today = {word.encode() for word in wanted}, self._session.head.files()
        paths = [p for p in self.timeline.versions if is_source(p) and sought]
        for path in with_progress(paths, "reading history", self._session.progress):
            now = today[path].oid if path in today else ""
            versions = [v for v in self.timeline.versions[path][::-1] if v.blob not in ("", now)]
            if not versions or code_index.is_foreign(path):
                continue
            versions = versions[:: len(versions) // _MAX_VERSIONS + 1]
            new = islice(self.index.new_lines(path, [now, *(v.blob for v in versions)]), 1, None)
            for (step, _), lost in zip(versions, new, strict=True):
                for word in sought.intersection(words_in(_underscored(b"\n".join(lost)))):
                    lines = b"\n".join(line for line in lost if word in _underscored(line))
                    self._lost.setdefault(word.decode(), []).append(LostLines(step, path, lines))

    def lost_lines(self, word: str) -> list[LostLines]:
        """The lines with a word, the latest first. `a_b` also finds `--a-b`."""
        return sorted(self._lost.get(word, ()), reverse=True)

    def code(self, path: str, blob: str) -> bytes:
        return code_index.split_comments(path, self.index.content(path, blob))[0]

    def definitions(self, target: Target, blob: str) -> list[code_index.Definition]:
        """The definitions of the target's symbol in one version of its file."""
        code, parts = self.code(target.path, blob), code_index.parts_of(target.name)
        # Of the versions in which the name has the same lines, one is parsed.
        key = target, *(tuple(code_index.text_before(code, part)) for part in parts)
        if key not in self._definitions and code_index.may_declare(code, parts[-1]):
            file = self._session.checker.reader.blob(target.path, blob)
            self._definitions[key] = code_index.definitions_in(file, target.name) if file else []
        return self._definitions.get(key, [])

    def loss(
        self, kind: str, target: Target, holds: Holds, since: int | None = None
    ) -> Loss | None:
        """How a file lost what it held at the step `since`; by default, when it last held it."""
        versions = self.timeline.versions.get(target.path, [])
        tried = (n for n, v in reversed(list(enumerate(versions))) if since in (None, v.step))
        start = next((n for n in tried if holds(versions[n].blob)), None)
        if start is None:
            return None
        word = code_index.parts_of(target.name)[-1].encode()
        first = bisect_left(
            versions, True, 0, start, key=lambda v: word in self.index.content(target.path, v.blob)
        )
        # A branch that still had it may be listed after the one that took it away.
        for step, blob in versions[start:] + versions[:start][::-1][:_MAX_COMPARED]:
            if not holds(blob) and holds(self.timeline.before(step).oid(target.path)):
                return Loss(kind, target, step, versions[first].step)
        return None

    def symbol_loss(self, target: Target, since: int | None = None) -> Loss | None:
        loss = self.loss("symbol", target, lambda blob: bool(self.definitions(target, blob)), since)
        if loss is None:
            return None
        before = self.timeline.before(loss.step)
        path, name, kind = self.definitions(target, before.oid(target.path))[0]
        # A script's `session_id` is not the one that everyone talks about.
        is_local = kind not in CALLABLES + TYPES and (name.islower() or path.endswith(".sh"))
        content = self.index.content(path, before.oid(path))
        is_generated = VendoredFiles(before).by_content(path, content)
        return None if is_local or is_generated else loss._replace(target=Target(path, f":{name}"))

    def _deletion(self, path: str) -> Loss | None:
        """Of a folder, that of its last file. A dot file only keeps it for use at run time."""
        every = self.timeline.versions
        inside = (p for p in every if p.startswith(f"{path}/") and "/." not in p[len(path) :])
        files = [every[each] for each in ([path] if path in every else inside)]
        ends = ((v.step, versions[0].step) for versions in files for v in versions if not v.blob)
        return Loss.last_of(Loss("file", Target(path), *steps) for steps in ends)

    def written(self, path: str, holds: Holds, before: int | None = None) -> int | None:
        """The step since which a file has had some text, or the file that the text moved from."""
        timeline = self.timeline
        versions = [v for v in timeline.versions.get(path, ()) if before is None or v.step < before]
        oldest = None
        for n, (step, blob) in reversed(list(enumerate(versions))):
            if not holds(self._text(path, blob)):
                continue
            oldest = step
            if n and holds(self._text(path, versions[n - 1].blob)):
                continue
            if not holds(self._text(path, timeline.before(step).oid(path))):
                former = next(self._losers(step, path, holds), None)
                earlier = self.written(former, holds, step) if former else None
                return step if earlier is None else earlier
        return oldest

    def outdates(self, loss: Loss, path: str, holds: Holds, written: int, ahead: float) -> bool:
        """Whether a text was true when written, or `ahead` seconds later, and was left as it is."""
        timeline = self.timeline
        delay = timeline.commits[loss.arrival].commit_time - timeline.commits[written].commit_time
        if delay > ahead or timeline.builds_on(written, loss.step):
            return False
        # Who takes the code away and rewrites the line has seen it.
        sides = timeline.before(loss.step), timeline.after(loss.step)
        old, new = (set(self._text(path, side.oid(path)).split("\n")) for side in sides)
        return not (any(old) and any(map(holds, new - old)))

    def _losers(self, step: int, path: str, holds: Holds) -> Iterator[str]:
        """The files like `path` from which a step took the text."""
        changes, name = self.timeline.commits[step].changes, posixpath.basename(path)
        alike = [p for p in changes if p != path and _kind(p) == _kind(path)]
        alike.sort(key=lambda p: (posixpath.basename(p) != name, bool(changes[p])))
        for other in alike[:_MAX_COMPARED]:
            old = self._text(other, self.timeline.before(step).oid(other))
            if holds(old) and not holds(self._text(other, changes[other])):
                yield other

    def _moved_to(self, loss: Loss) -> str | None:
        """Where it is today, after any number of moves."""
        target, before, pin = loss.target, self.timeline.before(loss.step), None
        with suppress(Unavailable):
            if not target.tail:
                pin = self._session.pinner(before).stored("codebase", target.path).pin
            elif seen := self._session.checker.reader.file(before, target.path).symbol(target.name):
                pin = Pin(target.path, seen.name, before.oid(target.path), seen.fingerprint)
        origin = Record("", "", "decision", "", "", {"base": before.commit})
        places = self._finder(loss.step).find(target.path, pin, origin).places if pin else ()
        if len(places) != 1:
            return None
        new, head = refs.readings(places[0])[0], self._session.head
        is_there = head.locate(new.path).kind != "absent"
        if is_there and (not new.tail or self.definitions(new, head.oid(new.path))):
            return places[0]
        later = self.symbol_loss(new, loss.step) if new.tail else self.deletion(new.path)
        return self.moved_to(later) if later and later.step > loss.step else None

    def _new_finder(self, step: int) -> MoveFinder:
        among = [path for path, blob in self.timeline.commits[step].changes.items() if blob]
        reader = self._session.checker.reader
        return MoveFinder(self.timeline.after(step), reader, no_progress, among)


def _underscored(text: bytes) -> bytes:
    return text.replace(b"--", b" ").replace(b"-", b"_")


def _kind(path: str) -> str:
    return "page" if path_kinds.markup(path) else posixpath.splitext(path)[1] or "page"
