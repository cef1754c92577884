"""What a file defines, and how a name that a person typed finds it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

Span = tuple[int, int]

# Kinds of symbol that can remain when the function or class of the same name is deleted. They do
# not count as that function or class.
REMNANTS = frozenset({"attribute", "prototype"})


@dataclass(frozen=True)
class Symbol:
    """A definition. `spans` are 1-based inclusive line ranges, one for each overload."""

    name: str
    kind: str
    spans: tuple[Span, ...]
    fingerprint: str
    broken: bool  # the parser met errors inside it, so a mismatch may be cosmetic


class LazySymbol(NamedTuple):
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
        symbols: Iterable[LazySymbol],
        in_doubt: Callable[[str], bool] | None = None,
        normalise: Callable[[str], str] = dotted,
        inherited: Callable[[str], LazySymbol | None] = lambda name: None,
    ) -> None:
        """`inherited` looks up, by full name, the YAML keys that aliases and merges bring in."""
        self._listed = {lazy.name: lazy for lazy in symbols}
        self._in_doubt = in_doubt
        self._normalise = normalise
        self._inherited = inherited
        self._symbols: dict[str, Symbol] = {}

    def names(self) -> list[str]:
        """Every qualified name, once, in source order."""
        return list(self._listed)

    def resolve(self, typed: str) -> list[str]:
        """The names that a spelling may mean: none if absent, several if ambiguous."""
        if typed in self._listed:
            return [typed]
        normalised = self._normalise(typed)
        if lazy := self._inherited(typed) or self._inherited(normalised):
            return [lazy.name]
        return self._matching(typed) or self._matching(normalised)

    def symbol(self, name: str) -> Symbol | None:
        """The symbol with exactly this qualified name."""
        lazy = self._listed.get(name) or self._inherited(name)
        if lazy is None:
            return None
        if name not in self._symbols:
            fingerprint = lazy.fingerprint()
            self._symbols[name] = Symbol(name, lazy.kind, lazy.spans, fingerprint, lazy.broken)
        return self._symbols[name]

    def at_line(self, line: int) -> str | None:
        """The innermost symbol around a 1-based line; of several on one line, the first."""
        around = [
            (last - first, index, lazy.name)
            for index, lazy in enumerate(self._listed.values())
            for first, last in lazy.spans
            if first <= line <= last
        ]
        if not around:
            return None
        size, _, best = min(around)
        for other_size, _, name in around:
            if other_size == size and self._listed[name].parent == best:
                best = name
        return best

    def members(self, name: str) -> list[str]:
        """The qualified names of a symbol's direct members."""
        return list(self._members.get(name, ()))

    def in_doubt(self, name: str) -> bool:
        """Whether text that did not parse may be hiding the definition of a name."""
        return self._in_doubt is not None and self._in_doubt(name)

    def _matching(self, wanted: str) -> list[str]:
        if wanted in self._listed or not wanted:
            return [wanted] if wanted else []
        spellings, ending = self._spellings.items(), f".{wanted}"
        found = [name for name, known in spellings if wanted in known] or [
            name for name, known in spellings if any(each.endswith(ending) for each in known)
        ]
        # A class's name means the class, not the constructor that shares it.
        matched = set(found)
        return [
            lazy.name
            for lazy in map(self._listed.__getitem__, found)
            if lazy.kind not in ("constructor", "prototype") or lazy.parent not in matched
        ]

    @cached_property
    def _members(self) -> dict[str | None, list[str]]:
        members: dict[str | None, list[str]] = {}
        for lazy in self._listed.values():
            members.setdefault(lazy.parent, []).append(lazy.name)
        return members

    @cached_property
    def _spellings(self) -> dict[str, tuple[str, ...]]:
        spellings = {}
        for name, lazy in self._listed.items():
            private = [self._normalise(name)] if "#" in name else []
            # A ref loses its trailing `()`.
            called = [name.removesuffix("()")] if name.endswith("operator()") else []
            spellings[name] = (name, *lazy.aliases, *private, *called)
        return spellings
