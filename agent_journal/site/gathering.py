"""All that the site shows. It depends on the journal, the commit and the `origin` remote alone."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.parsed_files import FileReader, ParsedFile
from agent_journal.code import colouring
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.masking import find_secrets
from agent_journal.masking.tokens import MASK
from agent_journal.model import refs, times
from agent_journal.model.findings import FAILING, Finding
from agent_journal.model.globs import scope_in
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import clip
from agent_journal.remote import forge
from agent_journal.remote.forge import Forge
from agent_journal.remote.settings import configured_kinds
from agent_journal.session import Session, symbol_diff
from agent_journal.session.verdicts import CITATION_TYPES, check_entries, dependencies
from agent_journal.session.view import describe_record, describe_state
from agent_journal.store.cache import Cache

if TYPE_CHECKING:
    from agent_journal import results


# What the site shows: gathered by a use case, and turned into pages by a renderer.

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


class Spot(NamedTuple):
    """A file or a folder on the code map."""

    path: str
    kind: Literal["file", "folder", "absent"]
    violations: int = 0  # of the rule that put it there


class SiteCitation(NamedTuple):
    cited: results.Citation
    finding: results.Finding | None  # None if it is not checked, as in a withdrawn entry
    spots: Sequence[Spot] = ()
    path: str = ""  # where the cited code is at the commit, even after a move
    lines: tuple[int, int] = (0, 0)  # its first and last
    excerpt: Excerpt | None = None
    diff: str | None = None
    observation: results.AnyRecord | None = None  # the one that it names


class SiteEntry(NamedTuple):
    state: results.EntryState
    citations: Sequence[SiteCitation]
    scope: Sequence[Spot]
    is_committed: bool


class Site(NamedTuple):
    entries: Sequence[SiteEntry]  # the oldest first
    damage: Sequence[results.Damage]
    commit: str | None
    day: str  # of the commit
    forge: Forge | None
    workspace: str | None


# The code behind a citation: where it is, its first lines in colour, and what changed in it.

_MAX_LINES = 30
_WIDEST = 240

Spans = Sequence[Sequence[int]]


class CodeViewer:
    def __init__(self, reader: FileReader, head: Snapshot, cache: Cache) -> None:
        self._reader = reader
        self._head = head
        self._cache = cache
        self._excerpts: dict[str, Excerpt | None] = {}
        self._last_read: tuple[ParsedFile, list[str]] | None = None

    def with_code(
        self, shown: SiteCitation, citation: Citation, finding: Finding | None
    ) -> SiteCitation:
        """Raises Unavailable."""
        reader, head = self._reader, self._head
        moved_to = finding.verdict.facts.get("movedTo") if finding else None
        target = targets.split(moved_to, head) if moved_to else targets.target_of(citation, head)
        kind, path = head.locate(target.path)
        if kind in ("file", "folder"):
            shown = shown._replace(path=path or ".")
        if finding is None:
            return shown
        pin, now = targets.pin_for(citation, target), None
        if finding.verdict.troubled:
            now = symbol_diff.as_found(reader, head, finding)
            diff = symbol_diff.between(symbol_diff.pinned(reader, citation), now)
            shown = shown._replace(diff=_masked(diff) if diff else None)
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
        key = f"excerpt:{colouring.STAMP}:{file.oid}:{file.path!a}:{spans}"
        if key not in self._excerpts:
            known = self._cache.get(key)
            if known is None:
                known = _coloured(file.path, self._lines(file), spans)
                self._cache.put(key, known)
            passages = [Passage(*passage) for passage in known[0]]
            self._excerpts[key] = Excerpt(passages, known[1]) if passages else None
        return self._excerpts[key]

    def _lines(self, file: ParsedFile) -> list[str]:
        if self._last_read is None or self._last_read[0] is not file:
            self._last_read = file, file.lines()
        return self._last_read[1]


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
            shown = [clip(line, _WIDEST) for line in textwrap.dedent(_masked(text)).split("\n")]
            passages.append(Passage(first, colouring.coloured(path, shown)))
    return Excerpt(passages, left_out)


def _masked(text: str) -> str:
    """A site may be read by more people than the repository. Each line keeps its number."""
    for secret in reversed(list(find_secrets(text))):
        breaks = "\n" * text.count("\n", secret.start, secret.end)
        text = text[: secret.start] + MASK + breaks + text[secret.end :]
    return text


_MAX_VIOLATING_FILES = 100  # of one rule, on the map


def gather(session: Session) -> Site:
    view, head = session.current_journal, session.head
    # Of two files with one id, which is damage, the lifecycle knows only one.
    entries = [e for e in view.entries() if view.lifecycle.get(e.workspace, e.id) == e]
    context = session.checker.context(view, head, profiles.PUBLISHED)
    lifecycle = Lifecycle(view.store, context.now)
    checked = check_entries(context, entries)
    findings = {(f.entry.path, f.citation.role, f.citation.key): f for f in checked}
    tasks = [
        (entry, finding.citation if finding else last, finding)
        for entry in entries
        for *_, last in lifecycle.citations(entry)
        for finding in [findings.get((entry.path, last.role, last.key))]
    ]
    viewer = CodeViewer(session.checker.reader, head, session.cache)
    shown: dict[int, SiteCitation] = {}
    # In order of ref, each file is parsed once.
    for done, index in enumerate(sorted(range(len(tasks)), key=lambda n: tasks[n][1].ref)):
        session.progress("reading cited code", done, len(tasks))
        shown[index] = _citation(viewer, head, lifecycle, *tasks[index])
    citations: dict[str, list[SiteCitation]] = {entry.path: [] for entry in entries}
    for index, (entry, _, _) in enumerate(tasks):
        citations[entry.path].append(shown[index])
    committed = _committed(head)
    return Site(
        entries=[
            SiteEntry(
                describe_state(lifecycle, entry),
                citations[entry.path],
                _scope(head, entry),
                entry.path in committed,
            )
            for entry in entries
        ],
        damage=[problem.to_json() for problem in view.damage],
        commit=head.commit,
        day=times.stamp(context.now)[:10] if head.commit else "",
        forge=_forge(session.repo),
        workspace=view.workspace,
    )


def _citation(
    viewer: CodeViewer,
    head: Snapshot,
    lifecycle: Lifecycle,
    entry: Record,
    citation: Citation,
    finding: Finding | None,
) -> SiteCitation:
    shown = SiteCitation(citation.to_json(), finding.to_json() if finding else None)
    needs = dependencies(citation)
    if needs.record:
        other = lifecycle.get(entry.workspace, citation.ref)
        if other and other.family == "observation":
            return shown._replace(observation=describe_record(lifecycle, other))
    with suppress(Unavailable):
        shown = shown._replace(spots=list(_spots(head, citation, finding)))
        if needs.paths and not citation.is_rule:
            shown = viewer.with_code(shown, citation, finding)
    return shown


def _spots(head: Snapshot, citation: Citation, finding: Finding | None) -> Iterator[Spot]:
    """What the citation names, the folders that it covers, and the files that break it."""
    citation_type = CITATION_TYPES[citation.type]
    violations = Counter(v.path for v in finding.verdict.violations if v.path) if finding else {}
    named = [target.path for target in citation_type.targets(citation, head)]
    # The roots also hold what an import may not reach, which the rule does not cover.
    roots = sorted(dependencies(citation).roots)
    named += [
        root
        for root in roots
        if citation_type.covers(citation, root, is_folder=head.locate(root).kind != "file")
    ]
    is_troubled = finding is not None and finding.verdict.troubled
    for path in dict.fromkeys([*named, *sorted(violations)[:_MAX_VIOLATING_FILES]]):
        kind, found = head.locate(path)
        if kind in ("file", "folder") or (kind == "absent" and is_troubled):
            yield Spot(refs.clean(found), kind, violations.get(path, 0))


def _scope(head: Snapshot, entry: Record) -> list[Spot]:
    scope = scope_in(entry.data.get("scope", ""))
    spots = []
    for root in sorted(scope.roots) if scope else ():
        with suppress(Unavailable):
            kind, path = head.locate(root)
            if kind in ("file", "folder"):
                spots.append(Spot(path, kind))
    return spots


def _committed(head: Snapshot) -> set[str]:
    with suppress(Unavailable):
        return set(head.files(JOURNAL_FOLDER))
    return set()


def _forge(repo: Repository) -> forge.Forge | None:
    kinds = configured_kinds(repo)
    # The second has `insteadOf` applied, which may spell out a short name or lead to a mirror.
    return next(filter(None, (forge.of_remote(url, kinds) for url in repo.origin_urls())), None)
