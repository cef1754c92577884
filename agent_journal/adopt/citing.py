"""Turn a record's mentions into citations, pinned to the code as it was once it was carried out."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import workers
from agent_journal.adopt import code_index, decision, documents, mentions, status
from agent_journal.adopt.code_index import (
    CALLABLES,
    TYPES,
    CodeIndex,
    Definition,
    is_aside,
    may_define,
)
from agent_journal.adopt.documents import Block, Span
from agent_journal.adopt.mentions import Hosting, Mention, is_compound
from agent_journal.adopt.register import Key
from agent_journal.adopt.sources import SourceRecord, Texts
from agent_journal.citations.moves.vendored import VendoredFiles
from agent_journal.citations.parsed_files import FileReader
from agent_journal.git.history import FileVersion, MainLine
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot, Snapshot, files_of
from agent_journal.model import path_kinds, refs
from agent_journal.model.kinds import MAX_CITATIONS
from agent_journal.model.records import CitedItem
from agent_journal.model.refs import Target
from agent_journal.model.times import DAY
from agent_journal.model.wording import listing
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results

_SOON, _AT_LATEST = 60 * DAY, 180 * DAY
_WRITING = 14 * DAY  # a record may follow its code by so much
_NUMBERED = re.compile(r"\b(?:adr|kep|rfc|decision)[ _#:-]{0,2}(\d{1,6})\b", re.IGNORECASE)
_HEAD = 2000  # characters in which a record gives its status
_FEW, _OPENING = 5, 400  # mentions, and characters
_SHORT_FUNCTION, _SHORT_VALUE = 15, 3  # lines
_MAX_LIKELY, _MAX_PARSED = 2, 12  # files that declare a name with a keyword, and without one
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|drawio|excalidraw)$", re.IGNORECASE)
_PARTIAL = (
    "some old code could not be read, as in a partial clone: mentions of it are pinned at HEAD"
)
_ASKED_FOR = "it went when the record was carried out"


class Cited(NamedTuple):
    influences: list[CitedItem]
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

    @property
    def searched(self) -> tuple[str, str, str]:
        return self.written, self.carried_out, self.soon_after


class _Task(NamedTuple):
    """One mention on its way to a citation."""

    record: Key
    mention: Mention
    uses: list[tuple[Block, Span]]
    is_central: bool  # the decision itself names it
    is_stated: bool  # it opens a decision that names little else
    text_words: set[str]  # all that the record uses, in lower case
    folders: list[str]  # where the record has lain
    moments: _Moments | None

    @property
    def is_an_option(self) -> bool:
        return all(block.is_about_options for block, _ in self.uses)


class _Found(NamedTuple):
    commit: str | None
    path: str
    symbol: str
    is_whole: bool = True  # false where the mention names a symbol, and only its file is there

    @property
    def ref(self) -> str:
        return refs.join(self.path, self.symbol)


class _Outcome(NamedTuple):
    """What became of a mention."""

    found: _Found | None = None
    reason: str = ""  # why it is not cited
    is_gone: bool = False
    is_final: bool = True  # false until history is searched, and where the clone lacks that


def cite(session: Session, records: list[NewRecord], texts: Texts) -> dict[Key, Cited]:
    head = session.repo.head
    line = MainLine(session.repo, head) if head and any(r.versions for r in records) else None
    naming: dict[int, list[int]] = {}  # by a record's number, the steps whose messages have it
    for step, messages in enumerate(line.messages if line else ()):
        for number in _NUMBERED.findall("\n".join(messages)):
            naming.setdefault(int(number), []).append(step)
    tasks = [task for record in records for task in _tasks(record, texts, line, naming)]
    finder = _Finder(session, tasks)
    done = finder.run(line.step_of if line else {})
    gone = {(task.record, each.found.ref) for task, each in done if each.found and each.is_gone}
    by_key = {record.source.key: Cited([], _globs(record.source)) for record in records}
    # Of two mentions of one thing, the one that the decision rests on more closely is kept.
    done.sort(key=lambda pair: (pair[0].is_an_option, not pair[0].is_central))
    for task, (found, reason, is_gone, _) in done:
        result, ref = by_key[task.record], found.ref if found else ""
        wholes = (ref[: cut.start()] for cut in re.finditer("[/:.]", ref) if is_gone)
        if whole := next((each for each in wholes if (task.record, each) in gone), None):
            reason = f"it is gone with {whole}, which is cited"
        elif found and len(result.influences) >= MAX_CITATIONS - 1:
            reason = f"an entry holds at most {MAX_CITATIONS:,} citations"
        elif found and all(cited["ref"] != ref for cited in result.influences):
            result.influences.extend(_citation(session, finder.snapshot(found.commit), task, found))
        missed: results.UnresolvedMention = {"mention": task.mention.text, "reason": reason}
        if is_gone and not found:
            missed["gone"] = True
        if reason and missed not in result.unresolved:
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
                key = mention.name, mention.is_link
                uses.setdefault(key, []).append((mention, block, span))
    offsets: dict[str, int] = {}  # where the decision itself first has each name
    read = 0
    # Nothing rests on a proposal yet, and carrying it out will change the code.
    for block in decision.core(document) if standing != "proposed" else ():
        for span, mention in mentions.in_block(block):
            offsets.setdefault(mention.name, read + span.start)
        read += len(block.text)
    text_words = set(re.findall(r"\w+", " ".join(part.text for part in document.parts).lower()))
    paths = [source.key.path, *(version.path for version in reversed(versions))]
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
            return status.read(document, folder=source.folder).standing != "proposed"
        return True

    steps = list(naming.get(int(source.key.number or -1), ()))
    is_edited = standing == "accepted" and not source.key.section and len(versions) > 1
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


def _citation(session: Session, snapshot: Snapshot, task: _Task, found: _Found) -> list[CitedItem]:
    """Empty if it cannot be pinned."""
    ref, pin = session.pinner(snapshot).stored("codebase", found.ref)
    if pin is None:
        return []
    # The record says nothing of the constants that the code happens to read.
    pin = pin._replace(reads=[c for c in pin.reads if c.split()[0].lower() in task.text_words])
    role = "considered" if task.is_an_option else "supporting"
    item: CitedItem = {"type": "codebase", "role": role, "ref": ref}
    if found.symbol and not _may_drift(session, snapshot, task, found):
        item["living"] = True
    return [item | {"pin": pin.to_json()}]


def _may_drift(session: Session, snapshot: Snapshot, task: _Task, found: _Found) -> bool:
    """Tables and long functions change for reasons that concern no one decision."""
    if not task.is_stated or task.mention.target.line:  # a line mostly says where to look
        return False
    file = session.checker.reader.file(snapshot, found.path)
    if VendoredFiles(snapshot).by_content(found.path, file.content()):
        return False
    seen = file.symbol(found.symbol)
    if seen is None or seen.kind in TYPES:
        return True
    lines = sum(last - first + 1 for first, last in seen.spans)
    is_steady_value = lines <= _SHORT_VALUE and "version" not in found.symbol.lower()
    return lines <= _SHORT_FUNCTION if seen.kind in CALLABLES else is_steady_value


# Finding the code that was meant.


class _Finder:
    """Looks for each mention at HEAD and, if that leaves it open, in the days of its record."""

    def __init__(self, session: Session, tasks: list[_Task]) -> None:
        self._session = session
        self._hosting = hosting = Hosting(session.repo, (task.mention for task in tasks))
        self._tasks = [t for t in tasks if not t.mention.project or hosting.is_ours(t.mention)]
        self._index = CodeIndex(session.repo, (t.mention.name for t in tasks), session.progress)
        self._resolver = _Resolver(session.checker.reader, self._index)
        self.snapshot = cache(partial(CommitSnapshot, session.repo))

    def run(self, steps: dict[str, int]) -> list[tuple[_Task, _Outcome]]:
        """`steps` puts commits in order, so that each differs little from the next."""
        session, index, tasks = self._session, self._index, self._tasks
        if not (session.repo.head and tasks):
            return []
        index.search(session.head, lambda path: not is_aside(path))
        outcomes = self._each(
            lambda n: self._at_head(tasks[n]), range(len(tasks)), "finding the code"
        )
        rest = [n for n, outcome in outcomes.items() if not outcome.is_final]
        self._index_old_code([tasks[n] for n in rest], steps)
        outcomes |= self._each(
            lambda n: self._in_history(tasks[n], outcomes[n]), rest, "finding the code in commits"
        )
        if index.lacking or not all(outcome.is_final for outcome in outcomes.values()):
            session.warn(_PARTIAL)
        return list(zip(tasks, outcomes.values(), strict=True))

    def _each(
        self, find: Callable[[int], _Outcome], numbers: Sequence[int], label: str
    ) -> dict[int, _Outcome]:
        """A worker has its own copy of the index, so it reports which blobs that lacked."""
        session, index = self._session, self._index
        outcomes: dict[int, _Outcome] = {}
        for number, outcome, lacking in workers.each(
            lambda n: (n, find(n), index.lacking), numbers, session.checker.reader
        ):
            session.progress(label, len(outcomes), len(numbers))
            outcomes[number] = outcome
            index.lacking |= lacking
        return outcomes

    def _index_old_code(self, tasks: list[_Task], steps: dict[str, int]) -> None:
        session = self._session
        commits = {commit for task in tasks if task.moments for commit in task.moments.searched}
        files = set(files_of(session.repo, sorted(commits, key=lambda c: (steps.get(c, 0), c))))
        files -= {(path, node.oid) for path, node in session.head.files().items()}
        self._index.add_paths(path for path, _ in files)
        if names := [task.mention.name for task in tasks if task.mention.is_bare_symbol]:
            self._index.search_old((file for file in files if may_define(file[0])), names)

    def _at_head(self, task: _Task) -> _Outcome:
        """For a symbol that will only be checked for presence, HEAD is enough."""
        mention, head = task.mention, self._session.head
        if any(mentions.text_removes(*use) for use in task.uses):
            return _Outcome(reason="the record itself removes, renames or replaces it")
        try:
            found, reason = self._find(task, head), ""
        except (_Unclear, Unavailable) as error:
            found, reason = None, str(error)
        is_symbol = mention.is_bare_symbol or bool(found and found.symbol)
        needs_no_history = is_symbol and not task.is_stated
        if found or reason:
            return _Outcome(found, reason, is_final=needs_no_history)
        if needs_no_history and any(self._index.files_using(mention.name, head)):
            outcome = _Outcome(reason="the code uses the name, but no definition was found")
        else:
            outcome = _Outcome(reason="not found, when it was written or now", is_final=False)
        # Prose is full of `Node.js`, and capitals make no name of a word.
        is_surely_code = mention.form != "prose" and is_compound(mention.name)
        is_worth_a_word = is_surely_code or mention.called or "/" in mention.name
        return outcome if is_worth_a_word else outcome._replace(reason="")

    def _in_history(self, task: _Task, today: _Outcome) -> _Outcome:
        try:
            then = self._in_its_day(task, task.moments, today.found) if task.moments else None
            outcome = then or today._replace(is_final=True)
        except _Unclear as error:
            outcome = _Outcome(reason=str(error))
        except Unavailable:
            outcome = today
        if found := outcome.found:
            reason = "" if found.is_whole else f"only its file was found, {found.path}"
            return outcome._replace(reason=reason)
        return outcome

    def _in_its_day(self, task: _Task, moments: _Moments, today: _Found | None) -> _Outcome | None:
        """None where history adds nothing to what HEAD shows."""
        written, carried_out, soon_after = map(self.snapshot, moments.searched)
        then = self._find(task, carried_out) or self._find(task, soon_after)
        if then is None:
            went = today is None and self._find(task, written)
            return _Outcome(reason=_ASKED_FOR, is_gone=True) if went else None
        is_still_there = self._has(self._session.head, then)
        if today and today.is_whole and not (then.is_whole and is_still_there):
            return None  # it moved or came later, and the record's words lead to it
        if is_still_there:
            return _Outcome(then)
        if self._is_still_named(task, then):
            return _Outcome(reason=f"it left {then.path}, but the code still names it")
        self._find(task, written)  # raises if a namesake has outlasted what was meant
        reason = self._reason_for_no_alarm(task, moments, then)
        return _Outcome(None if reason else then, reason, is_gone=True)

    def _is_still_named(self, task: _Task, gone: _Found) -> bool:
        mention, head = task.mention, self._session.head
        if mention.is_bare_symbol:
            return any(self._index.files_using(mention.name, head))
        if gone.symbol or mention.is_link:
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
        if not self._has(self.snapshot(moments.soon_after), gone):
            return _ASKED_FOR
        if not task.is_central or is_aside(gone.path):
            return "it is gone, but the record names it only in passing"
        is_older = moments.before and self._has(self.snapshot(moments.before), gone)
        return "it is gone, but it was older than the record" if is_older else ""

    def _find(self, task: _Task, snapshot: Snapshot) -> _Found | None:
        mention, resolver = task.mention, self._resolver
        target = resolver.path(snapshot, mention, task.folders)
        if target is None and mention.is_bare_symbol:
            target = resolver.symbol(snapshot, mention, task.text_words)
            return target and _Found(snapshot.commit, target.path, target.name)
        if target is None:
            return None
        is_page = path_kinds.markup(target.path) is not None
        is_near = any(f and refs.is_inside(target.path, f) for f in task.folders)
        if target.path in task.folders or (is_page and is_near):
            raise _Unclear("")  # other records are no code, and need no word
        if is_page or not target.symbol:
            return _Found(snapshot.commit, target.path, "")
        if target.line is not None:
            return _Found(snapshot.commit, target.path, self._at_line(task, target, snapshot))
        symbol = resolver.inside(snapshot, target)
        return _Found(snapshot.commit, target.path, symbol or "", is_whole=bool(symbol))

    def _at_line(self, task: _Task, target: Target, snapshot: Snapshot) -> str:
        """The symbol at a line. A number means something only in the commit it was read from."""
        written = task.moments.written if task.moments else None
        commit = self._hosting.permalink(task.mention) if task.mention.form == "url" else written
        name = commit and self._resolver.inside(self.snapshot(commit), target)
        return (name and self._resolver.inside(snapshot, Target(target.path, f":{name}"))) or ""

    def _has(self, snapshot: Snapshot, found: _Found) -> bool:
        if not found.symbol:
            return snapshot.locate(found.path).kind != "absent"
        with suppress(_Unclear):
            target = Target(found.path, f":{found.symbol}")
            return self._resolver.inside(snapshot, target) == found.symbol
        return False


class _Unclear(Exception):
    """Something has that name, but the mention cannot be trusted to mean it."""


class _Resolver:
    """What a mention means in one commit. Where it may mean two things, it means none.

    Methods raise _Unclear, and Unavailable where the clone lacks what they need.
    """

    def __init__(self, reader: FileReader, index: CodeIndex) -> None:
        self._reader = reader
        self._index = index
        self._looks = cache(self._looks_defined)

    def path(self, snapshot: Snapshot, mention: Mention, folders: list[str]) -> Target | None:
        places, path = mention.places(folders), mention.target.path
        is_name = mention.form in ("code", "prose") and not re.search(r"[/\\]", mention.name)
        kinds = ("file",) if is_name else ("file", "folder")
        found = [each.path for each in map(snapshot.locate, places) if each.kind in kinds][:1]
        if places and not found and mention.may_be_partial and (is_name or "/" in path):
            found = [p for p in self._index.ending_in(path) if snapshot.locate(p).kind in kinds]
            if len(found) > 1:
                raise _Unclear(f"ambiguous: it may be {listing(found, 3)}")
            # Some `config.toml` in a folder is not the one that users write.
            is_plain = is_name and not is_compound(posixpath.splitext(path)[0])
            if found and not code_index.is_source(path) and (is_plain or is_aside(found[0])):
                raise _Unclear(f"too common a name to be sure that it means {found[0]}")
        return Target(found[0], mention.target.tail) if found and found[0] else None

    def symbol(self, snapshot: Snapshot, mention: Mention, text_words: set[str]) -> Target | None:
        """A symbol without its file. `text_words` are all that the record uses, in lower case."""
        files = (self._reader.file(snapshot, p) for p in self._candidates(snapshot, mention.name))
        every = (each for file in files for each in code_index.definitions_in(file, mention.name))
        found = list(islice(every, 2))
        places = " or ".join(refs.join(each.path, each.name) for each in found)
        if len(found) > 1:
            raise _Unclear(f"ambiguous: it may be {places}")
        if found and not _is_meant(mention, found[0], text_words):
            raise _Unclear(f"too common a name to be sure that it means {places}")
        return Target(found[0].path, f":{found[0].name}") if found else None

    def inside(self, snapshot: Snapshot, target: Target) -> str | None:
        """The full name of the symbol that a target's name or line means."""
        if snapshot.locate(target.path).kind != "file":
            return None
        file = self._reader.file(snapshot, target.path)
        if target.line is not None:
            return file.at_line(target.line)
        if not file.has_syntax:
            return target.name if file.line_of(target.name) else None
        names = file.resolve(target.name)
        if len(names) > 1:
            raise _Unclear(f"ambiguous: it may be {listing(names, 3)}")
        return names[0] if names else None

    def _candidates(self, snapshot: Snapshot, symbol: str) -> list[str]:
        """The files whose text looks as if it defined the symbol. One with a keyword settles it."""
        has_owner = len(code_index.parts_of(symbol)) > 1
        paths = sorted(
            filter(code_index.may_define, self._index.files_with_symbol(symbol, snapshot))
        )
        blobs = {path: snapshot.oid(path) for path in paths}
        likely = [path for path in paths if self._looks(path, blobs[path], symbol, True)]
        found = likely or [path for path in paths if self._looks(path, blobs[path], symbol, False)]
        if len(found) > (_MAX_LIKELY if likely and not has_owner else _MAX_PARSED):
            raise _Unclear(f"ambiguous: it may be in {listing(found, 3)}")
        return found

    def _looks_defined(self, path: str, blob: str, symbol: str, by_keyword: bool) -> bool:
        parts, content = code_index.parts_of(symbol), self._index.content(path, blob)
        is_likely = not by_keyword or any(code_index.follows_keyword(content, p) for p in parts)
        return is_likely and code_index.may_declare(content, parts[-1])


def _is_meant(mention: Mention, found: Definition, text_words: set[str]) -> bool:
    """Being the only definition is not enough: the text may mean a column, a flag or a word."""
    if len(code_index.parts_of(mention.name)) > 1 or mention.name.isupper():
        return True
    owner = "".join(code_index.parts_of(found.name)[:-1])
    is_near = not owner or owner.lower() in text_words
    if found.kind in TYPES:
        return is_near or is_compound(mention.name)
    if found.kind in CALLABLES:
        return sum([is_near, mention.called, is_compound(mention.name)]) >= 2
    module = posixpath.splitext(posixpath.basename(found.path))[0]
    is_public = not owner and mention.name[0].isupper()
    return is_compound(mention.name) and (is_public or (owner or module).lower() in text_words)
