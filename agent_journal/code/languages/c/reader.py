"""From a C or C++ source to an outline."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial

from agent_journal.code.languages.c.declarations import (
    Declaration,
    DeclaredName,
    Splitter,
    Token,
    aggregate_name,
    declared_names,
    directive_tokens,
    is_directive,
    is_macro,
    is_word,
    tokenize,
)
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Outline
from agent_journal.code.syntax.canonical import (
    PLACEHOLDER,
    SEPARATOR,
    CanonicalParts,
    as_written,
    render,
)
from agent_journal.code.syntax.reader import Occurrence, Reader
from agent_journal.code.syntax.repair import blanked
from agent_journal.code.syntax.rewrites import implied_enum_values, spell_number, unescape
from agent_journal.code.syntax.table import CALLABLE_KINDS, LanguageTable, Precedence, Region
from agent_journal.code.syntax.tree import Node, parse, parse_only, text

NamePath = tuple[str, ...]
_MAX_NESTING = 32


class CReader(Reader):
    splitter = Splitter

    def __init__(self, table: LanguageTable, source: SourceText) -> None:
        super().__init__(table, source)
        self._tokens = tokenize(source.text)
        self._code = self._tokens.code
        self._starts = [token.start for token in self._tokens.everything]
        self._errors = sorted([*self._tokens.unclosed, *self._tokens.stray])
        self._splitter = self.splitter(self._tokens)
        self._declared_names = cache(partial(declared_names, table=table))

    def outline(self) -> Outline:
        occurrences = [*self._macros(), *self._scope(0, len(self._code), (), 0)]
        return self._assemble(_without_repeats(occurrences))

    def region(self, occurrences: Sequence[Occurrence] | None) -> Region:
        """The grammar only says where statements start and end. Tokens are what is compared."""
        if occurrences is None:
            return Region(
                [parse(self._table.grammar, self._code_text)],
                [(0, len(self._code_text))],
                searched=self._code_text,
            )
        roots, names = [], []
        for each in occurrences:
            root = parse_only(
                self._table.grammar, self._code_text, self._source, [(each.start, each.end)]
            )
            is_one = root.child_count == 1 and root.children[0].end_byte >= each.end - 1
            roots.append(root.children[0] if is_one else root)
            qualified = re.compile(rb"(?:\w+::)*\b%b\b" % re.escape(each.path[-1].encode()))
            if name := qualified.search(self._code_text, each.start, each.end):
                names.append(name.span())
        return Region(
            roots, [(each.start, each.end) for each in occurrences], names, (), self._code_text
        )

    def canonical(self, nodes: Sequence[Node]) -> bytes:
        # A node inside a directive holds no whole token of the file.
        texts = (
            self._between(*node.byte_range)
            or canonical(directive_tokens(Token(text(node), *node.byte_range)), macro=True)
            for node in nodes
        )
        return SEPARATOR.join(filter(None, texts))

    @cached_property
    def _code_text(self) -> bytes:
        """The text without comments, which the grammar does not see inside a macro."""
        source = self._source.text
        tokens = self._table.lexer.scan(source, 0, len(source))
        comments = (t.span() for t in tokens if t.lastgroup == "comment" and t[0] != b"\\\n")
        return blanked(source, comments)

    def _macros(self) -> Iterator[Occurrence]:
        for directive in filter(is_directive, self._tokens.everything):
            words = directive_tokens(directive)
            if len(words) > 2 and words[1].text == b"define" and is_word(words[2].text):
                path, parts = (words[2].text.decode(),), partial(_macro_parts, words)
                plain = len(words) > 3 and not takes_arguments(words)
                value = (words[3].start, words[-1].end) if plain else None
                yield Occurrence(path, "macro", directive.start, words[-1].end, parts, value=value)

    def _scope(
        self, first: int, stop: int, outer: NamePath, depth: int, aggregate: str = ""
    ) -> Iterator[Occurrence]:
        access = b"private" if aggregate == "class" else b""
        for found in self._splitter.split(first, stop, access) if depth < _MAX_NESTING else ():
            if found.kind == "namespace" and found.body:
                words = found.skeleton[::-1]
                words = words[: words.index(b"namespace")] if b"namespace" in words else []
                path = tuple(w.decode() for w in words[::-1] if is_word(w) and w != b"inline")
                yield from self._scope(*self._contents(found), outer + path, depth + 1)
                if path:
                    yield self._occurrence(found, DeclaredName(path, "namespace"), outer)
                continue
            if self._broken(found.first, found.last):
                self._unparsed.append((self._code[found.first].start, self._code[found.last].end))
            names = self._names(found)
            if found.kind == "aggregate":
                yield from self._aggregate(found, names, outer, depth)
                continue
            clauses = self._splitter.split_by_name(
                found, [name.path[-1].encode() for name in names]
            )
            for name, clause in zip(names, clauses, strict=True):
                if aggregate:
                    kind = {"function": "method", "variable": "field"}.get(name.kind, name.kind)
                    name = DeclaredName(name.path, kind)
                if name.kind in ("function", "method") and len(full := outer + name.path) > 1:
                    name = name._replace(kind="constructor") if full[-1] == full[-2] else name
                yield self._occurrence(clause, name, outer)

    def _names(self, found: Declaration) -> list[DeclaredName]:
        skeleton = found.skeleton
        if found.kind == "function" and found.arguments and skeleton[1:] == [b"(", b")"]:
            first, last = found.arguments
            return [_macro_function(skeleton[0], [t.text for t in self._code[first + 1 : last]])]
        if not skeleton or (skeleton[0] in (b"using", b"concept") and not found.value):
            return []
        if (
            skeleton[1:2] in ([], [b"("])
            and is_macro(skeleton[0])
            and all(w.isupper() for w in skeleton if is_word(w))
        ):
            return []  # only macros are invoked here
        return self._declared_names(
            (*skeleton, b"{}") if found.kind == "function" else tuple(skeleton)
        )

    def _aggregate(
        self, found: Declaration, names: list[DeclaredName], outer: NamePath, depth: int
    ) -> Iterator[Occurrence]:
        keyword, tag = aggregate_name(found.aggregate_head)
        if tag:
            yield self._occurrence(found, DeclaredName(tag, keyword), outer)
        others = [name for name in names if name.path != tag]
        yield from (self._occurrence(found, name, outer) for name in others)
        path = outer + (tag or (others[0].path if others else ()))
        if keyword == "enum":
            members = self._enumerators(found, path)
        else:
            members = self._scope(*self._contents(found), path, depth + 1, keyword)
        for member in members:
            own = member.path[len(path) :]
            yield member._replace(aliases=tuple(".".join(outer + n.path + own) for n in others))

    def _enumerators(self, enum: Declaration, path: NamePath) -> Iterator[Occurrence]:
        items = list(self._splitter.items(*self._contents(enum)))
        values = [self._splitter.initialiser(*item) for item in items]
        written = (canonical(self._code[v[0] : v[1] + 1]) if v else None for v in values)
        for (first, last), value, number in zip(
            items, values, implied_enum_values(written), strict=True
        ):
            texts = [token.text for token in self._code[first : last + 1]]
            if is_word(texts[0]) and texts[1:2] != [b"("]:
                implied = render(number, self._table, {})
                member = Declaration(first, last, value=value, implied=implied)
                yield self._occurrence(member, DeclaredName((texts[0].decode(),), "member"), path)

    def _contents(self, found: Declaration) -> tuple[int, int]:
        first, last = found.body or (0, 0)
        return first + 1, last + (first in self._tokens.unclosed)

    def _occurrence(self, found: Declaration, name: DeclaredName, outer: NamePath) -> Occurrence:
        broken = self._broken(found.first, found.last)
        return Occurrence(
            outer + name.path,
            name.kind,
            self._code[found.first].start,
            self._code[found.last].end,
            partial(self._parts, found),
            broken,
            Precedence.DECLARES if found.value else name.precedence,
            prototype=name.kind in CALLABLE_KINDS and not (found.body or found.value or broken),
            value=self._byte_range(found.value),
            parameters=partial(self._parameters, found, outer + name.path),
        )

    def _byte_range(self, indices: tuple[int, int] | None) -> ByteRange | None:
        if indices is None or indices[0] > indices[1]:
            return None
        return self._code[indices[0]].start, self._code[indices[1]].end

    def _parameters(self, found: Declaration, path: NamePath) -> Iterator[Occurrence]:
        for name, parameter in self._splitter.parameters(found, path[-1].encode()):
            yield self._occurrence(parameter, DeclaredName((name.decode(),), "parameter"), path)

    def _broken(self, first: int, last: int) -> bool:
        return bisect_left(self._errors, first) != bisect_left(self._errors, last + 1)

    def _parts(self, found: Declaration) -> CanonicalParts:
        is_broken = self._broken(found.first, found.last)
        parts = self._unbalanced_parts(found) if is_broken else self._written(found)
        signature = [found.access, parts.signature]
        if found.specifiers:
            first, last = found.specifiers
            signature = [found.access, canonical(self._code[first : last + 1]), parts.signature]
            signature = [*(text.rstrip(SEPARATOR) for text in signature), b";"]
        value = found.implied or parts.value
        return parts._replace(signature=SEPARATOR.join(filter(None, signature)), value=value)

    def _unbalanced_parts(self, found: Declaration) -> CanonicalParts:
        """Brackets that do not match may come of a string that was misread as a comment."""
        source, end = self._source.text, self._code[found.last].end
        written = as_written(source[self._code[found.first].start : source.find(b"\n", end)])
        return self._written(found)._replace(**{"body" if found.body else "value": written})

    def _written(self, found: Declaration) -> CanonicalParts:
        inner = found.body or found.value
        if inner is None or inner[0] > inner[1]:
            return CanonicalParts(
                self._between(self._code[found.first].start, self._code[found.last].end)
            )
        start, end = self._code[inner[0]].start, self._code[inner[1]].end
        before = self._between(self._code[found.first].start, start)
        signature = SEPARATOR.join(
            [before, PLACEHOLDER, self._between(end, self._code[found.last].end)]
        )
        contents = self._between(start, end)
        return (
            CanonicalParts(signature, body=contents)
            if found.body
            else CanonicalParts(signature, value=contents)
        )

    def _between(self, start: int, end: int) -> bytes:
        """The canonical text of a range, with its directives and every branch of them."""
        first, stop = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return canonical(self._tokens.everything[first:stop])


def _macro_function(macro: bytes, arguments: list[bytes]) -> DeclaredName:
    """`TEST(Suite, Case) {` is known by its arguments, and `EXPORT(int f(void)) {` as `f`."""
    words = [macro, *arguments]
    if b"(" in arguments[1:]:
        words = [arguments[arguments.index(b"(", 1) - 1]]
    return DeclaredName(
        tuple(word.decode() for word in words if is_word(word)) or (macro.decode(),), "function"
    )


def _macro_parts(words: Sequence[Token]) -> CanonicalParts:
    if not takes_arguments(words):
        return CanonicalParts(b"#define", value=canonical(words[3:], macro=True))
    body = next((index + 1 for index, word in enumerate(words) if word.text == b")"), len(words))
    return CanonicalParts(
        canonical(words[3:body], macro=True), body=canonical(words[body:], macro=True)
    )


# Prototypes that add nothing to a definition in the same file.


_IGNORED_TOKENS = frozenset([b"", b";", b"extern", b"void", PLACEHOLDER])
_OVERLOADING = frozenset(b"const volatile unsigned long".split())


def _without_repeats(occurrences: Sequence[Occurrence]) -> Iterator[Occurrence]:
    """Leave out forward declarations, unless they add default arguments or an overload."""
    declared = {each.path for each in occurrences if each.prototype}
    defined: dict[NamePath, list[list[bytes]]] = {}
    for each in occurrences:
        if each.path in declared and each.kind in CALLABLE_KINDS and not each.prototype:
            defined.setdefault(each.path, []).append(_signature(each))
    for each in occurrences:
        definitions = defined.get(each.path, ()) if each.prototype else ()
        signature = _signature(each) if definitions else []
        if not any(_repeats(signature, definition) for definition in definitions):
            yield each


def _signature(occurrence: Occurrence) -> list[bytes]:
    tokens = occurrence.parts().signature.split(SEPARATOR)
    return [token for token in tokens if token not in _IGNORED_TOKENS]


def _repeats(prototype: list[bytes], definition: list[bytes]) -> bool:
    """Whether the definition has the same tokens, and at most more words: parameters' names."""
    matched = 0
    for token in definition:
        if prototype[matched : matched + 1] == [token]:
            matched += 1
        elif (
            not is_word(token)
            or token in _OVERLOADING
            or prototype[matched - 1 : matched + 1] == [b"(", b")"]
        ):
            return False
    return matched == len(prototype)


