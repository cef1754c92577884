"""The inside of code, in any grammar: what a citation covers of it.

That is the pieces that hold a text, the constants that they read, and their *surroundings*: the
conditions, marks, early exits and assignments that decide whether they run, and with which values.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, lru_cache
from itertools import dropwhile
from operator import eq
from typing import Literal, NamedTuple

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
    ARMS,
    BLOCKS,
    CALLS,
    Context,
    FileCode,
    Piece,
    PieceFinder,
    called_names,
    path_to,
)
from agent_journal.code.syntax.repair import indentation, is_within
from agent_journal.code.syntax.rewrites import Rewrite
from agent_journal.code.syntax.scopes import (
    IDENTIFIER,
    Constants,
    Use,
    is_function,
    role_at,
    uses_in,
)
from agent_journal.code.syntax.table import CALLABLE_KINDS, Region, Scoping
from agent_journal.code.syntax.tree import Node, ancestors, following, next_sibling_type, text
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
        self._further = cache(self._find_further)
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
        lazy = self._outline.lazy(symbol)
        variables = [*names, symbol] if lazy and lazy.kind in VARIABLE_KINDS else names
        if not (wanted or variables):
            return Excerpt(self._hash(symbol, around), self._spans(around), [])
        further = self._further(symbol, wanted)
        changes = [p for v in variables for p in self._surroundings.changes_of(v, self._constants)]
        further = further._replace(pieces=further.pieces + changes)
        both = _Covered(around.pieces + further.pieces, around.unparsed + further.unparsed)
        hashes = f"{self._hash(symbol, around)}.{self._hash(symbol, further)}"
        return Excerpt(hashes, self._spans(both), [])

    def core(self, symbol: str, wanted: Wanted | None, *, with_logs: bool) -> Core | None:
        from agent_journal.code.syntax.equivalence import Substitution

        scoping, lazy = self._table.scoping, self._outline.lazy(symbol)
        is_broken = lazy.broken if lazy else self._code.region("").roots[0].has_error
        if is_broken or not (scoping.functions and scoping.is_provable and self._source.is_unicode):
            return None
        constants = self._read(symbol, wanted)
        covered = {symbol: self._ranges(symbol, wanted)}
        covered |= {each.name: self._code.region(each.name).ranges for each in constants}
        plain = Substitution(self._code, self._constants, covered, wanted, with_logs=with_logs)
        of_constants = [*plain.number_constants(constants, self._outline)]
        with self._rewriting(plain.rewrites()):
            if wanted:
                own = found.fingerprint if (found := self.excerpt(symbol, wanted)) else ""
            else:
                own = lazy.fingerprint() if lazy else self.whole()
            hashes = [likeness(own), *(likeness(each.fingerprint()) for each in constants)]
            around = self.surroundings(symbol, wanted).fingerprint
        around = around.removesuffix(f".{NO_SURROUNDINGS}")  # as in pins with only the first hash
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

    def _find_further(self, symbol: str, wanted: Wanted | None) -> _Covered:
        """What the second hash has of some pieces: how they run, and what changes their values."""
        region, around = self._code.region(symbol), self._surroundings
        pieces = self._covered(symbol, wanted).pieces if wanted else []
        marks, directives = around.switches([piece.extent[0] for piece in pieces])
        return _Covered([*marks, *around.in_function(region, pieces)], directives)

    def _hash(self, symbol: str, around: _Covered) -> str:
        texts = [*map(self._canonical, around.pieces), *map(self._directive, around.unparsed)]
        parts = CanonicalParts(b"", SEPARATOR.join(dict.fromkeys(texts)))
        hashes = fingerprint(self._table.tag, symbol.rpartition(".")[2] or "\0", [parts])
        return body_hash(hashes) if texts else NO_SURROUNDINGS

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
        both = [*self._around(symbol, wanted).ranges(), *self._further(symbol, wanted).ranges()]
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


# Surroundings.


_DIRECTIVE = lazy_pattern(rb"(?m)^[ \t]*#[ \t]*(if|el|endif)(?:\\\n|[^\n])*")
_INCLUDE_GUARD = lazy_pattern(
    rb"\s*#\s*if(?:ndef|\s*!\s*defined)\W+(\w+)\W*#\s*define\s+\1[ \t1]*\n"
)
_MARK = lazy_pattern("decorator|annotation$|attribute_item|attribute_list|comment|_statement$")
_EXIT = lazy_pattern(
    rb"\b(?:(?P<jump>break|continue|next)|return|raise|throw|rethrow|goto"
    rb"|_?[Ee]xit|panic|bail|ensure|abort|die|fail|Fatal\w*|fatalError)\b"
)
# The start of a statement that lets the code after it run only on some condition, or never.
_CHECK = lazy_pattern(
    rb"\b(?:assert|precondition|require(?:NotNull)?\(|(?:todo|unimplemented|unreachable)!"
    rb"|log\.Panic|t\.Skip)"
)
_LOOP = lazy_pattern(r"(?:^|_)(?:for|foreach|while|until|loop|repeat)(?:_|$)|^do_")
_ASSIGNMENT = lazy_pattern("assignment|^(?:inc|dec)_statement")
# The start of `a.b = 1`, `a[0] += 1`, `a << 1` or `a.append(1)`. To define a function is no change.
_CHANGE = lazy_pattern(
    rb"(?<![\w.>$@])(?P<target>[$@]?\w++(?:(?:\.|->)\w++|\[[^\]\n]{0,99}\]){0,9}?)\s*+"
    rb"(?:(?P<assigns>[-+*/|&?]{0,2}=(?![=>~]|\s*(?:async )?function))|<<|(?:\.|->)"
    rb"(?i:append|add|clear|delete|discard|extend|insert|merge|pop|push|put|remove|set|update)"
    rb"(?:All|Range|default|_back)?!?[( ])"
)
_TARGETS = lazy_pattern("list$|pattern$|assignable")
_ACCESS = lazy_pattern("attribute|member_|field_|selector_e|subscript|index|element_|navig|_access")


class _Mark(NamedTuple):
    """What can switch code off, such as `@Disabled` on a class."""

    node: Node | None  # None where the grammar does not take it for code
    extent: ByteRange
    switched: ByteRange  # the code that it applies to


class Surroundings:
    def __init__(self, code: FileCode) -> None:
        self._code, self._table, self._source = code, code.table, code.source.text
        self._scoping, self._finder = code.table.scoping, PieceFinder(code.table)

    def of_symbol(self, region: Region) -> tuple[list[Piece], list[ByteRange]]:
        """The conditions and marks around a symbol. The ranges are those that have no tree."""
        guards = filter(None, (self._finder.guards(_path(root)) for root in region.roots))
        marks, ranges = self.switches([start for start, _ in region.ranges], region.ranges)
        return [*(Piece((), each) for each in guards), *marks], ranges

    def switches(
        self, offsets: Sequence[int], excepted: Sequence[ByteRange] = ()
    ) -> tuple[list[Piece], list[ByteRange]]:
        """The marks and the lines of `#if` that apply at some offsets. Ranges have no tree."""
        pieces, ranges = [], [each for at in offsets for each in self._directives_at(at)]
        for mark in self._marks:
            applies = any(is_within(at, [mark.switched]) for at in offsets)
            if applies and not is_within(mark.extent[0], excepted):
                if mark.node:
                    pieces.append(Piece([mark.node], self._finder.guards(_path(mark.node))))
                else:
                    ranges.append(mark.extent)
        return pieces, ranges

    def of_pieces(self, region: Region, pieces: Sequence[Piece]) -> list[Piece]:
        """The early exits above some pieces, and the assignments of the locals that they read."""
        starts = [piece.nodes[0].start_byte for piece in pieces]
        found = {each.nodes[0].byte_range: each for each in self._exits(region, starts)}
        pending, traced = list(pieces), set()
        for piece in pending:  # It grows, as assignments read other variables.
            for at, assignment in (a for n in piece.all_nodes() for a in self._assignments(n)):
                if at not in traced:
                    traced.add(at)
                    pending.append(assignment)
                    found[assignment.nodes[0].byte_range] = assignment
        ends = [piece.nodes[-1].end_byte for piece in pieces]
        own = {(a, b) for a, b in found if (at := bisect_right(starts, a)) and b <= ends[at - 1]}
        return [found[extent] for extent in sorted(found.keys() - own)]

    def in_function(self, region: Region, pieces: Sequence[Piece]) -> Iterator[Piece]:
        """What some pieces run within, and the checks and changes of what they read above them."""
        by_function: dict[Node, list[Piece]] = {}
        for number, piece in enumerate(pieces):
            first, label = piece.nodes[0], b"piece %d" % number
            path = [each for each in _path(first) if is_within(each.start_byte, region.ranges)]
            if path := list(dropwhile(lambda each: not is_function(each, self._scoping), path)):
                by_function.setdefault(path[0], []).append(piece)
            if context := list(self._finder.enclosures(path[1:])):
                yield Piece((), [Context(label), *context])
            if (position := self._finder.position(first)) is not None:
                yield Piece([first], [Context(b"%b is argument %d" % (label, position))])
        for function, inside in by_function.items():
            read, starts = self._words_read(inside), [piece.extent[0] for piece in inside]
            for check in _CHECK.finditer(self._source, function.start_byte, starts[-1]):
                if self._skips(path_to(function, *check.span()), False, starts):
                    yield from self._statement_of(check, function)
            for change in _CHANGE.finditer(self._source, function.start_byte, starts[-1]):
                # An assignment to a bare name is among those that `of_pieces` traces.
                is_traced = change["assigns"] and IDENTIFIER.fullmatch(
                    change["target"].lstrip(b"$")
                )
                if not is_traced and self._words(change.span("target")) in read:
                    yield from self._statement_of(change, function)

    def changes_of(self, name: str, constants: Constants) -> Iterator[Piece]:
        """The statements outside functions that change a variable, such as `NAMES.append(x)`."""
        parts = name.split(".")
        while parts[1:] and not constants.variables_named(parts[0]):
            del parts[0]  # That is a class or a namespace, in which the rest is the name.
        variables = constants.variables_named(parts[0]) + constants.variables_named(parts[-1])
        defined = [extent for each in variables for extent in self._code.region(each.name).ranges]
        for match in re.finditer(re.escape(parts[0].encode()), self._source):
            change = _CHANGE.match(self._source, match.start())
            changed = re.findall(r"\w+", change["target"].decode()) if change else []
            if change and all(map(eq, changed, parts)) and not is_within(match.start(), defined):
                found = self._statement_of(change, self._code.region("").roots[0])
                yield from (each for each in found if not self._function_around(each.nodes[0]))

    def _statement_of(self, match: re.Match[bytes], root: Node) -> Iterator[Piece]:
        """The statement that starts with a match; none for one in a comment or an argument."""
        path = path_to(root, match.start(), match.start() + 1)
        statement = self._finder.statement(path) if path[1:] else None
        if statement and statement.extent[0] == match.start():
            yield statement

    def _words_read(self, pieces: Sequence[Piece]) -> bytes:
        """Without what a piece itself changes: one `items.append(…)` does not read the others."""
        extents = [piece.extent for piece in pieces]
        changes = (_CHANGE.match(self._source, *extent) for extent in extents)
        return b"".join(
            self._words((change.end() if change else start, end))
            for (start, end), change in zip(extents, changes, strict=True)
        )

    def _words(self, extent: ByteRange) -> bytes:
        """The tokens of a range, each between two spaces."""
        tokens = self._table.lexer.scan(self._source, *extent)
        return b"".join(b" %b " % each[0] for each in tokens if each.lastgroup != "comment")

    def _function_around(self, node: Node) -> Node | None:
        """The outermost one."""
        return next((each for each in _path(node) if is_function(each, self._scoping)), None)

    @cached_property
    def _marks(self) -> list[_Mark]:
        matches = re.finditer(self._table.switches, self._source) if self._table.switches else ()
        return [mark for match in matches for mark in self._marks_at(match.span())]

    def _marks_at(self, written: ByteRange) -> Iterator[_Mark]:
        table, file, at = self._table, self._code.region(""), written[0]
        (root,) = file.roots
        if prefix := next((each for each in file.unparsed if is_within(at, [each])), None):
            marked = (each for each in root.children if each.start_byte == prefix[1])
            yield from (_Mark(None, written, each.byte_range) for each in marked)
            return
        path = path_to(root, at, at + 1)[::-1]
        mark = next((n for n in path if n.start_byte == at and _MARK.search(n.type)), None)
        if mark is None:
            return
        if mark.type in table.attributes:
            owners = (each for each in following(mark) if each.type != mark.type)
        else:
            kinds = {*table.definitions, *table.wrappers}
            owners = (each for each in path[path.index(mark) + 1 :] if each.type in kinds)
        node = None if mark.type == "comment" else mark
        yield _Mark(node, mark.byte_range, next(owners, root).byte_range)

    def _directives_at(self, offset: int) -> list[ByteRange]:
        """The lines of `#if` and `#else` that are in force at an offset."""
        index = bisect_left(self._conditionals, offset, key=lambda each: each[0])
        return self._conditionals[index - 1][1] if index else []

    @cached_property
    def _conditionals(self) -> list[tuple[int, list[ByteRange]]]:
        """For each directive: its offset, and the lines that are in force after it."""
        groups: list[list[ByteRange]] = []
        found = []
        for line in _DIRECTIVE.finditer(self._source) if self._table.has_directives else ():
            if line[1] == b"if":
                is_guard = not groups and _INCLUDE_GUARD.match(self._source, line.start())
                groups.append([] if is_guard else [line.span()])
            elif groups and line[1] == b"el":
                groups[-1].append(line.span())
            else:
                del groups[-1:]
            found.append((line.start(), [each for group in groups for each in group]))
        return found

    def _exits(self, region: Region, starts: Sequence[int]) -> Iterator[Piece]:
        for root in region.roots:
            for word in _EXIT.finditer(self._source, root.start_byte, max(starts, default=0)):
                path = path_to(root, *word.span()) if word.end() <= root.end_byte else [root]
                if _is_exit(path, word.span()) and self._skips(path, bool(word["jump"]), starts):
                    yield self._finder.statement(path)

    def _skips(self, path: Sequence[Node], is_jump: bool, starts: Sequence[int]) -> bool:
        """Whether one of the offsets lies in the statements that an exit leaves out."""
        is_jump = is_jump and next_sibling_type(path[-1]) in ("", ";")  # It has no label.
        for node, parent in zip(path[:0:-1], path[-2::-1], strict=True):
            is_list = parent.type in BLOCKS or parent.type in ARMS or parent.parent is None
            is_list = is_list or self._table.is_statement(node)
            index = bisect_left(starts, node.end_byte)
            is_below = index < len(starts) and starts[index] < parent.end_byte
            if is_list and is_below and node.type not in ARMS:
                return True
            is_switch = "switch" in parent.type and text(path[-1]) == b"break"
            if is_function(parent, self._scoping) or (
                is_jump and (is_switch or _LOOP.search(parent.type))
            ):
                break
        return False

    def _assignments(self, reader: Node) -> Iterator[tuple[int, Piece]]:
        """Those that may have set the local variables in a node, each with its name's offset."""
        scoping, around = self._scoping, _path(reader)
        if (function := self._function_around(reader)) is None:
            return
        uses = uses_in(function, scoping)
        inside = filter(None, map(uses.get, range(*reader.byte_range)))
        loops = [each for each in around if _LOOP.search(each.type)]
        for name in {use.name for use in inside if use.is_local and _sets(use) != "whole"}:
            targets = _targets(function, scoping).get(name, [])
            above = bisect_left(targets, reader.start_byte, key=_offset)
            settled = -1  # the last assignment that is sure to have run
            for use in reversed(targets[:above]):
                piece = self._finder.assignment(_path(use.node), use.is_parameter)
                if piece and piece.nodes[-1].end_byte <= reader.start_byte:
                    yield use.node.start_byte, piece
                    if _sets(use) == "whole" and _always_runs_before(piece, use, around):
                        settled = use.node.start_byte
                        break
            end = max((loop.end_byte for loop in loops if loop.start_byte > settled), default=0)
            for use in targets[above : bisect_left(targets, end, key=_offset)]:
                if piece := self._finder.assignment(_path(use.node), use.is_parameter):
                    yield use.node.start_byte, piece


