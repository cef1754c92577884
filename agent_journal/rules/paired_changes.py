"""`change REF… needs GLOB…`: a rule about a whole branch, which no single version can break."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from agent_journal.citations import targets
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import Focus
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import globs, refs
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Violation
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import listing
from agent_journal.rules.searches import RuleTree
from agent_journal.rules.violations import Outcome, of_outcome


def check(context: Context, rule: FileRule, tree: RuleTree) -> Verdict:
    end, start = context.snapshot, context.branch_start
    named = [targets.split(ref, end) for ref in rule.wanted]
    empty = [target.path for target in named if not tree.matching(target.path)]
    for target in named:
        is_there = target.name and target.path not in empty
        if is_there and not context.reader.file(end, target.path).resolve(target.name):
            detail = (
                f"{target.path} does not define {target.name}, so the rule checks nothing there"
            )
            return Verdict(Reason.SYMBOL_MISSING, detail, Location(target.path))
    if not (start or empty):
        return Verdict(Reason.NEEDS_BRANCH, "only diff and decay --changed can judge it")
    found = [*_unpaired(context, rule, named, start)] if start else []
    if not (found or empty):
        return Verdict(Reason.HOLDS, "holds", facts={"examined": len(context.changed)})
    return of_outcome(rule, Outcome(found, len(context.changed), {}, empty, []), (), end)


def _unpaired(
    context: Context, rule: FileRule, named: list[refs.Target], start: Snapshot
) -> Iterator[Violation]:
    blobs = {
        path: (start.oid(path), context.snapshot.oid(path)) for path in sorted(context.changed)
    }
    edited = [path for path, (old, new) in blobs.items() if old != new]
    if any(map(globs.Scope(rule.needs, rule.scope.excepted).covers, edited)):
        return
    edited = [*filter(rule.scope.covers, edited)]
    sides = {blobs[path] for path in edited}
    for path in edited:
        if blobs[path][::-1] in sides and "" in blobs[path]:
            continue  # It was only renamed.
        for target in (each for each in named if globs.matches(each.path, path)):
            (old, _), (new, line) = (
                _meaning(context, s, path, target) for s in (start, context.snapshot)
            )
            if old != new:
                what = f"{target.name} changed" if target.name else "it changed"
                text = f"{what}, and no file in {listing([*rule.needs])} did"
                yield Violation(path, text, blobs[path][1], line)


def _meaning(
    context: Context, snapshot: Snapshot, path: str, target: refs.Target
) -> tuple[list[str], int]:
    """What stays the same under a change of layout or comments, and the line on which it starts."""
    with contextlib.suppress(Unavailable):
        if snapshot.oid(path):
            file = context.reader.file(snapshot, path)
            names = file.resolve(target.name) if target.name else []
            parts = [*map(file.symbol, names)] if target.name else [file.excerpt(Focus())]
            return [p.fingerprint for p in parts if p], next((p.spans[0][0] for p in parts if p), 1)
    return [snapshot.oid(path)], 1  # What cannot be read has changed if its bytes have.
