"""`digest`: the whole journal as the data of one page.

It depends on the journal and the commit alone. So environments are not probed, commit anchors
are not looked up in history, and moved code is not searched for: a shallow clone would differ.
"""

from __future__ import annotations

import os

from agent_journal.checks.run import check_entries
from agent_journal.checks.targets import target_of
from agent_journal.git.objects import Unavailable
from agent_journal.model.errors import DamageError, UsageError
from agent_journal.model.findings import Finding, Reason, worst
from agent_journal.model.kinds import JOURNAL_FOLDER, PATH_TYPES
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import count
from agent_journal.operations.read.coverage import gaps
from agent_journal.services.describing import by_entry, describe
from agent_journal.services.session import Session
from agent_journal.store import files

_MAX_DAMAGE = 20


def digest(session: Session) -> Json:
    view = session.current_journal
    if damage := view.damage:
        damaged = count(len({problem.path for problem in damage}), "damaged file")
        refusal = f"the journal has {damaged}, so a digest would mislead: see git journal validate"
        raise DamageError("\n".join([*map(str, damage[:_MAX_DAMAGE]), refusal]))
    entries = view.entries()
    context = session.at_head(environments=False, moves=False)
    findings = by_entry(check_entries(context, entries, lambda _, cited: cited.type != "commit"))
    shown = []
    for done, entry in enumerate(entries):
        session.progress("linking citations", done, len(entries))
        shown.append(_entry(session, entry, findings.get(entry.path, [])))
    result = {"entries": shown, "coverage": gaps(view), "against": session.head.describe()}
    return session.report(view, result)


def destination(session: Session, out: str) -> tuple[str, str]:
    """Where `--out` writes, and the way from that folder to the repository's root."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(out)))
    path = os.path.join(os.path.realpath(folder), name)
    root = session.repo.root or os.path.dirname(path)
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


def _entry(session: Session, entry: Record, findings: list[Finding]) -> Json:
    lifecycle = session.current_journal.lifecycle
    checked = {(f.citation.type, f.citation.role, f.citation.cited_as): f for f in findings}
    citations = []
    for versions in lifecycle.citations(entry):
        last = versions[-1]
        finding = checked.get((last.type, last.role, last.cited_as))
        citation = finding.citation if finding else last
        shown: Json = {"type": citation.type, "role": citation.role or None, "ref": citation.ref}
        if citation.type == "journal" and (other := lifecycle.get(entry.workspace, citation.ref)):
            shown["entryId"] = other.id
        if citation.type in PATH_TYPES:
            shown |= _place(session, citation)
        citations.append(shown | (_verdict(finding) if finding else {}))
    described = describe(lifecycle, entry)
    del described["influences"], described["anchors"]
    return described | {"status": worst(findings), "citations": citations}


def _verdict(finding: Finding) -> Json:
    verdict = finding.verdict
    detail = verdict.detail
    if verdict.reason is Reason.CHANGED:
        # Which members changed is known only where the clone has the pinned file.
        detail = f"its {' and '.join((verdict.more or {})['changes'])} changed"
    return {"status": verdict.status, "reason": verdict.reason.code, "detail": detail}


def _place(session: Session, citation: Citation) -> Json:
    """Where at HEAD a link should lead; nowhere if the file is gone."""
    place: Json = {}
    try:
        target = target_of(citation, session.head)
        kind, path = session.head.locate(target.path)
        if kind in ("file", "folder"):
            place["path"] = path
        if kind == "file" and target.tail.startswith("#") and citation.type == "document":
            place["heading"] = target.symbol
        elif kind == "file" and target.symbol:
            file = session.reader.file(session.head, path)
            names = file.resolve(citation.pin.symbol if citation.pin else target.name)
            if len(names) == 1 and (seen := file.symbol(names[0])):
                place["line"] = seen.spans[0][0]
    except Unavailable:
        pass
    return place
