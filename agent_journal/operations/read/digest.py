"""`digest`: the whole journal as the data of one page.

It depends on the journal and the commit alone. So environments are not probed, commit anchors
are not looked up in history, and moved code is not searched for: a shallow clone would differ.
Dates in rules are judged on the day of the commit.
"""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING

from agent_journal.checks import profiles
from agent_journal.checks.parsed_files import FileReader
from agent_journal.checks.run import check_entries
from agent_journal.checks.table import dependencies
from agent_journal.checks.targets import target_of
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.errors import DamageError, UsageError
from agent_journal.model.findings import Finding, Reason, Verdict, by_entry, worst
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import count
from agent_journal.operations.read.coverage import gaps
from agent_journal.services.checker import Checker
from agent_journal.services.describing import describe_state
from agent_journal.services.session import Session
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DAMAGE = 20


def digest(session: Session) -> results.DigestResult:
    view = session.current_journal
    if damage := view.damage:
        is_damaged = any(problem.code != "not-fetched" for problem in damage)
        what = "damaged file" if is_damaged else "unfetched file"
        damaged = count(len({problem.path for problem in damage}), what)
        refusal = f"the journal has {damaged}, so a digest would mislead: see git journal validate"
        raise DamageError("\n".join([*map(str, damage[:_MAX_DAMAGE]), refusal]))
    entries = view.entries()
    context = session.checker.context(view, session.head, profiles.PORTABLE)
    findings = by_entry(check_entries(context, entries))
    lifecycle = Lifecycle(view.store, context.now)
    shown = []
    for done, entry in enumerate(entries):
        session.progress("linking citations", done, len(entries))
        shown.append(_entry(session.checker, lifecycle, entry, findings.get(entry.path, [])))
    return {
        "entries": shown,
        "coverage": gaps(view),
        "against": session.head.describe(),
        **session.problems(view),
    }


def destination(repo_root: str | None, out: str) -> tuple[str, str]:
    """Where `--out` writes, and the way from that folder to the repository's root."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(out)))
    path = os.path.join(os.path.realpath(folder), name)
    root = repo_root or os.path.dirname(path)
    if not out or out.endswith(("/", os.sep)):
        raise UsageError("--out takes the name of a file, such as DECISIONS.md")
    if os.path.lexists(path) and (os.path.islink(path) or not os.path.isfile(path)):
        raise UsageError(f"{out} is a symlink or no regular file; nothing was written")
    if path.startswith(os.path.join(root, JOURNAL_FOLDER, "")) and name.endswith((".yaml", ".yml")):
        raise UsageError(f"{out} would be read as part of the journal; nothing was written")
    return path, os.path.relpath(root, os.path.dirname(path)).replace(os.sep, "/")


def save(path: str, page: str) -> None:
    with files.failures(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, page.encode())


def _entry(
    checker: Checker, lifecycle: Lifecycle, entry: Record, findings: list[Finding]
) -> results.DigestEntry:
    checked = {(f.citation.type, f.citation.role, f.citation.cited_as): f for f in findings}
    citations = []
    for versions in lifecycle.citations(entry):
        last = versions[-1]
        finding = checked.get((last.type, last.role, last.cited_as))
        cited = finding.citation if finding else last
        shown: results.DigestCitation = {
            "type": cited.type,
            "role": cited.role or None,
            "ref": cited.ref,
        }
        if cited.type == "journal" and (other := lifecycle.get(entry.workspace, cited.ref)):
            shown["entryId"] = other.id
        if dependencies(cited).paths and not cited.is_rule:
            with contextlib.suppress(Unavailable):
                _add_link(shown, cited, checker.head, checker.reader)
        if finding:
            shown["status"] = finding.verdict.status
            shown["reason"] = finding.verdict.reason.code
            shown["detail"] = _portable_detail(finding.verdict)
            if places := finding.verdict.facts.get("places"):
                shown["places"] = places
        citations.append(shown)
    return {**describe_state(lifecycle, entry), "status": worst(findings), "citations": citations}


def _portable_detail(verdict: Verdict) -> str:
    """Which members changed is known only where the clone has the pinned file."""
    if verdict.reason is Reason.CHANGED:
        return f"its {' and '.join(verdict.facts['changes'])} changed"
    return verdict.detail


def _add_link(
    shown: results.DigestCitation, citation: Citation, head: Snapshot, reader: FileReader
) -> None:
    """Say where at HEAD a link should lead; nowhere if the file is gone."""
    target = target_of(citation, head)
    kind, path = head.locate(target.path)
    if kind in ("file", "folder"):
        shown["path"] = path
    if kind == "file" and target.tail.startswith("#") and citation.type == "document":
        shown["heading"] = target.symbol
    elif kind == "file" and target.symbol and target.name != refs.WHOLE_FILE:
        file = reader.file(head, path)
        names = file.resolve(citation.pin.symbol if citation.pin else target.name)
        if len(names) == 1 and (seen := file.symbol(names[0])):
            shown["line"] = seen.spans[0][0]
