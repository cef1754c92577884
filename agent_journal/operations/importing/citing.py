"""Turn mentions into citations, pinned to the code as their author saw it."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent_journal import code
from agent_journal.git import trees
from agent_journal.git.file_versions import FileVersion
from agent_journal.git.objects import Objects, Unavailable
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model import refs
from agent_journal.model.kinds import MAX_BYTES, MAX_CITATIONS
from agent_journal.model.records import Json
from agent_journal.model.refs import Target
from agent_journal.operations.importing import mentions
from agent_journal.operations.importing.catalog import Catalog
from agent_journal.operations.importing.definitions import may_define, word_of
from agent_journal.operations.importing.documents import is_prose, text_of
from agent_journal.operations.importing.hosting import Hosting
from agent_journal.operations.importing.mentions import Mention
from agent_journal.operations.importing.resolving import Resolver, Unclear, is_bare_symbol
from agent_journal.operations.importing.sources import SourceRecord
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results

_NOT_FOUND = "not found, when it was written or now"


@dataclass
class Cited:
    influences: list[Json] = field(default_factory=list)
    unresolved: list[results.UnresolvedMention] = field(default_factory=list)


@dataclass
class _Task:
    """One mention on its way to a citation."""

    record: str
    mention: Mention
    words: set[str]
    folders: list[str]
    written: str | None  # the commit that first has it in the record
    citation: Json | None = None
    reason: str = _NOT_FOUND  # empty where there is nothing to report
    settled: bool = False


def cite(
    session: Session, sources: list[SourceRecord], history: dict[str, list[FileVersion]]
) -> dict[str, Cited]:
    """By the path of each source. Without `history`, everything is pinned at HEAD."""
    tasks = [
        t
        for source in sources
        for t in _tasks(session.repo.objects, source, history.get(source.path, []))
    ]
    _Citer(session, tasks).run()
    by_path = {source.path: Cited() for source in sources}
    for task in sorted(tasks, key=lambda task: task.mention.considered):
        result, citation = by_path[task.record], task.citation
        if citation and all(other["ref"] != citation["ref"] for other in result.influences):
            if len(result.influences) < MAX_CITATIONS - 1:
                result.influences.append(citation)
            else:
                task.reason = f"an entry holds at most {MAX_CITATIONS:,} citations"
        missed: results.UnresolvedMention = {"mention": task.mention.text, "reason": task.reason}
        if task.reason and missed not in result.unresolved:
            result.unresolved.append(missed)
    return by_path


def _tasks(objects: Objects, source: SourceRecord, versions: list[FileVersion]) -> list[_Task]:
    texts = []
    for version in versions:
        with suppress(Unavailable):
            texts.append((version, text_of(objects.blob(version.blob, MAX_BYTES))))
    prose = " ".join([source.document.title, *(block.text for block in source.document.blocks)])
    words = set(re.findall(r"\w+", prose.lower()))
    paths = [source.path, *(version.path for version in reversed(versions))]
    folders = list(dict.fromkeys(map(posixpath.dirname, paths)))
    tasks = []
    for mention in mentions.find(source.document):
        # What a later edit brought in speaks of the code of that day.
        spelled = mentions.spelling(mention)
        written = next((version.commit for version, text in texts if spelled.search(text)), None)
        task = _Task(source.path, mention, words, folders, written)
        if mention.objection:
            task.reason, task.settled = mention.objection, True
        tasks.append(task)
    return tasks


def _is_record(path: str, folders: list[str]) -> bool:
    """Other records, and the folder that holds them, are no code."""
    among = not {posixpath.dirname(path), *refs.folders_of(path)}.isdisjoint(folders)
    return path in folders or (among and is_prose(path))


class _Citer:
    def __init__(self, session: Session, tasks: list[_Task]) -> None:
        self._session = session
        self._tasks = [task for task in tasks if not task.settled]
        symbols = (task.mention.name for task in self._tasks if is_bare_symbol(task.mention))
        self._catalog = Catalog(session.repo, map(word_of, symbols), session.progress)
        self._hosting = Hosting(session.repo)

    def run(self) -> None:
        session = self._session
        by_commit: dict[str | None, list[_Task]] = {}
        for task in self._tasks:
            if task.written and task.written != session.repo.head:
                by_commit.setdefault(task.written, []).append(task)
        rounds = [*by_commit.items(), (session.repo.head, self._tasks)]
        files = set(trees.files_of(session.repo, [c for c, _ in reversed(rounds) if c]))
        self._catalog.add_paths(path for path, _ in files)
        self._catalog.search(file for file in files if may_define(file[0]))
        for done, (commit, tasks) in enumerate(rounds):
            snapshot = CommitSnapshot(session.repo, commit)
            resolver = Resolver(snapshot, session.checker.reader, self._catalog)
            for task in tasks:
                session.progress("finding the code in commits", done, len(rounds))
                if not task.settled:
                    self._attempt(task, resolver)

    def _attempt(self, task: _Task, resolver: Resolver) -> None:
        try:
            self._resolve(task, resolver)
        except Unclear as error:
            task.reason, task.settled = str(error), True
        except Unavailable as error:
            task.reason = f"not examined: {error}"
            if resolver.snapshot.commit != self._session.repo.head:
                self._session.warn(
                    "some old code could not be read, as in a partial clone: "
                    "mentions of it are pinned at HEAD"
                )

    def _resolve(self, task: _Task, resolver: Resolver) -> None:
        mention = task.mention
        if mention.form == "url" and not self._hosting.is_ours(mention):
            task.reason, task.settled = "", True
            return
        target = resolver.path(mention, task.folders, task.words)
        if target is None and is_bare_symbol(mention):
            target = resolver.symbol(mention, task.words)
        if target is None:
            # Prose is full of `Node.js`, and capitals make no name of a word.
            plain = mention.form == "prose" or not mentions.is_compound(mention.name)
            if plain and "/" not in mention.name and not mention.called:
                task.reason = ""
            return
        if _is_record(target.path, task.folders):
            task.reason, task.settled = "", True
            return
        named = bool(target.symbol) and target.line is None and not is_prose(target.path)
        symbol = resolver.inside(target) if named else self._around(task, target, resolver)
        if symbol or not task.citation:
            task.citation = self._pinned(task, target.path, symbol or "", resolver)
        task.settled = bool(symbol) or not named
        task.reason = "" if task.settled else f"only its file was found, {target.path}"

    def _around(self, task: _Task, target: Target, resolver: Resolver) -> str | None:
        """The symbol at a line. A number means something only in the commit it was read from."""
        if target.line is None or code.family(target.path) in (None, "markdown"):
            return None
        session = self._session
        if task.mention.form == "url" and (commit := self._hosting.permalink(task.mention)):
            linked = Resolver(
                CommitSnapshot(session.repo, commit), session.checker.reader, self._catalog
            )
            name = linked.inside(target)
            return name and resolver.inside(Target(target.path, f":{name}"))
        exact = resolver.snapshot.commit == task.written and task.mention.form != "url"
        return resolver.inside(target) if exact else None

    def _pinned(self, task: _Task, path: str, symbol: str, resolver: Resolver) -> Json | None:
        ref, pin = self._session.pinner(resolver.snapshot).stored(
            "codebase", refs.join(path, symbol)
        )
        if pin is None:
            return None
        role = "considered" if task.mention.considered else "supporting"
        living = {"living": True} if symbol and resolver.is_restless(path, symbol) else {}
        return {"type": "codebase", "role": role, "ref": ref, **living, "pin": pin.to_json()}