# Tokens without what is cosmetic: split literals, redundant commas and parentheses.


_STRING = re.compile(rb'(u8|[uUL]|)"(.*)"', re.DOTALL)
_LEVELS = (
    b"( ) [ ] { } ; , return case throw co_return co_yield",
    b"= += -= *= /= %= &= |= ^= <<= ? :",
    b"|| or",
    b"&& and",
    b"|",
    b"^",
    b"&",
    b"== !=",
    b"< <= > >= <=>",
    b"<<",
    b"+ -",
    b"* / %",
)
_BINDING = {operator: level for level, line in enumerate(_LEVELS) for operator in line.split()}
_ASSIGNMENT, _SHIFT, _UNARY = _BINDING[b"="], _BINDING[b"<<"], len(_LEVELS)
_BEFORE_GROUP = frozenset(_BINDING) - {b")", b"]", b"}", b">"} | {b"!", b"~"}
_AFTER_GROUP = frozenset(_BINDING) - {b"(", b"[", b"{"}


def canonical(tokens: Sequence[Token], *, macro: bool = False) -> bytes:
    """Canonical text. In a macro's body every parenthesis counts."""
    out: list[bytes] = []
    for token in tokens:
        text = token.text
        if is_directive(token) and not macro:
            out.append(b"#" + _directive(token))
        elif string := _STRING.fullmatch(text):
            prefix, content = string[1], unescape(string[2])
            if out and out[-1][:1] == b'"':
                out[-1] += content
            else:
                out += [*filter(None, [prefix]), b'"' + content]
        elif text == b"}" and out[-1:] == [b","]:
            out[-1] = text
        elif text != b";" or out[-1:] != [b"}"] or macro:
            out.append(spell_number(text) if text[:1].isdigit() else text)
    return SEPARATOR.join(out if macro else _without_redundant_parentheses(out))


