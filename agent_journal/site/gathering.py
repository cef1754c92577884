"""All that the site shows: the findings of `decay`, as `explain` and `why` give them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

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
from agent_journal.remote import forge
from agent_journal.remote.forge import Forge
from agent_journal.remote.settings import configured_kinds
from agent_journal.session import Session, symbol_diff
from agent_journal.session.entries_for_path import BearingSearch
from agent_journal.session.source_document import first_document
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import describe_record, describe_state

if TYPE_CHECKING:
    from agent_journal import results


# Every file of a site has this near its start. One that lacks it is never replaced or deleted.
MARK = "Written by git journal site"
FRONT_PAGE = "index.html"

# Each file's name, with what makes its text. A large site is never in memory all at once.
SiteFiles = Mapping[str, Callable[[], str]]
# A line of code: a style and a text, then the next style and text, and so on.
StyledLine = Sequence[str]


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


_MAX_LINES = 30
_WIDEST = 240

Spans = Sequence[Sequence[int]]


class CodeViewer:
    """Where cited code is, and its first lines in colour. Raises Unavailable."""

    def __init__(self, session: Session) -> None:
        self._reader, self._head, self._cache = session.checker.reader, session.head, session.cache
        self._excerpts: dict[str, Excerpt | None] = {}

    def with_code(
        self, shown: SiteCitation, citation: Citation, finding: Finding | None
    ) -> SiteCitation:
        reader, head = self._reader, self._head
        moved_to = finding.verdict.facts.get("movedTo") if finding else None
        target = targets.split(moved_to, head) if moved_to else targets.target_of(citation, head)
        kind, path = head.locate(target.path)
        if kind in ("file", "folder"):
            shown = shown._replace(path=path or ".")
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
    """The cited lines, with the one-line constants that they read. Spans that touch are joined."""
    short = [span for span in constants if span[0] == span[1]][: _MAX_LINES // 5]
    joined: list[list[int]] = []
    for first, last in sorted(map(tuple, [*cited, *short])):
        if joined and first <= joined[-1][1] + 1:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return joined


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


def gather(session: Session) -> Site:
    view, head = session.current_journal, session.head
    lifecycle = view.lifecycle
    # Of two files with one id, which is damage, the lifecycle knows only one.
    entries = [e for e in view.entries() if lifecycle.get(e.workspace, e.id) == e]
    checked = session.check_at_head(profiles.REPORT, entries)
    findings = by_entry(checked)
    cited = {e.path: list(with_findings(lifecycle, e, findings.get(e.path, []))) for e in entries}
    tasks = [(e, n, *pair) for e in entries for n, pair in enumerate(cited[e.path])]
    viewer = CodeViewer(session)
    shown: dict[tuple[str, int], SiteCitation] = {}
    # In order of ref, each file is parsed once.
    for done, (entry, number, citation, finding) in enumerate(
        sorted(tasks, key=lambda t: t[2].ref)
    ):
        session.progress("reading cited code", done, len(tasks))
        shown[entry.path, number] = _citation(session, viewer, entry, citation, finding)
    document_of = {e.path: _document_path(e, cited[e.path][0][0]) for e in entries if cited[e.path]}
    one_entry_each = {path: e for e in entries if (path := document_of.get(e.path))}
    documents = {path: first_document(session, view, e) for path, e in one_entry_each.items()}
    committed, files = set[str](), []
    with suppress(Unavailable):
        committed.update(head.files(JOURNAL_FOLDER))
        files = [
            SiteFile(place.path, place.file is None, {b.entry.path: b.matched for b in bearings})
            for place, bearings in BearingSearch(session.checker, view, head).by_file(checked)
            if bearings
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


def _citation(
    session: Session, viewer: CodeViewer, entry: Record, citation: Citation, finding: Finding | None
) -> SiteCitation:
    view = session.current_journal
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
    with suppress(Unavailable):
        if needs.paths and not citation.is_rule:
            return viewer.with_code(shown, citation, finding)
    return shown


def _forge(repo: Repository) -> forge.Forge | None:
    kinds = configured_kinds(repo)
    # The second has `insteadOf` applied, which may spell out a short name or lead to a mirror.
    return next(filter(None, (forge.of_remote(url, kinds) for url in repo.origin_urls())), None)
