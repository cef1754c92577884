"""Rewrites under which two versions of some code are equal if they are sure to behave alike.

Locals and constants become numbers, and log calls vanish. Every local of one name gets one number,
so a renaming that merges or captures a name changes the result. A name that is in doubt stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from agent_journal.code.symbols import ByteRange, LazySymbol, LogCall, Outline, Wanted
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.pieces import ARMS, BLOCKS, CALLS, FileCode, path_to
from agent_journal.code.syntax.repair import is_within
from agent_journal.code.syntax.rewrites import Item, Rewrite
from agent_journal.code.syntax.scopes import (
    CALL,
    Constants,
    Use,
    is_function,
    is_local,
    role_at,
    uses_in,
)
from agent_journal.code.syntax.table import Region
from agent_journal.code.syntax.tree import Node, following, parent_type, text
from agent_journal.model.lazy_pattern import lazy_pattern

_NUMBER = b"\xf6%b%d"  # No token can hold this byte.
_WORD = lazy_pattern(rb"\$?[\w\x80-\xff]+")
_TOKEN = lazy_pattern(rb"%b|\S" % _WORD.pattern)
# How a string names a variable, for the language or for a library: `$a`, `{a}`, `@a`, `(?<a>`.
_IN_STRING = lazy_pattern(rb"(?:[$@<]|\{\s*|%\()([\w\x80-\xff]+)|\b(\w+)\$")
_NO_STRING = lazy_pattern("identifier|^name$|key_symbol|comment")
# Two such names may be spelled differently and be the same.
_ESCAPED = lazy_pattern(rb"[`\\@#]")
# Nothing here ends the program, as `fatal` and `panic` do in Go. What a console prints is output.
_LOG_CALL = lazy_pattern(
    rb"(?<![\w.$@>:])(?:(?P<owners>(?:[$@]?\w+(?:\.|->)){0,3})"
    rb"(?P<logger>[$@_]*(?i:s?log|logger|logging|console(?!\.print)|tracing))"
    rb"(?:\.|->|::)(?:Log)?(?:(?i:trace|debug|info|information|notice|warn|warning|error|exception"
    rb"|critical|severe|fine|log|print)(?:f|ln|w|Context)?|[vdiwe])\b|(?:trace|debug|info|warn)!)"
)
# A word in what a logger is set to, as in `getLogger()` and `log.New()`, but not in `AuditLog()`.
_MAKES_A_LOGGER = lazy_pattern(rb"(?i)logg|(?<![a-z])(?:get|s)?log")
# What a log call may hold besides names and literals, and the nodes that do more than read.
_INERT = word_set(
    """( ) { } , ; . ?. -> :: : = => + - .. % ! & == != && || ?? and or if else " ' ` $ ${ #{ \\("""
)
# All that may follow the method's name: arguments in parentheses, a block, or bare arguments.
_ARGUMENTS = lazy_pattern(rb"(?s)\s*(?:\(.*\)\s*;?|[^\s(.?&:=-].*)")
_ACTIVE = lazy_pattern("assign|named_expr|infix|function|bang|shell|yield|super")


