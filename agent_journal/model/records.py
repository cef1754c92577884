"""Records and citations, as the rest of the program sees them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from agent_journal.model import times, vitality
from agent_journal.model.ids import fold
from agent_journal.model.kinds import KINDS, LOAD_BEARING, Family

if TYPE_CHECKING:
    from agent_journal import results

# Data whose keys are known only at run time: a record's fields, or what another program sent.
Json = dict[str, Any]
RecordKey = tuple[str, str]  # a workspace and a folded id


class Pin(NamedTuple):
    path: str = ""
    symbol: str = ""
    blob: str = ""
    fingerprint: str = ""
    dirty: bool = False
    unparsed: bool = False
    interpreter: str = ""
    version: str = ""

    def to_json(self) -> results.Pin:
        return cast("results.Pin", {key: value for key, value in self._asdict().items() if value})


class CitationKey(NamedTuple):
    """Names a citation within its entry, whatever reaffirmations did to it."""

    type: str
    cited_as: str


class Citation(NamedTuple):
    type: str
    ref: str
    role: str  # empty for an anchor
    pin: Pin | None
    living: bool
    cited_as: str  # the entry's own ref, which a reaffirmation may have redirected
    source_record: Record  # the entry or reaffirmation that the ref and pin come from

    @property
    def key(self) -> CitationKey:
        return CitationKey(self.type, self.cited_as)

    @property
    def bears_load(self) -> bool:
        return self.role in LOAD_BEARING

    def to_json(self) -> results.Citation:
        shown: results.Citation = {"type": self.type, "ref": self.ref or None}
        if self.role:
            shown["role"] = self.role
        if self.living:
            shown["living"] = True
        if self.pin:
            shown["pin"] = self.pin.to_json()
        if self.cited_as != self.ref:
            shown["citedAs"] = self.cited_as
        return shown


class Dependencies(NamedTuple):
    """What has to change before the verdict on a citation can."""

    paths: frozenset[str] = frozenset()  # files and folders, from the root
    record: str = ""  # the id of another record
    history: bool = False  # which commits lead to the one that is checked


class Record(NamedTuple):
    workspace: str
    id: str
    kind: str
    path: str  # from the repository's root
    blob: str
    data: Json  # as `validation.read` returns it

    @property
    def key(self) -> RecordKey:
        return self.workspace, fold(self.id)

    @property
    def family(self) -> Family:
        return KINDS[self.kind].family

    @property
    def title(self) -> str:
        return str(self.data[KINDS[self.kind].fields[0].name])

    @property
    def time(self) -> str:
        return str(self.data.get("time", ""))

    @property
    def supersedes(self) -> list[str]:
        return list(self.data.get("supersedes", ()))

    @property
    def target(self) -> str:
        """The id of the entry that an act is about; empty for any other record."""
        return str(self.data.get("target", ""))

    @property
    def base(self) -> str:
        return str(self.data.get("base", ""))

    @property
    def tier(self) -> str:
        return self.data.get("tier") or vitality.TIER_OF_KIND.get(self.kind, "standard")

    @property
    def order(self) -> tuple[str, str, str]:
        return self.time, self.id, self.path

    def expired(self, now: float) -> bool:
        return "expiry" in self.data and self.data["expiry"] < times.stamp(now)[:10]

    def citations(self) -> list[Citation]:
        """Influences, then anchors, as written: before any reaffirmation."""
        return [
            Citation(
                item["type"],
                item.get("ref", ""),
                item.get("role", ""),
                pin_of(item),
                "living" in item,
                item.get("ref", ""),
                self,
            )
            for item in (*self.data.get("influences", ()), *self.data.get("anchors", ()))
        ]


def pin_of(item: Json) -> Pin | None:
    return Pin(**item["pin"]) if "pin" in item else None


def cited_items(data: Json) -> Iterator[tuple[Json, str]]:
    """Each citation that a record holds or amends, with the ref that it points at."""
    for key in ("influences", "anchors", "citations"):
        for item in data.get(key, ()):
            yield item, item.get("to") or item.get("ref", "")
