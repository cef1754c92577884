"""From the definitions of a file to its outline: all definitions of one name make one symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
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


def assemble(
    units: Iterable[Unit], unparsed: Sequence[Stretch], table: Table, source: Source
) -> Outline:
    """The outline. `unparsed` is where an error may be hiding more definitions."""
    by_name: dict[str, list[Unit]] = {}
    for unit in sorted(units, key=lambda unit: unit.start):
        by_name.setdefault(".".join(unit.path), []).append(unit)
    tag = grammar_tag(table.grammar, table.revision)
    entries = [_entry(name, _strongest(found), tag, source) for name, found in by_name.items()]

    def in_doubt(name: str) -> bool:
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
    if len(units) == 1:
        return units
    firm = [unit for unit in units if unit.claim is Claim.DECLARES]
    if any(unit.kind in CALLABLE or unit.kind == "class" for unit in firm):
        return firm
    return [unit for unit in units if unit.claim is not Claim.MENTIONS] or units


def _entry(name: str, overloads: list[Unit], tag: str, source: Source) -> Entry:
    first = overloads[0]
    only_assigned = all(u.kind == "field" and u.claim is not Claim.DECLARES for u in overloads)
    return Entry(
        name,
        "attribute" if only_assigned else first.kind,
        ".".join(first.path[:-1]) or None,
        tuple(source.span(unit.start, unit.end) for unit in overloads),
        lambda: fingerprint(tag, first.path[-1], [unit.parts() for unit in overloads]),
        broken=any(unit.broken for unit in overloads),
        aliases=first.aliases,
    )


def _mentioned(stretches: Sequence[Stretch], lexer: Lexer, text: bytes, name: str) -> bool:
    own = name.rpartition(".")[2].encode(errors="replace")
    wanted = set(lexer.tokens(own, 0, len(own)))
    for start, end in stretches:
        tokens = lexer.tokens(text, start, end)
        if wanted <= {token.strip(b"\"'`").lstrip(b"$") for token in tokens}.union(tokens):
            return True
    return False
