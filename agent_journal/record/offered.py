"""Citations that the tool finds for an entry.

`--cite-changed` offers the symbols that uncommitted work changed, and `--inherit` the citations and
rules of the entries that it supersedes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_journal import code
from agent_journal.citations import profiles
from agent_journal.citations.parsed_files import CachedSymbol, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds, records, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, Reason, Verdict
from agent_journal.model.kinds import SCHEMA_FOLDER
from agent_journal.model.path_kinds import is_lock_file, is_test
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import clip, listing, with_progress
from agent_journal.output import phrases
from agent_journal.session import Session
from agent_journal.session.describing import receipt
from agent_journal.session.verdicts import check_citation
from agent_journal.session.view import View

_MOST_CITED = 10

_MAX_FILES = 200
_NOT_CODE = ("json", "yaml", "toml", "markdown")


class _Changed(NamedTuple):
    """In the order of their fields, these sort by how likely a decision rests on them."""

    is_test: bool
    is_data: bool
    is_new: bool
    path: str
    line: int
    name: str


def most_changed(session: Session) -> list[str]:
    """The refs that `--cite-changed` cites."""
    found = changed_refs(session)
    if not found:
        session.warn("--cite-changed cites nothing: uncommitted work has changed no symbol")
    if left := found[_MOST_CITED:]:
        session.warn(f"only {_MOST_CITED} of the changed symbols are cited; not {listing(left)}")
    return found[:_MOST_CITED]


def changed_refs(session: Session) -> list[str]:
    """Changed and new symbols, the likeliest first. A reformatting or a move is no change."""
    reader, head, worktree = session.checker.reader, session.head, session.worktree
    paths = [path for path in session.repo.uncommitted() if _may_be_cited(path)]
    paths = sorted(set(paths), key=lambda path: (is_test(path), _is_data(path), path))
    head.expect(paths)
    present = [path for path in paths if _is_file(worktree, path)][:_MAX_FILES]
    deleted = [path for path in paths if not _is_file(worktree, path)][:_MAX_FILES]
    found: list[_Changed] = []
    for path in with_progress(present, "comparing files", session.progress):
        try:
            sources = [path] if _is_file(head, path) else deleted
            earlier = [reader.file(head, old) for old in sources if _is_file(head, old)]
            found += _in_file(reader.file(worktree, path), earlier)
        except Unavailable:
            continue
    return [refs.join(each.path, each.name) for each in sorted(found)]


def _in_file(file: ParsedFile, earlier: list[ParsedFile]) -> Iterator[_Changed]:
    """The innermost symbols that changed, and the outermost that are new."""

    def versions(name: str) -> list[CachedSymbol]:
        return [seen for old in earlier if (seen := old.symbol(name))]

    differing = {
        now.name: now
        for now in file.symbols()
        if all(
            fingerprint.changes(v.fingerprint, now.fingerprint) != () for v in versions(now.name)
        )
    }
    new = {name for name in differing if not versions(name)}
    inside_new = {member for name in new for member in file.members(name)}
    for name, now in differing.items():
        is_explained = name not in new and any(m in differing for m in file.members(name))
        if name not in inside_new and not is_explained:
            path = file.path
            yield _Changed(is_test(path), _is_data(path), name in new, path, now.spans[0][0], name)


def _may_be_cited(path: str) -> bool:
    is_ours = kinds.in_journal(path) or refs.is_inside(path, SCHEMA_FOLDER)
    return not is_ours and bool(code.family(path)) and not is_lock_file(path)


def _is_file(snapshot: Snapshot, path: str) -> bool:
    node = snapshot.node(path)
    return node is not None and node.kind == FILE


def _is_data(path: str) -> bool:
    return code.family(path) in _NOT_CODE


def inherited(session: Session, view: View, superseded: Sequence[str]) -> list[Citation]:
    """The citations and rules of the `superseded` entries, as reaffirmations left them."""
    if not superseded:
        raise UsageError(
            "--inherit starts from the entry that this one retires: add --supersedes ID"
        )
    context = session.checker.context(view, session.worktree, profiles.CHANGE)
    found = []
    for old in map(view.entry, superseded):
        for *_, citation in view.lifecycle.citations(old):
            verdict = check_citation(context, old, (citation,)).verdict
            if citation.type == "until" and verdict.reason is Reason.DUE:
                session.warn(f"not inherited, since it has come true: until {citation.ref}")
            elif _would_fail(citation, verdict):
                session.warn(f"not inherited: {citation.ref}: {verdict.detail}")
            else:
                moved_to = verdict.facts.get("movedTo") if citation.type == "codebase" else None
                found.append(citation._replace(ref=moved_to or citation.ref))
    return found


def as_item(citation: Citation) -> tuple[str, Json | str]:
    """The key that lists it in a record, and its item there, without a pin."""
    for key, rule_type in kinds.RULE_TYPES.items():
        if citation.type == rule_type:
            return key, citation.ref
    parts = {"type": citation.type, "role": citation.role, "ref": citation.ref}
    item = {key: value for key, value in (parts | {"living": citation.living}).items() if value}
    return "influences" if citation.role else "anchors", item


def warn_of_not_inherited(
    session: Session, view: View, entry: Record, superseded: list[str]
) -> None:
    """Warn of each superseded entry that had citations or rules which `entry` lacks."""
    lifecycle = view.lifecycle
    own = {name for citation in entry.citations() for name in records.source_keys(citation)}
    for name in superseded:
        old = lifecycle.get(entry.workspace, name)
        if old is None:
            continue
        context = session.checker.context(view, session.worktree, profiles.REPORT)
        standing = lifecycle.latest_citations(old)
        lacking = [c for c in standing if _matters(c) and own.isdisjoint(records.source_keys(c))]
        verdicts = ((c, check_citation(context, old, (c,)).verdict) for c in lacking)
        if lost := [c for c, verdict in verdicts if not _would_fail(c, verdict)]:
            names = [f"{c.type} '{c.ref}'" if c.is_rule else c.ref for c in lost]
            session.warn(
                f"left behind with {old.id}: {listing([clip(name, 120) for name in names])}; "
                f"to take that over: {phrases.command('amend', receipt(entry), '--inherit')}"
            )


def _matters(citation: Citation) -> bool:
    """An `until` has usually served its purpose, and model knowledge names no source."""
    return bool(citation.ref) and citation.type != "until"


def _would_fail(citation: Citation, verdict: Verdict) -> bool:
    """A broken rule, or a source that is gone, would make the successor fail from its first day."""
    has_moved = citation.type == "codebase" and "movedTo" in verdict.facts
    return verdict.status == FAILING and not has_moved
