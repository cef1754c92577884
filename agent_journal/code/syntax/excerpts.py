"""The inside of code, in any grammar: the pieces that hold a text, and what they read and call."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, partial
from typing import NamedTuple

from agent_journal.code.fingerprint import body_hash, likeness, short_hash
from agent_journal.code.source import SourceText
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
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.pieces import (
    ACCESS,
    ANNOTATIONS,
    ARGUMENT_LISTS,
    ARMS,
    CALLS,
    KEYS,
    OPTIONAL_KEYS,
    SUFFIXES,
    Piece,
    PieceFinder,
    path_to,
)
from agent_journal.code.syntax.repair import indentation, is_within
from agent_journal.code.syntax.scopes import is_local
from agent_journal.code.syntax.surroundings import Surroundings
from agent_journal.code.syntax.table import CALLABLE_KINDS, LanguageTable, Region, Rewrite
from agent_journal.code.syntax.tree import text
from agent_journal.model.lazy_pattern import lazy_pattern

_WORD = lazy_pattern(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_DIRECTIVE_WORD = lazy_pattern(rb"//(?!go:).*|/\*.*?\*/|(\w+|[^\s\\])")  # without comments
_MAX_CONSTANTS = 100


class _Covered(NamedTuple):
    pieces: list[Piece]
    unparsed: list[ByteRange]
    hits: list[int]

    def ranges(self) -> list[ByteRange]:
        return sorted({*self.unparsed, *(n.byte_range for p in self.pieces for n in p.all_nodes())})


class CodeInterior(Interior):
    def __init__(
        self,
        region: Callable[[str], Region],
        canonical: Callable[[Sequence[Node]], bytes],
        rewriting: Callable[[Mapping[str, Rewrite]], AbstractContextManager[None]],
        outline: Outline,
        table: LanguageTable,
        source: SourceText,
    ) -> None:
        self._rewriting = rewriting
        self._found: dict[tuple[str, Wanted | None, bool], _Covered] = {}
        self._surroundings = Surroundings(table, source.text, partial(region, ""))
        self._region = region
        self._render = canonical
        self._outline = outline
        self._table = table
        self._source = source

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
        return Excerpt(fingerprint(self._table.tag, path[-1], [parts], use), spans, hits)

    def whole(self) -> str:
        region = self._region("")
        statements = [node for root in region.roots for node in root.children]
        code = [node for node in statements if not self._table.is_docstring(node)]
        body = SEPARATOR.join([self._render(code), *map(self._raw, region.unparsed)])
        return fingerprint(self._table.tag, "\0", [CanonicalParts(b"", body)])

    def constants(self, symbol: str, wanted: Wanted | None) -> list[str]:
        region = self._region(symbol)
        ranges = self._ranges(symbol, region, wanted)
        found: dict[str, None] = {}
        pending = [(symbol, region, ranges)]
        for user, its_region, its_ranges in pending:  # It grows, as constants read constants.
            for constant in self._read_in(user, its_region, its_ranges):
                values = (each.expression for each in constant.written if each.expression)
                is_covered = all(is_within(start, ranges) for start, _ in values)
                if not is_covered and constant.name not in found and len(found) < _MAX_CONSTANTS:
                    found[constant.name] = None
                    inner = self._region(constant.name)
                    pending.append((constant.name, inner, inner.ranges))
        return [name for name in found if name != symbol]

    def surroundings(self, symbol: str, wanted: Wanted | None) -> Excerpt | None:
        around = self._around(symbol, wanted)
        lines = (_DIRECTIVE_WORD.findall(self._source.text, *each) for each in around.unparsed)
        texts = [*map(self._canonical, around.pieces), *(b" ".join(filter(None, x)) for x in lines)]
        parts = CanonicalParts(b"", SEPARATOR.join(dict.fromkeys(texts)))
        own = body_hash(fingerprint(self._table.tag, symbol.rpartition(".")[2] or "\0", [parts]))
        spans = merged(self._source.span(*each) for each in around.ranges())
        return Excerpt(own if texts else NO_SURROUNDINGS, spans, [])

    def core(self, symbol: str, wanted: Wanted | None, *, with_logs: bool) -> Core | None:
        from agent_journal.code.syntax.equivalence import Substitution

        table, source, lazy = self._table, self._source, self._outline.lazy(symbol)
        is_provable = table.scoping.functions and table.scoping.is_provable and source.is_unicode
        if not is_provable or (lazy.broken if lazy else self._region("").roots[0].has_error):
            return None
        names = self.constants(symbol, wanted) if symbol or wanted else []
        constants = list(filter(None, map(self._outline.lazy, names)))
        region = self._region(symbol)
        users = [(symbol, region, self._ranges(symbol, region, wanted))]
        for name in names:
            region = self._region(name)
            users.append((name, region, region.ranges))
        plain = Substitution(table, source.text, wanted and wanted.pattern(), with_logs=with_logs)
        for _, region, ranges in users:
            plain.add_locals(region, ranges)
        facts: list[object] = []
        for number, constant in enumerate(constants):
            own, reads = constant.name.rpartition(".")[2].encode(), self._reads(constant, users)
            if reads is None or not plain.add_constant(number, own, reads):
                facts.append(constant.name)
            # Two empty caches are equal, and making one of them is no renaming.
            if re.search(rb"[(\[{]", _value_text(constant, source)):
                facts.append(len(re.findall(rb"\b%b\b" % re.escape(own), source.text)))
        with self._rewriting(plain.rewrites()):
            if wanted:
                hashes = [((found := self.excerpt(symbol, wanted)) and found.fingerprint) or ""]
            else:
                hashes = [lazy.fingerprint() if lazy else self.whole()]
            facts += map(likeness, [*hashes, *(each.fingerprint() for each in constants)])
            facts.append((around := self.surroundings(symbol, wanted)) and around.fingerprint)
        ranges = [each for _, _, its_ranges in users for each in its_ranges]
        code = short_hash([*facts, plain.remaining(ranges)], 16)
        return Core(code, plain.local_names(), list(plain.log_calls(ranges)))

    def is_local(self, name: str) -> bool:
        uses = (_use_at(path, self._source.text, at, self._table) for at, path in self._named(name))
        return any(use and use.binds for use in uses)

    def calls(self, symbol: str) -> list[str]:
        bare: set[str] = set()
        if self._table.calls_without_parentheses:
            symbols = filter(None, map(self._outline.lazy, self._outline.names()))
            bare = {each.name.rpartition(".")[2] for each in symbols if each.kind in CALLABLE_KINDS}
        return list(dict.fromkeys(_called_names(self._region(symbol).roots, bare)))

    def _ranges(self, symbol: str, region: Region, wanted: Wanted | None) -> Sequence[ByteRange]:
        """Takes the symbol's region from the caller, since in C each one costs a parse."""
        own = region.ranges
        if wanted is None:
            return own
        around = (each for each in self._around(symbol, wanted).ranges() if is_within(each[0], own))
        return [(a, b) for a, b in merged([*self._covered(symbol, wanted).ranges(), *around])]

    def _around(self, symbol: str, wanted: Wanted | None) -> _Covered:
        if (key := (symbol, wanted, True)) not in self._found:
            region, around = self._region(symbol), self._surroundings
            pieces, lines = around.of_symbol(region) if symbol else ([], [])
            if wanted:
                pieces += around.of_pieces(region, self._covered(symbol, wanted).pieces)
            self._found[key] = _Covered(pieces, lines, [])
        return self._found[key]

    def _reads(
        self, constant: LazySymbol, users: Sequence[tuple[str, Region, Sequence[ByteRange]]]
    ) -> list[Node] | None:
        """Where some code has a constant's name; None unless that is sure to mean it everywhere."""
        source, own, found = self._source, constant.name.rpartition(".")[2], []
        pattern = Wanted(own, is_name=True).pattern(any_case=False)
        owner = self._outline.lazy(constant.parent or "")
        head = source.bytes_at([[owner.spans[0][0]] * 2] if owner else [])
        for user, region, ranges in users:
            for start, end in self._matches(pattern, region):
                if is_within(start, ranges) and (path := self._path(region, start, end)):
                    use = _use_at(path, source.text, start, self._table)
                    if use is None or is_local(path[-1], self._table.scoping):
                        return None
                    meant = self._constants.meant_by(own, use.qualifier, user, source.line(start))
                    # An enum's member knows its own name, and so may an object in a class.
                    is_object = use.qualifier and _CALL.search(_value_text(constant, source))
                    if meant != [constant] or is_object or re.search(rb"(?i)enum|flag", head):
                        return None
                    found.append(path[-1])
        is_passed = any("parameter" in each.type for each in self._region(constant.name).roots)
        return None if is_passed or constant.kind == "member" else found

    def _covered(self, symbol: str, wanted: Wanted) -> _Covered:
        if (key := (symbol, wanted, False)) not in self._found:
            self._found[key] = self._search(symbol, wanted)
        return self._found[key]

    def _search(self, symbol: str, wanted: Wanted) -> _Covered:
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
                if not is_within(offset, region.own_names):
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

    def _use(self, region: Region, start: int, end: int) -> _Use | None:
        path = self._path(region, start, end)
        return _use_at(path, self._source.text, start, self._table) if path else None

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
            if not is_local and not use.in_annotation and is_within(word.start(), ranges):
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
    def _constants(self) -> _Constants:
        return _Constants(self._outline, self._source, cache(self._is_never_assigned))

    def _is_never_assigned(self, name: str) -> bool:
        is_assigned = self._table.is_assigned
        return bool(is_assigned and not any(is_assigned(path) for _, path in self._named(name)))

    def _named(self, name: str) -> Iterator[tuple[int, list[Node]]]:
        """Each place in the file's code that holds a name: its offset, and the nodes down to it."""
        region = self._region("")
        for start, end in self._matches(Wanted(name, is_name=True).pattern(any_case=False), region):
            if path := self._path(region, start, end):
                yield start, path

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


