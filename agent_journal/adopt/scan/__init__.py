"""`scan`: report the mentions in pages and comments that were true once, and are not today."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from agent_journal.adopt.code_index import CodeIndex, is_aside, is_foreign, is_source
from agent_journal.adopt.mentions import Mention
from agent_journal.adopt.resolving import Hosting
from agent_journal.adopt.scan import claims, scripts
from agent_journal.adopt.scan.claims import Claim
from agent_journal.adopt.scan.names import Names
from agent_journal.adopt.scan.pages import Pages
from agent_journal.adopt.scan.past import Loss, Past
from agent_journal.adopt.scan.paths import Paths
from agent_journal.git.history import Timeline
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs
from agent_journal.model.times import DAY
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results

_CANNOT_TELL = "so it cannot tell what was there before"
_SHALLOW = f"this clone is shallow, {_CANNOT_TELL}: run git fetch --unshallow"
_PARTIAL = f"this partial clone lacks old files, {_CANNOT_TELL}: use a full clone"
_AHEAD = 180 * DAY  # a page may come before its code; what comes later still is only a namesake
_IDENTIFIER = re.compile(r"[A-Za-z]_[A-Za-z]|[a-z\d][A-Z][a-z]")
_DETAILS = {
    "script": "{path} no longer has it",
    "flag": "no code reads this flag any more; {path} was the last",
    "variable": "no code reads this variable any more; {path} was the last",
    "link": "the link leads nowhere: there is no {path}",
}


def scan(session: Session, typed: list[str]) -> results.ScanResult:
    repo, pages = session.repo, Pages(session, typed)
    made = [claim for page in pages.read for claim in claims.of_page(page, pages)]
    index = CodeIndex(repo, (claim.mention.name for claim in made), session.progress)
    findings: dict[tuple[str, int, str], results.StaleMention] = {}
    gap = _SHALLOW * repo.shallow
    try:
        past = Past(session, Timeline(repo, repo.head), index) if repo.head else None
        for finding in _findings(session, past, pages, made) if past else ():
            findings.setdefault((finding["path"], finding["line"], finding["ref"]), finding)
    except Unavailable:
        gap = gap or _PARTIAL
    if gap := gap or _PARTIAL * bool(index.lacking):
        session.warn(gap)
    if not pages.read and not findings:
        session.warn("no page was found to read: name the files or folders that hold the prose")
    return {
        "against": session.head.describe(),
        "pages": sorted(pages.read),
        "skipped": [{"path": path, "reason": why} for path, why in sorted(pages.skipped.items())],
        "mentions": sum(len(claim.uses) for claim in made),
        "complete": not gap,
        "findings": [findings[key] for key in sorted(findings)],
        "warnings": session.warnings(),
    }


def _findings(
    session: Session, past: Past, pages: Pages, made: list[Claim]
) -> Iterator[results.StaleMention]:
    paths, names = Paths(session, past), Names(session.head, past)
    script_loss = cache(partial(scripts.loss, session.head, past))
    hosting = Hosting(session.repo, (claim.mention for claim in made))
    made = [c for c in made if c.mention.form != "url" or hosting.follows_head(c.mention)]
    commented = list(filter(_IDENTIFIER.search, names.only_in_comments))
    past.search_lost_lines({*(names.absent_word(claim.mention) for claim in made), *commented})
    for done, claim in enumerate(claims.with_trees_rooted(made, past.index)):
        session.progress("tracing mentions", done, len(made))
        mention, source = claim.mention, pages.read[claim.path][1]
        if mention.form == "script":
            loss = script_loss(mention)
        else:
            loss = paths.loss(claim) or names.of_page(claim, source)
        dead = paths.dead_link(claim)
        lines = claims.lines_of(claim, source) if loss or dead else []
        written = past.written(claim.path, mention.stands_in) if lines else None
        if written is None:
            continue
        if not (loss and past.outdates(loss, claim.path, mention.stands_in, written, _AHEAD)):
            loss = dead and Loss("link", dead, written, written)
        yield from (_finding(past, claim.path, line, mention, loss) for line in lines if loss)
    for word in commented:
        files = [p for p in names.only_in_comments[word] if is_source(p) and not is_foreign(p)]
        files = [p for p in files if any(r in ("", p) or refs.is_inside(p, r) for r in pages.roots)]
        if files and (loss := names.of_comments(word)):
            yield from (f for path in files for f in _in_comments(past, names, path, word, loss))


def _in_comments(
    past: Past, names: Names, path: str, word: str, loss: Loss
) -> Iterator[results.StaleMention]:
    for line, comment in (names.comment_lines(path, word) or {}).items():
        # A test's comments often tell how a bug once came about.
        is_marked = re.search(rf"`[\w.~]*{word}|{word}\(", comment)
        if is_marked or path == loss.target.path or not is_aside(path):
            holds = lambda text, comment=comment: comment in text  # noqa: E731
            written = past.written(path, holds)
            if written is not None and past.outdates(loss, path, holds, written, 0):
                finding = _finding(past, path, line, Mention(word, "code", word), loss)
                finding["status"] = "drifted"
                yield finding


def _finding(
    past: Past, path: str, line: int, mention: Mention, loss: Loss
) -> results.StaleMention:
    kind, target, step, _ = loss
    subject = "it" if str(target) == mention.text.rstrip("/") else str(target)
    finding: results.StaleMention = {
        "path": path,
        "line": line,
        "mention": mention.text,
        "ref": str(target),
        "status": "failing",
        "reason": "dead-link" if kind == "link" else f"{kind}-missing",
        "detail": _DETAILS[kind].format(path=target.path)
        if kind in _DETAILS
        else f"{subject} is gone",
        "commit": past.timeline.commits[step].to_json(),
    }
    if kind not in _DETAILS and (moved_to := past.moved_to(loss)):
        finding["reason"], finding["movedTo"] = "moved", moved_to
        finding["detail"] = f"{subject} moved to {moved_to}"
    return finding
