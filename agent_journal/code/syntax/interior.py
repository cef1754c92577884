"""The inside of code, in any language that has a grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.interior import Excerpt, Interior, Wanted, merged
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, LazySymbol, Outline
from agent_journal.code.syntax.assembly import Region, name_use
from agent_journal.code.syntax.calls import called_names
from agent_journal.code.syntax.canonical import SEPARATOR, CanonicalParts, fingerprint
from agent_journal.code.syntax.constants import Constants
from agent_journal.code.syntax.definitions import VARIABLE_KINDS
from agent_journal.code.syntax.parsing import grammar_tag
from agent_journal.code.syntax.pieces import Piece, PieceFinder, path_to
from agent_journal.code.syntax.repair import indentation
from agent_journal.code.syntax.table import CALLABLE_KINDS, LanguageTable, text
from agent_journal.code.syntax.unseen import as_written
from agent_journal.code.syntax.uses import Use, use_at

_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_MAX_CONSTANTS = 100


class _Covered(NamedTuple):
    pieces: list[Piece]
    unparsed: list[ByteRange]
    hits: list[int]

    def ranges(self) -> list[ByteRange]:
        groups = (g for p in self.pieces for g in [p.nodes, *(each.nodes for each in p.context)])
        return sorted({*self.unparsed, *(node.byte_range for nodes in groups for node in nodes)})


class CodeInterior(Interior):
    def __init__(
        self,
        region: Callable[[str], Region],
        canonical: Callable[[Sequence[Node]], bytes],
        outline: Outline,
        table: LanguageTable,
        source: SourceText,
    ) -> None:
        self._region = region
        self._render = canonical
        self._outline = outline
        self._table = table
        self._source = source
        self._tag = grammar_tag(table.grammar, table.tag_salt)

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        covered = self._covered(symbol, wanted)
        if not covered.hits:
            return None
        parameters, rest = (
            SEPARATOR.join(self._canonical(p) for p in covered.pieces if p.is_parameter == which)
            for which in (True, False)
        )
        rest = SEPARATOR.join([rest, *map(self._raw, covered.unparsed)])
        lazy = self._outline.lazy(symbol)
        is_value = lazy is not None and lazy.kind in VARIABLE_KINDS
        parts = CanonicalParts(parameters, *((None, rest) if is_value else (rest, None)))
        spans = merged(self._source.span(*each) for each in covered.ranges())
        hits = sorted({self._source.line(start) for start in covered.hits})
        path = (symbol or "\0").split(".")
        use = name_use(path, lazy.kind if lazy else "", self._table)
        return Excerpt(fingerprint(self._tag, path[-1], [parts], use), spans, hits)

    def whole(self) -> str:
        region = self._region("")
        statements = [node for root in region.roots for node in root.children]
        code = [node for node in statements if not self._table.is_docstring(node)]
        body = SEPARATOR.join([self._render(code), *map(self._raw, region.unparsed)])
        return fingerprint(self._tag, "\0", [CanonicalParts(b"", body)])

    def constants(self, symbol: str, wanted: Wanted | None) -> list[str]:
        region = self._region(symbol)
        ranges = self._covered(symbol, wanted).ranges() if wanted else region.ranges
        found: dict[str, None] = {}
        pending = [(symbol, region, ranges)]
        for user, its_region, its_ranges in pending:  # It grows, as constants read constants.
            for constant in self._read_in(user, its_region, its_ranges):
                values = (each.expression for each in constant.written if each.expression)
                is_covered = all(_is_within(start, ranges) for start, _ in values)
                if not is_covered and constant.name not in found and len(found) < _MAX_CONSTANTS:
                    found[constant.name] = None
                    inner = self._region(constant.name)
                    pending.append((constant.name, inner, inner.ranges))
        return [name for name in found if name != symbol]

    def is_local(self, name: str) -> bool:
        region = self._region("")
        places = self._matches(Wanted(name, is_name=True).pattern(any_case=False), region)
        return any(use.binds for place in places if (use := self._use(region, *place)))

    def calls(self, symbol: str) -> list[str]:
        bare: set[str] = set()
        if self._table.calls_without_parentheses:
            symbols = filter(None, map(self._outline.lazy, self._outline.names()))
            bare = {each.name.rpartition(".")[2] for each in symbols if each.kind in CALLABLE_KINDS}
        return list(dict.fromkeys(called_names(self._region(symbol).roots, bare)))

    def _covered(self, symbol: str, wanted: Wanted) -> _Covered:
        region, finder = self._region(symbol), PieceFinder(self._table)
        pattern = wanted.pattern(any_case=not wanted.is_name)
        pieces: dict[ByteRange, Piece] = {}
        hits, unparsed, last = [], set(), range(0)
        for start, end in self._matches(pattern, region):
            if start in last and end - 1 in last:
                continue
            if blocks := [each for each in region.unparsed if each[0] <= start < each[1]]:
                if self._is_code(start):
                    hits.append(start)
                    unparsed.add(blocks[0])
                continue
            path = self._path(region, start, end)
            if not path or _is_inside_a_keyword(path[-1], start, end):
                continue
            if wanted.is_name and not self._use(region, *_last_word(self._source.text, start, end)):
                continue
            hits.append(start)
            piece = finder.around(path)
            last = range(piece.nodes[0].start_byte, piece.nodes[-1].end_byte)
            pieces[last.start, -last.stop] = piece
        outermost = list(_outermost(pieces))
        unparsed.update(each for each in region.unparsed if self._interrupts(each, outermost))
        return _Covered(outermost, sorted(unparsed), hits)

    def _matches(self, pattern: re.Pattern[str], region: Region) -> Iterator[ByteRange]:
        source = region.searched or self._source.text
        for first, last in region.ranges:
            code, offset, done = source[first:last].decode(errors="replace"), first, 0
            for match in pattern.finditer(code):
                offset += len(code[done : match.start()].encode())
                done = match.start()
                if not _is_within(offset, region.own_names):
                    yield offset, offset + len(match[0].encode())

    def _path(self, region: Region, start: int, end: int) -> list[Node]:
        """The way to a place in the code; none to one in a comment or a docstring."""
        root = next((r for r in region.roots if r.start_byte <= start < r.end_byte), None)
        if root is None:
            return []
        path = path_to(root, start, min(end, root.end_byte))
        table = self._table
        # Text of several words may start in a comment and end outside it.
        first = path_to(root, start, start + 1) if path[-1].child_count else path
        hidden = any(each.type.endswith("comment") or table.is_docstring(each) for each in first)
        return [] if hidden else path

    def _use(self, region: Region, start: int, end: int) -> Use | None:
        path = self._path(region, start, end)
        return use_at(path, self._source.text, start, self._table) if path else None

    def _read_in(
        self, user: str, region: Region, ranges: Sequence[ByteRange]
    ) -> Iterator[LazySymbol]:
        if self._table.reference:
            yield from self._referred_to(user, region, ranges)
            return
        constants, source = self._constants, self._source
        uses = [
            (word, use)
            for first, last in region.ranges
            for word in _WORD.finditer(region.searched or source.text, first, last)
            if constants.may_be_one(word[0].decode(errors="replace"))
            if (use := self._use(region, *word.span()))
        ]
        # A local variable hides a constant of its name. One in capitals is not likely to be local.
        hidden = {word[0] for word, use in uses if use.binds and not word[0].isupper()}
        for word, use in uses:
            is_local = use.binds or (word[0] in hidden and not use.qualifier)
            if not is_local and not use.in_annotation and _is_within(word.start(), ranges):
                line = source.line(word.start())
                meant = constants.meant_by(word[0].decode(), use.qualifier, user, line)
                yield from filter(None, (constants.narrowed(each, word.end()) for each in meant))

    def _referred_to(
        self, user: str, region: Region, ranges: Sequence[ByteRange]
    ) -> Iterator[LazySymbol]:
        outline, pattern = self._outline, re.compile(self._table.reference)
        for match in (m for each in ranges for m in pattern.finditer(self._source.text, *each)):
            if self._path(region, *match.span()):
                named = map(outline.lazy, outline.resolve(match[match.lastindex or 0].decode()))
                found = [each for each in named if each and any(w.expression for w in each.written)]
                own = [each for each in found if user.startswith(f"{each.parent}.")]
                # A style sheet's variable may be set by any rule, and a module's only by itself.
                yield from own if own and match[0].startswith(b"@") else found

    @cached_property
    def _constants(self) -> Constants:
        return Constants(self._outline, self._source, cache(self._stands_in_for_a_constant))

    def _stands_in_for_a_constant(self, name: str) -> bool:
        if (is_assigned := self._table.is_assigned) is None:
            return False
        region = self._region("")
        places = self._matches(Wanted(name, is_name=True).pattern(any_case=False), region)
        return not any(is_assigned(path) for at in places if (path := self._path(region, *at)))

    def _canonical(self, piece: Piece) -> bytes:
        canonical = self._render
        context = [part for each in piece.context for part in (each.label, canonical(each.nodes))]
        return SEPARATOR.join([*filter(None, context), b"\0", canonical(piece.nodes), b"\0"])

    def _raw(self, extent: ByteRange) -> bytes:
        return as_written(self._source.text[slice(*extent)])

    def _is_code(self, offset: int) -> bool:
        """After code, what looks like a comment may be part of an address or a pattern."""
        source = self._source
        line = source.text[source.line_starts[source.line(offset) - 1] : offset + 1].lstrip()
        first = next(self._table.lexer.scan(line, 0, len(line)), None)
        return not (first and first.lastgroup == "comment" and first.end() == len(line))

    def _interrupts(self, block: ByteRange, pieces: Sequence[Piece]) -> bool:
        """Whether text that did not parse lies in a piece, or is indented under its end."""
        source = self._source
        for piece in pieces:
            start, end = piece.nodes[0].start_byte, piece.nodes[-1].end_byte
            if start < block[1] and block[0] < end:
                return True
            if end <= block[0] and not self._table.lexer.tokens(source.text, end, block[0]):
                head = source.text[source.line_starts[source.line(start) - 1] : end]
                if indentation(source.text[slice(*block)]) > indentation(head):
                    return True
        return False


def _outermost(pieces: dict[ByteRange, Piece]) -> Iterator[Piece]:
    """Given pieces by their start and their negated end, those that lie in no other."""
    reached = -1
    for (_, negated_end), piece in sorted(pieces.items(), key=lambda item: item[0]):
        if -negated_end > reached:
            reached = -negated_end
            yield piece


def _is_within(offset: int, ranges: Sequence[ByteRange]) -> bool:
    return any(start <= offset < end for start, end in ranges)


def _is_inside_a_keyword(leaf: Node, start: int, end: int) -> bool:
    """`port` is not in `import`."""
    return not leaf.is_named and text(leaf).isalpha() and leaf.byte_range != (start, end)


def _last_word(source: bytes, start: int, end: int) -> ByteRange:
    return [(start, end), *(word.span() for word in _WORD.finditer(source, start, end))][-1]
