"""What the writing commands say when they are done."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_journal.model.wording import listing
from agent_journal.render import pins
from agent_journal.render.terminal import Page

if TYPE_CHECKING:
    from agent_journal import results


def recorded(page: Page, result: results.NewEntryResult) -> None:
    page.line("recorded ", result["id"])
    for summary in result["pinned"]:
        pins.summary(page, summary, result)


def recorded_many(page: Page, result: results.RecordManyResult) -> None:
    for receipt in result["records"]:
        page.line("recorded ", receipt["id"])


def observed(page: Page, result: results.RecordResult) -> None:
    page.line("observed ", result["id"])


def acted(verb: str) -> Callable[[Page, results.ActResult], None]:
    return lambda page, result: page.line(f"{verb} {result['target']}")


def invalidated(page: Page, result: results.InvalidateResult) -> None:
    page.line("invalidated ", result["target"])
    if result["dependents"]:
        page.line(f"and with it what rests on it: {listing(result['dependents'], 10)}")
