"""Prototypes that add nothing to a definition in the same file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent_journal.code.c_family.declarations import is_word
from agent_journal.code.syntax.assembly import Occurrence
from agent_journal.code.syntax.canonical import PLACEHOLDER, SEPARATOR
from agent_journal.code.syntax.table import CALLABLE_KINDS

_IGNORED_TOKENS = frozenset([b"", b";", b"extern", b"void", PLACEHOLDER])
_OVERLOADING = frozenset(b"const volatile unsigned long".split())


def without_repeats(occurrences: Sequence[Occurrence]) -> Iterator[Occurrence]:
    """Leave out forward declarations, unless they add default arguments or an overload."""
    declared = {occurrence.path for occurrence in occurrences if occurrence.prototype}
    defined: dict[tuple[str, ...], list[list[bytes]]] = {}
    for occurrence in occurrences:
        if (
            occurrence.path in declared
            and occurrence.kind in CALLABLE_KINDS
            and not occurrence.prototype
        ):
            defined.setdefault(occurrence.path, []).append(_signature(occurrence))
    for occurrence in occurrences:
        definitions = defined.get(occurrence.path, ()) if occurrence.prototype else ()
        signature = _signature(occurrence) if definitions else []
        if not any(_repeats(signature, definition) for definition in definitions):
            yield occurrence


def _signature(occurrence: Occurrence) -> list[bytes]:
    return [
        token
        for token in occurrence.parts().signature.split(SEPARATOR)
        if token not in _IGNORED_TOKENS
    ]


def _repeats(prototype: list[bytes], definition: list[bytes]) -> bool:
    """Whether the definition has the same tokens, and at most more words: parameters' names."""
    matched = 0
    for token in definition:
        if prototype[matched : matched + 1] == [token]:
            matched += 1
        elif (
            not is_word(token)
            or token in _OVERLOADING
            or prototype[matched - 1 : matched + 1] == [b"(", b")"]
        ):
            return False
    return matched == len(prototype)