def _value_text(constant: LazySymbol, source: SourceText) -> bytes:
    return b" ".join(source.text[slice(*w.expression)] for w in constant.written if w.expression)


def _outermost(pieces: dict[ByteRange, Piece]) -> Iterator[Piece]:
    """Given pieces by their start and their negated end, those that lie in no other."""
    reached = -1
    for (_, negated_end), piece in sorted(pieces.items(), key=lambda item: item[0]):
        if -negated_end > reached:
            reached = -negated_end
            yield piece


def _is_inside_a_keyword(leaf: Node, start: int, end: int) -> bool:
    """`port` is not in `import`."""
    return not leaf.is_named and text(leaf).isalpha() and leaf.byte_range != (start, end)


def _last_word(source: bytes, start: int, end: int) -> ByteRange:
    return [(start, end), *(word.span() for word in _WORD.finditer(source, start, end))][-1]


# What a name in code is doing there: being read, being bound, or neither.


# A macro's body is one node, whatever names it holds.
_NAMES = word_set("constant name variable_name command_name global_variable preproc_arg")
_KEY_NAMES = word_set("property_identifier field_identifier")
_BINDERS = lazy_pattern(r"parameters?$|declarator$|_pattern$|pattern_list|^variable_declaration$")
_VALUE_FIELDS = ("value", "right", "default_value", "type", "size")
_ASSIGNING = word_set("= := in as")


