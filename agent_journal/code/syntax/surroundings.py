"""What cited code depends on in its file, though that is no part of it.

That is the constants that it reads, and its *surroundings*: the conditions, marks, early exits and
assignments that decide whether it runs, and with which values.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from agent_journal.code.symbols import ByteRange, LazySymbol, Outline
from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.pieces import (
    ARMS,
    BLOCKS,
    CALLS,
    FileCode,
    Piece,
    PieceFinder,
    path_to,
)
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.scopes import Use, is_function, is_local, role_at, uses_in
from agent_journal.code.syntax.table import Region, Scoping
from agent_journal.code.syntax.tree import ancestors, following, next_sibling_type, text
from agent_journal.model.lazy_pattern import lazy_pattern

_DIRECTIVE = lazy_pattern(rb"(?m)^[ \t]*#[ \t]*(if|el|endif)(?:\\\n|[^\n])*")
_INCLUDE_GUARD = lazy_pattern(
    rb"\s*#\s*if(?:ndef|\s*!\s*defined)\W+(\w+)\W*#\s*define\s+\1[ \t1]*\n"
)
_MARK = lazy_pattern("decorator|annotation$|attribute_item|attribute_list|comment|_statement$")
_EXIT = lazy_pattern(
    rb"\b(?:(?P<jump>break|continue|next)|return|raise|throw|rethrow|goto"
    rb"|_?[Ee]xit|panic|bail|ensure|abort|die|fail|Fatal\w*|fatalError)\b"
)
_LOOP = lazy_pattern(r"(?:^|_)(?:for|foreach|while|until|loop|repeat)(?:_|$)|^do_")
_ASSIGNMENT = lazy_pattern("assignment|^(?:inc|dec)_statement")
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
        self._finder = PieceFinder(code.table)

    def of_symbol(self, region: Region) -> tuple[list[Piece], list[ByteRange]]:
        """The conditions and marks around a symbol. The ranges are those that have no tree."""
        pieces = [Piece((), self._finder.guards(_path(root))) for root in region.roots]
        ranges = [each for start, _ in region.ranges for each in self._directives_at(start)]
        for mark in self._marks:
            applies = any(is_within(start, [mark.switched]) for start, _ in region.ranges)
            if applies and not is_within(mark.extent[0], region.ranges):
                if mark.node:
                    pieces.append(Piece([mark.node], self._finder.guards(_path(mark.node))))
                else:
                    ranges.append(mark.extent)
        return [each for each in pieces if each.nodes or each.context], ranges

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
            if is_function(parent, self._table.scoping) or (
                is_jump and (is_switch or _LOOP.search(parent.type))
            ):
                break
        return False

    def _assignments(self, reader: Node) -> Iterator[tuple[int, Piece]]:
        """Those that may have set the local variables in a node, each with its name's offset."""
        scoping, around = self._table.scoping, _path(reader)
        function = next((each for each in around if is_function(each, scoping)), None)
        if function is None:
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


# Constants.


