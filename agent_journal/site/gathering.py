"""All that the site shows: the findings of `decay`, as `explain` and `why` give them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import workers
from agent_journal.check.explain import explained
from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.parsed_files import FileReader, ParsedFile
from agent_journal.code.symbols import merged
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs, times
from agent_journal.model.findings import FAILING, Finding, by_entry
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import clip
from agent_journal.read.digest import quotable, with_findings
from agent_journal.read.show import first_document
from agent_journal.remote import forge
from agent_journal.remote.trackers import configured_kinds
from agent_journal.session import Session
from agent_journal.session.entries_for_path import EntriesForPath
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import describe_record, describe_state, rivalries
from agent_journal.site import markup
from agent_journal.site.catalogue import Card, Cited, Code, File, Site, grade_of

if TYPE_CHECKING:
    from agent_journal import results

_MAX_LINES = 30  # of an excerpt
_WIDEST = 240

Spans = Sequence[Sequence[int]]


class _Task(NamedTuple):
    """A citation that a page will show."""

    entry: Record
    number: int
    citation: Citation
    finding: Finding | None

    @property
    def key(self) -> tuple[str, int]:
        return self.entry.path, self.number

    @property
    def alarm(self) -> Finding | None:
        return self.finding if self.finding and self.finding.verdict.troubled else None


def gather(session: Session) -> Site:
    view, head = session.current_journal, session.head
    lifecycle = view.lifecycle
    # Of two files with one id, which is damage, the lifecycle knows only one.
    entries = [e for e in view.entries() if lifecycle.get(e.workspace, e.id) == e]
    findings = session.check_at_head(profiles.REPORT, entries)
    citations = _citations(session, entries, by_entry(findings))
    committed, files = set[str](), []
    with suppress(Unavailable):
        committed.update(head.files(JOURNAL_FOLDER))
        files = [
            File(place.path, place.file is None, {r.entry.path: r.matched for r in related})
            for place, related in EntriesForPath(session.checker, view, head).by_file(findings)
            if related
        ]
    newest_first = entries[::-1]
    cards = [
        Card(describe_state(lifecycle, entry), n, citations[entry.path], entry.path in committed)
        for n, entry in enumerate(newest_first)
    ]
    # For each document, the newest entry that cites it.
    citing = {c.document: e for c, e in zip(reversed(cards), entries, strict=True) if c.document}
    documents = {path: first_document(session, entry) for path, entry in citing.items()}
    has_dates = any("expiry" in entry.data or "until" in entry.data for entry in entries)
    return Site(
        cards=cards,
        rivals=rivalries(view),
        damage=[problem.to_json() for problem in view.damage],
        commit=head.commit,
        today=times.stamp(session.now)[:10] if has_dates else "",
        files=files,
        documents={path: found for path, found in documents.items() if found},
        forge=_forge(session.repo),
        workspace=view.workspace,
    )


def _citations(
    session: Session, entries: list[Record], findings: dict[str, list[Finding]]
) -> dict[str, list[Cited]]:
    """Those of each entry, by its path. Workers read the code and its history, file by file."""
    lifecycle, reader = session.current_journal.lifecycle, session.checker.reader
    tasks = [
        _Task(entry, number, *pair)
        for entry in entries
        for number, pair in enumerate(
            with_findings(lifecycle, entry, findings.get(entry.path, [])), 1
        )
    ]
    by_file: dict[str, list[_Task]] = {}
    for task in tasks:
        # A rule stays here: its check may warn, which a worker cannot.
        if dependencies(cited := task.citation).paths and not cited.is_rule:
            path = cited.pin.path if cited.pin else cited.ref.partition(":")[0]
            by_file.setdefault(path, []).append(task)

    code: dict[tuple[str, int], Code] = {}
    for found in workers.each(partial(_code_of, reader, session.head), [*by_file.values()], reader):
        session.progress("reading cited code", len(code), len(tasks))
        code |= found

    def explain(file: list[_Task]) -> dict[tuple[str, int], results.Finding]:
        return {task.key: _explained(session, task.alarm) for task in file if task.alarm}

    alarms: dict[tuple[str, int], results.Finding] = {}
    troubled = [file for file in by_file.values() if any(task.alarm for task in file)]
    for done in workers.each(explain, troubled, reader):
        session.progress("explaining alarms", len(alarms), len(tasks))
        alarms |= done

    citations: dict[str, list[Cited]] = {entry.path: [] for entry in entries}
    for task in tasks:
        finding: results.Finding | None
        if task.alarm:
            finding = alarms.get(task.key) or _explained(session, task.alarm)
        else:
            finding = task.finding.to_json() if task.finding else None
        citations[task.entry.path].append(_cited(session, task, finding, code.get(task.key)))
    return citations


def _explained(session: Session, finding: Finding) -> results.Finding:
    alarm = explained(session.checker, session.current_journal, finding)
    alarm["places"] = quotable(alarm.get("places", []), session.repo)
    return alarm


def _cited(
    session: Session, task: _Task, finding: results.Finding | None, code: Code | None
) -> Cited:
    lifecycle, citation = session.current_journal.lifecycle, task.citation
    written = citation.to_json()
    if citation.pin and citation.pin.quote and session.repo.attributes.of(citation.pin.path).filter:
        del written["pin"]["quote"]  # An earlier release stored it.
    violations = task.alarm.verdict.violations if task.alarm else ()
    is_record = dependencies(citation).record
    named = lifecycle.get(task.entry.workspace, citation.ref) if is_record else None
    return Cited(
        written,
        task.number,
        finding,
        grade_of([finding]) if finding else None,
        code or Code(),
        Counter(each.path for each in violations if each.path) if violations else {},
        describe_record(lifecycle, named) if named and named.family == "observation" else None,
    )


def _forge(repo: Repository) -> forge.Forge | None:
    kinds = configured_kinds(repo)
    # The second has `insteadOf` applied, which may spell out a short name or lead to a mirror.
    return next(filter(None, (forge.of_remote(url, kinds) for url in repo.origin_urls())), None)


# Where cited code is, and its first lines in colour.


def _code_of(reader: FileReader, head: Snapshot, tasks: list[_Task]) -> dict[tuple[str, int], Code]:
    """`tasks` are the citations of one file. Those of one symbol share its excerpt."""
    found, excerpt = {}, cache(partial(_excerpt, reader))
    for task in tasks:
        with suppress(Unavailable):
            found[task.key] = _code(reader, head, task, excerpt)
    return found


def _code(
    reader: FileReader,
    head: Snapshot,
    task: _Task,
    excerpt: Callable[[ParsedFile, Spans], markup.Excerpt | None],
) -> Code:
    citation, finding = task.citation, task.finding
    moved_to = finding.verdict.facts.get("movedTo") if finding else None
    target = targets.split(moved_to, head) if moved_to else targets.target_of(citation, head)
    kind, path = head.locate(target.path)
    place = Code((path or ".") if kind in ("file", "folder") else "")
    if finding is None:
        return place
    pin = targets.pin_for(citation, target)
    now = covered.as_found(reader, head, finding) if task.alarm else None
    is_gone = finding.verdict.status == FAILING and now is None
    if kind != "file" or is_gone or not (target.tail or target.about):
        return place
    file = reader.file(head, path)
    spans: Spans
    if now is None and pin and pin.fingerprint and not pin.pieces and pin.blob == file.oid:
        # The usual case needs no fingerprint, which costs more than the parse.
        spans = file.spans(pin.symbol)
    elif now := now or covered.cited_in(reader, head, citation):
        spans = now.symbol.spans
    else:
        spans = [[target.line, target.last_line or target.line]] if target.line else []
    if not spans:
        return place
    # The one-line constants that the code reads are shown with it.
    constants = [file.spans(each.name) for each in covered.constants_of(pin)] if pin else []
    short = [span for each in constants for span in each if span[0] == span[1]]
    shown = merged([*spans, *short[: _MAX_LINES // 5]])
    lines = (0, 0) if target.name == refs.WHOLE_FILE else (spans[0][0], spans[-1][1])
    return Code(place.path, lines, excerpt(file, tuple(map(tuple, shown))))


def _excerpt(reader: FileReader, file: ParsedFile, spans: Spans) -> markup.Excerpt | None:
    """The cache and the page hold the same bytes, so a large site has each excerpt only once."""
    if reader.repo.attributes.of(file.path).filter:
        return None
    key = f"excerpt html:{markup.COLOURS_STAMP}:{file.oid}:{file.path!a}:{spans}"
    html = reader.cache.get_bytes(key)
    if html is None:
        html = markup.code_lines(file.path, _passages(file, spans)).encode()
        reader.cache.put_bytes(key, html)
    length = file.recall("length", lambda: len(file.lines()))
    lines = sum(len(range(first, min(last, length) + 1)) for first, last in spans)
    return markup.Excerpt(html, max(lines - _MAX_LINES, 0)) if html else None


def _passages(file: ParsedFile, spans: Spans) -> Iterator[tuple[int, list[str]]]:
    room = _MAX_LINES
    for first, last in spans:
        taken = file.quotable_lines[first - 1 : last][:room]
        room -= len(taken)
        text = "\n".join(line[: _WIDEST * 4] for line in taken)
        if taken and "\0" not in text:
            yield first, [clip(line, _WIDEST) for line in textwrap.dedent(text).split("\n")]
