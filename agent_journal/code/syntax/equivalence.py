"""Rewrites under which two versions of some code are equal if they are sure to behave alike.

Locals and constants become numbers, and log calls vanish. Every local of one name gets one number,
so a renaming that merges or captures a name changes the result. A name that is in doubt stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from agent_journal.code.symbols import ByteRange, LogCall
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.pieces import ARMS, BLOCKS, CALLS, path_to
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.scopes import Use, is_function, uses_in
from agent_journal.code.syntax.table import Item, LanguageTable, Region, Rewrite
from agent_journal.code.syntax.tree import following, parent_type, text
from agent_journal.model.lazy_pattern import lazy_pattern

_NUMBER = b"\xf6%b%d"  # No token can hold this byte.
_WORD = lazy_pattern(rb"\$?[\w\x80-\xff]+")
_TOKEN = lazy_pattern(rb"%b|\S" % _WORD.pattern)
# How a string names a variable, for the language or for a library: `$a`, `{a}`, `@a`, `(?<a>`.
_IN_STRING = lazy_pattern(rb"(?:[$@<]|\{\s*|%\()([\w\x80-\xff]+)|\b(\w+)\$")
_NO_STRING = lazy_pattern("identifier|^name$|key_symbol|comment")
# Two such names may be spelled differently and be the same.
_ESCAPED = lazy_pattern(rb"[`\\@#]")
# Nothing here ends the program, as `fatal` and `panic` do in Go.
_LOG_CALL = lazy_pattern(
    rb"(?<![\w.$@>:])(?:(?:[$@]?\w+(?:\.|->)){0,3}[$@_]*(?i:s?log|logger|logging|console|tracing)"
    rb"(?:\.|->|::)(?:Log)?(?:(?i:trace|debug|info|information|notice|warn|warning|error|exception"
    rb"|critical|severe|fine|log|print)(?:f|ln|w|Context)?|[vdiwe])\b|(?:trace|debug|info|warn)!)"
)
# What a log call may hold besides names and literals, and the nodes that do more than read.
_INERT = word_set(
    """( ) { } , ; . ?. -> :: : = => + - .. % ! & == != && || ?? and or if else " ' ` $ ${ #{ \\("""
)
_ACTIVE = lazy_pattern("assign|named_expr|infix|function|bang|shell|yield|super")