def takes_arguments(definition: Sequence[Token]) -> bool:
    """Given the tokens of a `#define`: `F(x)` does, and `F (x)` does not."""
    if len(definition) < 4:
        return False
    return definition[3].text == b"(" and definition[3].start == definition[2].end


def _directive(token: Token) -> bytes:
    words = directive_tokens(token)
    return canonical(words[1:], macro=True) + SEPARATOR + (b"#(" if _is_call_macro(words) else b"#")


def _is_call_macro(words: Sequence[Token]) -> bool:
    return takes_arguments(words) and words[1].text == b"define"


def _without_redundant_parentheses(tokens: list[bytes]) -> list[bytes]:
    """Drop parentheses whose contents bind more tightly than what stands on either side."""
    out = [b";", b";"]
    stack: list[tuple[int, int]] = []  # an opener in `out`, and the loosest binding before it
    loosest = _UNARY
    for token, following in zip(tokens, [*tokens[1:], b";"], strict=False):
        if token in (b"(", b"["):
            stack.append((len(out), loosest))
            loosest = _UNARY
        elif token in (b")", b"]") and stack:
            (start, outer), inner = stack.pop(), loosest
            loosest = outer
            if (
                token == b")"
                and start < len(out) - 1
                and _is_redundant(out, start, inner, following)
            ):
                del out[start]
                loosest = min(outer, inner)
                continue
        else:
            loosest = min(loosest, _BINDING.get(token, _UNARY))
        out.append(token)
    return out[2:]


def _is_redundant(out: list[bytes], start: int, inner: int, following: bytes) -> bool:
    earlier, before = out[start - 2 : start]
    if before not in _BEFORE_GROUP or following not in _AFTER_GROUP or earlier == b"operator":
        return False
    left = _BINDING.get(before, _UNARY)
    operand = earlier == b"]" or earlier[:1].isdigit() or is_word(earlier)
    if before in (b"+", b"-", b"*", b"&") and (
        not operand or earlier in _BINDING or earlier == b"sizeof"
    ):
        left = _UNARY
    right = _SHIFT if following == b">" else _BINDING[following]  # `>>` is two tokens
    return (inner > left or inner == _UNARY) and inner >= right + (inner == _ASSIGNMENT == right)