CALL = lazy_pattern(rb"[\w>\]]\s*\(")
IDENTIFIER = lazy_pattern(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_CONSTANT_KINDS = frozenset(["constant", "variable", "field", "attribute", "macro", "member"])
_OWN = frozenset(["self", "cls", "this", "Self", "static", "class"])
_CONSTANT = lazy_pattern(rb"\b(?:const|constexpr|static +(?:final|readonly)|final +static)\b")
_IMMUTABLE = lazy_pattern(rb"\b(?:final|readonly|val|let)\b")
_IMPORT = lazy_pattern(rb"(?:await\s+)?(?:require|import)\s*\(")
_LOGGER = lazy_pattern(r"(?i)(?:^|[._])log(?:ger)?$")
_MEMBER = lazy_pattern(rb"\??\.(\w+)")
_MAX_CONSTANTS = 100


class Constants:
    """The constants of a file, and which of them some code reads."""

    def __init__(self, code: FileCode, outline: Outline) -> None:
        self._code, self._source, self._outline = code, code.source, outline
        self._known: dict[str, bool] = {}  # which symbols count as constants
        self._by_own_name: dict[str, list[LazySymbol]] = {}
        for symbol in outline.listed():
            if symbol.kind in _CONSTANT_KINDS and symbol.expressions:
                self._by_own_name.setdefault(symbol.own_name, []).append(symbol)

    def read_by(self, symbol: str, ranges: Sequence[ByteRange]) -> list[LazySymbol]:
        """Those that some ranges of a symbol read, and those that these are made of."""
        read_in = self._referred_to if self._code.table.reference else self._named_in
        found: dict[str, LazySymbol] = {}
        pending = [(symbol, ranges)]
        for user, its_ranges in pending:  # It grows, as constants read constants.
            for constant in read_in(user, its_ranges):
                is_covered = all(is_within(start, ranges) for start, _ in constant.expressions)
                if not is_covered and constant.name not in found and len(found) < _MAX_CONSTANTS:
                    found[constant.name] = constant
                    pending.append((constant.name, self._code.region(constant.name).ranges))
        return [each for each in found.values() if each.name != symbol]

    def variables_named(self, word: str) -> list[LazySymbol]:
        """All that have this name in some class or outside any, and are given a value."""
        return self._by_own_name.get(word, [])

    def meant_by(self, word: str, qualifier: str, user: str, offset: int) -> list[LazySymbol]:
        """What a word means at an offset, in the symbol named `user`."""
        known = [each for each in self.variables_named(word) if self._is_constant(each)]
        members = [each for each in known if each.parent]
        around = [each for each in members if self._is_around(each.parent or "", user, offset)]
        if qualifier in _OWN:
            return members if len(members) == 1 else around  # The only one may be inherited.
        if qualifier:
            return [m for m in members if (m.parent or "").rpartition(".")[2] == qualifier]
        found = around + [each for each in known if not each.parent]
        return found or [each for each in members if each.kind == "member"]  # as C's enums are

    def _named_in(self, user: str, ranges: Sequence[ByteRange]) -> Iterator[LazySymbol]:
        code, region = self._code, self._code.region(user)
        uses = [
            (word, path[-1], role)
            for extent in region.ranges
            for word in IDENTIFIER.finditer(region.searched or self._source.text, *extent)
            if word[0].decode(errors="replace") in self._by_own_name
            if (role := role_at(code, word.start(), path := code.path(region, *word.span())))
        ]
        # A local variable hides a constant of its name. One in capitals is not likely to be local.
        # Where its scope is not known, it hides the constant in all of the symbol.
        scoping = code.table.scoping
        bound = [
            (word[0], node) for word, node, role in uses if role.binds and not word[0].isupper()
        ]
        local_somewhere = {name for name, _ in bound}
        local_everywhere = {name for name, node in bound if not is_local(node, scoping)}
        for word, node, role in uses:
            if role.binds or role.in_annotation or not is_within(word.start(), ranges):
                continue
            may_be_local = word[0] in local_somewhere and not role.qualifier
            if may_be_local and (word[0] in local_everywhere or is_local(node, scoping)):
                continue
            for constant in self.meant_by(word[0].decode(), role.qualifier, user, word.start()):
                if (member := self._member_read(constant, word.end())).kind in _CONSTANT_KINDS:
                    yield member

    def _referred_to(self, user: str, ranges: Sequence[ByteRange]) -> Iterator[LazySymbol]:
        """For a language that marks a constant's name, as in `var.size` and `@limit`."""
        code, outline, pattern = self._code, self._outline, re.compile(self._code.table.reference)
        for match in (m for each in ranges for m in pattern.finditer(self._source.text, *each)):
            if code.path(code.region(user), *match.span()):
                named = map(outline.lazy, outline.resolve(match[match.lastindex or 0].decode()))
                found = [each for each in named if each and each.expressions]
                own = [each for each in found if user.startswith(f"{each.parent}.")]
                # A style sheet's variable may be set by any rule, and a module's only by itself.
                yield from own if own and match[0].startswith(b"@") else found

    def _member_read(self, constant: LazySymbol, end: int) -> LazySymbol:
        """For `LIMITS.size`, just that member, where it is a symbol. Its name stops at `end`."""
        while access := _MEMBER.match(self._source.text, end):
            member = self._outline.lazy(f"{constant.name}.{access[1].decode()}")
            if member is None:
                break
            constant, end = member, access.end()
        return constant

    def _is_around(self, owner: str, user: str, offset: int) -> bool:
        symbol, line = self._outline.lazy(owner), self._source.line(offset)
        inside = symbol is not None and any(first <= line <= last for first, last in symbol.spans)
        return inside or user.startswith(f"{owner}.")

    def _is_constant(self, symbol: LazySymbol) -> bool:
        if symbol.name not in self._known:
            self._known[symbol.name] = self._counts_as_constant(symbol)
        return self._known[symbol.name]

    def _counts_as_constant(self, symbol: LazySymbol) -> bool:
        text, (start, end) = self._source.text, symbol.expressions[0]
        if _IMPORT.match(text, start) or _LOGGER.search(symbol.name):
            return False
        head = text[self._source.line_starts[symbol.spans[0][0] - 1] : start][-200:]
        is_named_so = symbol.own_name.isupper() or _CONSTANT.search(head)
        if is_named_so or symbol.kind in ("constant", "macro", "member"):
            return True
        # Any other variable is one if it is set once, and not to an object that may have state.
        is_fixed = symbol.kind == "variable" or _IMMUTABLE.search(head) is not None
        if not is_fixed or len(symbol.written) > 1:
            return False
        return not CALL.search(text, start, end) or self._is_never_assigned(symbol.own_name)

    def _is_never_assigned(self, name: str) -> bool:
        """False unless the language says how to tell."""
        is_assigned = self._code.table.is_assigned
        paths = (path for _, path in self._code.mentions(name))
        return is_assigned is not None and not any(map(is_assigned, paths))
