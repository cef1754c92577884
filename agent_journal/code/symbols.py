"""What a file defines, and how a name that a person typed finds it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

Span = tuple[int, int]

# Kinds that may outlive a function or class of their name, without standing in for it.
REMNANTS = frozenset({"attribute", "prototype"})


@dataclass(frozen=True)
class Symbol:
    """A definition. `spans` are 1-based inclusive line ranges, one for each overload."""

    name: str
    kind: str
    spans: tuple[Span, ...]
    fingerprint: str
    broken: bool  # the parser met errors inside it, so a mismatch may be cosmetic


class Entry(NamedTuple):
    """A symbol as a reader lists it, before anyone has asked for its fingerprint."""

    name: str
    kind: str
    parent: str | None
    spans: tuple[Span, ...]
    fingerprint: Callable[[], str]
    broken: bool = False
    aliases: tuple[str, ...] = ()  # other full spellings: with the namespace, a heading's slug


def dotted(typed: str) -> str:
    """A native spelling (`A::b`, `A#b`, `(*T).M`, `A\\b`, `$x`, `List<T>.add`) with dots."""
    typed, operator, symbol = re.sub(r"(?<!operator)\(\)$", "", typed).partition("operator")
    typed = typed.replace("`", "")
    typed = re.sub(r"^\((?:\w+ +)?\*?([^()]+)\)(?=\.)", r"\1", typed)
    typed = re.sub(r"(?<=\w)(<[^.]*>|\[[^.]*\])(?=\.|::|#|$)", "", typed)
    typed = re.sub(r"(::|->|[#\\.])[$@#]*|^[$@]+", ".", typed).replace(".prototype.", ".")
    symbol = symbol.replace("`", "") if "`" in symbol else symbol.replace(" ", "")
    return (typed + operator + symbol).lstrip(".")


class Outline:
    """The symbols of one file. Fingerprints are computed when first asked for."""

    def __init__(
        self,
        entries: Iterable[Entry],
        in_doubt: Callable[[str], bool] | None = None,
        respell: Callable[[str], str] = dotted,
        inherited: Callable[[str], Entry | None] = lambda name: None,
    ) -> None:
        """`inherited` finds symbols that are too many to list, by their full names only."""
        self._entries = {entry.name: entry for entry in entries}
        self._in_doubt = in_doubt
        self._respell = respell
        self._inherited = inherited
        self._symbols: dict[str, Symbol] = {}

    def names(self) -> list[str]:
        """Every qualified name, once, in source order."""
        return list(self._entries)

    def resolve(self, typed: str) -> list[str]:
        """The names that a spelling may mean: none if absent, several if ambiguous."""
        if typed in self._entries:
            return [typed]
        respelled = self._respell(typed)
        if entry := self._inherited(typed) or self._inherited(respelled):
            return [entry.name]
        return self._matching(typed) or self._matching(respelled)

    def symbol(self, name: str) -> Symbol | None:
        """The symbol with exactly this qualified name."""
        entry = self._entries.get(name) or self._inherited(name)
        if entry is None:
            return None
        if name not in self._symbols:
            fingerprint = entry.fingerprint()
            self._symbols[name] = Symbol(name, entry.kind, entry.spans, fingerprint, entry.broken)
        return self._symbols[name]

    def at_line(self, line: int) -> str | None:
        """The innermost symbol around a 1-based line; of several on one line, the first."""
        around = [
            (last - first, index, entry.name)
            for index, entry in enumerate(self._entries.values())
            for first, last in entry.spans
            if first <= line <= last
        ]
        if not around:
            return None
        size, _, best = min(around)
        for other_size, _, name in around:
            if other_size == size and self._entries[name].parent == best:
                best = name
        return best

    def members(self, name: str) -> list[str]:
        """The qualified names of a symbol's direct members."""
        return list(self._members.get(name, ()))

    def in_doubt(self, name: str) -> bool:
        """Whether text that did not parse may be hiding the definition of a name."""
        return self._in_doubt is not None and self._in_doubt(name)

    def _matching(self, wanted: str) -> list[str]:
        if wanted in self._entries or not wanted:
            return [wanted] if wanted else []
        spellings, ending = self._spellings.items(), f".{wanted}"
        found = [name for name, known in spellings if wanted in known] or [
            name for name, known in spellings if any(each.endswith(ending) for each in known)
        ]
        # A class's name means the class, not the constructor that shares it.
        matched = set(found)
        return [
            entry.name
            for entry in map(self._entries.__getitem__, found)
            if entry.kind not in ("constructor", "prototype") or entry.parent not in matched
        ]

    @cached_property
    def _members(self) -> dict[str | None, list[str]]:
        members: dict[str | None, list[str]] = {}
        for entry in self._entries.values():
            members.setdefault(entry.parent, []).append(entry.name)
        return members

    @cached_property
    def _spellings(self) -> dict[str, tuple[str, ...]]:
        spellings = {}
        for name, entry in self._entries.items():
            private = [self._respell(name)] if "#" in name else []
            # A ref loses its trailing `()`.
            called = [name.removesuffix("()")] if name.endswith("operator()") else []
            spellings[name] = (name, *entry.aliases, *private, *called)
        return spellings
