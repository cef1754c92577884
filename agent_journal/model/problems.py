"""What can be wrong with a file of the journal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from agent_journal import results

ProblemCode = Literal[
    "invalid", "newer-schema", "too-many-citations", "duplicate-id", "secret", "not-fetched"
]


class Problem(NamedTuple):
    path: str
    line: int
    message: str
    code: ProblemCode = "invalid"
    other_path: str = ""  # for a duplicate id, the other file that has it

    def to_json(self) -> results.Damage:
        return {"path": self.path, "line": self.line, "message": self.message}

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"
