"""Which checker a citation gets."""

from __future__ import annotations

from collections.abc import Callable

from agent_journal.checks import codebase, commits, environment, records
from agent_journal.checks.context import Context
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Record

Checker = Callable[[Context, Record, Citation], Verdict]


def _always(reason: Reason, detail: str) -> Checker:
    verdict = Verdict(reason, detail)
    return lambda *_: verdict


CHECKERS: dict[str, Checker] = {
    "journal": records.check_entry,
    "tool_result": records.check_observation,
    "codebase": codebase.check,
    "document": codebase.check_document,
    "url": _always(Reason.NO_CHECKER, "URLs are never fetched"),
    "ticket": _always(Reason.NO_CHECKER, "trackers are never asked"),
    "person": _always(Reason.UNVERIFIABLE, "what a person said cannot be checked"),
    "model_knowledge": _always(Reason.UNVERIFIABLE, "no source was consulted"),
    "conversation": _always(Reason.UNVERIFIABLE, "a conversation cannot be checked"),
    "environment": environment.check,
    "commit": commits.check,
    "file": codebase.check,
    "tool_use": records.check_observation,
    "external": _always(Reason.NO_CHECKER, "outside systems are never asked"),
    "runtime": _always(Reason.UNVERIFIABLE, "a past run cannot be checked"),
    "visual": _always(Reason.UNVERIFIABLE, "what was on a screen cannot be checked"),
    "message": _always(Reason.UNVERIFIABLE, "a message cannot be checked"),
}
