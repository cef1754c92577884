"""Turn a record's mentions into citations, pinned to the code as it was once it was carried out."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import workers
from agent_journal.adopt import decision, documents, mentions, options, status
from agent_journal.adopt.code_index import (
    CALLABLES,
    TYPES,
    CodeIndex,
    is_aside,
    may_define,
)
from agent_journal.adopt.documents.model import Block, Span
from agent_journal.adopt.mentions import Mention
from agent_journal.adopt.record import Key, SourceRecord, Texts
from agent_journal.adopt.resolving import Hosting, Resolver, Unclear
from agent_journal.citations.moves.vendored import VendoredFiles
from agent_journal.git.history import FileVersion, MainLine
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot, Snapshot, files_of
from agent_journal.model import path_kinds, refs
from agent_journal.model.kinds import MAX_CITATIONS
from agent_journal.model.records import Json
from agent_journal.model.refs import Target
from agent_journal.model.times import DAY
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results

_SOON, _AT_LATEST = 60 * DAY, 180 * DAY
_WRITING = 14 * DAY  # a record may follow its code by so much
_NUMBERED = re.compile(r"\b(?:adr|kep|rfc|decision)[ _#:-]{0,2}(\d{1,6})\b", re.IGNORECASE)
_HEAD = 2000  # characters in which a record gives its status
_FEW, _OPENING = 5, 400  # mentions, and characters
_SHORT_FUNCTION, _SHORT_VALUE = 15, 3  # lines
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|drawio|excalidraw)$", re.IGNORECASE)
_PARTIAL = (
    "some old code could not be read, as in a partial clone: mentions of it are pinned at HEAD"
)
_ASKED_FOR = "it went when the record was carried out"


class Cited(NamedTuple):
    influences: list[Json]
    unresolved: list[results.UnresolvedMention]


class NewRecord(NamedTuple):
    source: SourceRecord
    standing: str | None
    versions: list[FileVersion]  # without any, everything is pinned at HEAD


class _Moments(NamedTuple):
    """Commits. Until the record is carried out, a change of the code is what it asked for."""

    written: str
    carried_out: str  # the same, unless history shows a later one
    soon_after: str  # what the record asked for has mostly happened by then
    before: str = ""  # what was there then did not come with the record


class _Found(NamedTuple):
    snapshot: Snapshot
    path: str
    symbol: str
    is_whole: bool  # false where the mention names a symbol, and only its file is there

    @property
    def ref(self) -> str:
        return refs.join(self.path, self.symbol)


_Outcome = tuple[
    tuple[str | None, str, str, bool] | None, str, bool
]  # with a commit for a snapshot


@dataclass
class _Task:
    """One mention on its way to a citation."""

    record: Key
    mention: Mention
    uses: list[tuple[Block, Span]]
    is_central: bool  # the decision itself names it
    is_stated: bool  # it opens a decision that names little else
    text_words: set[str]  # all that the record uses, in lower case
    folders: list[str]  # where the record has lain
    moments: _Moments | None
    found: _Found | None = None
    reason: str = ""  # why it is not cited
    is_gone: bool = False

    @property
    def is_an_option(self) -> bool:
        return all(options.is_about_options(block) for block, _ in self.uses)


def cite(session: Session, records: list[NewRecord], texts: Texts) -> dict[Key, Cited]:
    head = session.repo.head
    line = MainLine(session.repo, head) if head and any(r.versions for r in records) else None
    naming: dict[int, list[int]] = {}  # by a record's number, the steps whose messages have it
    for step, messages in enumerate(line.messages if line else ()):
        for number in _NUMBERED.findall("\n".join(messages)):
            naming.setdefault(int(number), []).append(step)
    tasks = [task for record in records for task in _tasks(record, texts, line, naming)]
    _Finder(session, tasks).run(line.step_of if line else {})
    gone = {(t.record, t.found.ref) for t in tasks if t.found and t.is_gone}
    by_key = {record.source.key: Cited([], _globs(record.source)) for record in records}
    # Of two mentions of one thing, the one that the decision rests on more closely is kept.
    for task in sorted(tasks, key=lambda task: (task.is_an_option, not task.is_central)):
        result, ref = by_key[task.record], task.found.ref if task.found else ""
        wholes = (ref[: cut.start()] for cut in re.finditer("[/:.]", ref) if task.is_gone)
        if whole := next((each for each in wholes if (task.record, each) in gone), None):
            task.reason = f"it is gone with {whole}, which is cited"
        elif task.found and len(result.influences) >= MAX_CITATIONS - 1:
            task.reason = f"an entry holds at most {MAX_CITATIONS:,} citations"
        elif task.found and all(cited["ref"] != ref for cited in result.influences):
            result.influences.extend(_citation(session, task, task.found))
        missed: results.UnresolvedMention = {"mention": task.mention.text, "reason": task.reason}
        if task.is_gone and not task.found:
            missed["gone"] = True
        if task.reason and missed not in result.unresolved:
            result.unresolved.append(missed)
    return by_key


def _globs(source: SourceRecord) -> list[results.UnresolvedMention]:
    texts = dict.fromkeys(span.value for block in source.document.blocks for span in block.codes)
    globs = (t for t in texts if re.fullmatch(r"[^\s:]*/\S*", t) and mentions.PLACEHOLDER.search(t))
    return [{"mention": text, "reason": "a glob or a placeholder"} for text in globs]


def _tasks(
    record: NewRecord, texts: Texts, line: MainLine | None, naming: dict[int, list[int]]
) -> Iterator[_Task]:
    source, standing, versions = record
    document = source.document
    uses: dict[tuple[str, bool], list[tuple[Mention, Block, Span]]] = {}
    for block in document.blocks:
        for span, mention in mentions.in_block(block):
            if not _PICTURE.search(mention.name):
                key = mention.name, mention.form in ("link", "url")
                uses.setdefault(key, []).append((mention, block, span))
    offsets: dict[str, int] = {}  # where the decision itself first has each name
    read = 0
    # Nothing rests on a proposal yet, and carrying it out will change the code.
    for block in decision.core(document) if standing != "proposed" else ():
        for span, mention in mentions.in_block(block):
            offsets.setdefault(mention.name, read + span.start)
        read += len(block.text)
    text_words = set(re.findall(r"\w+", " ".join(part.text for part in document.parts).lower()))
    paths = [source.path, *(version.path for version in reversed(versions))]
    folders = list(dict.fromkeys(map(posixpath.dirname, paths)))
    done = _carried_out(record, texts, line, naming) if line and versions and uses else 0
    for (name, _), alike in uses.items():
        mention = min((use[0] for use in alike), key=lambda m: (not m.called, m.form == "prose"))
        # What a later edit brought in speaks of the code of that day.
        written = texts.first(versions, mention.stands_in)
        moments = _moments(line, written, done) if line and written else None
        is_stated = offsets.get(name, _OPENING) < _OPENING and len(offsets) <= _FEW
        places, is_central = [use[1:] for use in alike], name in offsets
        yield _Task(
            source.key, mention, places, is_central, is_stated, text_words, folders, moments
        )


def _carried_out(
    record: NewRecord, texts: Texts, line: MainLine, naming: dict[int, list[int]]
) -> int:
    """The last early step whose message has the record's number, or that accepted it; else 0."""
    source, standing, versions = record

    def is_accepted(version: FileVersion) -> bool:
        with suppress(documents.Unreadable):
            document = documents.read(version.path, texts.of(version)[:_HEAD])
            return status.read(source._replace(document=document)).standing != "proposed"
        return True

    steps = list(naming.get(int(source.key.number or -1), ()))
    is_edited = standing == "accepted" and not source.section and len(versions) > 1
    if is_edited and not is_accepted(versions[0]):
        accepted = versions[bisect_left(versions, True, 1, len(versions) - 1, key=is_accepted)]
        steps.append(line.step_of.get(accepted.commit, 0))
    latest = line.last_within(_AT_LATEST, line.step_of.get(versions[0].commit, 0))
    return max((step for step in steps if step <= latest), default=0)


