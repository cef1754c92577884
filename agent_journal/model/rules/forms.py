"""What a rule's sentence means: one class for each group of forms."""

from __future__ import annotations

from typing import Literal, NamedTuple

from agent_journal.model.rules.globs import Scope

Subject = Literal["import", "text", "match", "dependency", "runtime-dependency", "path"]
Quantifier = Literal["no", "some", "every"]
Operator = Literal["==", "!=", "<", "<=", ">", ">="]
Constant = None | bool | int | float | str


class FileRule(NamedTuple):
    """No file, some file or every file of a scope has each of the `wanted` things."""

    subject: Subject
    quantifier: Quantifier
    wanted: tuple[str, ...]  # names, globs, or the one text or pattern
    scope: Scope
    allowed: tuple[str, ...] = ()  # the names after `but`
    with_comments: bool = False


class Written(NamedTuple):
    """A value in a sentence, and how it was spelled: `3.10` is a number and a text."""

    value: Constant
    text: str


class Comparison(NamedTuple):
    subject: Literal["value", "version"]
    ref: str
    operator: Operator
    other: Written | str  # a string is another ref

    @property
    def refs(self) -> tuple[str, ...]:
        return (self.ref, self.other) if isinstance(self.other, str) else (self.ref,)


class Day(NamedTuple):
    day: str  # YYYY-MM-DD


class Closed(NamedTuple):
    ticket: str


Rule = FileRule | Comparison | Day | Closed
