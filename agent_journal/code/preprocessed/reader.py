"""From a C or C++ source to an outline."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from agent_journal.code.preprocessed.declarations import Declaration, Splitter, is_macro, is_word
from agent_journal.code.preprocessed.naming import Name, declared, record_name
from agent_journal.code.preprocessed.prototypes import without_repeats
from agent_journal.code.preprocessed.spelling import canonical, takes_arguments
from agent_journal.code.preprocessed.tokens import Token, inside, is_directive, tokenize
from agent_journal.code.source import Source
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.assembly import Unit, assemble
from agent_journal.code.syntax.canonical import GAP, HOLE, Parts, render
from agent_journal.code.syntax.repair import Stretch
from agent_journal.code.syntax.rules import numbered
from agent_journal.code.syntax.table import CALLABLE, Claim, Table

Path = tuple[str, ...]
_MAX_NESTING = 32


def reader(table: Table) -> Callable[[Source], Outline]:
    """The `read` function of C or C++."""
    return lambda source: _Reading(table, source).outline()


class _Reading:
    def __init__(self, table: Table, source: Source) -> None:
        self._table, self._source = table, source
        self._tokens = tokenize(source.text)
        self._code = self._tokens.code
        self._starts = [token.start for token in self._tokens.everything]
        self._faults = sorted([*self._tokens.unclosed, *self._tokens.stray])
        self._splitter = Splitter(self._tokens)
        self._declared = cache(partial(declared, table=table))
        self._unparsed: list[Stretch] = []

    def outline(self) -> Outline:
        units = [*self._macros(), *self._scope(0, len(self._code), (), 0)]
        return assemble(without_repeats(units), self._unparsed, self._table, self._source)

    def _macros(self) -> Iterator[Unit]:
        for directive in filter(is_directive, self._tokens.everything):
            words = inside(directive)
            if len(words) > 2 and words[1].text == b"define" and is_word(words[2].text):
                path, parts = (words[2].text.decode(),), partial(_macro_parts, words)
                yield Unit(path, "macro", directive.start, words[-1].end, parts)

    def _scope(
        self, first: int, stop: int, outer: Path, depth: int, record: str = ""
    ) -> Iterator[Unit]:
        access = b"private" if record == "class" else b""
        for found in self._splitter.split(first, stop, access) if depth < _MAX_NESTING else ():
            if found.shape == "namespace" and found.body:
                words = found.outline[::-1]
                words = words[: words.index(b"namespace")] if b"namespace" in words else []
                path = tuple(w.decode() for w in words[::-1] if is_word(w) and w != b"inline")
                yield from self._scope(*self._contents(found), outer + path, depth + 1)
                if path:
                    yield self._unit(found, Name(path, "namespace"), outer)
                continue
            if self._broken(found.first, found.last):
                self._unparsed.append((self._code[found.first].start, self._code[found.last].end))
            names = self._names(found)
            if found.shape == "record":
                yield from self._record(found, names, outer, depth)
                continue
            clauses = self._splitter.apart(found, [name.path[-1].encode() for name in names])
            for name, clause in zip(names, clauses, strict=True):
                if record:
                    kind = {"function": "method", "variable": "field"}.get(name.kind, name.kind)
                    name = Name(name.path, kind)
                if name.kind in ("function", "method") and len(full := outer + name.path) > 1:
                    name = name._replace(kind="constructor") if full[-1] == full[-2] else name
                yield self._unit(clause, name, outer)

    def _names(self, found: Declaration) -> list[Name]:
        outline = found.outline
        if found.shape == "function" and found.arguments and outline[1:] == [b"(", b")"]:
            first, last = found.arguments
            return [_macro_function(outline[0], [t.text for t in self._code[first + 1 : last]])]
        if not outline or (outline[0] in (b"using", b"concept") and not found.value):
            return []
        if (
            outline[1:2] in ([], [b"("])
            and is_macro(outline[0])
            and all(w.isupper() for w in outline if is_word(w))
        ):
            return []  # only macros are invoked here
        return self._declared((*outline, b"{}") if found.shape == "function" else tuple(outline))

    def _record(
        self, found: Declaration, names: list[Name], outer: Path, depth: int
    ) -> Iterator[Unit]:
        keyword, tag = record_name(found.record)
        if tag:
            yield self._unit(found, Name(tag, keyword), outer)
        others = [name for name in names if name.path != tag]
        yield from (self._unit(found, name, outer) for name in others)
        path = outer + (tag or (others[0].path if others else ()))
        if keyword == "enum":
            members = self._enumerators(found, path)
        else:
            members = self._scope(*self._contents(found), path, depth + 1, keyword)
        for member in members:
            own = member.path[len(path) :]
            yield member._replace(aliases=tuple(".".join(outer + n.path + own) for n in others))

    def _enumerators(self, enum: Declaration, path: Path) -> Iterator[Unit]:
        items = list(self._splitter.items(*self._contents(enum)))
        values = [self._splitter.initialiser(*item) for item in items]
        written = (canonical(self._code[v[0] : v[1] + 1]) if v else None for v in values)
        for (first, last), value, number in zip(items, values, numbered(written), strict=True):
            texts = [token.text for token in self._code[first : last + 1]]
            if is_word(texts[0]) and texts[1:2] != [b"("]:
                implied = render(number, self._table, {})
                member = Declaration(first, last, value=value, implied=implied)
                yield self._unit(member, Name((texts[0].decode(),), "member"), path)

    def _contents(self, found: Declaration) -> tuple[int, int]:
        first, last = found.body or (0, 0)
        return first + 1, last + (first in self._tokens.unclosed)

    def _unit(self, found: Declaration, name: Name, outer: Path) -> Unit:
        broken = self._broken(found.first, found.last)
        return Unit(
            outer + name.path,
            name.kind,
            self._code[found.first].start,
            self._code[found.last].end,
            partial(self._parts, found),
            broken,
            Claim.DECLARES if found.value else name.claim,
            prototype=name.kind in CALLABLE and not (found.body or found.value or broken),
        )

    def _broken(self, first: int, last: int) -> bool:
        return bisect_left(self._faults, first) != bisect_left(self._faults, last + 1)

    def _parts(self, found: Declaration) -> Parts:
        parts = self._written(found)
        signature = [found.access, parts.signature]
        if found.specifiers:
            first, last = found.specifiers
            signature = [found.access, canonical(self._code[first : last + 1]), parts.signature]
            signature = [*(text.rstrip(GAP) for text in signature), b";"]
        value = found.implied or parts.value
        return parts._replace(signature=GAP.join(filter(None, signature)), value=value)

    def _written(self, found: Declaration) -> Parts:
        inner = found.body or found.value
        if inner is None or inner[0] > inner[1]:
            return Parts(self._between(self._code[found.first].start, self._code[found.last].end))
        start, end = self._code[inner[0]].start, self._code[inner[1]].end
        before = self._between(self._code[found.first].start, start)
        signature = GAP.join([before, HOLE, self._between(end, self._code[found.last].end)])
        contents = self._between(start, end)
        return Parts(signature, body=contents) if found.body else Parts(signature, value=contents)

    def _between(self, start: int, end: int) -> bytes:
        """The canonical text of a range, with its directives and every branch of them."""
        first, stop = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return canonical(self._tokens.everything[first:stop])


def _macro_function(macro: bytes, arguments: list[bytes]) -> Name:
    """`TEST(Suite, Case) {` is known by its arguments, and `EXPORT(int f(void)) {` as `f`."""
    words = [macro, *arguments]
    if b"(" in arguments[1:]:
        words = [arguments[arguments.index(b"(", 1) - 1]]
    return Name(
        tuple(word.decode() for word in words if is_word(word)) or (macro.decode(),), "function"
    )


def _macro_parts(words: Sequence[Token]) -> Parts:
    if not takes_arguments(words):
        return Parts(b"#define", value=canonical(words[3:], macro=True))
    body = next((index + 1 for index, word in enumerate(words) if word.text == b")"), len(words))
    return Parts(canonical(words[3:body], macro=True), body=canonical(words[body:], macro=True))
