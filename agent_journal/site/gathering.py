"""All that the site shows: the findings of `decay`, as `explain` and `why` give them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import workers
from agent_journal.check.explain import explained
from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import colouring
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.model import path_kinds, refs, times
from agent_journal.model.findings import FAILING, Finding, by_entry
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import clip
from agent_journal.read.digest import quotable, with_findings
from agent_journal.read.show import first_document
from agent_journal.remote import forge
from agent_journal.remote.forge import Forge
from agent_journal.remote.settings import configured_kinds
from agent_journal.session import Session, symbol_diff
from agent_journal.session.describing import describe_record, describe_state
from agent_journal.session.entries_for_path import EntriesForPath
from agent_journal.session.verdicts import dependencies

if TYPE_CHECKING:
    from agent_journal import results

# A line of code: a style and a text, then the next style and text, and so on.
StyledLine = Sequence[str]

_MAX_LINES = 30
_WIDEST = 240

Spans = Sequence[Sequence[int]]


class Passage(NamedTuple):
    """Consecutive lines of a file."""

    first: int
    lines: Sequence[StyledLine]


class Excerpt(NamedTuple):
    passages: Sequence[Passage]
    left_out: int  # lines


class SiteCitation(NamedTuple):
    cited: results.Citation
    finding: results.Finding | None  # None if it is not checked. An alarm has its cause too.
    violations: Mapping[str, int] = {}  # by path
    path: str = ""  # where the cited code is at the commit, even after a move
    lines: tuple[int, int] = (0, 0)  # its first and last
    excerpt: Excerpt | None = None
    observation: results.AnyRecord | None = None  # the one that it names


class SiteEntry(NamedTuple):
    state: results.EntryState
    citations: Sequence[SiteCitation]
    is_committed: bool
    document: str  # the path of the one that it cites first, as an imported entry does


class SiteFile(NamedTuple):
    path: str
    is_gone: bool
    entries: Mapping[str, Sequence[str]]  # by the path of each record, its refs that lead here


class Site(NamedTuple):
    entries: Sequence[SiteEntry]  # the oldest first
    damage: Sequence[results.Damage]
    commit: str | None
    today: str  # if some entry has a date, so that its status can depend on the day
    files: Sequence[SiteFile]
    documents: Mapping[str, results.SourceDocument]  # by path
    forge: Forge | None
    workspace: str | None


class _Task(NamedTuple):
    entry: Record
    number: int
    citation: Citation
    finding: Finding | None

    @property
    def key(self) -> tuple[str, int]:
        return self.entry.path, self.number

    @property
    def is_alarm(self) -> bool:
        return self.finding is not None and self.finding.verdict.troubled


class _Code(NamedTuple):
    """As in `SiteCitation`."""

    path: str = ""
    lines: tuple[int, int] = (0, 0)
    excerpt: Excerpt | None = None


def gather(session: Session) -> Site:
    view, head = session.current_journal, session.head
    lifecycle = view.lifecycle
    # Of two files with one id, which is damage, the lifecycle knows only one.
    entries = [e for e in view.entries() if lifecycle.get(e.workspace, e.id) == e]
    checked = session.check_at_head(profiles.REPORT, entries)
    findings = by_entry(checked)
    cited = {e.path: list(with_findings(lifecycle, e, findings.get(e.path, []))) for e in entries}
    shown = _citations(
        session, [_Task(e, n, *pair) for e in entries for n, pair in enumerate(cited[e.path])]
    )
    document_of = {e.path: _document_path(e, cited[e.path][0][0]) for e in entries if cited[e.path]}
    one_entry_each = {path: e for e in entries if (path := document_of.get(e.path))}
    documents = {path: first_document(session, e) for path, e in one_entry_each.items()}
    committed, files = set[str](), []
    with suppress(Unavailable):
        committed.update(head.files(JOURNAL_FOLDER))
        files = [
            SiteFile(place.path, place.file is None, {b.entry.path: b.matched for b in related})
            for place, related in EntriesForPath(session.checker, view, head).by_file(checked)
            if related
        ]
    has_dates = any("expiry" in entry.data or "until" in entry.data for entry in entries)
    return Site(
        entries=[
            SiteEntry(
                describe_state(lifecycle, entry),
                [shown[entry.path, number] for number in range(len(cited[entry.path]))],
                entry.path in committed,
                document_of.get(entry.path, ""),
            )
            for entry in entries
        ],
        damage=[problem.to_json() for problem in view.damage],
        commit=head.commit,
        today=times.stamp(session.now)[:10] if has_dates else "",
        files=files,
        documents={path: found for path, found in documents.items() if found},
        forge=_forge(session.repo),
        workspace=view.workspace,
    )


def _document_path(entry: Record, first: Citation) -> str:
    """Entries that an earlier release imported have no `extractOf`, and cite their page first."""
    is_page = "extractOf" in entry.data or path_kinds.markup(first.ref)
    return first.ref if first.type == "document" and is_page else ""


def _citations(session: Session, tasks: list[_Task]) -> dict[tuple[str, int], SiteCitation]:
    """By the entry's path and the citation's number. Workers read the code, file by file."""
    by_file: dict[str, list[_Task]] = {}
    for task in tasks:
        if dependencies(cited := task.citation).paths and not cited.is_rule:
            path = cited.pin.path if cited.pin else cited.ref.partition(":")[0]
            by_file.setdefault(path, []).append(task)
    reader, files = session.checker.reader, list(by_file.values())
    code: dict[tuple[str, int], _Code] = {}
    for found in workers.each(CodeViewer(session).of_file, files, reader):
        session.progress("reading cited code", len(code), len(tasks))
        code |= found
    # The check of a rule may warn, which a worker cannot.
    alarms = [some for file in files if (some := [task for task in file if task.is_alarm])]
    shown: dict[tuple[str, int], SiteCitation] = {}
    for done in workers.each(lambda ts: {t.key: _citation(session, t) for t in ts}, alarms, reader):
        session.progress("explaining alarms", len(shown), len(tasks))
        shown |= done
    for task in tasks:
        each = shown.get(task.key) or _citation(session, task)
        path, lines, excerpt = code.get(task.key, _Code())
        shown[task.key] = each._replace(path=path, lines=lines, excerpt=excerpt)
    return shown


def _citation(session: Session, task: _Task) -> SiteCitation:
    view, (entry, _, citation, finding) = session.current_journal, task
    if finding and finding.verdict.troubled:
        violations = Counter(each.path for each in finding.verdict.violations if each.path)
        alarm = explained(session.checker, view, finding)
        alarm["places"] = quotable(alarm.get("places", []), session.repo)
        shown = SiteCitation(citation.to_json(), alarm, violations)
    else:
        shown = SiteCitation(citation.to_json(), finding.to_json() if finding else None)
    if citation.pin and citation.pin.quote and session.repo.attributes.of(citation.pin.path).filter:
        del shown.cited["pin"]["quote"]  # An earlier release stored it.
    needs = dependencies(citation)
    other = view.lifecycle.get(entry.workspace, citation.ref) if needs.record else None
    if other and other.family == "observation":
        return shown._replace(observation=describe_record(view.lifecycle, other))
    return shown


def _forge(repo: Repository) -> forge.Forge | None:
    kinds = configured_kinds(repo)
    # The second has `insteadOf` applied, which may spell out a short name or lead to a mirror.
    return next(filter(None, (forge.of_remote(url, kinds) for url in repo.origin_urls())), None)


class CodeViewer:
    """Where cited code is, and its first lines in colour."""

    def __init__(self, session: Session) -> None:
        self._reader, self._head, self._cache = session.checker.reader, session.head, session.cache
        self._excerpts: dict[str, Excerpt | None] = {}

    def of_file(self, tasks: list[_Task]) -> dict[tuple[str, int], _Code]:
        found = {}
        self._excerpts.clear()
        for task in tasks:
            with suppress(Unavailable):
                found[task.key] = self._code(task.citation, task.finding)
        return found

    def _code(self, citation: Citation, finding: Finding | None) -> _Code:
        reader, head = self._reader, self._head
        moved_to = finding.verdict.facts.get("movedTo") if finding else None
        target = targets.split(moved_to, head) if moved_to else targets.target_of(citation, head)
        kind, path = head.locate(target.path)
        shown = _Code((path or ".") if kind in ("file", "folder") else "")
        if finding is None:
            return shown
        pin = targets.pin_for(citation, target)
        now = symbol_diff.as_found(reader, head, finding) if finding.verdict.troubled else None
        is_gone = finding.verdict.status == FAILING and now is None
        if kind != "file" or is_gone or not (target.tail or target.about):
            return shown
        file = reader.file(head, path)
        spans: Spans
        if now is None and pin and pin.fingerprint and not pin.pieces and pin.blob == file.oid:
            # The usual case needs no fingerprint, which costs more than the parse.
            spans = file.spans(pin.symbol)
        elif now := now or symbol_diff.cited_in(reader, head, citation):
            spans = now.symbol.spans
        else:
            spans = [[target.line, target.last_line or target.line]] if target.line else []
        if not spans:
            return shown
        read = (
            [s for each in covered.constants_of(pin) for s in file.spans(each.name)] if pin else []
        )
        lines = (0, 0) if target.name == refs.WHOLE_FILE else (spans[0][0], spans[-1][1])
        return shown._replace(lines=lines, excerpt=self._excerpt(file, _shown_spans(spans, read)))

    def _excerpt(self, file: ParsedFile, spans: Spans) -> Excerpt | None:
        if self._head.repo.attributes.of(file.path).filter:
            return None
        key = f"excerpt:{colouring.STAMP}:{file.oid}:{file.path!a}:{spans}"
        if key not in self._excerpts:
            known = self._cache.get(key)
            if known is None:
                known = _coloured(file.path, file.quotable_lines, spans)
                self._cache.put(key, known)
            passages = [Passage(*passage) for passage in known[0]]
            self._excerpts[key] = Excerpt(passages, known[1]) if passages else None
        return self._excerpts[key]


def _shown_spans(cited: Spans, constants: Spans) -> Spans:
    """The cited lines, with the one-line constants that they read."""
    short = [span for span in constants if span[0] == span[1]][: _MAX_LINES // 5]
    return covered.joined_spans([*cited, *short])


def _coloured(path: str, lines: list[str], spans: Spans) -> Excerpt:
    passages, room, left_out = [], _MAX_LINES, 0
    for first, last in spans:
        whole = lines[first - 1 : last]
        taken = whole[:room]
        room, left_out = room - len(taken), left_out + len(whole) - len(taken)
        text = "\n".join(line[: _WIDEST * 4] for line in taken)
        if taken and "\0" not in text:
            shown = [clip(line, _WIDEST) for line in textwrap.dedent(text).split("\n")]
            passages.append(Passage(first, colouring.coloured(path, shown)))
    return Excerpt(passages, left_out)
