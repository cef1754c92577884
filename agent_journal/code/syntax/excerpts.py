"""The inside of code, in any grammar: what a citation covers of it.

That is the pieces that hold a text, the constants that they read, and their surroundings.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import NamedTuple

from agent_journal.code.fingerprint import body_hash, likeness, short_hash
from agent_journal.code.symbols import (
    NO_SURROUNDINGS,
    ByteRange,
    Core,
    Excerpt,
    Interior,
    LazySymbol,
    Outline,
    Wanted,
    merged,
)
from agent_journal.code.syntax.canonical import (
    SEPARATOR,
    CanonicalParts,
    as_written,
    fingerprint,
    name_use,
)
from agent_journal.code.syntax.definitions import VARIABLE_KINDS
from agent_journal.code.syntax.pieces import (
    Context,
    FileCode,
    Piece,
    PieceFinder,
    called_names,
)
from agent_journal.code.syntax.repair import indentation, is_within
from agent_journal.code.syntax.rewrites import Rewrite
from agent_journal.code.syntax.scopes import (
    CALL,
    IDENTIFIER,
    Constants,
    role_at,
)
from agent_journal.code.syntax.surroundings import Surroundings
from agent_journal.code.syntax.table import CALLABLE_KINDS, Region
from agent_journal.code.syntax.tree import Node, text
from agent_journal.model.lazy_pattern import lazy_pattern

_DIRECTIVE_WORD = lazy_pattern(rb"//(?!go:).*|/\*.*?\*/|(\w+|[^\s\\])")  # without comments


class _Covered(NamedTuple):
    pieces: list[Piece]
    unparsed: list[ByteRange]  # text that has no tree
    hits: Sequence[int] = ()  # the offsets of what was wanted

    def ranges(self) -> list[ByteRange]:
        return sorted({*self.unparsed, *(n.byte_range for p in self.pieces for n in p.all_nodes())})


class CodeInterior(Interior):
    def __init__(
        self,
        code: FileCode,
        outline: Outline,
        canonical: Callable[[Sequence[Node]], bytes],
        rewriting: Callable[[Mapping[str, Rewrite]], AbstractContextManager[None]],
    ) -> None:
        """While `rewriting` is in force, `canonical` and the outline use other rewrites."""
        self._code, self._table, self._source = code, code.table, code.source
        self._outline, self._render, self._rewriting = outline, canonical, rewriting
        self._surroundings = Surroundings(code)
        # One pin asks for each of these several times.
        self._covered = cache(self._find_covered)
        self._around = cache(self._find_around)
        self._inside = cache(self._find_inside)
        self._changes = cache(self._find_changes)
        self._read = cache(self._find_read)

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        covered = self._covered(symbol, wanted)
        if not covered.hits:
            return None
        parameters = SEPARATOR.join(self._canonical(p) for p in covered.pieces if p.is_parameter)
        rest = SEPARATOR.join(self._canonical(p) for p in covered.pieces if not p.is_parameter)
        rest = SEPARATOR.join([rest, *map(self._as_written, covered.unparsed)])
        kind = lazy.kind if (lazy := self._outline.lazy(symbol)) else ""
        if kind in VARIABLE_KINDS:
            parts = CanonicalParts(parameters, value=rest)
        else:
            parts = CanonicalParts(parameters, body=rest)
        path = (symbol or "\0").split(".")
        hashes = fingerprint(self._table.tag, path[-1], [parts], name_use(path, kind, self._table))
        return Excerpt(
            hashes, self._spans(covered), sorted({*map(self._source.line, covered.hits)})
        )

    def whole(self) -> str:
        region = self._code.region("")
        statements = [node for root in region.roots for node in root.children]
        code = [node for node in statements if not self._table.is_docstring(node)]
        body = SEPARATOR.join([self._render(code), *map(self._as_written, region.unparsed)])
        return fingerprint(self._table.tag, "\0", [CanonicalParts(b"", body)])

    def constants(self, symbol: str, wanted: Wanted | None) -> list[str]:
        return [each.name for each in self._read(symbol, wanted)]

    def surroundings(
        self, symbol: str, wanted: Wanted | None, constants: Sequence[str] | None = None
    ) -> Excerpt:
        around, names = self._around(symbol, wanted), list[str]()
        if self._table.scoping.functions:  # In other languages, a block only names its members.
            names += self.constants(symbol, wanted) if constants is None else constants
        around = self._with_those_of_constants(around, names)
        is_variable = (lazy := self._outline.lazy(symbol)) and lazy.kind in VARIABLE_KINDS
        changes = [*(self._changes(symbol, True) if is_variable else ())]
        changes += (each for name in names for each in self._changes(name, False))
        parts = [around, _Covered(changes, [])] if wanted or names or is_variable else [around]
        parts += [self._inside(symbol, wanted)] if wanted else []
        hashes = ".".join(self._hash(symbol, each) for each in parts)
        return Excerpt(hashes, merged((a, b) for p in parts for a, b in self._spans(p)), [])

    def core(self, symbol: str, wanted: Wanted | None, *, with_logs: bool) -> Core | None:
        from agent_journal.code.syntax.equivalence import Substitution

        scoping, lazy = self._table.scoping, self._outline.lazy(symbol)
        is_broken = lazy.broken if lazy else self._code.region("").roots[0].has_error
        if is_broken or not (scoping.functions and scoping.is_provable and self._source.is_unicode):
            return None
        constants = self._read(symbol, wanted)
        covered = {symbol: self._ranges(symbol, wanted)}
        covered |= {each.name: self._code.region(each.name).ranges for each in constants}
        if changes := [p.extent for each in constants for p in self._changes(each.name, False)]:
            covered[""] = [(a, b) for a, b in merged([*covered.get("", ()), *changes])]
        plain = Substitution(self._code, self._constants, covered, wanted, with_logs=with_logs)
        of_constants = [*plain.number_constants(constants, self._outline)]
        with self._rewriting(plain.rewrites()):
            if wanted:
                own = found.fingerprint if (found := self.excerpt(symbol, wanted)) else ""
            else:
                own = lazy.fingerprint() if lazy else self.whole()
            hashes = [likeness(own), *(likeness(each.fingerprint()) for each in constants)]
            around = self.surroundings(symbol, wanted).fingerprint
        around = around.replace(f".{NO_SURROUNDINGS}", "")  # as in a pin with only the first hash
        code = short_hash([*of_constants, *hashes, around, plain.remaining()], 16)
        return Core(code, plain.local_names(), list(plain.log_calls()))

    def is_local(self, name: str) -> bool:
        roles = (role_at(self._code, *each) for each in self._code.mentions(name))
        return any(role and role.binds for role in roles)

    def calls(self, symbol: str) -> list[str]:
        bare: set[str] = set()
        if self._table.calls_without_parentheses:
            bare = {each.own_name for each in self._outline.listed() if each.kind in CALLABLE_KINDS}
        names = called_names(self._code.region(symbol).roots, bare)
        return list(dict.fromkeys(filter(None, names)))

    def _find_covered(self, symbol: str, wanted: Wanted) -> _Covered:
        """The pieces of a symbol that hold what is wanted."""
        code, region, finder = self._code, self._code.region(symbol), PieceFinder(self._table)
        pieces: dict[ByteRange, Piece] = {}
        hits, unparsed, last = [], set(), range(0)
        for start, end in code.matches(region, wanted):
            if start in last and end - 1 in last:
                continue
            if blocks := [each for each in region.unparsed if each[0] <= start < each[1]]:
                if self._is_code(start):
                    hits.append(start)
                    unparsed.add(blocks[0])
                continue
            path = code.path(region, start, end)
            if not path or _is_inside_a_keyword(path[-1], start, end):
                continue
            if wanted.is_name and not self._ends_in_a_name(region, start, end):
                continue
            hits.append(start)
            piece = finder.around(path)
            pieces[piece.extent] = piece
            last = range(*piece.extent)
        outermost = list(_outermost(pieces.values()))
        unparsed.update(each for each in region.unparsed if self._interrupts(each, outermost))
        return _Covered(outermost, sorted(unparsed), hits)

    def _find_around(self, symbol: str, wanted: Wanted | None) -> _Covered:
        """The surroundings of a symbol or its pieces."""
        region, around = self._code.region(symbol), self._surroundings
        pieces, directives = around.of_symbol(region) if symbol else ([], [])
        if wanted:
            pieces += around.of_pieces(region, self._covered(symbol, wanted).pieces)
        return _Covered(pieces, directives)

    def _find_inside(self, symbol: str, wanted: Wanted) -> _Covered:
        """What some pieces run within in their symbol, and what changes their values there."""
        region, around = self._code.region(symbol), self._surroundings
        pieces = self._covered(symbol, wanted).pieces
        marks, directives = around.switches([piece.extent[0] for piece in pieces])
        return _Covered([*marks, *around.in_function(region, pieces)], directives)

    def _find_changes(self, name: str, is_cited: bool) -> list[Piece]:
        """A route that reads `app = Flask("shop")` does not rest on all that is done to `app`."""
        lazy = None if is_cited else self._outline.lazy(name)
        values = lazy.expressions if lazy and not lazy.own_name.isupper() else ()
        if any(CALL.search(self._source.text, *each) for each in values):
            return []
        return list(self._surroundings.changes_of(name, self._constants))

    def _hash(self, symbol: str, around: _Covered) -> str:
        texts = [*map(self._canonical, around.pieces), *map(self._directive, around.unparsed)]
        if not texts:
            return NO_SURROUNDINGS
        parts = CanonicalParts(b"", SEPARATOR.join(dict.fromkeys(texts)))
        hashes = fingerprint(self._table.tag, symbol.rpartition(".")[2] or "\0", [parts])
        return body_hash(hashes)

    def _with_those_of_constants(self, own: _Covered, names: Sequence[str]) -> _Covered:
        """Some surroundings, and the conditions under which each constant gets its value."""
        pieces, directives = [*own.pieces], [*own.unparsed]
        for number, name in enumerate(names):
            around, label = self._around(name, None), Context(b"constant %d" % number)
            others = (each for each in around.pieces if each not in own.pieces)
            pieces += (each._replace(context=[label, *each.context]) for each in others)
            directives += around.unparsed
        return _Covered(pieces, directives)

    def _find_read(self, symbol: str, wanted: Wanted | None) -> list[LazySymbol]:
        """The constants that a symbol or its pieces read. A whole file covers its own."""
        if not (symbol or wanted):
            return []
        guards = self._around(symbol, None).ranges() if self._table.scoping.functions else []
        return self._constants.read_by(symbol, self._ranges(symbol, wanted), guards)

    @cached_property
    def _constants(self) -> Constants:
        return Constants(self._code, self._outline)

    def _ranges(self, symbol: str, wanted: Wanted | None) -> Sequence[ByteRange]:
        """What a citation covers within its symbol."""
        own = self._code.region(symbol).ranges
        if wanted is None:
            return own
        both = [*self._around(symbol, wanted).ranges(), *self._inside(symbol, wanted).ranges()]
        around = (each for each in both if is_within(each[0], own))
        return [(a, b) for a, b in merged([*self._covered(symbol, wanted).ranges(), *around])]

    def _spans(self, covered: _Covered) -> list[list[int]]:
        return merged(self._source.span(*each) for each in covered.ranges())

    def _canonical(self, piece: Piece) -> bytes:
        canonical = self._render
        context = [part for each in piece.context for part in (each.label, canonical(each.nodes))]
        return SEPARATOR.join([*filter(None, context), b"\0", canonical(piece.nodes), b"\0"])

    def _as_written(self, extent: ByteRange) -> bytes:
        return as_written(self._source.text[slice(*extent)])

    def _directive(self, extent: ByteRange) -> bytes:
        return b" ".join(filter(None, _DIRECTIVE_WORD.findall(self._source.text, *extent)))

    def _ends_in_a_name(self, region: Region, start: int, end: int) -> bool:
        """Whether the last word of a range is a name, and no string, keyword or key."""
        words = [word.span() for word in IDENTIFIER.finditer(self._source.text, start, end)]
        start, end = words[-1] if words else (start, end)
        return role_at(self._code, start, self._code.path(region, start, end)) is not None

    def _is_code(self, offset: int) -> bool:
        """For unparsed text. After code, what looks like a comment may be part of an address."""
        line = self._source.text[self._source.line_start(offset) : offset + 1].lstrip()
        first = next(self._table.lexer.scan(line, 0, len(line)), None)
        return not (first and first.lastgroup == "comment" and first.end() == len(line))

    def _interrupts(self, block: ByteRange, pieces: Sequence[Piece]) -> bool:
        """Whether text that did not parse lies in a piece, or is indented under its end."""
        source = self._source
        for start, end in (piece.extent for piece in pieces):
            if start < block[1] and block[0] < end:
                return True
            if end <= block[0] and not self._table.lexer.tokens(source.text, end, block[0]):
                head = source.text[source.line_start(start) : end]
                if indentation(source.text[slice(*block)]) > indentation(head):
                    return True
        return False


def _outermost(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Those that lie in no other, in order."""
    reached = -1
    for piece in sorted(pieces, key=lambda each: (each.extent[0], -each.extent[1])):
        if piece.extent[1] > reached:
            reached = piece.extent[1]
            yield piece


def _is_inside_a_keyword(leaf: Node, start: int, end: int) -> bool:
    """`port` is not in `import`."""
    return not leaf.is_named and text(leaf).isalpha() and leaf.byte_range != (start, end)