class Substitution:
    """Collects what takes the place of each name and log call in the covered code."""

    def __init__(
        self,
        code: FileCode,
        constants: Constants,
        covered: Mapping[str, Sequence[ByteRange]],
        wanted: Wanted | None,
        *,
        with_logs: bool,
    ) -> None:
        """`covered` has ranges by the name of their symbol. What holds `wanted` stays as it is."""
        self._code, self._constants, self._covered = code, constants, covered
        self._table, self._scoping, self._source = code.table, code.table.scoping, code.source.text
        self._ranges = [each for ranges in covered.values() for each in ranges]
        self._kept, self._with_logs = wanted.pattern() if wanted else None, with_logs
        self._names: dict[int, tuple[Node, bytes]] = {}  # each with its number, by offset
        self._logs: dict[ByteRange, int] = {}  # each with the start of its arguments
        self._logged: set[int] = set()  # the offsets in those
        self._rendered: set[int] = set()  # the offsets of the names that became numbers
        self._exposed: set[bytes] = set()  # names that the running code can see
        self._outer_in_logs: dict[int, bytes] = {}  # outer names that only a log call reads
        for symbol, ranges in covered.items():
            self._add_functions(code.region(symbol), ranges)

    def number_constants(
        self, constants: Sequence[LazySymbol], outline: Outline
    ) -> Iterator[str | int]:
        """Gives what must not change instead: each name that has to stay, and some counts."""
        for number, constant in enumerate(constants):
            own = constant.own_name.encode()
            value = b" ".join(self._source[start:end] for start, end in constant.expressions)
            reads = self._reads(constant, is_object=bool(CALL.search(value)))
            if reads is None or not self._may_be_renamed(constant, outline):
                yield constant.name
            else:
                token = _NUMBER % (b"constant", number)
                self._names |= {each.start_byte: (each, token) for each in reads}
            # Two empty caches are equal, and making one of them is no renaming.
            if re.search(rb"[(\[{]", value):
                yield len(re.findall(rb"\b%b\b" % re.escape(own), self._source))

    def rewrites(self) -> Mapping[str, Rewrite]:
        own = {**self._table.all_rewrites, **self._table.equal_annotations}
        own |= {kind: partial(self._block, own.get(kind)) for kind in BLOCKS}
        kinds = {node.type for node, _ in self._names.values()}
        return own | {kind: partial(self._name, own.get(kind)) for kind in kinds}

    def remaining(self) -> list[bytes]:
        """After rendering: the names that count although they had a number, or were in a log call.

        A rewrite may have taken a name as text, as for `f"{a=}"`. And a log call that a renaming
        has missed would now raise an error.
        """
        missed = {at: text(node) for at, (node, _) in self._names.items()}
        missed = {at: missed[at] for at in missed.keys() - self._rendered - self._logged}
        missed |= {at: name for at, name in self._outer_in_logs.items() if at not in self._names}
        return sorted({name for at, name in missed.items() if is_within(at, self._ranges)})

    def local_names(self) -> list[bytes]:
        named = (each for at, each in sorted(self._names.items()) if at in self._rendered)
        return [text(node) for node, number in named if b"local" in number]

    def log_calls(self) -> Iterator[LogCall]:
        for extent in sorted(each for each in self._logs if is_within(each[0], self._ranges)):
            tokens = _TOKEN.finditer(self._source, *extent)
            numbered = [self._names.get(each.start(), (None, each[0]))[1] for each in tokens]
            yield LogCall(self._source[slice(*extent)].decode(), numbered)

    def _reads(self, constant: LazySymbol, *, is_object: bool) -> list[Node] | None:
        """Where the covered code has a constant's name; None unless each place plainly means it."""
        own, found = constant.own_name, []
        for user, ranges in self._covered.items():
            for start, path in self._code.mentions(own, user):
                if not is_within(start, ranges):
                    continue
                role, node = role_at(self._code, start, path), path[-1]
                is_plain = text(node) == own.encode() and "shorthand" not in node.type
                if role is None or not is_plain or is_local(node, self._scoping):
                    return None
                if role.qualifier and is_object:  # An object in a class may know its own name.
                    return None
                if self._constants.meant_by(own, role.qualifier, user, start) != [constant]:
                    return None
                found.append(node)
        return found

    def _may_be_renamed(self, constant: LazySymbol, outline: Outline) -> bool:
        own, owner = constant.own_name.encode(), outline.lazy(constant.parent or "")
        head = self._code.source.lines[owner.spans[0][0] - 1] if owner else ""
        knows_its_name = constant.kind == "member" or re.search("(?i)enum|flag", head)
        is_passed = any("parameter" in each.type for each in self._code.region(constant.name).roots)
        if knows_its_name or is_passed or own in self._exposed or self._is_kept(own):
            return False
        return not self._is_bound_elsewhere(constant.own_name)

    def _is_bound_elsewhere(self, name: str) -> bool:
        """Whether an import, or a function that sets a global, may give the name another value."""
        code, variables = self._code, self._constants.variables_named(name)
        definitions = [extent for each in variables for extent in code.region(each.name).ranges]
        for start, path in code.mentions(name):
            if not is_within(start, definitions) and (role := role_at(code, start, path)):
                is_bound = role.binds or any("import" in each.type for each in path)
                if is_bound and not is_local(path[-1], self._scoping):
                    return True
        return False

    def _add_functions(self, region: Region, ranges: Sequence[ByteRange]) -> None:
        """The outermost ones that some ranges touch."""
        pending = list(region.roots)
        while pending:
            node = pending.pop()
            if any(start < node.end_byte and node.start_byte < end for start, end in ranges):
                if is_function(node, self._scoping):
                    self._add_function(node, region)
                else:
                    pending += node.named_children

    def _add_function(self, function: Node, region: Region) -> None:
        uses = uses_in(function, self._scoping)
        logs = {} if self._with_logs else dict(self._log_statements(function, uses))
        self._logs |= logs
        self._logged.update(at for each in logs for at in range(*each))
        code = [use for at, use in uses.items() if at not in self._logged]
        exposed = {use.name for use in code if use.is_exposed} | {*self._quoted_names(function)}
        self._exposed |= exposed
        outer = {use.name for use in code if not use.is_local}
        for (_, end), start in logs.items():
            for use in filter(None, map(uses.get, range(start, end))):
                if not (use.is_local or _is_prefix(use.node) or use.name in outer):
                    self._outer_in_logs[use.node.start_byte] = use.name
        extent = function.byte_range
        if (
            re.compile(self._scoping.reflection).search(self._source, *extent)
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

    def _quoted_names(self, function: Node) -> Iterator[bytes]:
        """Those that a string may refer to, and those that the language turns into text."""
        for match in _IN_STRING.finditer(self._source, *function.byte_range):
            leaf = function.descendant_for_byte_range(*match.span(match.lastindex or 0))
            if leaf and not _NO_STRING.search(leaf.type) and match.start() not in self._logged:
                name = match[1] or match[2]
                yield from (name, b"$" + name)
        for match in re.compile(self._scoping.quotation).finditer(
            self._source, *function.byte_range
        ):
            yield from _WORD.findall(match[0])

    def _log_statements(
        self, function: Node, uses: Mapping[int, Use]
    ) -> Iterator[tuple[ByteRange, int]]:
        """The range of each statement that only logs, and where its arguments start."""
        for match in _LOG_CALL.finditer(self._source, *function.byte_range):
            path = path_to(function, *match.span())
            starting = (
                n for n in path[1:] if n.start_byte == match.start() and n.type not in BLOCKS
            )
            node = next(starting, None)
            if node is None or path[path.index(node) - 1].type not in BLOCKS:
                continue
            if self._is_to_a_logger(match, function) and self._only_logs(node, match.end(), uses):
                yield node.byte_range, match.end()

    def _is_to_a_logger(self, call: re.Match[bytes], function: Node) -> bool:
        """False for a parameter or a local, and for a name that the file sets to something else."""
        if not (name := call["logger"]):
            return True  # a macro
        node = function.descendant_for_byte_range(*call.span("logger"))
        # Dart's parameters stand before the node of its function.
        head = text(function.prev_sibling) if function.type == "function_body" else b""
        is_variable = name in _WORD.findall(head) or (node and is_local(node, self._scoping))
        if is_variable and not call["owners"]:
            return False
        variables = self._constants.variables_named(name.decode().lstrip("$@"))
        values = (extent for each in variables for extent in each.expressions)
        return all(_MAKES_A_LOGGER.search(self._source, *extent) for extent in values)

    def _only_logs(self, statement: Node, arguments: int, uses: Mapping[int, Use]) -> bool:
        """Whether it is one call with a message, whose arguments call and change nothing."""
        nodes = [statement]
        for node in nodes:  # It grows to the whole tree.
            nodes += node.children if node.end_byte > arguments else ()
        inside = [each for each in nodes if each.start_byte >= arguments]
        signs = [each.type for each in inside if not each.is_named]
        names = [n.start_byte for n in inside if n.type == "identifier" and not _is_prefix(n)]
        return (
            any("string" in each.type for each in inside)
            and _ARGUMENTS.fullmatch(self._source, arguments, statement.end_byte) is not None
            and _INERT.issuperset(signs)
            and signs.count("(") <= 1
            and not any(each.type in CALLS or _is_block_in_a_macro(each) for each in inside)
            and not any(_ACTIVE.search(each.type) for each in nodes if each.type not in CALLS)
            and not self._is_kept(text(statement))
            and not (self._scoping.has_bare_calls and not all(_is_local(uses, n) for n in names))
            and not _reads_too_early(uses, statement)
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


def _is_block_in_a_macro(node: Node) -> bool:
    """Rust's grammar does not parse it, and it may assign."""
    return node.type == "token_tree" and text(node).startswith(b"{")


def _reads_too_early(uses: Mapping[int, Use], statement: Node) -> bool:
    """Whether it has a local that is first set below it, which raises an error."""
    inside = filter(None, map(uses.get, range(*statement.byte_range)))
    read = {use.name for use in inside if use.is_local}
    declared = {use.name for at, use in uses.items() if use.declares and at < statement.end_byte}
    return not read <= declared


def _is_last(statement: Node) -> bool:
    return all(not n.is_named or n.type in ARMS or n.type in BLOCKS for n in following(statement))


def _is_local(uses: Mapping[int, Use], offset: int) -> bool:
    return offset in uses and uses[offset].is_local
