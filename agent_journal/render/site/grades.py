"""The one word, icon and colour by which the site shows how an entry or a citation stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.model.findings import NOT_CHECKABLE, NOT_IMPLEMENTED, PASSING, TROUBLED
from agent_journal.render import phrases

if TYPE_CHECKING:
    from agent_journal import results


class Grade(NamedTuple):
    word: str
    look: str  # the name of its icon, and of its colours in the style sheet
    meaning: str

    @property
    def key(self) -> str:
        return self.word.replace(" ", "-")

    @property
    def label(self) -> str:
        return self.word.capitalize()

    @property
    def is_alarm(self) -> bool:
        return self.word in TROUBLED


# What a reader should hear of first comes first.
GRADES = {
    grade.word: grade
    for grade in (
        Grade("failing", "failing", "A rule is broken, or something that is cited is gone."),
        Grade("drifted", "drifted", "Cited code has changed, or it is due for another look."),
        Grade("partly checked", "partly", "Some of it passes, and the rest cannot be checked."),
        Grade("no worse", "partly", "A rule is broken only where that was accepted."),
        Grade("holds", "holds", "Its rules are true of the repository."),
        Grade("unchanged", "unchanged", "The cited code is as it was when it was cited."),
        Grade("not due", "unchanged", "The condition for another look has not come true."),
        Grade("only present", "present", "What it cites is there. No more is known."),
        Grade("not checked", "unchecked", "It cites nothing that can be checked here."),
        Grade("withdrawn", "withdrawn", "It was superseded, invalidated or archived."),
    )
}
WITHDRAWN, NOT_CHECKED = GRADES["withdrawn"], GRADES["not checked"]
RANK = {grade: rank for rank, grade in enumerate(GRADES.values())}


def of(findings: Sequence[results.Finding]) -> Grade:
    word = phrases.overall(findings)
    if word in (NOT_CHECKABLE, NOT_IMPLEMENTED) and any(f["status"] == PASSING for f in findings):
        word = "partly checked"
    return GRADES.get(word or "", NOT_CHECKED)


def foremost(grades: Iterable[Grade]) -> Grade:
    return min(grades, key=RANK.__getitem__, default=NOT_CHECKED)


def tally(grades: Iterable[Grade]) -> list[tuple[Grade, int]]:
    return sorted(Counter(grades).items(), key=lambda pair: RANK[pair[0]])
