"""`scan`: read the pages, and report their stale mentions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from agent_journal.adopt import documents
from agent_journal.adopt.definitions import word_of
from agent_journal.adopt.scan import pages
from agent_journal.adopt.scan.pages import Claim
from agent_journal.adopt.scan.staleness import Search
from agent_journal.git import history
from agent_journal.git.history import Timeline
from agent_journal.git.objects import Unavailable
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results


_SHALLOW = (
    "this clone is shallow, so it cannot tell what was there before: run git fetch --unshallow"
)
_PARTIAL = "this partial clone lacks old files, so it cannot tell what was there: use a full clone"


def scan(session: Session, typed: list[str]) -> results.ScanResult:
    repo = session.repo
    read = _read(session, pages.choose(session.current_tree, session.typed_paths, typed))
    made = [claim for found in read.values() for claim in found]
    findings: list[results.StaleMention] = []
    gap = _SHALLOW if repo.shallow else ""
    if made and repo.head:
        try:
            search = Search(session, Timeline(repo, repo.head, session.progress), made)
            findings = list(_findings(session, search))
            gap = gap or _PARTIAL * search.has_gaps
        except Unavailable:
            gap = gap or _PARTIAL
    if gap:
        session.warn(gap)
    if not read:
        session.warn("no page was found to read: name the files or folders that hold the prose")
    return {
        "against": session.head.describe(),
        "pages": list(read),
        "mentions": sum(claim.count for claim in made),
        "complete": not gap,
        "findings": sorted(findings, key=lambda f: (f["path"], f["line"], f["mention"])),
        "warnings": session.warnings(),
    }


def _read(session: Session, chosen: dict[str, bool]) -> dict[str, list[Claim]]:
    read = {}
    for done, (page, by_name) in enumerate(chosen.items()):
        session.progress("reading pages", done, len(chosen))
        try:
            content = session.current_tree.read(page, MAX_BYTES)
            document = documents.read(page, content)
        except (documents.Unreadable, Unavailable) as error:
            session.warn(f"{page} was not read: {error}")
            continue
        if by_name or not pages.is_of_the_past(page, document):
            read[page] = pages.read(page, document, documents.text_of(content))
    return read


def _findings(session: Session, search: Search) -> Iterator[results.StaleMention]:
    commit_behind = cache(partial(history.behind, session.repo))
    seen = set()
    for claim, target, step in search.run():
        word = word_of(target.name) if target.tail else ""
        commit = commit_behind(search.timeline.commits[step], target.path, word)
        try:
            moved_to = search.past.moved_to(target, step)
        except Unavailable:
            moved_to = None
        subject = "it" if str(target) == claim.mention.text.rstrip("/") else str(target)
        for line in claim.lines:
            if (claim.page, line, target) in seen:
                continue
            seen.add((claim.page, line, target))
            finding: results.StaleMention = {
                "path": claim.page,
                "line": line,
                "mention": claim.mention.text,
                "ref": str(target),
                "status": "failing",
                "reason": "symbol-missing" if target.tail else "file-missing",
                "detail": f"{subject} is gone",
                "commit": commit.to_json(),
            }
            if moved_to:
                finding["reason"], finding["movedTo"] = "moved", moved_to
                finding["detail"] = f"{subject} moved to {moved_to}"
            yield finding