def _moments(line: MainLine, written: FileVersion, done: int) -> _Moments:
    landed = line.step_of.get(written.commit, 0)
    # The branch that brings a record often brings its code, unless it was merged much later.
    if line.times[landed] - written.time > _AT_LATEST:
        return _Moments(written.commit, written.commit, written.commit)
    soon, earlier = line.last_within(_SOON, landed), line.last_within(-_WRITING, landed)
    carried_out, soon_after = (line.commits[max(step, done)] for step in (landed, soon))
    before = line.commits[earlier] if earlier >= 0 else ""
    return _Moments(written.commit, carried_out, soon_after, before)


def _citation(session: Session, task: _Task, found: _Found) -> list[Json]:
    ref, pin = session.pinner(found.snapshot).stored("codebase", found.ref)
    if pin is None:
        return []
    # The record says nothing of the constants that the code happens to read.
    pin = pin._replace(reads=[c for c in pin.reads if c.split()[0].lower() in task.text_words])
    role = "considered" if task.is_an_option else "supporting"
    living = {"living": True} if found.symbol and not _may_drift(session, task, found) else {}
    return [{"type": "codebase", "role": role, "ref": ref, **living, "pin": pin.to_json()}]


def _may_drift(session: Session, task: _Task, found: _Found) -> bool:
    """Tables and long functions change for reasons that concern no one decision."""
    if not task.is_stated or task.mention.target.line:  # a line mostly says where to look
        return False
    file = session.checker.reader.file(found.snapshot, found.path)
    if VendoredFiles(found.snapshot).by_content(found.path, file.content()):
        return False
    seen = file.symbol(found.symbol)
    if seen is None or seen.kind in TYPES:
        return True
    lines = sum(last - first + 1 for first, last in seen.spans)
    is_steady_value = lines <= _SHORT_VALUE and "version" not in found.symbol.lower()
    return lines <= _SHORT_FUNCTION if seen.kind in CALLABLES else is_steady_value


