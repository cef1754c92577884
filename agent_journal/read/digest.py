"""`digest`: the whole journal as the data of one page.

It has the statuses of `decay`, and is the same in every clone. So environments are not probed,
commit anchors are not looked up in history, and moved code is not searched for.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent_journal.citations import profiles
from agent_journal.citations.parsed_files import FileReader
from agent_journal.citations.targets import target_of
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.errors import DamageError
from agent_journal.model.findings import Finding, Reason, Verdict, by_entry, worst
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import count, with_progress
from agent_journal.read.health import gaps
from agent_journal.session import Session
from agent_journal.session.describing import describe_state
from agent_journal.session.verdicts import dependencies

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DAMAGE = 20

_Link = tuple["results.DigestCitation", Citation]


def digest(session: Session) -> results.DigestResult:
    view = session.current_journal
    if damage := view.damage:
        is_damaged = any(problem.code != "not-fetched" for problem in damage)
        what = "damaged file" if is_damaged else "unfetched file"
        damaged = count(len({problem.path for problem in damage}), what)
        refusal = f"the journal has {damaged}, so a digest would mislead: see git journal validate"
        raise DamageError("\n".join([*map(str, damage[:_MAX_DAMAGE]), refusal]))
    entries = view.entries()
    findings = by_entry(session.check_at_head(profiles.PORTABLE, entries))
    links: list[_Link] = []
    shown = [
        _entry(session.repo, view.lifecycle, e, findings.get(e.path, []), links) for e in entries
    ]
    # In order of ref, each file is parsed once.
    links.sort(key=lambda link: link[1].ref)
    for link, cited in with_progress(links, "linking citations", session.progress):
        with contextlib.suppress(Unavailable):
            _add_link(link, cited, session.head, session.checker.reader)
    return {
        "entries": shown,
        "coverage": gaps(view),
        "against": session.head.describe(),
        **session.problems(view),
    }


def with_findings(
    lifecycle: Lifecycle, entry: Record, findings: list[Finding]
) -> Iterator[tuple[Citation, Finding | None]]:
    """Each citation of an entry as it now stands, with its finding if it was checked."""
    checked = {(f.citation.role, f.citation.key): f for f in findings}
    for *_, last in lifecycle.citations(entry):
        finding = checked.get((last.role, last.key))
        yield finding.citation if finding else last, finding


def _entry(
    repo: Repository,
    lifecycle: Lifecycle,
    entry: Record,
    findings: list[Finding],
    links: list[_Link],
) -> results.DigestEntry:
    """Its citations that may lead into the repository are added to `links`."""
    citations = []
    for cited, finding in with_findings(lifecycle, entry, findings):
        shown: results.DigestCitation = {
            "type": cited.type,
            "role": cited.role or None,
            "ref": cited.ref,
        }
        if cited.type == "journal" and (other := lifecycle.get(entry.workspace, cited.ref)):
            shown["entryId"] = other.id
        if dependencies(cited).paths and not cited.is_rule:
            links.append((shown, cited))
        if finding:
            shown["status"] = finding.verdict.status
            shown["reason"] = finding.verdict.reason.code
            shown["detail"] = _portable_detail(finding.verdict)
            if places := finding.verdict.facts.get("places"):
                shown["places"] = quotable(places, repo)
        citations.append(shown)
    return {**describe_state(lifecycle, entry), "status": worst(findings), "citations": citations}


def quotable(places: list[results.Place], repo: Repository) -> list[results.Place]:
    """A page is published, so it has no line of a file that a filter may be there to encrypt."""
    return [{**p, "text": "…"} if repo.attributes.of(p["path"]).filter else p for p in places]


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
        if len(names) == 1 and (spans := file.spans(names[0])):
            shown["line"] = spans[0][0]