class Substitution:
    """Collects what takes the place of each name and log call in the covered code."""

    def __init__(
        self, table: LanguageTable, source: bytes, kept: re.Pattern[str] | None, *, with_logs: bool
    ) -> None:
        """What holds a match of `kept` is left as it is."""
        self._table, self._scoping, self._source = table, table.scoping, source
        self._kept, self._with_logs = kept, with_logs
        self._names: dict[int, tuple[Node, bytes]] = {}  # by offset
        self._logs: dict[ByteRange, int] = {}  # each with the start of its arguments
        self._logged: set[int] = set()  # the offsets in those
        self._rendered: set[int] = set()
        self._exposed: set[bytes] = set()
        self._outer_in_logs: dict[int, bytes] = {}

    def add_locals(self, region: Region, ranges: Sequence[ByteRange]) -> None:
        pending = list(region.roots)
        while pending:
            node = pending.pop()
            if any(start < node.end_byte and node.start_byte < end for start, end in ranges):
                if is_function(node, self._scoping):
                    self._add_function(node, region)
                else:
                    pending += node.named_children

    def add_constant(self, number: int, name: bytes, reads: Sequence[Node]) -> bool:
        """False if its name has to stay."""
        is_plain = all(text(each) == name and "shorthand" not in each.type for each in reads)
        if not is_plain or name in self._exposed or self._is_kept(name):
            return False
        self._names |= {each.start_byte: (each, _NUMBER % (b"constant", number)) for each in reads}
        return True

    def rewrites(self) -> Mapping[str, Rewrite]:
        own = {**self._table.all_rewrites, **self._table.equal_annotations}
        own |= {kind: partial(self._block, own.get(kind)) for kind in BLOCKS}
        kinds = {node.type for node, _ in self._names.values()}
        return own | {kind: partial(self._name, own.get(kind)) for kind in kinds}

    def remaining(self, ranges: Sequence[ByteRange]) -> list[bytes]:
        """After rendering: the names that count although they had a number, or were in a log call.

        A rewrite may have taken a name as text, as for `f"{a=}"`. And a log call that a renaming
        has missed would now raise an error.
        """
        names = {
            text(node)
            for at, (node, _) in self._names.items()
            if at not in self._rendered and at not in self._logged and is_within(at, ranges)
        }
        outer = (each for each in self._outer_in_logs.items() if each[0] not in self._names)
        return sorted(names | {name for at, name in outer if is_within(at, ranges)})

    def local_names(self) -> list[bytes]:
        named = (each for at, each in sorted(self._names.items()) if at in self._rendered)
        return [text(node) for node, number in named if b"local" in number]

    def log_calls(self, ranges: Sequence[ByteRange]) -> Iterator[LogCall]:
        for extent in sorted(each for each in self._logs if is_within(each[0], ranges)):
            tokens = _TOKEN.finditer(self._source, *extent)
            numbered = [self._names.get(each.start(), (None, each[0]))[1] for each in tokens]
            yield LogCall(self._source[slice(*extent)].decode(), numbered)

    def _add_function(self, function: Node, region: Region) -> None:
        scoping, source, extent = self._scoping, self._source, function.byte_range
        uses = uses_in(function, scoping)
        logs = {} if self._with_logs else dict(self._log_statements(function, uses))
        self._logs |= logs
        self._logged.update(at for each in logs for at in range(*each))
        code = [use for at, use in uses.items() if at not in self._logged]
        exposed = {use.name for use in code if use.is_exposed}
        for match in _IN_STRING.finditer(source, *extent):
            leaf = function.descendant_for_byte_range(*match.span(match.lastindex or 0))
            if leaf and not _NO_STRING.search(leaf.type) and match.start() not in self._logged:
                exposed |= {name := match[1] or match[2], b"$" + name}
        for match in re.compile(scoping.quotation).finditer(source, *extent):
            exposed.update(_WORD.findall(match[0]))
        self._exposed |= exposed
        outer = {use.name for use in code if not use.is_local}
        for (_, end), start in logs.items():
            for use in filter(None, map(uses.get, range(start, end))):
                if not (use.is_local or _is_prefix(use.node) or use.name in outer):
                    self._outer_in_logs[use.node.start_byte] = use.name
        if (
            re.compile(scoping.reflection).search(source, *extent)
            or any(is_within(start, [extent]) for start, _ in [*region.unparsed, *region.respelled])
            or any(_ESCAPED.search(use.name) for use in code)
        ):
            return
        names = dict.fromkeys(use.name for use in code if use.declares)
        fixed = exposed | outer | set(filter(self._is_kept, names))
        numbers = {name: at for at, name in enumerate(names) if name not in fixed}
        for at, use in uses.items():
            if use.is_local and use.name in numbers:
                self._names[at] = use.node, _NUMBER % (b"local", numbers[use.name])

    def _log_statements(
        self, function: Node, uses: Mapping[int, Use]
    ) -> Iterator[tuple[ByteRange, int]]:
        for match in _LOG_CALL.finditer(self._source, *function.byte_range):
            path = path_to(function, *match.span())
            starting = (
                n for n in path[1:] if n.start_byte == match.start() and n.type not in BLOCKS
            )
            node = next(starting, None)
            is_statement = node and path[path.index(node) - 1].type in BLOCKS
            if node and is_statement and self._only_logs(node, match.end(), uses):
                yield node.byte_range, match.end()

    def _only_logs(self, statement: Node, arguments: int, uses: Mapping[int, Use]) -> bool:
        """Whether it has a message, and its arguments call nothing and change nothing."""
        nodes = [statement]
        for node in nodes:  # It grows to the whole tree.
            nodes += node.children if node.end_byte > arguments else ()
        inside = [each for each in nodes if each.start_byte >= arguments]
        signs = [each.type for each in inside if not each.is_named]
        names = [n.start_byte for n in inside if n.type == "identifier" and not _is_prefix(n)]
        return (
            any("string" in each.type for each in inside)
            and _INERT.issuperset(signs)
            and signs.count("(") <= 1
            and not any(each.type in CALLS for each in inside)
            and not any(_ACTIVE.search(each.type) for each in nodes if each.type not in CALLS)
            and not self._is_kept(text(statement))
            and not (self._scoping.has_bare_calls and not all(_is_local(uses, n) for n in names))
        )

    def _is_kept(self, code: bytes) -> bool:
        return bool(self._kept and self._kept.search(code.decode()))

    def _name(self, rewrite: Rewrite | None, node: Node) -> Sequence[Item]:
        named, number = self._names.get(node.start_byte, (None, b""))
        if named != node:
            return _usual(rewrite, node)
        self._rendered.add(node.start_byte)
        return [number]

    def _block(self, rewrite: Rewrite | None, node: Node) -> Sequence[Item]:
        """A block looks the same however many statements it has left."""
        items: list[Item] = [b"block", b"of"]
        for item in _usual(rewrite, node):
            if isinstance(item, Sequence) or item.byte_range not in self._logs:
                items += [item] * (item != b";")
            elif "statement" not in item.type and _is_last(item):
                items.append(b"log")  # It is the block's value.
        return items


def _usual(rewrite: Rewrite | None, node: Node) -> Sequence[Item]:
    if rewrite:
        return rewrite(node)
    return node.children if node.child_count else [text(node)]


def _is_prefix(name: Node) -> bool:
    """Whether it is the `s` of Scala's `s"…"`."""
    return parent_type(name) == "interpolated_string_expression"


def _is_last(statement: Node) -> bool:
    return all(not n.is_named or n.type in ARMS or n.type in BLOCKS for n in following(statement))


def _is_local(uses: Mapping[int, Use], offset: int) -> bool:
    return offset in uses and uses[offset].is_local
