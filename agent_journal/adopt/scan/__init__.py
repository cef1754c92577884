"""`scan`: report the mentions in pages and comments that were true once, and are not today."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from agent_journal.adopt.code_index import CodeIndex, is_aside, is_foreign, is_source
from agent_journal.adopt.mentions import Hosting, Mention
from agent_journal.adopt.scan.losses import Names, Paths, script_loss
from agent_journal.adopt.scan.pages import Claim, Pages, with_trees_rooted
from agent_journal.adopt.scan.past import Loss, Past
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
    made = pages.claims()
    index = CodeIndex(repo, (claim.mention.name for claim in made), session.progress)
    findings: dict[tuple[str, int, str], results.StaleMention] = {}
    try:
        if repo.head:
            past = Past(session, Timeline(repo, repo.head), index)
            for finding in _findings(session, past, made, pages.roots):
                findings.setdefault((finding["path"], finding["line"], finding["ref"]), finding)
        lacks_files = bool(index.lacking)
    except Unavailable:
        lacks_files = True
    if repo.shallow or lacks_files:
        session.warn(_SHALLOW if repo.shallow else _PARTIAL)
    if not pages.read and not findings:
        session.warn("no page was found to read: name the files or folders that hold the prose")
    return {
        "against": session.head.describe(),
        "pages": sorted(pages.read),
        "skipped": [{"path": path, "reason": why} for path, why in sorted(pages.skipped.items())],
        "mentions": sum(len(claim.uses) for claim in made),
        "complete": not (repo.shallow or lacks_files),
        "findings": [findings[key] for key in sorted(findings)],
        "warnings": session.warnings(),
    }


def _findings(
    session: Session, past: Past, made: list[Claim], roots: list[str]
) -> Iterator[results.StaleMention]:
    paths, names = Paths(session, past), Names(session.head, past)
    of_script = cache(partial(script_loss, session.head, past))
    hosting = Hosting(session.repo, (claim.mention for claim in made))
    made = [c for c in made if c.mention.form != "url" or hosting.follows_head(c.mention)]
    commented = list(filter(_IDENTIFIER.search, names.only_in_comments))
    past.search_lost_lines({*(names.absent_word(claim.mention) for claim in made), *commented})
    for done, claim in enumerate(with_trees_rooted(made, past.index)):
        session.progress("tracing mentions", done, len(made))
        if claim.mention.form == "script":
            loss = of_script(claim.mention)
        else:
            loss = paths.loss(claim) or names.of_page(claim)
        yield from _in_page(past, claim, loss, paths.dead_link(claim))
    for word in commented:
        files = [p for p in names.only_in_comments[word] if is_source(p) and not is_foreign(p)]
        files = [p for p in files if any(r in ("", p) or refs.is_inside(p, r) for r in roots)]
        if files and (loss := names.of_comments(word)):
            for path in files:
                yield from _in_comments(past, names, path, word, loss)


def _in_page(
    past: Past, claim: Claim, loss: Loss | None, dead_link: refs.Target | None
) -> list[results.StaleMention]:
    """A loss counts if it came after the text was written. A dead link counts in any case."""
    path, mention = claim.path, claim.mention
    lines = claim.lines() if loss or dead_link else []
    written = past.written(path, mention.stands_in) if lines else None
    if written is None:
        return []
    if not (loss and past.outdates(loss, path, mention.stands_in, written, _AHEAD)):
        if dead_link is None:
            return []
        loss = Loss("link", dead_link, written, written)
    return [_finding(past, path, line, mention, loss) for line in lines]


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
        "detail": f"{subject} is gone",
        "commit": past.timeline.commits[step].to_json(),
    }
    if kind in _DETAILS:
        finding["detail"] = _DETAILS[kind].format(path=target.path)
    elif moved_to := past.moved_to(loss):
        finding["reason"], finding["movedTo"] = "moved", moved_to
        finding["detail"] = f"{subject} moved to {moved_to}"
    return finding
