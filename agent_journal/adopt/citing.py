"""Turn mentions into citations, pinned to the code as it was once the record was carried out."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import code
from agent_journal.adopt import documents, mentions, resolving, status
from agent_journal.adopt.definitions import Catalog, is_aside, may_define, word_of, words_of_symbol
from agent_journal.adopt.documents import is_prose
from agent_journal.adopt.mentions import Mention, is_compound, is_file_name
from agent_journal.adopt.record import Key, SourceRecord, Texts, words_of
from agent_journal.adopt.resolving import (
    Hosting,
    Presence,
    Resolver,
    Unclear,
    is_bare_symbol,
    may_hold_code,
    words_of_path,
)
from agent_journal.git.history import FileVersion, MainLine
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot, files_of
from agent_journal.model import refs
from agent_journal.model.ids import FILLER
from agent_journal.model.kinds import MAX_CITATIONS
from agent_journal.model.records import Json
from agent_journal.model.refs import Target
from agent_journal.model.times import DAY
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results


# When a record was carried out. Up to then, a change of the code is what it asked for.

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


# Whether a record rests on code that is gone, or only brushes past it.

_ANY_FOLDER = ("src", "lib", "pkg", "internal", "main", "app", "types")
_OLD = r"legacy|old|archive[ds]?|historic(?:al)?"
_FILED_AWAY = re.compile(
    rf"(?:^|/)(?:(?:\d\d?[-_]|_)?(?:{_OLD})(?:[-_](?:adr|decision|design|kep|proposal|rfc)s?)?/"
    rf"(?:[^/]+/)?[^/]+|(?:adrs?|decisions?)[-_.](?:{_OLD})\.\w+)$",
    re.IGNORECASE,
)


def is_filed_away(record: str) -> bool:
    """Its folder or its file is called old, so nobody keeps it current."""
    return _FILED_AWAY.search(record) is not None


def against_an_alarm(mention: Mention, path: str, is_new: bool, words: set[str]) -> str | None:
    """Why nobody would mend the record. `is_new` code came with it; `words` are all it uses."""
    if mention.is_disowned:
        return "it is gone, and the record calls it old or removed"
    if mention.considered or mention.illustrates:
        return "it is gone, but only an option or an example names it"
    if mention.is_a_reference:
        return "it is gone, but only a list of references names it"
    if mention.is_stated:
        return None
    is_linked = mention.form in ("link", "url")
    if not is_linked and not _is_surely_meant(mention, path, words):
        raise Unclear(f"too common a name to be sure that it meant what {path} had")
    if not is_new:
        return "it is gone, but it was older than the record, which does not rest on it"
    if is_aside(path) or not (is_linked or mention.is_dwelt_on or mention.is_decided):
        return "it is gone, but the record names it only in passing"
    return None


def _is_surely_meant(mention: Mention, path: str, words: set[str]) -> bool:
    """`Service` or `server.py` may be anyone's, unless the record also speaks of its folder."""
    stem = posixpath.splitext(mention.name)[0] if is_file_name(mention.name) else mention.name
    if not stem.isalpha() or is_compound(stem):
        return True
    folders = [name for name in path.lower().split("/")[:-1] if name not in _ANY_FOLDER]
    return not folders or words.issuperset(re.findall(r"[^\W_]+", folders[-1]))


_NOT_FOUND = "not found, when it was written or now"
_ASKED_FOR = "it went when the record was carried out"


@dataclass
class Cited:
    influences: list[Json] = field(default_factory=list)
    unresolved: list[results.UnresolvedMention] = field(default_factory=list)


class Written(NamedTuple):
    source: SourceRecord
    standing: str | None
    versions: list[FileVersion]  # without any, everything is pinned at HEAD


@dataclass
class _Task:
    """One mention on its way to a citation."""

    record: Key
    mention: Mention
    words: set[str]  # all that the record uses, in lower case
    names: set[str]  # those of them that it writes as code
    folders: list[str]
    moments: Moments | None  # since the record has had it
    citation: Json | None = None
    gone: str = ""  # what it cites, if that is no longer there
    reason: str = _NOT_FOUND  # empty where there is nothing to report
    went_quietly: bool = False  # what it means is gone, and that is worth no alarm