class _Finder:
    """Gives each task what it `found`, or a `reason`."""

    def __init__(self, session: Session, tasks: list[_Task]) -> None:
        self._session = session
        self._hosting = hosting = Hosting(session.repo, (task.mention for task in tasks))
        self._tasks = [t for t in tasks if not t.mention.project or hosting.is_ours(t.mention)]
        self._index = CodeIndex(session.repo, (t.mention.name for t in tasks), session.progress)
        self._resolver = Resolver(session.checker.reader, self._index)
        self._snapshot = cache(partial(CommitSnapshot, session.repo))

    def run(self, steps: dict[str, int]) -> None:
        """`steps` puts commits in order, so that each differs little from the next."""
        session, index = self._session, self._index
        if not (session.repo.head and self._tasks):
            return
        index.search(session.head, lambda path: not is_aside(path))
        rest = self._for_each(self._tasks, self._settles_today, "finding the code")
        commits = {commit for task in rest for commit in (task.moments or ())[:3]}
        files = set(files_of(session.repo, sorted(commits, key=lambda c: (steps.get(c, 0), c))))
        files -= {(path, node.oid) for path, node in session.head.files().items()}
        index.add_paths(path for path, _ in files)
        names = [task.mention.name for task in rest if task.mention.is_bare_symbol]
        index.search_old((file for file in files if names and may_define(file[0])), names)
        unread = self._for_each(rest, self._settles_in_history, "finding the code in commits")
        if unread or index.lacking:
            session.warn(_PARTIAL)

    def _for_each(
        self, tasks: list[_Task], settles: Callable[[_Task], bool], label: str
    ) -> list[_Task]:
        """Gives those that are left. Workers change only their copy of a task, so they report."""
        session, index, left = self._session, self._index, []

        def work(task: _Task) -> tuple[bool, _Outcome, set[str]]:
            is_settled, found = settles(task), task.found
            place = found and (found.snapshot.commit, found.path, found.symbol, found.is_whole)
            return is_settled, (place, task.reason, task.is_gone), index.lacking

        for done, result in enumerate(workers.each(work, tasks, session.checker.reader)):
            session.progress(label, done, len(tasks))
            task = tasks[done]
            is_settled, (place, task.reason, task.is_gone), lacking = result
            task.found = place and _Found(self._snapshot(place[0]), *place[1:])
            index.lacking |= lacking
            left += [] if is_settled else [task]
        return left

    def _settles_in_history(self, task: _Task) -> bool:
        """False if the clone lacks some of it."""
        is_read = True
        try:
            self._find_in_its_day(task)
        except Unclear as error:
            task.found, task.reason = None, str(error)
        except Unavailable:
            is_read = False
        if found := task.found:
            task.reason = "" if found.is_whole else f"only its file was found, {found.path}"
        return is_read

    def _settles_today(self, task: _Task) -> bool:
        """Look at HEAD. For a symbol that will only be checked for presence, that is enough."""
        mention = task.mention
        if any(mentions.text_removes(*use) for use in task.uses):
            task.reason = "the record itself removes, renames or replaces it"
            return True
        try:
            task.found = self._find(task, self._session.head)
        except (Unclear, Unavailable) as error:
            task.reason = str(error)
        # Prose is full of `Node.js`, and capitals make no name of a word.
        is_surely_code = mention.form != "prose" and mentions.is_compound(mention.name)
        is_there = bool(task.found or task.reason)
        if not is_there and (is_surely_code or mention.called or "/" in mention.name):
            task.reason = "not found, when it was written or now"
        if task.is_stated or not (mention.is_bare_symbol or (task.found and task.found.symbol)):
            return False
        if not is_there and any(self._index.files_using(mention.name, self._session.head)):
            task.reason = task.reason and "the code uses the name, but no definition was found"
            return True
        return is_there

    def _find_in_its_day(self, task: _Task) -> None:
        if task.moments is None:
            return
        written, carried_out, soon_after = map(self._snapshot, task.moments[:3])
        today = task.found
        then = self._find(task, carried_out) or self._find(task, soon_after)
        if then is None:
            if today is None and self._find(task, written):
                task.reason, task.is_gone = _ASKED_FOR, True
        elif today and today.is_whole and not (then.is_whole and self._has(today.snapshot, then)):
            return  # it moved or came later, and the record's words lead to it
        elif self._has(self._session.head, then):
            task.found = then
        elif self._is_still_named(task, then):
            task.found, task.reason = None, f"it left {then.path}, but the code still names it"
        else:
            self._find(task, written)  # raises if a namesake has outlasted what was meant
            task.reason, task.is_gone = self._reason_for_no_alarm(task, task.moments, then), True
            task.found = None if task.reason else then

    def _is_still_named(self, task: _Task, gone: _Found) -> bool:
        mention, head = task.mention, self._session.head
        if mention.is_bare_symbol:
            return any(self._index.files_using(mention.name, head))
        if gone.symbol or mention.form in ("link", "url"):
            return False
        path = mention.target.path
        others = self._index.ending_in(path) if "/" not in mention.name else []
        is_built = not path.isalpha() and any(self._index.files_using(path, head))
        return is_built or any(head.locate(other).kind == "file" for other in others)

    def _reason_for_no_alarm(self, task: _Task, moments: _Moments, gone: _Found) -> str:
        """Empty where the record rests on the code that is gone."""
        if path_kinds.markup(gone.path):
            return "it is gone, but it was a page and no code"
        if task.mention.form == "url" and not self._hosting.follows_head(task.mention):
            return "it is gone, but the link leads to a version that has it"
        if any(mentions.text_calls_old(*use) for use in task.uses):
            return "it is gone, and the record calls it old or removed"
        if task.is_stated:
            return ""
        if not self._has(self._snapshot(moments.soon_after), gone):
            return _ASKED_FOR
        if not task.is_central or is_aside(gone.path):
            return "it is gone, but the record names it only in passing"
        is_older = moments.before and self._has(self._snapshot(moments.before), gone)
        return "it is gone, but it was older than the record" if is_older else ""

    def _find(self, task: _Task, snapshot: Snapshot) -> _Found | None:
        mention, resolver = task.mention, self._resolver
        target = resolver.path(snapshot, mention, task.folders)
        if target is None and mention.is_bare_symbol:
            target = resolver.symbol(snapshot, mention, task.text_words)
            return target and _Found(snapshot, target.path, target.name, True)
        if target is None:
            return None
        is_page = path_kinds.markup(target.path) is not None
        is_near = any(f and refs.is_inside(target.path, f) for f in task.folders)
        if target.path in task.folders or (is_page and is_near):
            raise Unclear("")  # other records are no code, and need no word
        if is_page or not target.symbol:
            return _Found(snapshot, target.path, "", True)
        if target.line is not None:
            return _Found(snapshot, target.path, self._at_line(task, target, snapshot), True)
        symbol = resolver.inside(snapshot, target)
        return _Found(snapshot, target.path, symbol or "", bool(symbol))

    def _at_line(self, task: _Task, target: Target, snapshot: Snapshot) -> str:
        """The symbol at a line. A number means something only in the commit it was read from."""
        written = task.moments.written if task.moments else None
        commit = self._hosting.permalink(task.mention) if task.mention.form == "url" else written
        name = commit and self._resolver.inside(self._snapshot(commit), target)
        return (name and self._resolver.inside(snapshot, Target(target.path, f":{name}"))) or ""

    def _has(self, snapshot: Snapshot, found: _Found) -> bool:
        if not found.symbol:
            return snapshot.locate(found.path).kind != "absent"
        with suppress(Unclear):
            target = Target(found.path, f":{found.symbol}")
            return self._resolver.inside(snapshot, target) == found.symbol
        return False
