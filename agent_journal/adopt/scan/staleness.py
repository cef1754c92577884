"""Which claims were true once, and are not today. The cheapest questions come first."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import NamedTuple

from agent_journal.adopt import documents, mentions
from agent_journal.adopt.definitions import (
    Catalog,
    is_aside,
    is_source,
    may_define,
    parts_of,
    word_of,
    words_of_symbol,
)
from agent_journal.adopt.documents import is_prose
from agent_journal.adopt.mentions import is_compound, is_file_name
from agent_journal.adopt.resolving import (
    Hosting,
    Presence,
    Resolver,
    Unclear,
    anchored,
    is_bare_symbol,
    is_generated,
    may_hold_code,
    words_of_path,
)
from agent_journal.adopt.scan.pages import Claim
from agent_journal.citations.moves import MoveFinder
from agent_journal.git.history import Timeline
from agent_journal.git.objects import FILE, TooLarge, Unavailable
from agent_journal.model import refs
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.records import Pin, Record
from agent_journal.model.refs import Target
from agent_journal.model.times import DAY
from agent_journal.model.wording import no_progress
from agent_journal.session import Session

# What history says of a page and of the code that it mentions.

_SAME_PAGE = 0.5  # the share of their words
_MAX_COMPARED = 20
_MAX_MOVES_BACK = 8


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
        for _ in range(_MAX_MOVES_BACK):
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


_MAX_MOMENTS = 3
_MAX_MOVES = 8
_AHEAD = 180 * DAY  # code that comes later than this after a text is only a namesake
_PLAIN_NAME = re.compile(r"[^\W\d_]+(?:-lock|-compose)?(?:\.\w+)?")
_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore")  # keep a folder that is filled at run time


class Stale(NamedTuple):
    claim: Claim
    target: Target  # what it meant last
    step: int  # the one that took that away


class Search:
    def __init__(self, session: Session, timeline: Timeline, claims: list[Claim]) -> None:
        self._session = session
        self.timeline = timeline
        self._claims = claims
        self._today = len(timeline.commits) - 1
        names = (claim.mention.name for claim in claims if is_bare_symbol(claim.mention))
        words = (word for name in names for word in words_of_symbol(name))
        of_paths = (word for claim in claims for word in words_of_path(claim.mention))
        self._catalog = Catalog(session.repo, [*words, *of_paths], session.progress)
        self._presence = Presence(session.head, session.checker.reader, self._catalog)
        self._has_symbol = cache(self._presence.has_symbol)
        self._is_ignored = cache(session.repo.ignores)
        self._hosting = Hosting(session.repo, (claim.mention for claim in claims))
        self.past = Past(session, timeline)
        self.has_gaps = False  # a partial clone lacked something

    def run(self) -> Iterator[Stale]:
        timeline, catalog, progress = self.timeline, self._catalog, self._session.progress
        catalog.add_paths(timeline.versions)
        files = self._session.head.files().items()
        catalog.search((p, node.oid) for p, node in files if node.kind == FILE and may_hold_code(p))
        doubted = self._dated()
        named = [(claim, since) for claim, since in doubted if is_bare_symbol(claim.mention)]
        catalog.keep_words(w for claim, _ in named for w in words_of_symbol(claim.mention.name))
        steps = sorted({since.step for _, since in named})
        sources = filter(may_define, timeline.versions)
        catalog.search((path, blob) for path in sources for blob in timeline.blobs_at(path, steps))
        for done, (claim, since) in enumerate(doubted):
            progress("tracing mentions", done, len(doubted))
            try:
                stale = self._of_path(claim, since) or self._of_symbol(claim, since)
                if stale and not self.past.knows_of(claim, stale.step):
                    yield stale
            except Unavailable:
                self.has_gaps = True

    def _dated(self) -> list[tuple[Claim, Written]]:
        """The claims that are not plainly true today, each with the time since it was made."""
        found = []
        pages = [(page, list(claims)) for page, claims in groupby(self._claims, lambda c: c.page)]
        for done, (page, claims) in enumerate(pages):
            self._session.progress("dating mentions", done, len(pages))
            try:
                if doubted := [c for c in claims if self._is_in_doubt(c) and c.lines]:
                    dated = zip(doubted, self.past.written(page, doubted), strict=True)
                    found += [(claim, since) for claim, since in dated if since]
            except Unavailable:
                self.has_gaps = True
        return found

    def _is_in_doubt(self, claim: Claim) -> bool:
        mention = claim.mention
        if mention.form == "url" and not self._hosting.follows_head(mention):
            return False
        try:
            target = self._resolver(self._today).path(mention, _here(claim), claim.words)
        except Unclear:
            target = None
        if target and _names_a_symbol(target):
            return not self.past.has(target, self._today)
        if target and target.path in anchored(_written_path(claim), _here(claim)):
            return False
        if is_bare_symbol(mention) and not self._has_symbol(mention.name):
            return True
        return any(self._absent_namesakes(claim))

    def _absent_namesakes(self, claim: Claim) -> Iterator[str]:
        tail = _written_path(claim).rpartition("../")[2]
        paths = self._catalog.ending_in(tail) if tail and not claim.mention.called else []
        return (path for path in paths if self._session.head.locate(path).kind == "absent")

    def _of_path(self, claim: Claim, since: Written) -> Stale | None:
        ends = {self.past.end_of(Target(path), 0) for path in self._absent_namesakes(claim)}
        lasts = sorted((end - 1 for end in ends if end and end > since.step), reverse=True)
        for step in [*lasts[:_MAX_MOMENTS], since.step]:
            target = self._path_at(claim, since, step)
            if target is None:
                continue
            if self._session.head.locate(target.path).kind != "absent":
                return self._of_named_symbol(claim, target, since.step)
            if self._is_meant(claim, since, target) and not self._is_still_true(claim, target):
                whole = Target(target.path)
                end = self.past.end_of(whole, step)
                return Stale(claim, whole, end) if end else None
        return None

    def _of_named_symbol(self, claim: Claim, target: Target, step: int) -> Stale | None:
        """The mention gives a file that is still there, and perhaps a symbol in it."""
        if not _names_a_symbol(target) or self.past.has(target, self._today):
            return None
        if self._presence.is_used_in(target):  # as a name that the file now imports is
            return None
        named = Target(target.path, f":{target.name}")
        later = [version.step for version in self.timeline.after(target.path, step)]
        seen = next((s for s in [step, *later[:_MAX_MOMENTS]] if self.past.has(named, s)), None)
        end = None if seen is None else self.past.end_of(named, seen)
        return Stale(claim, named, end) if end else None

    def _is_meant(self, claim: Claim, since: Written, target: Target) -> bool:
        """A mere name may be that of the reader's own file, and ours only a namesake."""
        path = _written_path(claim)
        if claim.mention.form == "command" and "/" not in path and not is_file_name(path):
            # `./server` is a program that was built, perhaps from a folder of that name.
            return target.path in self.timeline.versions and target.path in anchored(
                path, since.folders
            )
        if claim.mention.form in ("link", "url") or target.path in anchored(path, since.folders):
            return "/" in claim.mention.name or self._path_at(claim, since, since.step) is not None
        if claim.mention.form == "command" or (is_aside(target.path) and not is_aside(claim.page)):
            return is_aside(path)
        is_plain = _PLAIN_NAME.fullmatch(path) and not is_source(path)
        if (
            is_plain
            and posixpath.basename(posixpath.dirname(target.path)).lower() not in claim.words
        ):
            return False
        return self._path_at(claim, since, since.step) is not None

    def _is_still_true(self, claim: Claim, old: Target) -> bool:
        session, path = self._session, _written_path(claim)
        # A file that is no longer committed may well be made by a build, or by the reader.
        if session.current_tree.locate(old.path).kind != "absent":
            return True
        if session.repo.root and any(map(self._is_ignored, [old.path, f"{old.path}/"])):
            return True
        if self._presence.uses_path(claim.mention):
            return True
        if claim.mention.form == "link" and self._is_a_route(claim.mention.name):
            return True
        if claim.mention.form in ("code", "prose") and "/" not in path and self._has_namesake(path):
            return True
        held = [p for p in self.timeline.versions if p.startswith(f"{old.path}/")]
        if held and all(posixpath.basename(p) in _PLACEHOLDERS for p in held):
            return True
        try:
            new = self._resolver(self._today).path(claim.mention, _here(claim), claim.words)
        except Unclear:
            return "/" not in path or old.path not in anchored(path, _here(claim))
        places = anchored(path, _here(claim))
        return bool(new and ("/" not in path or new.path in places or old.path not in places))

    def _has_namesake(self, tail: str) -> bool:
        return any(
            self._session.head.locate(p).kind != "absent" for p in self._catalog.ending_in(tail)
        )

    def _is_a_route(self, link: str) -> bool:
        """On a site, `/guide/install` leads to a page that lies anywhere under such a name."""
        path = link.partition("#")[0].strip("/")
        names = (path + ending for ending in ("", ".md", ".mdx", ".rst", ".adoc"))
        return link.startswith("/") and not is_source(path) and any(map(self._has_namesake, names))

    def _of_symbol(self, claim: Claim, since: Written) -> Stale | None:
        name = claim.mention.name
        if not is_bare_symbol(claim.mention) or self._has_symbol(name):
            return None
        found = ((step, self._symbol_at(claim, step)) for step in self._moments(claim, since))
        step, target = next(((step, target) for step, target in found if target), (0, None))
        stale = None
        for _ in range(_MAX_MOVES):
            if target is None or (end := self.past.end_of(target, step)) is None:
                break
            stale, step = Stale(claim, target, end), end
            # While it only moved to another file, the mention stayed true.
            touched = filter(may_define, self.timeline.touched[step])
            blobs = ((path, self.timeline.blob(path, step)) for path in touched)
            self._catalog.search((path, blob) for path, blob in blobs if blob)
            target = self._symbol_at(claim, step)
        if stale is None or self._presence.may_reach(name, stale.target):
            return None
        return stale if _is_near(claim, stale.target) and not self._was_generated(stale) else None

    def _was_generated(self, stale: Stale) -> bool:
        """Then a build may make it now."""
        before = self.timeline.snapshot(stale.step - 1)
        return is_generated(self._session.checker.reader.file(before, stale.target.path))

    def _moments(self, claim: Claim, since: Written) -> list[int]:
        """When it was written and, as a text may come before its code, some later steps."""
        holders = self._catalog.versions_with(word_of(claim.mention.name))
        times = self.timeline.times
        steps = {
            version.step
            for path, blob in holders
            for version in self.timeline.after(path, since.step)
            if version.blob == blob and is_compound(claim.mention.name)
            if times[version.step] - times[since.step] <= _AHEAD
        }
        return [since.step, *sorted(steps)[:_MAX_MOMENTS]] if holders else []

    def _path_at(self, claim: Claim, since: Written, step: int) -> Target | None:
        with suppress(Unclear):
            return self._resolver(step).path(claim.mention, since.folders, claim.words)
        return None

    def _symbol_at(self, claim: Claim, step: int) -> Target | None:
        with suppress(Unclear):
            return self._resolver(step).symbol(claim.mention, claim.words)
        return None

    def _resolver(self, step: int) -> Resolver:
        return Resolver(self.timeline.snapshot(step), self._session.checker.reader, self._catalog)


def _is_near(claim: Claim, target: Target) -> bool:
    """`Job` or `NOT_IN` may be anyone's, unless the page lies above it or names its file."""
    name = claim.mention.name
    if (
        claim.mention.called
        or len(parts_of(name)) > 1
        or (is_compound(name) and not name.isupper())
    ):
        return True
    stem = posixpath.splitext(posixpath.basename(target.path))[0].lower()
    return target.path.startswith(posixpath.join(*_here(claim), "")) or stem in claim.words


def _here(claim: Claim) -> list[str]:
    return [posixpath.dirname(claim.page)]


def _written_path(claim: Claim) -> str:
    return refs.readings(claim.mention.name)[0].path.lstrip("/")


def _names_a_symbol(target: Target) -> bool:
    """The anchors of pages are made by a site's generator, in its own way."""
    return bool(target.symbol) and target.line is None and not is_prose(target.path)
