"""What an entry takes over from those that it supersedes, and what it leaves behind."""

from __future__ import annotations

from collections.abc import Iterator

from agent_journal.citations import profiles
from agent_journal.citations.context import Context
from agent_journal.model import kinds, records
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, Reason, Verdict
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import Warn, clip, listing
from agent_journal.output import phrases
from agent_journal.session import Session
from agent_journal.session.describing import receipt
from agent_journal.session.verdicts import check_citation
from agent_journal.session.view import View


def inherited(view: View, context: Context, superseded: list[str], warn: Warn) -> list[Citation]:
    """Their citations and rules, as reaffirmations left them."""
    if not superseded:
        raise UsageError(
            "--inherit starts from the entry that this one retires: add --supersedes ID"
        )
    found = []
    for old in map(view.entry, superseded):
        for *_, citation in view.lifecycle.citations(old):
            verdict = check_citation(context, old, (citation,)).verdict
            if citation.type == "until" and verdict.reason is Reason.DUE:
                warn(f"not inherited, since it has come true: until {citation.ref}")
            elif _would_fail(citation, verdict):
                warn(f"not inherited: {citation.ref}: {verdict.detail}")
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


def not_inherited(
    session: Session, view: View, entry: Record, superseded: list[str]
) -> Iterator[str]:
    """A warning for each superseded entry that had citations or rules which `entry` lacks."""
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
            yield (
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
