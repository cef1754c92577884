"""What the rest of the program may ask about a type of citation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple, Protocol

from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record

if TYPE_CHECKING:
    from agent_journal.checks.context import Context
    from agent_journal.git.repository import Repository


class Pinned(NamedTuple):
    ref: str  # as it is stored
    pin: Pin | None = None


class Pinning(Protocol):
    """What a type can use to pin a ref."""

    repo: Repository

    def code(self, ref: str, *, typed: bool, may_be_foreign: bool = False) -> Pinned:
        """`typed` refs come from a person, who may stand in a subfolder."""


class CitationType(ABC):
    needs_network = False
    needs_machine = False  # its verdict depends on the tools of this machine
    is_opt_in_anchor = True  # as an anchor, it is checked only under `--anchors`

    @abstractmethod
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict: ...

    def pin(self, pinning: Pinning, ref: str, *, typed: bool) -> Pinned:
        """The ref as it is stored, and what later checks compare with."""
        return Pinned(ref)

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies()


class Unchecked(CitationType):
    """A source that always gets the same verdict."""

    def __init__(self, reason: Reason, detail: str, *, needs_network: bool = False) -> None:
        self._verdict = Verdict(reason, detail)
        self.needs_network = needs_network

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        return self._verdict