class _Use(NamedTuple):
    qualifier: str  # `self` in `self.LIMIT`; `?` if it is more than a name
    binds: bool  # it makes a local variable or a parameter
    in_annotation: bool


def _use_at(path: Sequence[Node], source: bytes, start: int, table: LanguageTable) -> _Use | None:
    """None unless the path ends at a name: it is a string, a keyword or a key."""
    leaf = path[-1]
    if table.any_word_is_a_name:
        return _Use("", False, False)
    if "identifier" not in leaf.type and leaf.type not in _NAMES:
        is_command = len(path) > 1 and path[-2].type == "command_name"
        sign = table.marks_names_in_strings
        marked = sign and source.endswith(sign, 0, start)
        return _Use("", False, False) if is_command or marked else None
    while len(path) > 1 and path[-2].type in ("variable_name", "expression_list"):
        if path[-2].type == "expression_list" and not _is_followed_by_assignment(path[-2]):
            break
        path = path[:-1]
    node, parent = path[-1], path[-2] if len(path) > 1 else path[-1]
    qualifier = _qualifier(node, parent)
    if not qualifier and (leaf.type in _KEY_NAMES or _is_key(path)):
        return None
    binds = not qualifier and (_is_followed_by_assignment(node) or _is_declared(node, parent))
    return _Use(qualifier, binds, any(each.type in ANNOTATIONS for each in path))


