"""Prototypes that add nothing to a definition in the same file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent_journal.code.preprocessed.declarations import is_word
from agent_journal.code.syntax.assembly import Unit
from agent_journal.code.syntax.canonical import GAP, HOLE
from agent_journal.code.syntax.table import CALLABLE

_IDLE = frozenset([b"", b";", b"extern", b"void", HOLE])
_OVERLOADING = frozenset(b"const volatile unsigned long".split())


def without_repeats(units: Sequence[Unit]) -> Iterator[Unit]:
    """The units, less forward declarations. One with default arguments or an overload stays."""
    declared = {unit.path for unit in units if unit.prototype}
    defined: dict[tuple[str, ...], list[list[bytes]]] = {}
    for unit in units:
        if unit.path in declared and unit.kind in CALLABLE and not unit.prototype:
            defined.setdefault(unit.path, []).append(_signature(unit))
    for unit in units:
        definitions = defined.get(unit.path, ()) if unit.prototype else ()
        signature = _signature(unit) if definitions else []
        if not any(_repeats(signature, definition) for definition in definitions):
            yield unit


def _signature(unit: Unit) -> list[bytes]:
    return [token for token in unit.parts().signature.split(GAP) if token not in _IDLE]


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