def _offset(use: Use) -> int:
    return use.node.start_byte


def _path(node: Node) -> list[Node]:
    return [node, *ancestors(node)][::-1]


def _is_exit(path: Sequence[Node], word: ByteRange) -> bool:
    """Whether the word at the end of a path is a keyword, or the name that a call is made by."""
    leaf = path[-1]
    if leaf.byte_range != word or "string" in leaf.type:
        return False
    if not leaf.is_named or leaf.type.endswith(("keyword", "statement")):
        return True
    if text(leaf) == b"next":
        return False
    calls = [each for each in path[-4:] if each.type in CALLS]
    callee = text(calls[-1])[: word[0] - calls[-1].start_byte] if calls else b"?"
    return (
        re.fullmatch(rb"(?:(?:sys|os|process|std|log|System|Environment)\W+)*", callee) is not None
    )


@lru_cache(maxsize=1)
def _targets(function: Node, scoping: Scoping) -> dict[bytes, list[Use]]:
    """Where each local is set. To set `self.a` is not to set all that is read through `self`."""
    uses = [use for use in uses_in(function, scoping).values() if use.is_local]
    parameters = {use.name for use in uses if use.is_parameter}
    found: dict[bytes, list[Use]] = {}
    for use in (use for use in uses if not _names_a_helper(use, scoping)):
        if (how := _sets(use)) and (how != "part" or use.name not in parameters):
            found.setdefault(use.name, []).append(use)
    return found