class _Found(NamedTuple):
    resolver: Resolver  # of the commit that has it
    path: str
    symbol: str
    is_whole: bool = True  # false where the mention names a symbol, and only its file is there
    is_by_line: bool = False


class _Pointless(Exception):
    """A citation would raise an alarm that tells nobody anything."""


class _Gone(_Pointless):
    """The same, of code that is certainly gone. That is still said, once."""


def cite(session: Session, records: list[Written], texts: Texts) -> dict[Key, Cited]:
    head = session.repo.head
    line = MainLine(session.repo, head) if head and any(r.versions for r in records) else None
    history = Implementations(line, texts) if line else None
    tasks = [task for record in records for task in _tasks(record, texts, history)]
    _Citer(session, [task for task in tasks if not task.mention.objection]).run(
        line.step_of if line else {}
    )
    _drop_parts_of_what_is_gone(tasks)
    by_key = {record.source.key: Cited() for record in records}
    # Of two mentions of one thing, the one that the decision rests on more closely is kept.
    for task in sorted(tasks, key=lambda t: (t.mention.considered, not t.mention.is_central)):
        result, citation = by_key[task.record], task.citation
        if citation and not any(_is_same(citation, other) for other in result.influences):
            if len(result.influences) < MAX_CITATIONS - 1:
                result.influences.append(citation)
            else:
                task.reason = f"an entry holds at most {MAX_CITATIONS:,} citations"
        reason = task.mention.objection or task.reason
        missed: results.UnresolvedMention = {"mention": task.mention.text, "reason": reason}
        if task.went_quietly:
            missed["gone"] = True
        if reason and missed not in result.unresolved:
            result.unresolved.append(missed)
    return by_key


def _tasks(record: Written, texts: Texts, history: Implementations | None) -> Iterator[_Task]:
    source, standing, versions = record
    document = source.document
    found = mentions.find(document)
    if standing == "proposed":  # nothing rests on it yet, and carrying it out will change the code
        found = [each._replace(is_central=False, is_stated=False) for each in found]
    prose = " ".join([document.title, *(block.text for block in document.blocks)])
    words = set(re.findall(r"\w+", prose.lower()))
    names = {word_of(each.name) for each in found if is_bare_symbol(each)}
    paths = [source.path, *(version.path for version in reversed(versions))]
    folders = list(dict.fromkeys(map(posixpath.dirname, paths)))
    step = history.step(source, standing, versions) if history and versions and found else 0
    for mention in found:
        # What a later edit brought in speaks of the code of that day.
        written = texts.first(versions, partial(mentions.is_in, mention))
        moments = history.moments(written, step) if history and written else None
        yield _Task(source.key, mention, words, names, folders, moments)


def _drop_parts_of_what_is_gone(tasks: list[_Task]) -> None:
    """A class that is gone is one alarm, and not one more for each member."""
    gone = {(task.record, task.gone) for task in tasks if task.gone}
    for task in tasks:
        wholes = (task.gone[: cut.start()] for cut in re.finditer("[/:.]", task.gone))
        if whole := next((each for each in wholes if (task.record, each) in gone), None):
            task.citation, task.reason = None, f"it is gone with {whole}, which is cited"


def _is_same(one: Json, other: Json) -> bool:
    return (
        refs.narrows(one["ref"], other["ref"]) or other["ref"].partition(" about ")[0] == one["ref"]
    )


def _is_record(path: str, folders: list[str]) -> bool:
    """Other records, and the folder that holds them, are no code."""
    among = not {posixpath.dirname(path), *refs.folders_of(path)}.isdisjoint(folders)
    return path in folders or (among and is_prose(path))