def _is_key(path: Sequence[Node]) -> bool:
    """Whether it is the `a` of `f(a=1)` or of C#'s `new T { a = 1 }`."""
    after, around = path[-1].next_sibling, [each.type for each in path[-3:-1]]
    if after is None or after.type not in ("=", ":"):
        return False
    is_initializer = around == ["initializer_expression", "assignment_expression"]
    # A key of a dictionary is an expression, and may well be a constant.
    return is_initializer or around[-1] in (KEYS | OPTIONAL_KEYS) - {"pair"}


def _qualifier(node: Node, parent: Node) -> str:
    sign = node.prev_sibling
    if sign is None or sign.type not in ACCESS or "binary" in parent.type:
        return ""
    if parent.type in ARMS or "lambda" in parent.type or parent.type.startswith("function"):
        return ""  # This `->` is an arrow.
    while sign.prev_sibling is None and sign.parent and sign.parent.type in SUFFIXES:
        sign = sign.parent
    owner = re.search(rb"\w+$", text(sign.prev_sibling)[-100:])
    return owner[0].decode() if owner else "?"


def _is_followed_by_assignment(node: Node) -> bool:
    after, parent = node.next_sibling, node.parent
    if after is None or parent is None or after.type not in _ASSIGNING:
        return False
    return after.type in ("=", ":=") or (after.type == "in" and "for" in parent.type)


def _is_declared(node: Node, parent: Node) -> bool:
    before = node.prev_sibling
    if (before and before.type == "=") or node in map(parent.child_by_field_name, _VALUE_FIELDS):
        return False
    is_listed = parent.type in ("parameter_declaration", "variable_list")
    is_bound = node == parent.child_by_field_name("bound_identifier")  # in Swift
    return is_listed or is_bound or _BINDERS.search(parent.type) is not None


_CONSTANT_KINDS = frozenset(["constant", "variable", "field", "attribute", "macro", "member"])
_OWN = frozenset(["self", "cls", "this", "Self", "static", "class"])
_CONSTANT = lazy_pattern(rb"\b(?:const|constexpr|static +(?:final|readonly)|final +static)\b")
_IMMUTABLE = lazy_pattern(rb"\b(?:final|readonly|val|let)\b")
_CALL = lazy_pattern(rb"[\w>\]]\s*\(")
_IMPORT = lazy_pattern(rb"(?:await\s+)?(?:require|import)\s*\(")


class _Constants:
    """The constants of a file, and which of them a name in its code means."""

    def __init__(
        self, outline: Outline, source: SourceText, is_never_assigned: Callable[[str], bool]
    ) -> None:
        """`is_never_assigned` says whether a variable counts as a constant, whatever its value."""
        self._is_never_assigned = is_never_assigned
        self._outline = outline
        self._source = source
        self._by_own_name: dict[str, list[LazySymbol]] = {}
        for symbol in filter(None, map(outline.lazy, outline.names())):
            if symbol.kind in _CONSTANT_KINDS and any(each.expression for each in symbol.written):
                self._by_own_name.setdefault(symbol.name.rpartition(".")[2], []).append(symbol)

    def may_be_one(self, word: str) -> bool:
        return word in self._by_own_name

    def meant_by(self, word: str, qualifier: str, user: str, line: int) -> list[LazySymbol]:
        """What a word means on a line, in the symbol named `user`."""
        known = [each for each in self._by_own_name[word] if self._is_constant(each)]
        members = [each for each in known if each.parent]
        around = [each for each in members if self._is_around(each.parent or "", user, line)]
        if qualifier in _OWN:
            return around or members[: len(members) == 1]  # It may be inherited.
        if qualifier:
            return [m for m in members if (m.parent or "").rpartition(".")[2] == qualifier]
        found = around + [each for each in known if not each.parent]
        return found or [each for each in members if each.kind == "member"]  # as C's enums are

    def narrowed(self, constant: LazySymbol, end: int) -> LazySymbol | None:
        """For `LIMITS.size`, just that member, where it is a symbol. None if it is a function."""
        while access := re.compile(rb"\??\.(\w+)").match(self._source.text, end):
            member = self._outline.lazy(f"{constant.name}.{access[1].decode()}")
            if member is None:
                break
            constant, end = member, access.end()
        return constant if constant.kind in _CONSTANT_KINDS else None

    def _is_around(self, owner: str, user: str, line: int) -> bool:
        symbol = self._outline.lazy(owner)
        inside = symbol is not None and any(first <= line <= last for first, last in symbol.spans)
        return inside or user.startswith(f"{owner}.")

    def _is_constant(self, symbol: LazySymbol) -> bool:
        start, end = next(each.expression for each in symbol.written if each.expression)
        text = self._source.text
        if _IMPORT.match(text, start) or re.search(r"(?i)(?:^|[._])log(?:ger)?$", symbol.name):
            return False
        head = text[self._source.line_starts[symbol.spans[0][0] - 1] : start][-200:]
        own = symbol.name.rpartition(".")[2]
        is_named_so = own.isupper() or _CONSTANT.search(head)
        if is_named_so or symbol.kind in ("constant", "macro", "member"):
            return True
        # Any other variable is one if it is set once, and not to an object that may have state.
        is_fixed = symbol.kind == "variable" or _IMMUTABLE.search(head) is not None
        is_set_once = is_fixed and len(symbol.written) == 1
        return is_set_once and (not _CALL.search(text, start, end) or self._is_never_assigned(own))