def _names_a_helper(use: Use, scoping: Scoping) -> bool:
    """Whether it is given a function with a block. That is not covered, as no other callee is."""
    owner = use.node.parent
    if owner is None or use.is_parameter:
        return False
    function = next((n for n in (owner, owner.named_children[-1]) if is_function(n, scoping)), None)
    body = function.child_by_field_name("body") if function else None
    return body is not None and body.type in BLOCKS


def _sets(use: Use) -> Literal["whole", "update", "part", ""]:
    """`whole` for `a = 1`, `update` for `a += 1`, `part` for `a.b = 1`; empty for any other use."""
    node, is_part = use.node, False
    if any(each and each.type in ("++", "--") for each in (node.prev_sibling, node.next_sibling)):
        return "update"
    for parent in ancestors(node):
        is_first = parent.named_child(0) == node
        if is_first and _ASSIGNMENT.search(parent.type):
            if is_part:
                return "part"
            return "whole" if next_sibling_type(node) in ("=", ":") else "update"
        if is_first and _ACCESS.search(parent.type):
            is_part = True
        elif not _TARGETS.search(parent.type):
            break
        node = parent
    return "whole" if use.declares else ""


def _always_runs_before(piece: Piece, target: Use, reader: Sequence[Node]) -> bool:
    """Whether it starts a plain statement, in a block that is on the path to the reader."""
    statement = piece.nodes[0]
    is_plain = not re.search(
        rb"[=(\[{&|?]", text(statement)[: target.node.start_byte - statement.start_byte]
    )
    block = statement.parent
    return is_plain and block is not None and block.type in BLOCKS and block in reader