class _Citer:
    def __init__(self, session: Session, tasks: list[_Task]) -> None:
        self._session = session
        self._tasks = tasks
        symbols = (task.mention.name for task in tasks if is_bare_symbol(task.mention))
        words = (word for symbol in symbols for word in words_of_symbol(symbol))
        of_paths = (word for task in tasks for word in words_of_path(task.mention))
        self._catalog = Catalog(session.repo, [*words, *of_paths], session.progress)
        self._hosting = Hosting(session.repo, (task.mention for task in tasks))
        self._resolver = cache(self._new_resolver)
        self._today = self._resolver(session.repo.head)
        self._presence = Presence(self._today.snapshot, session.checker.reader, self._catalog)

    def run(self, steps: dict[str, int]) -> None:
        """`steps` puts commits in order, so that each differs little from the next."""
        session, head = self._session, self._session.repo.head
        commits = dict.fromkeys(c for task in self._tasks for c in (task.moments or ())[:3])
        wanted = (
            [head, *sorted(commits, key=lambda commit: -steps.get(commit, 0))]
            if head and self._tasks
            else []
        )
        files = set(files_of(session.repo, wanted))
        self._catalog.add_paths(path for path, _ in files)
        self._catalog.search(file for file in files if may_define(file[0]))
        today = files_of(session.repo, wanted[:1])
        self._catalog.search(f for f in today if may_hold_code(f[0]) and not is_aside(f[0]))
        for done, task in enumerate(self._tasks):
            session.progress("finding the code in commits", done, len(self._tasks))
            try:
                self._cite(task)
            except (Unclear, _Pointless) as error:
                task.reason, task.went_quietly = str(error), isinstance(error, _Gone)
            except Unavailable as error:
                task.reason = f"not examined: {error}"

    def _cite(self, task: _Task) -> None:
        mention = task.mention
        if mention.form == "url" and not self._hosting.is_ours(mention):
            raise _Pointless
        try:
            found = self._in_its_day(task)
        except Unavailable:
            found = None
            self._session.warn(
                "some old code could not be read, as in a partial clone: "
                "mentions of it are pinned at HEAD"
            )
        if found is None or not found.is_whole:
            today = self._find(task, self._today)
            found = today if today and (today.is_whole or not found) else found
        if found:
            task.citation = self._pinned(task, found)
            if not self._has(self._today, found):
                task.gone = refs.join(found.path, found.symbol)
            task.reason = "" if found.is_whole else f"only its file was found, {found.path}"
        elif "/" not in mention.name and not mention.called:
            # Prose is full of `Node.js`, and capitals make no name of a word.
            task.reason *= mention.form != "prose" and mentions.is_compound(mention.name)

    def _in_its_day(self, task: _Task) -> _Found | None:
        """The code as it was once the record had been carried out."""
        if task.moments is None:
            return None
        written, carried_out, soon_after = map(self._resolver, task.moments[:3])
        found = self._find(task, carried_out)
        if found is None:
            found = self._find(task, soon_after)
            if not found and not self._still(task) and self._find(task, written):
                raise _Gone(_ASKED_FOR)
        elif found.symbol and soon_after is not carried_out:
            later = found._replace(resolver=soon_after)
            found = later if self._names_in(task, later) - self._names_in(task, found) else found
        if found is None or self._has(self._today, found):
            return found
        self._find(task, written)  # a namesake may have outlasted what was meant: that is unclear
        return self._after_its_end(task, found, soon_after)

    def _after_its_end(self, task: _Task, found: _Found, soon_after: Resolver) -> _Found:
        """What to cite for code that is no longer where it was."""
        mention = task.mention
        if today := self._still(task):
            return today  # it moved, and the record's words still lead to it
        if is_prose(found.path):
            raise _Gone("it is gone, but it was a page and no code")
        if is_bare_symbol(mention) and found.symbol and self._is_generated(found):
            raise _Gone("it is gone, but only generated code had that name")
        if mention.form == "url" and not self._hosting.follows_head(mention):
            raise _Gone("it is gone, but the link leads to a version that has it")
        may_be_asked_for = mention.is_near_an_end or not mention.is_central
        if may_be_asked_for and not self._has(soon_after, found):
            raise _Gone(_ASKED_FOR)
        if is_bare_symbol(mention) and self._presence.has_symbol(mention.name):
            raise _Pointless(f"it left {found.path}, but the code still uses the name")
        if not found.symbol and self._presence.uses_path(mention):
            raise _Pointless("it is not committed, but the code still names it")
        if self._today.has_namesake(mention, found.path):
            raise _Pointless(f"{found.path} is gone, but other files have its name")
        if is_filed_away(task.record.path):
            raise _Gone("it is gone, but the record is filed as an old one")
        before = task.moments and task.moments.before
        is_new = not (before and self._has(self._resolver(before), found))
        if reason := against_an_alarm(mention, found.path, is_new, task.words):
            raise _Gone(reason)
        return found

    def _still(self, task: _Task) -> _Found | None:
        with suppress(Unclear):
            found = self._find(task, self._today)
            return found if found and found.is_whole else None
        return None

    def _find(self, task: _Task, resolver: Resolver) -> _Found | None:
        mention = task.mention
        target = resolver.path(mention, task.folders, task.words)
        if target is None and is_bare_symbol(mention):
            target = resolver.symbol(mention, task.words)
        if target is None:
            return None
        if _is_record(target.path, task.folders):
            raise _Pointless
        named = bool(target.symbol) and target.line is None and not is_prose(target.path)
        symbol = resolver.inside(target) if named else self._around(task, target, resolver)
        return _Found(
            resolver,
            target.path,
            symbol or "",
            bool(symbol) or not named,
            bool(symbol) and not named,
        )

    def _has(self, resolver: Resolver, found: _Found) -> bool:
        kind = resolver.snapshot.locate(found.path).kind
        if not found.symbol or kind != "file":
            return kind != "absent" and not found.symbol
        file = self._session.checker.reader.file(resolver.snapshot, found.path)
        if not file.has_syntax:
            return bool(file.line_of(found.symbol))
        return found.symbol in file.resolve(found.symbol)  # and not under some new owner

    def _is_generated(self, found: _Found) -> bool:
        reader = self._session.checker.reader
        return resolving.is_generated(reader.file(found.resolver.snapshot, found.path))

    def _names_in(self, task: _Task, found: _Found) -> set[str]:
        """Those of the record that a symbol holds. A change that adds one carries it out."""
        if not self._has(found.resolver, found):
            return set()
        file = self._session.checker.reader.file(found.resolver.snapshot, found.path)
        held = re.findall(r"\w+", "\n".join(file.source_of(found.symbol)))
        return (task.names | set(task.mention.companions)).intersection(held)

    def _around(self, task: _Task, target: Target, resolver: Resolver) -> str | None:
        """The symbol at a line. A number means something only in the commit it was read from."""
        if target.line is None or code.family(target.path) in (None, "markdown"):
            return None
        is_url = task.mention.form == "url"
        written = task.moments.written if task.moments else None
        commit = self._hosting.permalink(task.mention) if is_url else written
        name = commit and self._resolver(commit).inside(target)
        return name and resolver.inside(Target(target.path, f":{name}"))

    def _pinned(self, task: _Task, found: _Found) -> Json | None:
        session, snapshot = self._session, found.resolver.snapshot
        close = resolving.Closeness()
        if found.symbol:
            file = session.checker.reader.file(snapshot, found.path)
            # A line's number mostly says where to look, or what is to be changed.
            mention = task.mention._replace(is_stated=False) if found.is_by_line else task.mention
            close = resolving.of(mention, file, found.symbol)
        ref = refs.narrowed(refs.join(found.path, found.symbol), close.about)
        ref, pin = session.pinner(snapshot).stored("codebase", ref)
        if pin is None:
            return None
        # The record says nothing of the constants that the code happens to read.
        pin = pin._replace(reads=[c for c in pin.reads if c.split()[0] in task.names])
        role = "considered" if task.mention.considered else "supporting"
        living = {"living": True} if close.living else {}
        return {"type": "codebase", "role": role, "ref": ref, **living, "pin": pin.to_json()}

    def _new_resolver(self, commit: str | None) -> Resolver:
        snapshot = CommitSnapshot(self._session.repo, commit)
        return Resolver(snapshot, self._session.checker.reader, self._catalog)
