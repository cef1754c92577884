"""What decides whether some code runs, and with which values.

That is the conditions and marks around it, the early exits above it, and what sets or changes the
variables that it reads.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from operator import eq
from typing import Literal, NamedTuple

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import WORD
from agent_journal.code.syntax.pieces import (
    ARMS,
    BLOCKS,
    CALLS,
    Context,
    FileCode,
    Piece,
    PieceFinder,
    path_to,
)
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.scopes import (
    LOGGER,
    Constants,
    Use,
    is_function,
    uses_in,
)
from agent_journal.code.syntax.table import Region, Scoping
from agent_journal.code.syntax.tree import Node, ancestors, following, next_sibling_type, text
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
# The start of a statement that lets the code after it run only on some condition, or never.
_CHECK = lazy_pattern(
    rb"\b(?:assert|precondition|require(?:NotNull)?\(|(?:todo|unimplemented|unreachable)!"
    rb"|log\.Panic|t\.Skip)"
)
_LOOP = lazy_pattern(r"(?:^|_)(?:for|foreach|while|until|loop|repeat)(?:_|$)|^do_")
_ASSIGNMENT = lazy_pattern("assignment|^(?:inc|dec)_statement")
_NAME = WORD + rb"(?:\.%b)" % WORD  # with a `*` behind it, `a` or `a.b.c`
# `a.b = 1`, `a[0] += 1`, `a << 1`, `del a[0]` or `a.append(1)`, without blanks. A statement throws
# a call's result away, so the call is there to change something.
_CHANGE = lazy_pattern(
    rb"(?:await |(?P<deletes>del |delete ))?@?(?P<target>%b*?)"
    rb"(?P<item>(?:\[(?:[^\[\]]|\[[^\]]*\])*+\](?:\.\w++)*?)+)?"
    rb"(?(deletes);?$|(?:[-+*/|&?]{0,2}=(?![=>~])|(?P<calls><<|\.\w++!?(?:[( ]|$))))" % _NAME
)
_LEADING_WORD = lazy_pattern(rb"(?:\b(?:await|del|delete) |@)\Z")
_INSIDE_AN_EXPRESSION = lazy_pattern(rb"[(\[,=.][ \t]*\Z")
_LONGEST_START = 200  # tokens
_TARGETS = lazy_pattern("list$|pattern$|assignable")
_ACCESS = lazy_pattern("attribute|member_|field_|selector_e|subscript|index|element_|navig|_access")


class _Mark(NamedTuple):
    """What can switch code off, such as `@Disabled` on a class."""

    node: Node | None  # None where the grammar does not take it for code
    extent: ByteRange
    switched: ByteRange  # the code that it applies to


class _Change(NamedTuple):
    statement: Piece
    target: tuple[bytes, ...]  # `a` and `b` for `a.b[0] = 1` and `a.b.sort()`
    is_call: bool
    is_of_item: bool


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
        by_function, arms = dict[Node, list[Piece]](), set[Node]()
        for number, piece in enumerate(pieces):
            first, label = piece.nodes[0], b"piece %d" % number
            path = [each for each in _path(first) if is_within(each.start_byte, region.ranges)]
            if function := next((n for n in path if is_function(n, self._scoping)), None):
                by_function.setdefault(function, []).append(piece)
            if context := list(self._finder.enclosures(path, arms)):
                yield Piece((), [Context(label), *context])
            if (position := self._finder.position(first)) is not None:
                yield Piece([first], [Context(b"%b is argument %d" % (label, position))])
        for function, inside in by_function.items():
            starts = [piece.extent[0] for piece in inside]
            for check in _CHECK.finditer(self._source, function.start_byte, starts[-1]):
                if self._skips(path_to(function, *check.span()), False, starts):
                    yield from filter(None, [self._statement_at(function, check.start())])
            yield from self._changes_above(function, inside)

    def _changes_above(self, function: Node, pieces: Sequence[Piece]) -> Iterator[Piece]:
        # What a piece itself changes is left out: one `items.append(…)` does not read the others.
        flat = (self._flat(piece.extent) for piece in pieces)
        read = b" ".join(t[own.end() :] if (own := _CHANGE.match(t)) else t for t in flat)
        chains = {(*each.split(b"."),) for each in re.findall(_NAME + b"*+", read)}
        starts = {chain[:end] for chain in chains for end in range(1, len(chain) + 1)}
        uses = uses_in(function, self._scoping).values()
        variables = {use.name for use in uses if use.is_local} - {b"self", b"cls"}
        for change in self._changes(function, {c[0] for c in chains}, pieces[-1].extent[0]):
            target = change.target
            is_read = target in starts or any(target[:end] in chains for end in range(len(target)))
            # `of_pieces` traces `a = 1`. `self.run()` and `os.sync()` are callees.
            is_of_part = len(target) > 1 or change.is_of_item
            if is_read and (is_of_part or (change.is_call and target[0] in variables)):
                yield change.statement

    def changes_of(self, name: str, constants: Constants) -> Iterator[Piece]:
        """The statements outside functions that change a variable, such as `NAMES.append(x)`."""
        parts = name.split(".")
        while parts[1:] and not constants.variables_named(parts[0]):
            del parts[0]  # That is a class or a namespace, in which the rest is the name.
        variables = constants.variables_named(parts[0]) + constants.variables_named(parts[-1])
        defined = [extent for each in variables for extent in self._code.region(each.name).ranges]
        root, words = self._code.region("").roots[0], [part.encode() for part in parts]
        for statement, target, _, _ in self._changes(root, words[:1], root.end_byte, defined):
            if all(map(eq, target, words)) and not self._function_around(statement.nodes[0]):
                yield statement

    def _changes(
        self, root: Node, names: Collection[bytes], end: int, excepted: Sequence[ByteRange] = ()
    ) -> Iterator[_Change]:
        """The statements up to an offset that start with one of the names, and change it.

        A log call changes nothing, and one with a function, as `a.forEach(() => …)`, is a callee.
        """
        # One name is sought in a whole file, and a literal is found far faster than any word.
        pattern = re.compile(re.escape(*names) + rb"(?!\w)" if len(names) == 1 else WORD)
        words = pattern.finditer(self._source, root.start_byte, end)
        for start in (each.start() for each in words if each[0] in names):
            near = max(start - 8, 0)
            if _INSIDE_AN_EXPRESSION.search(self._source, near, start) or is_within(
                start, excepted
            ):
                continue
            leading = _LEADING_WORD.search(self._source, near, start)
            statement = self._statement_at(root, leading.start() if leading else start)
            if statement and (found := _CHANGE.match(self._flat(statement.extent))):
                target = (*found["target"].split(b"."),)
                is_log = found["calls"] and LOGGER.search(target[-1].decode(errors="replace"))
                if target[0] in names and not (
                    is_log or self._finder.has_callback(statement.nodes)
                ):
                    yield _Change(statement, target, bool(found["calls"]), bool(found["item"]))

    def _statement_at(self, root: Node, start: int) -> Piece | None:
        """The statement that starts there; none in a comment, an argument or a condition."""
        path = path_to(root, start, start + 1)
        if not path[1:] or (statement := self._finder.statement(path)).extent[0] != start:
            return None
        first = statement.nodes[0]
        is_whole = first.parent == root or self._finder.is_statement(first, first.parent or root)
        return statement if is_whole else None

    def _flat(self, extent: ByteRange) -> bytes:
        """The start of some code in any layout: a string is `_`, and blanks part only words."""
        tokens = (t for t in self._table.lexer.scan(self._source, *extent) if not t["comment"])
        words = (b"_" if each["string"] else each[0] for each in islice(tokens, _LONGEST_START))
        flat = re.sub(rb"(?<![\w$\x80-\xff]) | (?![\w$\x80-\xff@:])", b"", b" ".join(words))
        return re.sub(rb"->|\?\.|(?<= ):(?=\w+\()", b".", flat).replace(b" .", b".")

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
    before = text(statement)[: target.node.start_byte - statement.start_byte]
    is_plain = not re.search(rb"[=(\[{&|?]", before.removeprefix(b"("))  # as in `(a, b) = c`
    block = statement.parent
    return is_plain and block is not None and block.type in BLOCKS and block in reader