# The names that a piece of code calls, as they are written.


_NAME = r"[$@#]*[^\W\d][\w$-]*[?!]?"
_QUALIFIED = lazy_pattern(rf"\\?{_NAME}(?:(?:[?&]?\.|::|\??->|\\){_NAME})*")
_LAST_NAME = lazy_pattern(rf"{_NAME}$")
_TYPE_ARGUMENTS = lazy_pattern(r"(?:::)?<[^()]*>$")
_ARGUMENTS = ARGUMENT_LISTS | word_set(
    "token_tree annotated_lambda block do_block initializer_expression "
    "call_suffix function_arguments"
)
_MAX_LENGTH = 300


def _called_names(roots: Iterable[Node], bare_calls: Container[str]) -> Iterator[str]:
    """`bare_calls` are names that are calls even without parentheses, as in Ruby."""
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if (node.type in CALLS and (name := _callee(node))) or (
            node.type == "argument_part" and (name := _before_arguments(node))
        ):
            yield name
        elif node.type == "identifier" and (name := text(node).decode()) in bare_calls:
            is_own = node.parent is not None and node.parent.child_by_field_name("name") == node
            yield from () if is_own else [name]
        pending += node.named_children[::-1]


def _before_arguments(arguments: Node) -> str:
    """Dart's grammar has no node for a call, only a name and then its selectors."""
    before = arguments.parent and arguments.parent.prev_sibling
    written = text(before).decode()
    if before and before.type == "selector":
        owner = before.prev_sibling
        is_name = owner is not None and owner.type in ("identifier", "this")
        written = text(owner).decode() * is_name + written
    found = _QUALIFIED.fullmatch(written) or _LAST_NAME.search(written[-_MAX_LENGTH:])
    return found[0] if found else ""


def _callee(call: Node) -> str:
    """`self.send` for `self.send(x)`, and only the last name after a call: `b` for `a().b()`."""
    if call.type == "command" or call.type.startswith("jsx_"):
        name = text(call.child_by_field_name("name")).decode()
        return name if _QUALIFIED.fullmatch(name) and (call.type == "command" or name < "a") else ""
    arguments = call.child_by_field_name("arguments")
    parts = [each for each in call.children if each.type not in ("new", "!", "comment", "(", ")")]
    end = next(
        (i for i, each in enumerate(parts) if each == arguments or each.type in _ARGUMENTS), None
    )
    if not (parts := parts[:end]):
        return ""
    is_short = parts[-1].end_byte - parts[0].start_byte < _MAX_LENGTH
    last = parts[-1].descendant_for_byte_range(parts[-1].end_byte - 1, parts[-1].end_byte)
    written = b"".join(map(text, parts)) if is_short else text(last)
    name = _TYPE_ARGUMENTS.sub("", "".join(written.decode(errors="replace").split()))
    found = _QUALIFIED.fullmatch(name) or _LAST_NAME.search(name)
    return found[0] if found else ""
