"""What breaks a rule in the working files, to tell its author or to store as accepted."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from functools import lru_cache

from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import MAX_SEARCHED
from agent_journal.code.fingerprint import digest
from agent_journal.git.objects import Unavailable
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, Reason
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.records import Citation, Json, Record, Violation, violations_item
from agent_journal.model.wording import Warn, clip, count
from agent_journal.rules.citations import slips
from agent_journal.rules.violations import fingerprint_of, masked
from agent_journal.session.verdicts import check_citation


def violations_today(
    context: Context, entry: Record, rule: Citation
) -> tuple[Violation, ...] | None:
    """All of them, accepted or not, as they are stored. None if the rule cannot be judged."""
    verdict = check_citation(context, entry, (rule._replace(accepted=()),)).verdict
    if verdict.reason not in (Reason.HOLDS, Reason.VIOLATED):
        return None

    @lru_cache(maxsize=1)
    def lines(path: str) -> list[bytes]:
        with contextlib.suppress(Unavailable):
            return context.snapshot.read(path, MAX_SEARCHED).splitlines() if path else []
        return []

    stored = []
    for each in verdict.violations:
        around = b"".join(lines(each.path)[max(each.line - 2, 0) : each.line + 1])
        statements = each.fingerprint or fingerprint_of(each.text)
        stored.append(
            Violation(*masked(each)[:3], fingerprint=f"{statements}@{digest(around)[:3]}")
        )
    if sum(len(line) + 6 for line in violations_item(stored).get("packed", ())) > MAX_BYTES * 0.95:
        raise UsageError(
            f"{count(len(stored), 'violation')} of '{clip(rule.ref, 120)}' are too many to accept "
            "in one record: give each part of the code an entry of its own, or use except"
        )
    return tuple(stored)


def check_new_rules(
    context: Context,
    entry: Record,
    rules: list[Citation],
    accept: bool,
    known: Mapping[str, tuple[Violation, ...]],
    warn: Warn,
) -> list[Json]:
    """Try an entry's new rules, and warn of each that does not pass. Gives their `accepted`.

    `known` is what a person accepted in an entry that they are inherited from.
    """
    accepted: list[Json] = []
    for rule in rules:
        found = known.get(rule.ref, rule.accepted) if rule.type == "rule" else ()
        if accept and rule.type == "rule":
            today = violations_today(context, entry, rule)
            found = found if today is None else today
        if found:
            accepted.append({"rule": rule.ref} | violations_item(found))
        for slip in slips(context, rule.ref):
            warn(f"{entry.id}: {slip}")
        verdict = check_citation(context, entry, (rule._replace(accepted=found),)).verdict
        if verdict.status == PASSING or verdict.reason in (Reason.OFFLINE, Reason.NEEDS_BRANCH):
            continue
        message = f"{clip(rule.ref, 120)}: {verdict.detail}"
        if verdict.reason is Reason.VIOLATED:
            first = f", first at {where.path}:{where.line}" if (where := verdict.location) else ""
            message += (
                f"{first}; to let only new ones fail: git journal reaffirm {entry.id} --accept"
            )
        warn(message)
    return accepted
