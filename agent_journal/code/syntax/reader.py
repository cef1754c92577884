"""From a source and a language's table to an outline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from agent_journal.code.source import Source
from agent_journal.code.symbols import Entry, Outline
from agent_journal.code.syntax.canonical import GAP, HOLE, NAME, Parts, fingerprint, render
from agent_journal.code.syntax.definitions import CALLABLE, Definition, find
from agent_journal.code.syntax.parsing import grammar_tag, parse, parse_only
from agent_journal.code.syntax.repair import Hole, Stretch, find_holes, without
from agent_journal.code.syntax.table import Claim, Table

_MAX_HOLES_SEARCHED = 200


def reader(table: Table) -> Callable[[Source], Outline]:
    """The `read` function of a language."""
    return lambda source: Reading(table, source).outline()


class Reading:
    """One source, parsed."""

    def __init__(self, table: Table, source: Source) -> None:
        self.table = table
        self.source = source
        self.unparsed: list[Stretch] = []
        self._rendered: dict[int, bytes] = {}
        self._tag = grammar_tag(table.grammar, table.revision)

    def outline(self) -> Outline:
        """Its symbols: all definitions of one name make one."""
        by_name: dict[str, list[Definition]] = {}
        for definition in self.definitions():
            by_name.setdefault(".".join(definition.path), []).append(definition)
        entries = [self._entry(name, _strongest(found)) for name, found in by_name.items()]
        return Outline(entries, self._in_doubt)

    def definitions(self) -> list[Definition]:
        """Every definition in source order. Notes in `unparsed` where some may be hidden."""
        table, source = self.table, self.source
        root = parse(table.grammar, source.text)
        if not root.has_error:
            return find(root, table)
        holes = find_holes(source, table.lexer, self._sound)
        root = parse_only(table.grammar, source, without(holes, len(source.text)))
        found = find(root, table)
        self.unparsed = [(hole.start, hole.end) for hole in holes]
        if root.has_error:
            self.unparsed += [(n.start_byte, n.end_byte) for n in root.children if n.has_error]
        mark_broken(found, holes)
        for hole in holes[:_MAX_HOLES_SEARCHED]:
            found += self._salvage(hole)
        return sorted(found, key=lambda definition: definition.start)

    def parts(self, definition: Definition) -> Parts:
        """The canonical text of a definition."""
        found = definition.found
        if definition.broken:
            tokens = self.table.lexer.tokens(self.source.text, definition.start, definition.end)
            return Parts(b"", body=GAP.join(tokens))
        self._render_contents(definition)
        holes = {node.id: HOLE for node in (found.body, found.value) if node}
        if found.name:
            holes[found.name.id] = NAME
        signature = render([*definition.lead, *found.shared, found.node], self.table, holes)
        body, value = (self._rendered[n.id] if n else None for n in (found.body, found.value))
        if found.implied:
            value = (value or b"") + GAP + render(found.implied, self.table, {})
        return Parts(signature, body, value)

    def _render_contents(self, definition: Definition) -> None:
        """Render members first, so that each is walked once however many classes hold it."""
        for node in (definition.found.body, definition.found.value):
            if node and node.id not in self._rendered:
                for inner in definition.inner:
                    self._render_contents(inner)
                self._rendered[node.id] = render([node], self.table, self._rendered)

    def _sound(self, stretches: Sequence[Stretch]) -> bool:
        text = b"".join(self.source.text[start:end] for start, end in stretches)
        return not parse(self.table.grammar, self.table.preamble + text).has_error

    def _salvage(self, hole: Hole) -> Iterator[Definition]:
        """What the parser's own recovery makes of a hole, where it can harm nothing else."""
        stretches = [*hole.before, (hole.start, hole.end), *hole.after]
        root = parse_only(self.table.grammar, self.source, [s for s in stretches if s[0] < s[1]])
        outer_end = 0
        for definition in find(root, self.table):
            if hole.start <= definition.start < hole.end:
                # Recovery may cut a definition short, so the outermost ones answer for the hole.
                if definition.start >= outer_end:
                    outer_end = definition.end
                    definition.start, definition.end = hole.start, hole.end
                definition.broken = True
                yield definition

    def _entry(self, name: str, overloads: list[Definition]) -> Entry:
        first = overloads[0]
        return Entry(
            name,
            first.kind,
            ".".join(first.path[:-1]) or None,
            tuple(self.source.span(each.start, each.end) for each in overloads),
            partial(self._fingerprint, overloads),
            broken=any(each.broken for each in overloads),
            aliases=(f"{first.namespace}.{name}",) if first.namespace else (),
        )

    def _fingerprint(self, overloads: list[Definition]) -> str:
        return fingerprint(self._tag, overloads[0].path[-1], [*map(self.parts, overloads)])

    def _in_doubt(self, name: str) -> bool:
        text, lexer = self.source.text, self.table.lexer
        own = name.rpartition(".")[2].encode(errors="replace")
        wanted = set(lexer.tokens(own, 0, len(own)))
        for start, end in self.unparsed:
            tokens = lexer.tokens(text, start, end)
            if wanted <= {token.strip(b"\"'`").lstrip(b"$") for token in tokens}.union(tokens):
                return True
        return False


def mark_broken(definitions: Sequence[Definition], holes: Sequence[Hole]) -> None:
    """Mark the definitions that enclose a hole, and stretch them over it."""
    for hole in holes:
        for definition in definitions:
            around = definition.start < hole.start < definition.end
            # Without closing brackets, a definition seems to end before a hole that ends it.
            opens = any(start <= definition.start < end for start, end in hole.before)
            if around or (opens and definition.end > hole.before[-1][0]):
                definition.broken = True
                definition.end = max(definition.end, hole.end)


def _strongest(definitions: list[Definition]) -> list[Definition]:
    """The definitions of one name, less those that yield to the others."""
    if len(definitions) == 1:
        return definitions
    declared = any(d.kind in CALLABLE or d.kind == "class" for d in definitions)
    limit = Claim.DECLARES if declared else Claim.INITIALISES
    return [d for d in definitions if d.found.claim <= limit] or definitions
