"""From the definitions of a file to its outline: all definitions of one name make one symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from agent_journal.code.source import Source
from agent_journal.code.symbols import Entry, Outline
from agent_journal.code.syntax.canonical import Parts, fingerprint
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.parsing import grammar_tag
from agent_journal.code.syntax.repair import Stretch
from agent_journal.code.syntax.table import CALLABLE, Claim, Table


class Unit(NamedTuple):
    """One definition, with its range in bytes."""

    path: tuple[str, ...]
    kind: str
    start: int
    end: int
    parts: Callable[[], Parts]
    broken: bool = False
    claim: Claim = Claim.DECLARES
    aliases: tuple[str, ...] = ()
    rank: bytes = b""
    prototype: bool = False  # a function without its body


def assemble(
    units: Iterable[Unit], unparsed: Sequence[Stretch], table: Table, source: Source
) -> Outline:
    """The outline. `unparsed` is where an error may be hiding more definitions."""
    by_name: dict[str, list[Unit]] = {}
    suggested: set[str] = set()
    for unit in sorted(units, key=lambda unit: unit.start):
        if unit.claim is Claim.SUGGESTS:
            suggested.add(unit.path[-1])
        else:
            by_name.setdefault(".".join(unit.path), []).append(unit)
    tag = grammar_tag(table.grammar, table.revision)
    entries = [
        _entry(name, overloads, table, tag, source)
        for name, found in by_name.items()
        if (overloads := _strongest(found))
    ]

    def in_doubt(name: str) -> bool:
        if name.rpartition(".")[2] in suggested:
            return True
        # An unclosed definition may have swallowed it, and so lengthened its name.
        swallowed = bool(unparsed) and any(
            ".".join(path[:at] + path[at + 1 :]) == name
            for path in (found[0].path for found in by_name.values())
            for at in range(len(path) - 1)
        )
        return swallowed or _mentioned(unparsed, table.lexer, source.text, name)

    return Outline(entries, in_doubt)


def _strongest(units: list[Unit]) -> list[Unit]:
    """The definitions of one name, less those that yield to the others."""
    if all(unit.claim is Claim.AMENDS for unit in units):
        return []
    if len(units) == 1:
        return units
    firm = [unit for unit in units if unit.claim is Claim.DECLARES]
    if any(unit.kind in CALLABLE or unit.kind == "class" for unit in firm):
        return firm
    return [unit for unit in units if unit.claim is not Claim.MENTIONS] or units


def _entry(name: str, overloads: list[Unit], table: Table, tag: str, source: Source) -> Entry:
    first = overloads[0]
    return Entry(
        name,
        _kind(overloads, table),
        ".".join(first.path[:-1]) or None,
        tuple(source.span(unit.start, unit.end) for unit in overloads),
        lambda: fingerprint(tag, first.path[-1], _parts(overloads, table)),
        broken=any(unit.broken for unit in overloads),
        aliases=first.aliases,
    )


def _kind(overloads: list[Unit], table: Table) -> str:
    """The kind of the first definition, unless all are what a deleted function leaves behind."""
    if all(unit.prototype for unit in overloads):
        return "prototype"
    fields = all(unit.kind == "field" for unit in overloads)
    if fields and (table.fields_apart or all(u.claim is not Claim.DECLARES for u in overloads)):
        return "attribute"
    return overloads[0].kind


def _parts(overloads: list[Unit], table: Table) -> list[Parts]:
    """Definitions with one signature keep their order: they are the branches of an `#if`."""
    ranked = [(unit.rank, unit.parts()) for unit in overloads]
    if not table.ordered:
        ranked.sort(key=lambda pair: (pair[0], pair[1].signature))
    return [parts for _, parts in ranked]


def _mentioned(stretches: Sequence[Stretch], lexer: Lexer, text: bytes, name: str) -> bool:
    own = name.rpartition(".")[2].encode(errors="replace")
    wanted = set(lexer.tokens(own, 0, len(own)))
    for start, end in stretches:
        tokens = lexer.tokens(text, start, end)
        if wanted <= {token.strip(b"\"'`").lstrip(b"$") for token in tokens}.union(tokens):
            return True
    return False
