"""What the rest of the program may ask about a type of citation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple, Protocol

from agent_journal.citations import targets
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record, Violation
from agent_journal.model.refs import Target

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.git.repository import Repository
    from agent_journal.remote.answers import Question


class Pinned(NamedTuple):
    ref: str  # as it is stored
    pin: Pin | None = None


class Pinning(Protocol):
    """What a type can use to pin a ref."""

    repo: Repository

    def code(self, ref: str, *, typed: bool, may_be_external: bool = False) -> Pinned:
        """`typed` refs come from a person, who may stand in a subfolder."""


class CitationType(ABC):
    needs_machine = False  # its verdict depends on the tools of this machine
    is_opt_in = True  # unless it is an influence, it is checked only under `--anchors`

    @abstractmethod
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict: ...

    def pin(self, pinning: Pinning, ref: str, *, typed: bool) -> Pinned:
        """The ref as it is stored, and what later checks compare with."""
        return Pinned(ref)

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies()

    def question(self, citation: Citation) -> Question | None:
        """What its check needs to learn over the network, if anything."""
        return None

    def targets(self, citation: Citation, snapshot: Snapshot) -> list[Target]:
        """The files and symbols that it names. Raises Unavailable."""
        if not self.dependencies(citation.ref, citation.pin).paths:
            return []
        target = targets.target_of(citation, snapshot)
        pin = targets.pin_for(citation, target)
        return [Target(target.path, f":{pin.symbol}") if pin and pin.symbol else target]

    def covers(self, citation: Citation, path: str, *, is_folder: bool) -> bool:
        """Whether it speaks of a path without naming it, as a glob does."""
        return False

    def is_affected(
        self, citation: Citation, changes: Changes, before: Context, after: Context
    ) -> bool:
        """Whether a change under its `roots`, or to the layout, can have made it worse."""
        return False

    def newly_broken(self, context: Context, before: Verdict, after: Verdict) -> Verdict | None:
        """For two failing verdicts: what is new in `after`, if anything."""
        return None

    def violations_in(self, context: Context, citation: Citation, path: str) -> list[Violation]:
        """What breaks it in one file, where one file alone can tell."""
        return []

    def followed(self, citation: Citation, verdict: Verdict) -> str | None:
        """The ref that stands for what has moved or was succeeded, if there is just one."""
        successors = verdict.facts.get("supersededBy", [])
        return successors[0] if len(successors) == 1 else verdict.facts.get("movedTo")


class Unchecked(CitationType):
    """A source that always gets the same verdict."""

    def __init__(self, reason: Reason, detail: str) -> None:
        self._verdict = Verdict(reason, detail)

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        return self._verdict
