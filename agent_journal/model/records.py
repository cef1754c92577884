"""Records and citations, as the rest of the program sees them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Required, TypedDict, cast

from agent_journal.model import times
from agent_journal.model.ids import fold
from agent_journal.model.kinds import KINDS, LOAD_BEARING, RULE_TYPES, TIER_OF_KIND, Family

if TYPE_CHECKING:
    from agent_journal import results

# Data whose keys are known only at run time: a record's fields, or what another program sent.
Json = dict[str, Any]
RecordKey = tuple[str, str]  # a workspace and a folded id

_MOST_QUOTED = 200  # more violations are packed, so that ten thousand fit in a record

SourceKeys = set[tuple[str, ...]]  # Citations that share one cite the same thing.


class Pin(NamedTuple):
    path: str = ""
    symbol: str = ""
    blob: str = ""
    fingerprint: str = ""
    about: str = ""
    lines: str = ""
    pieces: str = ""
    reads: Sequence[str] = ()
    around: str = ""
    core: str = ""
    quote: str = ""
    dirty: bool = False
    unparsed: bool = False
    interpreter: str = ""
    version: str = ""
    line: str = ""

    @property
    def first_line(self) -> int:
        """Where the cited code starts in the pinned file; 0 if the pin does not say."""
        return int(self.line) if self.line.isdecimal() and len(self.line) < 10 else 0

    @property
    def has_content(self) -> bool:
        """Whether it can tell a change, and not just that something is there."""
        return bool(self.fingerprint or self.pieces)

    def to_json(self) -> results.Pin:
        return cast("results.Pin", {key: value for key, value in self._asdict().items() if value})


class Violation(NamedTuple):
    """One thing that breaks a rule. It is known by its path and its statement, not by its line."""

    path: str  # empty if the rule asks for something that no file has
    text: str
    blob: str = ""
    line: int = 0
    # The hashes of the line's violating statements, joined by `-`. Format 2 has none. Once it is
    # accepted, `@` and a hash of the lines around follow, by which a merge tells copies apart.
    fingerprint: str = ""
    format_2_key: str = ""  # what it is known by there, if its `text` does not say
    chain: Callable[[], list[str]] | None = None  # finds the files through which it leads

    @property
    def statements(self) -> list[str]:
        return self.fingerprint.partition("@")[0].split("-") if self.fingerprint else []

    def to_json(self) -> results.AcceptedViolation:
        if not self.path:
            return {"text": self.text}
        return {"path": self.path, "text": self.text, "blob": self.blob}


class _QuotedViolation(TypedDict, total=False):
    path: str
    text: Required[str]
    blob: str
    fingerprint: str


class StoredViolations(TypedDict, total=False):
    """The accepted violations of a rule, as a record has them: one of the two keys."""

    violations: list[_QuotedViolation]
    packed: list[str]


class CitedItem(StoredViolations, total=False):
    """A citation as an entry stores it, or as a reaffirmation amends it."""

    type: Required[str]
    ref: str
    role: str
    living: bool
    pin: results.Pin
    to: str  # This and what follows are a reaffirmation's.
    change: str
    drop: bool


class CitationKey(NamedTuple):
    """Names a citation within its entry, whatever reaffirmations did to it."""

    type: str
    cited_as: str
    rival: str = ""  # its sentence, if two branches changed the rule differently


class Citation(NamedTuple):
    type: str
    ref: str
    role: str  # empty for an anchor and for a rule
    pin: Pin | None
    living: bool
    cited_as: str  # the entry's own ref, which a reaffirmation may have redirected
    source_record: Record  # the entry or reaffirmation that the ref and pin come from
    accepted: tuple[Violation, ...] = ()
    rivals: tuple[str, ...] = ()  # what other branches made of the rule; "" if one dropped it

    @property
    def is_rule(self) -> bool:
        """Whether its ref is a sentence, under `rules` or `until`."""
        return self.type in RULE_TYPES.values()

    @property
    def is_anchor(self) -> bool:
        return not self.role and not self.is_rule

    @property
    def key(self) -> CitationKey:
        return CitationKey(self.type, self.cited_as, self.ref if self.rivals else "")

    @property
    def notices_edits(self) -> bool:
        """Whether something short of a deletion can raise an alarm."""
        return self.is_rule or (self.pin is not None and self.pin.has_content and not self.living)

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
    roots: frozenset[str] = frozenset()  # any file at or under these, a new one too
    layout: bool = False  # how the names of modules lead to files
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
        return self.data.get("tier") or TIER_OF_KIND.get(self.kind, "standard")

    @property
    def order(self) -> tuple[str, str, str]:
        return self.time, self.id, self.path

    def expired(self, now: float) -> bool:
        return "expiry" in self.data and self.data["expiry"] < times.stamp(now)[:10]

    def citations(self) -> list[Citation]:
        """Influences, anchors and then rules, as written: before any reaffirmation."""
        data, cited = self.data, []
        for item in (*data.get("influences", ()), *data.get("anchors", ())):
            ref, role, is_living = item.get("ref", ""), item.get("role", ""), "living" in item
            cited.append(Citation(item["type"], ref, role, pin_of(item), is_living, ref, self))
        for key, rule_type in RULE_TYPES.items():
            for sentence in dict.fromkeys(data[key]) if key in data else ():
                accepted = self._accepted(sentence) if key == "rules" else ()
                cited.append(
                    Citation(rule_type, sentence, "", None, False, sentence, self, accepted)
                )
        return cited

    def _accepted(self, sentence: str) -> tuple[Violation, ...]:
        items = (item for item in self.data.get("accepted", ()) if item["rule"] == sentence)
        return tuple(violation for item in items for violation in violations_of(item))


def pin_of(item: CitedItem) -> Pin | None:
    # Keywords that come from JSON are slow to match, and a large run makes many pins.
    return Pin._make((Pin._field_defaults | item["pin"]).values()) if "pin" in item else None


def with_pin(item: CitedItem, pin: Pin | None) -> CitedItem:
    """A citation as a record stores it, with this pin in the place of any that it has."""
    changed = item.copy()
    changed.pop("pin", None)
    if pin:
        changed["pin"] = pin.to_json()
    return changed


def key_of(item: CitedItem) -> CitationKey:
    """For a citation as an entry stores it, or as a reaffirmation names it."""
    return CitationKey(item["type"], item.get("ref", ""))


def violations_item(violations: Sequence[Violation]) -> StoredViolations:
    """The keys under which a record stores accepted violations."""
    if len(violations) <= _MOST_QUOTED or not all(each.fingerprint for each in violations):
        return {"violations": [*map(_quoted, violations)]} if violations else {}
    lines, folder = [], "/"
    for (path, blob), in_file in groupby(violations, key=lambda each: (each.path, each.blob)):
        fingerprints = ",".join(each.fingerprint for each in in_file)
        lines.append(f"{posixpath.relpath(f'/{path}', folder)} {blob[:10]} {fingerprints}")
        folder = posixpath.dirname(f"/{path}")
    return {"packed": lines}


def _quoted(violation: Violation) -> _QuotedViolation:
    stored = cast("_QuotedViolation", violation.to_json())
    return stored | {"fingerprint": violation.fingerprint} if violation.fingerprint else stored


def violations_of(item: StoredViolations) -> tuple[Violation, ...]:
    """The reverse of `violations_item`. A packed one has no text, and only the start of a blob."""
    found = [
        Violation(v.get("path", ""), v["text"], v.get("blob", ""), 0, v.get("fingerprint", ""))
        for v in item.get("violations", ())
    ]
    path = "/"
    for line in item.get("packed", ()):
        name, blob, fingerprints = [*line.rsplit(" ", 2), "", ""][:3]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        found += (Violation(path[1:], "", blob, 0, each) for each in fingerprints.split(","))
    return tuple(found)


def cited_items(data: Json) -> Iterator[tuple[CitedItem, str]]:
    """Each citation that a record holds or amends, with the ref that it points at."""
    for key in ("influences", "anchors", "citations"):
        for item in data.get(key, ()):
            yield item, item.get("to") or item.get("ref", "")
    for key, rule_type in RULE_TYPES.items():
        for sentence in data.get(key, ()):
            yield {"type": rule_type, "ref": sentence}, sentence


def source_keys(citation: Citation) -> SourceKeys:
    return _source_keys(citation.type, citation.ref, citation.pin)


def source_keys_of_item(item: CitedItem) -> SourceKeys:
    return _source_keys(item["type"], item.get("ref", ""), pin_of(item))


def distinct(items: list[CitedItem]) -> list[CitedItem]:
    """The first item for each source."""
    seen: SourceKeys = set()
    kept = []
    for item in items:
        names = source_keys_of_item(item)
        if seen.isdisjoint(names):
            kept.append(item)
        seen |= names
    return kept


def _source_keys(citation_type: str, ref: str, pin: Pin | None) -> SourceKeys:
    if pin and pin.fingerprint:
        return {(citation_type, ref), (citation_type, pin.path, pin.symbol, pin.about)}
    return {(citation_type, ref)}
