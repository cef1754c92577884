"""From a source and a language's table to an outline."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import NamedTuple

from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Interior, LazySymbol, Outline, Written
from agent_journal.code.syntax.canonical import (
    OWN_NAME,
    PLACEHOLDER,
    SEPARATOR,
    CanonicalParts,
    NameUse,
    Renderer,
    as_written,
    fingerprint,
    name_use,
    render,
)
from agent_journal.code.syntax.definitions import VARIABLE_KINDS, Definition, find, parameters
from agent_journal.code.syntax.lexer import Lexer, respelled
from agent_journal.code.syntax.repair import (
    Closers,
    UnparsedBlock,
    blanked,
    find_unparsed_blocks,
    is_within,
    named_by_keyword,
    ranges_between,
    ranges_outside,
)
from agent_journal.code.syntax.rewrites import Rewrite
from agent_journal.code.syntax.table import (
    CALLABLE_KINDS,
    DefinitionNodes,
    LanguageTable,
    Parameter,
    Precedence,
    Region,
)
from agent_journal.code.syntax.tree import Node, has_syntax_error, parse, parse_only
from agent_journal.model.lazy_pattern import lazy_pattern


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


class Reader(ABC):
    """Reads one file. A subclass finds the definitions; all of one name then make one symbol."""

    def __init__(self, table: LanguageTable, source: SourceText) -> None:
        self._table, self._source = table, source
        self._unparsed: list[ByteRange] = []  # where an error may be hiding more definitions
        self._by_name: dict[str, list[Occurrence]] = {}
        self._suggested: set[str] = set()
        self._renderer = Renderer(source.text, table)

    @abstractmethod
    def outline(self) -> Outline: ...

    @abstractmethod
    def region(self, occurrences: Sequence[Occurrence] | None) -> Region:
        """The trees of one symbol; those of the whole file for None."""

    @abstractmethod
    def canonical(self, nodes: Sequence[Node]) -> bytes: ...

    def _assemble(self, occurrences: Iterable[Occurrence]) -> Outline:
        for each in sorted(occurrences, key=lambda each: each.start):
            if each.precedence is Precedence.SUGGESTS:
                self._suggested.add(each.path[-1])
            else:
                self._by_name.setdefault(".".join(each.path), []).append(each)
        symbols = filter(None, starmap(self._symbol, self._by_name.items()))
        return Outline(
            symbols,
            self._in_doubt,
            self._table.respell,
            unlisted=lambda name: self._symbol(name, self._parameters_named(name)),
            interior=self._interior,
            has_unparsed_text=bool(self._unparsed),
            reader=self,
        )

    def _symbol(self, name: str, occurrences: list[Occurrence]) -> LazySymbol | None:
        if not (overloads := _by_precedence(occurrences)):
            return None
        first = overloads[0]
        return LazySymbol(
            name,
            _kind(overloads, self._table),
            ".".join(first.path[:-1]) or None,
            tuple(self._source.span(each.start, each.end) for each in overloads),
            partial(self._fingerprint, overloads),
            broken=any(each.broken for each in overloads),
            aliases=first.aliases,
            written=tuple(Written(each.value) for each in occurrences),
        )

    def _fingerprint(self, overloads: list[Occurrence]) -> str:
        table, first = self._table, overloads[0]
        keyed = [(each.sort_key, each.parts()) for each in overloads]
        if not table.overloads_ordered:
            # Definitions with one signature keep their order: they are the branches of an `#if`.
            keyed.sort(key=lambda pair: (pair[0], pair[1].signature))
        parts = [each for _, each in keyed]
        return fingerprint(table.tag, first.path[-1], parts, self._name_use(first))

    def _name_use(self, symbol: Occurrence) -> NameUse | None:
        return name_use(symbol.path, symbol.kind, self._table)

    def _parameters_named(self, name: str) -> list[Occurrence]:
        function, _, own = name.rpartition(".")
        overloads = _by_precedence(self._by_name.get(function, []))
        return [p for each in overloads for p in each.parameters() if p.path[-1] == own]

    def _in_doubt(self, name: str) -> bool:
        if name.rpartition(".")[2] in self._suggested:
            return True
        # An unclosed definition may have swallowed it, and so lengthened its name.
        swallowed = bool(self._unparsed) and any(
            ".".join(path[:at] + path[at + 1 :]) == name
            for path in (found[0].path for found in self._by_name.values())
            for at in range(len(path) - 1)
        )
        return swallowed or _mentioned(self._unparsed, self._table.lexer, self._source.text, name)

    def _interior(self, outline: Outline) -> Interior:
        from agent_journal.code.syntax.excerpts import CodeInterior
        from agent_journal.code.syntax.pieces import FileCode

        code = FileCode(self._table, self._source, self._region_of)
        return CodeInterior(code, outline, self.canonical, self._rewriting)

    def _region_of(self, name: str) -> Region:
        found = _by_precedence(self._by_name.get(name, [])) or self._parameters_named(name)
        return self.region(found if name else None)

    @contextmanager
    def _rewriting(self, rewrites: Mapping[str, Rewrite]) -> Iterator[None]:
        """For a while, all canonical text is made by other rewrites."""
        usual = self._renderer
        self._renderer = usual.under(replace(self._table, rewrites=rewrites, other_rewrites=None))
        try:
            yield
        finally:
            self._renderer = usual


def _by_precedence(occurrences: list[Occurrence]) -> list[Occurrence]:
    """The definitions of one name, less those of a lower precedence."""
    if all(each.precedence is Precedence.AMENDS for each in occurrences):
        return []
    if len(occurrences) == 1:
        return occurrences
    declaring = [each for each in occurrences if each.precedence is Precedence.DECLARES]
    if any(each.kind in CALLABLE_KINDS or each.kind == "class" for each in declaring):
        return declaring
    others = [each for each in occurrences if each.precedence is not Precedence.MENTIONS]
    return others or occurrences


def _kind(overloads: list[Occurrence], table: LanguageTable) -> str:
    """The kind of the first definition, unless all are what a deleted function leaves behind."""
    if all(each.prototype for each in overloads):
        return "prototype"
    is_field = all(each.kind == "field" for each in overloads)
    is_declared = any(each.precedence is Precedence.DECLARES for each in overloads)
    if is_field and (table.fields_differ_from_methods or not is_declared):
        return "attribute"
    return overloads[0].kind


def _mentioned(ranges: Sequence[ByteRange], lexer: Lexer, text: bytes, name: str) -> bool:
    own = name.rpartition(".")[2].encode(errors="replace")
    wanted = set(lexer.tokens(own, 0, len(own)))
    for start, end in ranges:
        tokens = lexer.tokens(text, start, end)
        if wanted <= {token.strip(b"\"'`").lstrip(b"$") for token in tokens}.union(tokens):
            return True
    return False


# Reading a file that its grammar parses as a whole, as in most languages.


MAX_BLOCKS_SEARCHED = 200
_OPENS_TEXT = lazy_pattern(rb"<<|<[A-Za-z>]|%[a-zA-Z]?[(\[{<]|\"\"\"|'''|/\*|=begin")


class TreeReader(Reader):
    """Parses the file, recovers what it can around syntax errors, and renders each definition."""

    def __init__(self, table: LanguageTable, source: SourceText) -> None:
        super().__init__(table, source)
        self._prefixes = {prefix.end: prefix for prefix in table.detached_prefixes(source.text)}
        self._text = table.prepare(source.text)
        if self._prefixes:
            self._text = blanked(self._text, (prefix[:2] for prefix in self._prefixes.values()))
        self._shown = self._text  # what the grammar sees, once it needs a workaround
        self._root: Node
        self._hidden: list[ByteRange] = []  # where the grammar sees blanks in place of code

    def outline(self) -> Outline:
        if self._source.binary or not self._table.parsable(self._source.text):
            return Outline([], in_doubt=lambda name: True)
        root = self._root = self._parse()
        found, unparsed = self._recover() if has_syntax_error(root) else (self._find(root), [])
        if self._table.skipped_branches:
            text, skipped = self._table.skipped_branches(blanked(self._source.text, unparsed))
            if skipped:
                more = find(parse(self._table.grammar, text), self._table, text)
                found += (d for d in more if not d.broken and is_within(d.start, skipped))
                unparsed += skipped
        self._unparsed = unparsed
        for extent in self._hidden:
            if not is_within(extent[0], unparsed):
                self._renderer.add_tokens(self._root, extent)
        return self._assemble(map(self._occurrence, found))

    def region(self, occurrences: Sequence[Occurrence] | None) -> Region:
        unseen = [*self._unparsed, *((each.start, each.end) for each in self._prefixes.values())]
        if occurrences is None:
            return Region(
                [self._root], [(0, len(self._source.text))], (), unseen, respelled=self._hidden
            )
        ranges = [(each.start, each.end) for each in occurrences]
        overlaps = [(max(a, c), min(b, d)) for a, b in ranges for c, d in unseen]
        return Region(
            [node for each in occurrences for node in each.nodes],
            ranges,
            [each.name_range for each in occurrences if each.name_range],
            [(start, end) for start, end in overlaps if start < end],
            respelled=self._hidden,
        )

    def canonical(self, nodes: Sequence[Node]) -> bytes:
        # Each by itself, so that no rule takes a header's last comma or bracket for a trailing one.
        texts = (self._renderer.render([node], {}, [node.byte_range]) for node in nodes)
        return SEPARATOR.join(filter(None, texts))

    def _parse(self) -> Node:
        """The file's tree, with whatever help its grammar needs."""
        table, text = self._table, self._text
        seen, hidden = respelled(text, table.respellings, table.lexer)
        root = parse(table.grammar, text, seen)
        needs_help = table.always_works_around or has_syntax_error(root)
        if needs_help and (other := table.grammar_workaround(seen, root)) != seen:
            root = parse(table.grammar, text, seen := other)
        # A pattern may have matched code that needed no help.
        may_be_spoiled = seen != text and table.respellings and has_syntax_error(root)
        if may_be_spoiled and not has_syntax_error(plain := parse(table.grammar, text)):
            return plain
        self._shown, self._hidden = seen, hidden
        return root

    def _find(self, root: Node) -> list[Definition]:
        return find(root, self._table, self._text)

    def _parse_only(self, ranges: Sequence[ByteRange]) -> Node:
        return parse_only(self._table.grammar, self._text, self._source, ranges, self._shown)

    # Around syntax errors.

    def _recover(self) -> tuple[list[Definition], list[ByteRange]]:
        """The definitions of a text with errors, and the ranges that may hide more."""
        table, source = self._table, self._source
        blocks = find_unparsed_blocks(self._shown, table.lexer, self._parses)
        root = self._root = self._parse_only(ranges_between(blocks, len(source.text)))
        unparsed = [(block.start, block.end) for block in blocks]
        found = find(root, table, blanked(self._text, unparsed))
        unparsed += [node.byte_range for node in root.children if has_syntax_error(node)]
        if root.is_error:
            unparsed.append(root.byte_range)
        for block in blocks:
            for definition in found:
                if self._encloses(definition, block):
                    is_whole = not definition.broken or definition.has_whole_tree
                    definition.has_whole_tree = is_whole and not self._may_open_text(block)
                    definition.broken, definition.end = True, max(definition.end, block.end)
        return found, unparsed + self._recover_blocks(blocks, found)

    def _recover_blocks(
        self, blocks: Sequence[UnparsedBlock], found: list[Definition]
    ) -> list[ByteRange]:
        """Add what the blocks define to `found`. Returns more ranges that count as unparsed."""
        for block in blocks:
            written = self._source.text[block.start : self._end_of_code(block)]
            self._renderer.add_lines(block.start, as_written(written))
        parsed = found[:]
        for block in blocks[:MAX_BLOCKS_SEARCHED]:
            found += self._completed(block, list(self._recovered_definitions(block)), parsed)
        return self._extend(found)

    def _extend(self, found: Sequence[Definition]) -> list[ByteRange]:
        """Let broken definitions reach their closing lines. Returns what that adds to them."""
        closers, added = Closers(self._source.text, self._table.lexer), []
        for each in (each for each in found if each.broken):
            if (end := closers.end_of(each.start, each.end)) > each.end:
                added.append((each.end, end))
                each.end, each.has_whole_tree = end, False
        return added

    def _may_open_text(self, block: UnparsedBlock) -> bool:
        """Whether the lines after a block may be the rest of a string, and only look like code."""
        tokens = self._table.lexer.scan(self._source.text, block.start, block.end)
        has_odd_quote = any(token[0] in b"\"'`" for token in tokens)
        return has_odd_quote or bool(_OPENS_TEXT.search(self._source.text, block.start, block.end))

    def _end_of_code(self, block: UnparsedBlock) -> int:
        """The end of a block's last line of code. The comments after it belong to what follows."""
        text = self._source.text
        tokens = self._table.lexer.scan(text, block.start, block.end)
        ends = [token.end() for token in tokens if token.lastgroup != "comment"]
        return text.index(b"\n", ends[-1] - 1) if ends else block.end

    def _completed(
        self, block: UnparsedBlock, recovered: list[Definition], parsed: list[Definition]
    ) -> list[Definition]:
        """The definitions in a block, with what the parser's recovery left out at their start."""
        source, end = self._source, self._end_of_code(block)
        owners = [each for each in parsed if self._encloses(each, block)]
        is_placed = not block.before or (owners and owners[-1].start >= block.before[-2][0])
        if is_placed and (named := named_by_keyword(source.text, block, self._table.lexer)):
            name, kind, offset = named
            if not any(each.start <= offset and each.path[-1] == name for each in recovered):
                path = (*(owners[-1].path if owners else ()), name)
                nodes = DefinitionNodes(kind, self._root, None)
                recovered.insert(0, Definition(path, kind, nodes, (), "", offset, end, True))
        for index, each in enumerate(recovered):
            each.end = max(end, each.start + 1)
            each.start = source.line_start(each.start) if index else block.start
        return recovered

    def _encloses(self, definition: Definition, block: UnparsedBlock) -> bool:
        if definition.start < block.start < definition.end:
            return True
        if not is_within(definition.start, block.before) or definition.end <= block.before[-1][0]:
            return False
        # Without closing brackets, a definition seems to stop before an unparsed block at its end.
        return not self._table.lexer.tokens(self._source.text, definition.end, block.before[-1][1])

    def _parses(self, ranges: Sequence[ByteRange]) -> bool:
        """Whether some lines make sound code by themselves."""
        text = b"".join(self._shown[start:end] for start, end in ranges)
        if ranges and ranges[0][0] > 0 and not text.lstrip().startswith(b"<"):
            text = self._table.preamble + text
        return not has_syntax_error(parse(self._table.grammar, text))

    def _recovered_definitions(self, block: UnparsedBlock) -> Iterator[Definition]:
        """What the parser's error recovery finds in a block, parsed apart from its siblings."""
        ranges = [*block.before, (block.start, block.end), *block.after]
        if self._table.preamble and ranges[0][0] > 0:
            ranges.insert(0, (0, self._source.line_starts[1]))
        root = self._parse_only([s for s in ranges if s[0] < s[1]])
        for definition in self._find(root):
            if block.start <= definition.start < block.end:
                # Recovery may cut a definition short, so each covers the rest of the block.
                definition.end, definition.broken = block.end, True
                yield definition

    # From definitions to their canonical text.

    def _occurrence(self, definition: Definition) -> Occurrence:
        path, namespace, found = definition.path, definition.namespace, definition.found
        prefix = self._prefixes.get(definition.start)
        return Occurrence(
            path,
            definition.kind,
            prefix.start if prefix else definition.start,
            definition.end,
            partial(self._parts, definition),
            definition.broken,
            found.precedence,
            (".".join([namespace, *path]),) if namespace else found.aliases,
            found.sort_key,
            value=found.value.byte_range if found.value else found.value_range,
            parameters=partial(self._parameters, definition),
            nodes=(*definition.leading, found.node, *found.trailing),
            name_range=found.name.byte_range if found.name else None,
        )

    def _parameters(self, definition: Definition) -> Iterator[Occurrence]:
        for parameter in (self._table.parameters or parameters)(definition.found):
            yield Occurrence(
                (*definition.path, parameter.name),
                "parameter",
                parameter.nodes[0].start_byte,
                parameter.nodes[-1].end_byte,
                partial(self._parameter_parts, parameter),
                any(map(has_syntax_error, parameter.nodes)),
                value=parameter.default.byte_range if parameter.default else None,
                nodes=parameter.nodes,
                name_range=parameter.name_node.byte_range,
            )

    def _parameter_parts(self, parameter: Parameter) -> CanonicalParts:
        default, replaced = parameter.default, {parameter.name_node.id: OWN_NAME}
        extent = parameter.nodes[0].start_byte, parameter.nodes[-1].end_byte
        if default is None:
            return CanonicalParts(self._renderer.render(parameter.nodes, replaced, [extent]))
        replaced[default.id] = PLACEHOLDER
        head = ranges_outside(extent, [default.byte_range])
        signature = self._renderer.render(parameter.nodes, replaced, head)
        return CanonicalParts(signature, value=self.canonical([default]))

    def _parts(self, definition: Definition) -> CanonicalParts:
        found = definition.found
        prefix = self._prefixes.get(definition.start)
        start = prefix.start if prefix else definition.start
        if (raw := self._unparsed_text(definition, start)) is not None:
            is_value = definition.kind in VARIABLE_KINDS
            return CanonicalParts(b"", value=raw) if is_value else CanonicalParts(b"", body=raw)
        self._render_contents(definition)
        replaced = {node.id: PLACEHOLDER for node in (found.body, found.value) if node}
        if found.name:
            replaced[found.name.id] = OWN_NAME
        parts = [self._reach(definition, node) for node in (found.body, found.value) if node]
        leading = prefix.items if prefix else definition.leading
        signature = self._renderer.render(
            [*leading, *found.outer_signature, found.own_declaration or found.node],
            replaced,
            ranges_outside((definition.start, definition.end), parts),
        )
        body, value = (
            self._renderer.bodies[n.id] if n else None for n in (found.body, found.value)
        )
        if more := [*found.trailing, *found.implied]:
            value = (value or b"") + SEPARATOR + render(more, self._renderer.table, {})
        return CanonicalParts(signature, body, value, found.receiver)

    def _unparsed_text(self, definition: Definition, start: int) -> bytes | None:
        """The canonical text of a definition whose tree cannot be trusted; None for any other."""
        if not definition.broken or definition.has_whole_tree:
            return None
        return as_written(self._source.text[start : definition.end])

    def _render_contents(self, definition: Definition) -> None:
        """Render members first, so that each is walked once however many classes hold it."""
        for node in (definition.found.body, definition.found.value):
            if node and node.id not in self._renderer.bodies:
                for inner in definition.inner:
                    self._render_contents(inner)
                extents = [self._reach(definition, node)]
                self._renderer.bodies[node.id] = self._renderer.render(
                    [node], self._renderer.bodies, extents
                )

    def _reach(self, definition: Definition, part: Node) -> ByteRange:
        """A body's range, with the unparsed lines at its ends that the tree leaves out of it."""
        if not definition.broken:
            return part.byte_range
        before = part.prev_sibling
        return before.end_byte if before else part.start_byte, definition.end
