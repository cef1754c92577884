"""What breaks a rule in the working files, to tell its author or to store as accepted."""

from __future__ import annotations

from collections.abc import Mapping

from agent_journal.citations.context import Context
from agent_journal.model.findings import PASSING, Reason
from agent_journal.model.records import Citation, Json, Record, Violation
from agent_journal.model.wording import Warn, clip
from agent_journal.rules.violations import masked
from agent_journal.session.verdicts import check_citation


def violations_today(
    context: Context, entry: Record, rule: Citation
) -> tuple[Violation, ...] | None:
    """All of them, accepted or not, as they are stored. None if the rule cannot be judged."""
    verdict = check_citation(context, entry, (rule._replace(accepted=()),)).verdict
    if verdict.reason not in (Reason.HOLDS, Reason.VIOLATED):
        return None
    return tuple(masked(each)._replace(line=0) for each in verdict.violations)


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
            accepted.append({"rule": rule.ref, "violations": [each.to_json() for each in found]})
        verdict = check_citation(context, entry, (rule._replace(accepted=found),)).verdict
        if verdict.status == PASSING or verdict.reason is Reason.OFFLINE:
            continue
        message = f"{clip(rule.ref, 120)}: {verdict.detail}"
        if verdict.reason is Reason.VIOLATED:
            first = f", first at {where.path}:{where.line}" if (where := verdict.location) else ""
            message += (
                f"{first}; to let only new ones fail: git journal reaffirm {entry.id} --accept"
            )
        warn(message)
    return accepted
