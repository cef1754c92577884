"""From a source and a language's table to an outline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tree_sitter import Node

from agent_journal.code.source import Source
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.assembly import Unit, assemble
from agent_journal.code.syntax.canonical import GAP, HOLE, NAME, Parts, render
from agent_journal.code.syntax.definitions import VARIABLE, Definition, find
from agent_journal.code.syntax.parsing import faulty, parse, parse_only
from agent_journal.code.syntax.repair import Hole, Stretch, blanked, find_holes, without
from agent_journal.code.syntax.table import Table

_MAX_HOLES_SEARCHED = 200


def reader(table: Table) -> Callable[[Source], Outline]:
    """The `read` function of a language."""
    return lambda source: _Reading(table, source).outline()


class _Reading:
    def __init__(self, table: Table, source: Source) -> None:
        self._table = table
        self._source = source
        self._asides = {aside.end: aside for aside in table.set_aside(source.text)}
        self._text = table.prepare(source.text)
        if self._asides:
            self._text = blanked(self._text, (aside[:2] for aside in self._asides.values()))
        self._disguise: bytes | None = None
        self._rendered: dict[int, bytes] = {}

    def outline(self) -> Outline:
        if self._source.binary or not self._table.parsable(self._source.text):
            return Outline([], in_doubt=lambda name: True)
        root = parse(self._table.grammar, self._text)
        if faulty(root) and (disguise := self._table.disguise(self._text, root)) != self._text:
            self._disguise = disguise
            root = parse(self._table.grammar, self._text, disguise)
        found, unparsed = self._recover() if faulty(root) else (self._find(root), [])
        if self._table.second_reading:
            text, skipped = self._table.second_reading(blanked(self._source.text, unparsed))
            if skipped:
                more = find(parse(self._table.grammar, text), self._table, text)
                found += (d for d in more if not d.broken and _within(d.start, skipped))
                unparsed += skipped
        return assemble(map(self._unit, found), unparsed, self._table, self._source)

    def _find(self, root: Node) -> list[Definition]:
        return find(root, self._table, self._text)

    def _parse_only(self, stretches: Sequence[Stretch]) -> Node:
        return parse_only(self._table.grammar, self._text, self._source, stretches, self._disguise)

    def _recover(self) -> tuple[list[Definition], list[Stretch]]:
        """The definitions of a text with errors, and the stretches that may hide more."""
        table, source = self._table, self._source
        holes = find_holes(self._disguise or self._text, table.lexer, self._sound)
        root = self._parse_only(without(holes, len(source.text)))
        unparsed = [(hole.start, hole.end) for hole in holes]
        found = find(root, table, blanked(self._text, unparsed))
        unparsed += [node.byte_range for node in root.children if faulty(node)]
        if root.is_error:
            unparsed.append(root.byte_range)
        for hole in holes:
            for definition in found:
                if self._encloses(definition, hole):
                    definition.broken, definition.end = True, max(definition.end, hole.end)
        for hole in holes[:_MAX_HOLES_SEARCHED]:
            found += self._salvage(hole)
        return found, unparsed

    def _encloses(self, definition: Definition, hole: Hole) -> bool:
        if definition.start < hole.start < definition.end:
            return True
        if not _within(definition.start, hole.before) or definition.end <= hole.before[-1][0]:
            return False
        # Without closing brackets, a definition seems to stop before a hole at its end.
        return not self._table.lexer.tokens(self._source.text, definition.end, hole.before[-1][1])

    def _sound(self, stretches: Sequence[Stretch]) -> bool:
        text = b"".join((self._disguise or self._text)[start:end] for start, end in stretches)
        if stretches and stretches[0][0] > 0 and not text.lstrip().startswith(b"<"):
            text = self._table.preamble + text
        return not faulty(parse(self._table.grammar, text))

    def _salvage(self, hole: Hole) -> Iterator[Definition]:
        """What the parser's own recovery makes of a hole, where it can harm nothing else."""
        stretches = [*hole.before, (hole.start, hole.end), *hole.after]
        if self._table.preamble and stretches[0][0] > 0:
            stretches.insert(0, (0, self._source.line_starts[1]))
        root = self._parse_only([s for s in stretches if s[0] < s[1]])
        for definition in self._find(root):
            if hole.start <= definition.start < hole.end:
                # Recovery may cut a definition short, so each answers for the rest of the hole.
                definition.end, definition.broken = hole.end, True
                yield definition

    def _unit(self, definition: Definition) -> Unit:
        path, namespace = definition.path, definition.namespace
        aside = self._asides.get(definition.start)
        return Unit(
            path,
            definition.kind,
            aside.start if aside else definition.start,
            definition.end,
            partial(self._parts, definition),
            definition.broken,
            definition.found.claim,
            (".".join([namespace, *path]),) if namespace else (),
            definition.found.rank,
        )

    def _parts(self, definition: Definition) -> Parts:
        found, table = definition.found, self._table
        aside = self._asides.get(definition.start)
        if definition.broken:
            start = aside.start if aside else definition.start
            raw = GAP.join(table.lexer.tokens(self._source.text, start, definition.end))
            return Parts(b"", value=raw) if definition.kind in VARIABLE else Parts(b"", body=raw)
        self._render_contents(definition)
        holes = {node.id: HOLE for node in (found.body, found.value) if node}
        if found.name:
            holes[found.name.id] = NAME
        lead = aside.items if aside else definition.lead
        signature = render([*lead, *found.shared, found.alone or found.node], table, holes)
        body, value = (self._rendered[n.id] if n else None for n in (found.body, found.value))
        if more := [*found.trailing, *found.implied]:
            value = (value or b"") + GAP + render(more, table, {})
        return Parts(signature, body, value, found.receiver)

    def _render_contents(self, definition: Definition) -> None:
        """Render members first, so that each is walked once however many classes hold it."""
        for node in (definition.found.body, definition.found.value):
            if node and node.id not in self._rendered:
                for inner in definition.inner:
                    self._render_contents(inner)
                self._rendered[node.id] = render([node], self._table, self._rendered)


def _within(offset: int, stretches: Sequence[Stretch]) -> bool:
    return any(start <= offset < end for start, end in stretches)
