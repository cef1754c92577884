"""Records and citations, as the rest of the program sees them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_journal.model import refs, times, vitality
from agent_journal.model.ids import fold
from agent_journal.model.kinds import KINDS, LOAD_BEARING, PATH_TYPES, RECORD_TYPES, Family

Json = dict[str, Any]


class Pin(NamedTuple):
    path: str = ""
    symbol: str = ""
    blob: str = ""
    fingerprint: str = ""
    dirty: bool = False
    unparsed: bool = False
    interpreter: str = ""
    version: str = ""

    def to_json(self) -> Json:
        return {key: value for key, value in self._asdict().items() if value}


class Citation(NamedTuple):
    type: str
    ref: str
    role: str  # empty for an anchor
    pin: Pin | None
    living: bool
    cited_as: str  # the entry's own ref, which a reaffirmation may have redirected
    source_record: Record  # the entry or reaffirmation that the ref and pin come from

    @property
    def bears_load(self) -> bool:
        return self.role in LOAD_BEARING

    @property
    def paths(self) -> set[str]:
        if self.type not in PATH_TYPES:
            return set()
        return cited_paths(self.ref, self.pin.path if self.pin else "")

    def to_json(self) -> Json:
        shown: Json = {"type": self.type, "ref": self.ref or None}
        if self.role:
            shown["role"] = self.role
        if self.living:
            shown["living"] = True
        if self.pin:
            shown["pin"] = self.pin.to_json()
        if self.cited_as != self.ref:
            shown["citedAs"] = self.cited_as
        return shown


class Record(NamedTuple):
    workspace: str
    id: str
    kind: str
    path: str  # from the repository's root
    blob: str
    data: Json  # as `shape.read` returns it

    @property
    def key(self) -> tuple[str, str]:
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


class Problem(NamedTuple):
    """Something wrong with a file of the journal."""

    path: str
    line: int
    message: str

    def to_json(self) -> Json:
        return self._asdict()

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


def pin_of(item: Json) -> Pin | None:
    return Pin(**item["pin"]) if "pin" in item else None


def cited_items(data: Json) -> Iterator[tuple[Json, str]]:
    """Each citation that a record holds or amends, with the ref that it points at."""
    for key in ("influences", "anchors", "citations"):
        for item in data.get(key, ()):
            yield item, item.get("to") or item.get("ref", "")


def lookup_keys(data: Json) -> set[str]:
    """The keys under which a record is found without reading the others."""
    keys = {f"id:{fold(data['id'])}"}
    if data["kind"] in ("constraint", "invalidation"):
        keys.add(f"kind:{data['kind']}")
    keys.update(f"on:{fold(old)}" for old in data.get("supersedes", ()))
    if "target" in data:
        keys.add(f"on:{fold(data['target'])}")
    for item, ref in cited_items(data):
        if item["type"] in RECORD_TYPES:
            keys.add(f"cites:{fold(ref)}")
        elif item["type"] == "commit":
            keys.add("anchor:commit")
        elif item["type"] in PATH_TYPES:
            paths = cited_paths(ref, item.get("pin", {}).get("path", ""))
            keys.update(f"path:{path}" for path in paths)
    return keys


def cited_paths(ref: str, pinned: str) -> set[str]:
    """Every path that a ref may mean, whatever files there are."""
    paths = [refs.clean(pinned)] if pinned else []
    if not (pinned and ref.startswith(pinned) and ref[len(pinned) :][:1] in ":#"):
        paths += [target.path for target in refs.readings(ref)]
    return set(map(refs.composed, paths))
