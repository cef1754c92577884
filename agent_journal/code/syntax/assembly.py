"""From the definitions of a file to its outline: all definitions of one name make one symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from agent_journal.code.interior import Interior
from agent_journal.code.revisions import FIRST, SECOND
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, LazySymbol, Outline, Written
from agent_journal.code.syntax.canonical import CanonicalParts, fingerprint, name_use
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.parsing import grammar_tag
from agent_journal.code.syntax.table import CALLABLE_KINDS, LanguageTable, Precedence, Region

if TYPE_CHECKING:
    from tree_sitter import Node


class Occurrence(NamedTuple):
    """One of the places where a name is defined, with its range in bytes."""

    path: tuple[str, ...]
    kind: str
    start: int
    end: int
    parts: Callable[[], CanonicalParts]
    broken: bool = False
    precedence: Precedence = Precedence.DECLARES
    aliases: tuple[str, ...] = ()
    sort_key: bytes = b""
    prototype: bool = False  # a function without its body
    value: ByteRange | None = None  # the expression that it is set to
    parameters: Callable[[], Iterable[Occurrence]] = tuple
    nodes: Sequence[Node] = ()  # none in C and C++, whose files have no tree
    name_range: ByteRange | None = None


class Reader(Protocol):
    """What the inside of a file's symbols is read with."""

    def region(self, occurrences: Sequence[Occurrence] | None) -> Region:
        """The trees of one symbol; those of the whole file for None."""

    def canonical(self, nodes: Sequence[Node]) -> bytes: ...


def assemble(
    occurrences: Iterable[Occurrence],
    unparsed: Sequence[ByteRange],
    table: LanguageTable,
    source: SourceText,
    reader: Reader,
) -> Outline:
    """The outline. `unparsed` is where an error may be hiding more definitions."""
    by_name: dict[str, list[Occurrence]] = {}
    suggested: set[str] = set()
    for occurrence in sorted(occurrences, key=lambda occurrence: occurrence.start):
        if occurrence.precedence is Precedence.SUGGESTS:
            suggested.add(occurrence.path[-1])
        else:
            by_name.setdefault(".".join(occurrence.path), []).append(occurrence)
    tag = grammar_tag(table.grammar, table.tag_salt)
    symbols = [
        _lazy_symbol(name, overloads, found, table, tag, source)
        for name, found in by_name.items()
        if (overloads := _by_precedence(found))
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

    def parameters(name: str) -> list[Occurrence]:
        function, _, own = name.rpartition(".")
        overloads = _by_precedence(by_name.get(function, []))
        return [p for each in overloads for p in each.parameters() if p.path[-1] == own]

    def parameter(name: str) -> LazySymbol | None:
        found = parameters(name)
        return _lazy_symbol(name, found, found, table, tag, source) if found else None

    def region(name: str) -> Region:
        found = _by_precedence(by_name.get(name, [])) or parameters(name)
        return reader.region(found if name else None)

    def interior(outline: Outline) -> Interior:
        from agent_journal.code.syntax.excerpts import CodeInterior

        return CodeInterior(region, reader.canonical, outline, table, source)

    return Outline(symbols, in_doubt, table.respell, parameter, interior=interior)


def _by_precedence(occurrences: list[Occurrence]) -> list[Occurrence]:
    """The definitions of one name, less those of a lower precedence."""
    if all(occurrence.precedence is Precedence.AMENDS for occurrence in occurrences):
        return []
    if len(occurrences) == 1:
        return occurrences
    declaring = [
        occurrence for occurrence in occurrences if occurrence.precedence is Precedence.DECLARES
    ]
    if any(
        occurrence.kind in CALLABLE_KINDS or occurrence.kind == "class" for occurrence in declaring
    ):
        return declaring
    return [
        occurrence for occurrence in occurrences if occurrence.precedence is not Precedence.MENTIONS
    ] or occurrences


def _lazy_symbol(
    name: str,
    overloads: list[Occurrence],
    everywhere: list[Occurrence],
    table: LanguageTable,
    tag: str,
    source: SourceText,
) -> LazySymbol:
    first = overloads[0]

    def compute() -> str:
        use = name_use(first.path, first.kind, table) if source.revision >= SECOND else None
        return fingerprint(tag, first.path[-1], _parts(overloads, table), use)

    return LazySymbol(
        name,
        _kind(overloads, table),
        ".".join(first.path[:-1]) or None,
        tuple(source.span(occurrence.start, occurrence.end) for occurrence in overloads),
        compute,
        broken=any(occurrence.broken for occurrence in overloads),
        aliases=first.aliases,
        written=tuple(Written(occurrence.value) for occurrence in everywhere),
        since=SECOND if first.kind == "parameter" else FIRST,
    )


def _kind(overloads: list[Occurrence], table: LanguageTable) -> str:
    """The kind of the first definition, unless all are what a deleted function leaves behind."""
    if all(occurrence.prototype for occurrence in overloads):
        return "prototype"
    fields = all(occurrence.kind == "field" for occurrence in overloads)
    if fields and (
        table.fields_differ_from_methods
        or all(u.precedence is not Precedence.DECLARES for u in overloads)
    ):
        return "attribute"
    return overloads[0].kind


def _parts(overloads: list[Occurrence], table: LanguageTable) -> list[CanonicalParts]:
    """Definitions with one signature keep their order: they are the branches of an `#if`."""
    keyed = [(occurrence.sort_key, occurrence.parts()) for occurrence in overloads]
    if not table.overloads_ordered:
        keyed.sort(key=lambda pair: (pair[0], pair[1].signature))
    return [parts for _, parts in keyed]


def _mentioned(ranges: Sequence[ByteRange], lexer: Lexer, text: bytes, name: str) -> bool:
    own = name.rpartition(".")[2].encode(errors="replace")
    wanted = set(lexer.tokens(own, 0, len(own)))
    for start, end in ranges:
        tokens = lexer.tokens(text, start, end)
        if wanted <= {token.strip(b"\"'`").lstrip(b"$") for token in tokens}.union(tokens):
            return True
    return False
