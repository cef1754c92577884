"""What decides whether cited code runs, and with which values, though it is no part of it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.pieces import ARMS, BLOCKS, CALLS, Piece, PieceFinder, path_to
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.scopes import Use, is_function, uses_in
from agent_journal.code.syntax.table import LanguageTable, Region, Scoping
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


class Surroundings:
    def __init__(self, table: LanguageTable, source: bytes, file: Callable[[], Region]) -> None:
        self._table, self._source, self._file = table, source, file
        self._finder = PieceFinder(table)

    def of_symbol(self, region: Region) -> tuple[list[Piece], list[ByteRange]]:
        """The conditions and marks around a symbol. The ranges are those that have no tree."""
        pieces = [Piece((), self._finder.guards(_path(root))) for root in region.roots]
        ranges = [each for start, _ in region.ranges for each in self._directives_at(start)]
        for mark, extent, (first, last) in self._marks:
            is_own = is_within(extent[0], region.ranges)
            if not is_own and any(first <= start < last for start, _ in region.ranges):
                if mark is None or mark.type == "comment":
                    ranges.append(extent)
                else:
                    pieces.append(Piece([mark], self._finder.guards(_path(mark))))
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
    def _marks(self) -> list[tuple[Node | None, ByteRange, ByteRange]]:
        """Each mark in the file that can switch code off: its node, its range, and that code's."""
        table = self._table
        found: list[tuple[Node | None, ByteRange, ByteRange]] = []
        for match in re.finditer(table.switches, self._source) if table.switches else ():
            at, (root,), unparsed = match.start(), self._file().roots, self._file().unparsed
            if prefix := next((each for each in unparsed if each[0] <= at < each[1]), None):
                marked = (each for each in root.children if each.start_byte == prefix[1])
                found += ((None, match.span(), each.byte_range) for each in marked)
                continue
            path = path_to(root, at, at + 1)[::-1]
            mark = next((n for n in path if n.start_byte == at and _MARK.search(n.type)), None)
            if mark and mark.type in table.attributes:
                owners = [each for each in following(mark) if each.type != mark.type][:1]
            elif mark:
                around = path[path.index(mark) + 1 :]
                owners = [n for n in around if n.type in {*table.definitions, *table.wrappers}]
            if mark:
                found.append((mark, mark.byte_range, [*owners, root][0].byte_range))
        return found

    def _directives_at(self, offset: int) -> list[ByteRange]:
        """The lines of `#if` and `#else` that are in force at an offset."""
        index = bisect_left(self._conditionals, offset, key=lambda each: each[0])
        return self._conditionals[index - 1][1] if index else []

    @cached_property
    def _conditionals(self) -> list[tuple[int, list[ByteRange]]]:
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


def _sets(use: Use) -> str:
    """`whole` for `a = 1`, `update` for `a += 1`, `part` for `a.b = 1`; empty for any other use."""
    node, how = use.node, "whole"
    if any(each and each.type in ("++", "--") for each in (node.prev_sibling, node.next_sibling)):
        return "update"
    for parent in ancestors(node):
        is_first = parent.named_child(0) == node
        if is_first and _ASSIGNMENT.search(parent.type):
            is_plain = next_sibling_type(node) in ("=", ":")
            return how if is_plain or how == "part" else "update"
        if is_first and _ACCESS.search(parent.type):
            how = "part"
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
