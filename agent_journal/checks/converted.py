"""A second look at an alarm, in a file that git converts before it stores it.

A pin is made of the working file. What a commit holds may be another spelling of that or, after a
filter such as git-crypt's, no code at all.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from agent_journal.checks import covered
from agent_journal.checks.context import Context
from agent_journal.checks.parsed_files import MAX_SEARCHED, ParsedFile
from agent_journal.git.objects import Unavailable, blob_id
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model.findings import PASSING, Reason, Verdict
from agent_journal.model.records import Pin


def reconsidered(
    context: Context,
    file: ParsedFile,
    pin: Pin | None,
    verdict: Verdict,
    judge: Callable[[ParsedFile], Verdict],
) -> Verdict:
    """`verdict` is what `judge` says of `file`. Raises Unavailable if that proves nothing."""
    conversion = context.snapshot.repo.attributes.of(file.path)
    if not any(conversion):
        return verdict
    if working := _working_form(context, file):
        second = judge(working)
        if conversion.filter or second.status == PASSING:
            return second
    old = context.reader.blob(pin.path, pin.blob) if pin and pin.has_content else None
    if old and pin:
        then = _covered(old, pin)
        if any(then) and then == _covered(file, pin):
            return Verdict(Reason.UNCHANGED, "unchanged since it was pinned", facts=verdict.facts)
        is_code = judge(old).status == PASSING
    else:
        is_code = verdict.reason == Reason.CHANGED and b"\0" not in file.content()
    if conversion.filter and not is_code:
        raise Unavailable(f"git stores it through the filter {conversion.filter}")
    return verdict


def _working_form(context: Context, file: ParsedFile) -> ParsedFile | None:
    """The file on disk, if it is this version and is not just a copy of what is stored."""
    repo = context.snapshot.repo
    if repo.root is None or WorktreeSnapshot(repo).locate(file.path) != ("file", file.path):
        return None
    try:
        content = read_file(os.path.join(repo.root, file.path), MAX_SEARCHED)
    except Unavailable:
        return None
    stored = repo.ask("hash-object", "--", file.path)
    is_this_version = context.snapshot.kind == "worktree" or stored == file.oid
    # In a clone that lacks the filter, the working file is what is stored.
    is_copy = blob_id(content) == stored and not _has_driver(context, file.path)
    return (
        context.reader.of_content(file.path, content) if is_this_version and not is_copy else None
    )


def _has_driver(context: Context, path: str) -> bool:
    repo = context.snapshot.repo
    name = repo.attributes.of(path).filter
    return any(repo.config(f"filter.{name}.{key}") for key in ("clean", "process"))


def _covered(file: ParsedFile, pin: Pin) -> list[object]:
    """What a version of the file has in the places that a pin covers."""
    own = file.excerpt(covered.focus_of(pin)) if pin.pieces else file.symbol(pin.symbol)
    symbols = [own, *(file.symbol(each.name) for each in covered.constants_of(pin))]
    return [each and each.fingerprint for each in symbols] if own else []
