"""Cutting C and C++ into tokens, and those into declarations with the names that they declare."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from agent_journal.code.languages.c import LEXER
from agent_journal.code.syntax.definitions import find
from agent_journal.code.syntax.lexer import QUOTED
from agent_journal.code.syntax.repair import indentation
from agent_journal.code.syntax.table import LanguageTable, Precedence
from agent_journal.code.syntax.tree import parse

# Tokens with paired brackets, and directives apart.


_CODE = (
    rb"(?P<comment>%b)|%b|\.?\d(?:[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]+"
    rb"|<<=?|<=>|\.\.\.|->|::|\+\+|--|&&|\|\||##|[-+*/%%&|^!=<>]=|\S"
    % (LEXER.comments, LEXER.strings)
)
_PLAIN = re.compile(_CODE)
_TOKEN = re.compile(rb"(?P<directive>#(?:%b|%b|[^\n])*+)|%b" % (LEXER.comments, QUOTED, _CODE))
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}
_CLOSERS = frozenset(_CLOSER_OF.values())


class Token(NamedTuple):
    """A token, or a whole directive."""

    text: bytes
    start: int
    end: int


class _OpenBracket(NamedTuple):
    at: int
    margin: int
    closed_by_indentation: bool  # a line at its margin ends it


@dataclass
class Tokens:
    """A file's tokens. `code` leaves out the directives, and all but one unbalanced branch."""

    everything: list[Token]
    code: list[Token]
    closers: dict[int, int] = field(default_factory=dict)  # opener to closer, indices in `code`
    unclosed: dict[int, int] = field(default_factory=dict)  # opener to the last token it holds
    stray: list[int] = field(default_factory=list)


def is_directive(token: Token) -> bool:
    """Whether the token is a whole preprocessor line."""
    return token.text[0] == ord("#")


def directive_tokens(directive: Token) -> list[Token]:
    """The tokens of a directive."""
    return [
        Token(match[0], directive.start + match.start(), directive.start + match.end())
        for match in _PLAIN.finditer(directive.text)
        if match.lastgroup != "comment"
    ]


def tokenize(text: bytes) -> Tokens:
    """Lex a text and pair its brackets."""
    everything = [
        Token(match[0], *match.span())
        for match in _TOKEN.finditer(text)
        if match.lastgroup != "comment"
    ]
    tokens = Tokens(everything, _balanced_branches(everything))
    if not _pair(tokens):
        _repair(tokens, text)
    return tokens


def _balanced_branches(everything: list[Token]) -> list[Token]:
    """Keep every branch of a conditional, unless several leave brackets unbalanced."""
    code: list[Token] = []
    groups: list[tuple[list[int], bool]] = []  # where each branch starts; whether it is `#if 0`
    for token in everything:
        if not is_directive(token):
            code.append(token)
            continue
        words = [word.text for word in directive_tokens(token)[1:4]]
        if words[:1] in ([b"if"], [b"ifdef"], [b"ifndef"]):
            groups.append(([len(code)], words == [b"if", b"0"]))
        elif groups and words[:1] in ([b"else"], [b"elif"], [b"elifdef"], [b"elifndef"]):
            groups[-1][0].append(len(code))
        elif groups and words[:1] == [b"endif"]:
            starts, disabled = groups.pop()
            if len(starts) > 1 or disabled:
                branches = [code[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
                branches = branches[disabled:]
                unbalanced = sum(_depth(branch) != 0 for branch in branches) > 1
                code[starts[0] :] = chain.from_iterable(branches[:1] if unbalanced else branches)
    return code


def _depth(tokens: list[Token]) -> int:
    return sum((token.text in _CLOSER_OF) - (token.text in _CLOSERS) for token in tokens)


def _pair(tokens: Tokens) -> bool:
    """Pair brackets by counting. Braces bound the others. True if all of them pair up."""
    stack: list[int] = []
    code, balanced = tokens.code, True
    for index, token in enumerate(code):
        if token.text in _CLOSER_OF:
            stack.append(index)
        elif token.text in _CLOSERS:
            while token.text == b"}" and stack and code[stack[-1]].text != b"{":
                stack.pop()
                balanced = False
            if stack and _CLOSER_OF[code[stack[-1]].text] == token.text:
                tokens.closers[stack.pop()] = index
            else:
                balanced = False
    return balanced and not stack


def _repair(tokens: Tokens, text: bytes) -> None:
    """For unbalanced text: a bracket that counting leaves in doubt ends where indentation says."""
    code, counted = tokens.code, tokens.closers
    indents = _indents(code, text)
    surplus = sum((token.text == b"{") - (token.text == b"}") for token in code)

    def doubtful(opener: int, margin: int) -> bool:
        if code[opener].text != b"{":
            return opener not in counted
        return surplus > 0 and not _opens_namespace(code, opener)

    def suspect(opener: int, margin: int) -> bool:
        if not doubtful(opener, margin) or opener not in counted:
            return doubtful(opener, margin)
        closer = counted[opener]
        # Inside a namespace that is not indented, it may have taken the namespace's closer.
        empty = closer > opener + 1 and indents.get(opener + 1) == margin == 0
        empty = empty and not _is_label(code, opener + 1)
        return empty or indents.get(closer, margin) != margin

    # Valid code has odd indentation too, so at first only braces that look wrong are closed.
    for closes_by_indentation in (suspect, doubtful):
        tokens.closers, tokens.unclosed, tokens.stray = {}, {}, []
        if _pair_by_indentation(tokens, indents, closes_by_indentation, -surplus):
            break


def _indents(code: list[Token], text: bytes) -> dict[int, int]:
    """The indentation of each token that starts a line."""
    indents, end = {}, 0
    for index, token in enumerate(code):
        newline = text.rfind(b"\n", end, token.start)
        if newline >= 0:
            indents[index] = indentation(text[newline + 1 : token.start])
        end = token.end
    return indents


def _pair_by_indentation(
    tokens: Tokens,
    indents: dict[int, int],
    closes_by_indentation: Callable[[int, int], bool],
    extra: int,
) -> bool:
    """`extra` closing braces are to be found stray. True if nothing is open at the end."""
    code = tokens.code
    stack: list[_OpenBracket] = []
    margin = 0  # of the line on which the current statement began
    for index, token in enumerate(code):
        if (indent := indents.get(index)) is not None:
            level = indent + (token.text in _CLOSERS or token.text == b"{")
            level = sys.maxsize if _is_label(code, index) else level
            while stack and stack[-1].closed_by_indentation and stack[-1].margin >= level:
                tokens.unclosed[stack.pop().at] = index - 1
            margin = indent if code[index - 1].text in b";{}:" else min(margin, indent)
        if token.text in _CLOSER_OF:
            stack.append(_OpenBracket(index, margin, closes_by_indentation(index, margin)))
        elif token.text in _CLOSERS:
            while token.text == b"}" and stack and code[stack[-1].at].text != b"{":
                tokens.unclosed[stack.pop().at] = index - 1
            opener, level, _ = stack[-1] if stack else (index, 0, False)
            early = extra > 0 and token.text == b"}" and (indent or 0) > level
            if _CLOSER_OF.get(code[opener].text) == token.text and not early:
                tokens.closers[stack.pop().at], margin = index, level
            else:
                tokens.stray.append(index)
                extra -= token.text == b"}"
    tokens.unclosed.update((each.at, len(code) - 1) for each in stack)
    return not stack


def _is_label(code: list[Token], index: int) -> bool:
    """`case 1:`, `done:` and `public slots:` are often indented less than their block."""
    first, *next_two = (token.text for token in code[index : index + 3])
    return first == b"case" or (b":" in next_two and first not in (b"class", b"struct", b"enum"))


def _opens_namespace(code: list[Token], brace: int) -> bool:
    """Whether a brace opens a namespace or `extern "C"`, whose contents are often not indented."""
    before = [token.text for token in code[max(brace - 8, 0) : brace]]
    while before and (before[-1].isalnum() or before[-1] == b"::" or b"_" in before[-1]):
        if before.pop() == b"namespace":
            return True
    return before[-2:-1] == [b"extern"]


# Declarations, each reduced to what decides its name.


AGGREGATES = frozenset([b"struct", b"class", b"union", b"enum"])

_ACCESS = frozenset(b"public private protected signals slots Q_SIGNALS Q_SLOTS".split())
_ATTRIBUTES = frozenset(
    b"__attribute__ __attribute __declspec alignas _Alignas __asm__ __asm asm __pragma _Pragma "
    b"explicit noexcept throw requires static_assert _Static_assert".split()
)
COMPUTED_TYPES = frozenset(b"decltype typeof __typeof__ __typeof _Atomic".split())
_C23_TYPES = frozenset(b"_BitInt typeof_unqual __typeof_unqual__".split())
_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]+|\w*[A-Z]_[A-Z]{2,}|[A-Z][a-z]_[A-Z_]{2,}|__\w+|_[A-Z]\w*_")
_POINTERS = frozenset([b"*", b"&", b"&&", b"^"])
_MAX_TEMPLATE_ARGUMENTS = 2000


@dataclass
class Declaration:
    """One declaration. Indices are into `Tokens.code`, and ranges include both ends.

    Its skeleton is its tokens without arguments, bodies and values. An aggregate is a struct,
    class, union or enum.
    """

    first: int
    last: int = 0
    kind: str = "plain"  # or function, aggregate, namespace: what its braces are
    skeleton: list[bytes] = field(default_factory=list)
    body: tuple[int, int] | None = None
    value: tuple[int, int] | None = None
    aggregate_head: list[bytes] = field(default_factory=list)  # the skeleton before its body
    arguments: tuple[int, int] | None = None  # the first parentheses that follow a macro
    access: bytes = b""  # of a member that is not public
    implied: bytes = b""  # the value of an enumerator that is given none
    specifiers: tuple[int, int] | None = None  # the `int` of `int a, b`, for one of the two


def is_word(token: bytes) -> bool:
    """Whether a token is an identifier or a keyword."""
    return _WORD.fullmatch(token) is not None


def is_macro(token: bytes) -> bool:
    """Whether a token is spelled the way macros are."""
    return _MACRO.fullmatch(token) is not None


class Splitter:
    """Finds the declarations of a file or of a pair of braces."""

    computed_types = COMPUTED_TYPES | _C23_TYPES

    def __init__(self, tokens: Tokens) -> None:
        self._texts = [*(token.text for token in tokens.code), b"", b"", b""]
        self._ends = tokens.closers | tokens.unclosed
        self._unclosed = tokens.unclosed
        self._cut_short = set(tokens.unclosed.values())

    def split(self, first: int, stop: int, access: bytes = b"") -> Iterator[Declaration]:
        """The declarations from `first` up to `stop`. `access` holds until a label changes it."""
        while first < stop:
            declaration = self._next(first, stop)
            first = declaration.last + 1
            if declaration.skeleton or declaration.body:
                declaration.access = access
                yield declaration
            elif self._texts[declaration.last] == b":":
                label = self._texts[max(declaration.last - 2, declaration.first) : declaration.last]
                access = next((word for word in label if word in (b"private", b"protected")), b"")

    def split_by_name(self, found: Declaration, names: Sequence[bytes]) -> list[Declaration]:
        """`int a = 1, *b;` as a declaration for each name, if each has a clause of its own."""
        texts = self._texts
        items = list(self.items(found.first, found.last)) if len(names) > 1 else []
        sure = len(items) == len(names) > 1 and texts[found.last] == b";"
        if not sure or any(
            n not in texts[a : b + 1] for n, (a, b) in zip(names, items, strict=True)
        ):
            return [found] * len(names)
        start = texts.index(names[0], found.first)
        while start > found.first and (
            texts[start - 1] in (*_POINTERS, b"(")
            or (texts[start - 2] == b"*" and texts[start - 1] in (b"const", b"volatile"))
        ):
            start -= 1
        shared = replace(found, specifiers=(found.first, start - 1))
        items[0] = (start, items[0][1])
        return [replace(shared, first=a, last=b, value=self.initialiser(a, b)) for a, b in items]

    def parameters(self, found: Declaration, name: bytes) -> Iterator[tuple[bytes, Declaration]]:
        """The named parameters of a function, which follow its `name`."""
        texts, stop = self._texts, (found.body or found.value or (found.last,))[0]
        after_name = (i + 1 for i in range(found.first, stop) if texts[i : i + 2] == [name, b"("])
        if (opener := next(after_name, None)) is None:
            return
        for first, last in self.items(opener + 1, self._ends.get(opener, opener), templates=True):
            value = self.initialiser(first, last)
            head = texts[first : value[0] if value else last + 1]
            ends = (at for at, token in enumerate(head) if token in (b")", b"[", b"="))
            head = head[: next(ends, None)]
            if len(head) > 1 and is_word(head[-1]):
                yield head[-1], Declaration(first, last, value=value)

    def initialiser(self, first: int, last: int) -> tuple[int, int] | None:
        """The value in `a = 1` or `a{1}`."""
        while first <= last:
            if self._texts[first] in (b"=", b"{"):
                return first + (self._texts[first] == b"="), last
            first = self._ends.get(first, first) + 1
        return None

    def items(self, first: int, stop: int, *, templates: bool = False) -> Iterator[tuple[int, int]]:
        """The ranges between commas; with `templates`, not those of `map<K, V>`."""
        index = first
        while index < stop:
            if self._texts[index] == b",":
                if index > first:
                    yield first, index - 1
                first = index + 1
            elif templates and self._texts[index] == b"<":
                index = self._angle_end(index, stop)
            index = self._ends.get(index, index) + 1
        if first < stop:
            yield first, stop - 1

    def _next(self, first: int, stop: int) -> Declaration:
        texts, found = self._texts, Declaration(first)
        skeleton, index = found.skeleton, first
        named = False  # a function's parameters have been seen, so the rest is qualifiers
        initialisers = False
        while index < stop:
            token, end = texts[index], self._ends.get(index, index)
            if token in (b";", b"}", b")"):
                if token == b";" and (body := self._old_style_body(index, stop, named)):
                    index = body
                    continue
                break
            if token == b"{":
                member = initialisers and texts[index - 1] not in (b")", b"}", b"...")
                if not member and self._braces(found, index, end, named):
                    index = self._with_handlers(found, end, stop)
                    break
            elif self._starts_constraint(index, named):
                end = self._constraint_end(index, stop)
            elif token == b":" and texts[index - 1] in _ACCESS:
                skeleton.clear()
                break
            elif token in (b"namespace", b"template", b"typedef") and self._only_macros(found):
                found.first, named = index, False
                skeleton[:] = [] if token == b"template" else [token]
            elif token == b"=" and not initialisers:
                end = self._value_end(index + 1, stop)
                found.value = (found.value[0] if found.value else index + 1, end)
            elif token == b"<":
                end = self._angle_end(index, stop)
            elif named:
                initialisers = initialisers or token == b":"
                if token == b"," and not initialisers:
                    skeleton.append(token)
                    named = False
            elif token == b"operator":
                end = self._operator(index, stop, skeleton)
            elif token == b"(":
                named = self._parentheses(found, index, end)
            elif token == b"[":
                skeleton += [] if texts[index + 1] == b"[" else [b"[", b"]"]
            elif token != b"template":
                skeleton.append(token)
            if index in self._unclosed or end in self._cut_short:
                index = end
                break
            index = end + 1
        found.last = min(index, stop - 1)
        return found

    def _braces(self, found: Declaration, index: int, end: int, named: bool) -> bool:
        """Note what a pair of braces is. True if it ends the declaration."""
        skeleton = found.skeleton
        linkage = skeleton[-2:-1] == [b"extern"] and skeleton[-1].startswith(b'"')
        if b"namespace" in skeleton or linkage or self._is_export_block(skeleton):
            found.kind = "namespace"
        elif (
            not named
            and not found.body
            and AGGREGATES.intersection(skeleton)
            and skeleton[-1] != b")"
        ):
            found.kind, found.body, found.aggregate_head = "aggregate", (index, end), skeleton[:]
            skeleton[:] = [b"typedef", b"int"] if b"typedef" in skeleton else [b"int"]
            return self._texts[end + 1] in AGGREGATES or self._starts_declaration(end + 1)
        elif named or b")" in skeleton or not skeleton:
            found.kind = "function"
        else:
            found.value = (index, end)
            return self._texts[end + 1] not in (b";", b",")
        found.body = (index, end)
        return True

    def _is_export_block(self, skeleton: list[bytes]) -> bool:
        return skeleton == [b"export"]

    def _with_handlers(self, found: Declaration, end: int, stop: int) -> int:
        """In `void f() try {} catch (...) {}`, the handlers are part of the body."""
        while found.body and self._texts[end + 1] == b"catch":
            opener = self._ends.get(end + 2, stop) + 1
            if opener >= stop or self._texts[opener] != b"{":
                break
            end = self._ends.get(opener, opener)
            found.body = (found.body[0], end)
        return end

    def _starts_constraint(self, index: int, named: bool) -> bool:
        return self._texts[index] == b"requires" and (named or self._texts[index - 1] == b">")

    def _constraint_end(self, index: int, stop: int) -> int:
        """The last token of `requires A<T> && (b) && requires { c; }`."""
        texts = self._texts
        while index + 1 < stop:
            index += 1 + (texts[index + 1] == b"::")
            if texts[index] == b"requires":
                index += 1
                index = self._ends.get(index, index) + 1 if texts[index] == b"(" else index
            if index >= stop or not (is_word(texts[index]) or texts[index] in _CLOSER_OF):
                return min(index, stop) - 1
            index = self._ends.get(index, index)
            if texts[index + 1] == b"<":
                index = self._angle_end(index + 1, stop)
            if texts[index + 1] not in (b"&&", b"||", b"and", b"or", b"::"):
                break
            index += 1
        return index

    def _starts_declaration(self, index: int) -> bool:
        """Whether a new declaration follows an aggregate's braces, its semicolon forgotten."""
        one, two, three = self._texts[index : index + 3]
        return is_word(one) and is_word(two) and three == b"(" and not is_macro(two)

    def _parentheses(self, found: Declaration, index: int, end: int) -> bool:
        """Add parentheses to the skeleton. True if they are a function's parameters."""
        texts, skeleton = self._texts, found.skeleton
        before = skeleton[-1] if skeleton else b""
        inner = texts[index + 1 : min(end, index + 40)]
        if before in _ATTRIBUTES or before in self.computed_types:
            skeleton[-1:] = [b"int"] if before in self.computed_types else []
            return False
        pointer = not _POINTERS.isdisjoint(inner[:1])
        wrapped = texts[end + 1] in (b"(", b"[") and not (is_macro(before) and len(skeleton) == 1)
        parameters = b"operator" in skeleton or (before == b")" and skeleton[-2] != b"(")
        if (pointer or wrapped) and not parameters and b"," not in inner[:3]:
            skeleton += [b"(", *self._declarator(index + 1, end), b")"]
            return False
        if is_macro(before) and inner[:1] == [b"("] and len(skeleton) > 2:
            skeleton[-1:] = [b"(", b")"]  # `int f OF((int))`
            return True
        skeleton += [b"(", b")"]
        if is_macro(before):
            found.arguments = found.arguments or (index, end)
            return False
        return True

    def _declarator(self, index: int, stop: int) -> list[bytes]:
        """The inside of `(*name[3])`, without arguments and calling conventions."""
        kept: list[bytes] = []
        while index < stop:
            token = self._texts[index]
            if token in _CLOSER_OF:
                kept += [b"(", b")"] if token == b"(" else []
            elif token in _POINTERS:
                kept = [b"*"]
            elif is_word(token):
                kept = [*(k for k in kept if k == b"*"), token]
            index = self._ends.get(index, index) + 1
        return kept

    def _operator(self, index: int, stop: int, skeleton: list[bytes]) -> int:
        """Add `operator` and its symbol; return the symbol's last token."""
        texts, end = self._texts, index + 1
        if texts[end] in (b";", b",", b")") and texts[end + 1] != b"(":
            skeleton.append(b"operator_")  # only a name, in C
            return index
        while end + 1 < stop and texts[end + 1] not in (b"(", b";", b"{"):
            end += 1
        symbol = texts[index + 1 : end + 1]
        skeleton += [b"operator", (b" " if is_word(symbol[0]) else b"").join(symbol)]
        return end

    def _angle_end(self, start: int, stop: int) -> int:
        """The `>` that closes template arguments; `start` itself if this is a comparison."""
        depth, index = 0, start
        while index < min(stop, start + _MAX_TEMPLATE_ARGUMENTS):
            token = self._texts[index]
            if token == b";":
                break
            depth += (token == b"<") - (token == b">")
            if depth == 0:
                return index
            index = self._ends.get(index, index) + 1
        return start

    def _value_end(self, index: int, stop: int) -> int:
        while index < stop and self._texts[index] not in (b";", b","):
            end = self._angle_end(index, stop) if self._texts[index] == b"<" else index
            if index in self._unclosed:
                return self._unclosed[index]
            index = self._ends.get(end, end) + 1
        return min(index, stop) - 1

    def _only_macros(self, found: Declaration) -> bool:
        """Whether all so far is macros that stand alone, without a semicolon."""
        macros = all(is_macro(token) or token in (b"(", b")") for token in found.skeleton)
        return macros and self._texts[found.first] != b"template"

    def _old_style_body(self, semicolon: int, stop: int, named: bool) -> int | None:
        """The `{` of `int f(a) int a; {`, given the first semicolon."""
        if not named or self._texts[semicolon - 1] == b")":
            return None
        for index in range(semicolon, min(stop, semicolon + 100)):
            if self._texts[index] in (b"{", b"}", b"="):
                return index if self._texts[index - 1 : index + 1] == [b";", b"{"] else None
        return None


# The names that a declaration's skeleton declares, read by the grammar.


_MAX_ATTEMPTS = 12
_QUALIFIERS = AGGREGATES.union(b"const volatile static extern inline virtual constexpr ::".split())
_KEYWORDS = _QUALIFIERS.union(
    b"void char short int long float double signed unsigned bool auto".split()
)


class DeclaredName(NamedTuple):
    """A declared name, relative to where it is declared."""

    path: tuple[str, ...]
    kind: str
    precedence: Precedence = Precedence.DECLARES


def declared_names(skeleton: Sequence[bytes], table: LanguageTable) -> list[DeclaredName]:
    """What a skeleton declares. Leading words are dropped until it parses: they may be macros."""
    if b"operator" in skeleton[:-1]:
        # Conversions have no return type and any type for a name, so the grammar sees `+`.
        at = skeleton.index(b"operator") + 1
        if skeleton[at] != b"+":
            own = "operator" + skeleton[at].decode().replace(" ", "").replace("::", "_")
            found = declared_names([*skeleton[:at], b"+", *skeleton[at + 1 :]], table)
            return [name._replace(path=(*name.path[:-1], own)) for name in found]
    if skeleton[0] in (b"using", b"concept"):
        named = len(skeleton) > 1 and is_word(skeleton[1]) and all(map(is_macro, skeleton[2:]))
        return [DeclaredName((skeleton[1].decode(),), "type")] if named else []
    if b"friend" in skeleton and skeleton[-1] != b"{}":
        return []
    typedef = [b"typedef"] if b"typedef" in skeleton else []
    plain = re.sub(rb" : [^,]*", b" ", b" ".join(skeleton)).split()  # without bit-field widths
    words = _without_macros([word for word in plain if word not in (b"typedef", b"friend")])
    for candidate in _candidates(words):
        ending = b"" if words[-1] == b"{}" else b";"
        text = b" ".join([*typedef, *candidate, ending])
        root = parse(table.grammar, text)
        if not root.has_error and (definitions := find(root, table, text)):
            return [
                DeclaredName(each.path, each.kind, each.found.precedence) for each in definitions
            ]
    return []


def _candidates(words: list[bytes]) -> Iterator[list[bytes]]:
    """The words as they are, and then with `int` for more and more of the first ones."""
    if words:
        yield words
    if b"(" in words:
        yield [b"int", *words]  # a constructor has no type
        yield [b"const", *words]  # in C++, `int (*f)()` also reads as a call
    for start in range(1, min(len(words), _MAX_ATTEMPTS)):
        dropped = words[start - 1]
        if dropped in (b"(", b",", b"operator", b"~"):
            return
        if dropped not in AGGREGATES and b"::" not in (dropped, words[start]):
            yield [b"int", *words[start:]]


def _without_macros(words: list[bytes]) -> list[bytes]:
    """Drop the macros that decorate a declaration, and keep one that is its name."""
    calls = [i for i in range(len(words) - 2) if is_macro(words[i]) and words[i + 2] == b")"]
    calls = [i for i in calls if words[i + 1] == b"("]
    kept = words[:]
    for index in reversed(calls):
        before, after = kept[:index], [word for word in kept[index + 3 :] if word != b"{}"]
        named_later = any(is_word(w) and w not in _KEYWORDS and not is_macro(w) for w in after)
        if named_later or (b"(" in after and not before):
            kept[index : index + 3] = [b"int"]
        elif _ends_with_name(before) and kept[-1] != b"{}":
            del kept[index : index + 3]
    while len(kept) > 2 and is_macro(kept[-1]) and _ends_with_name(kept[:-1]):
        kept.pop()
    return kept


def _ends_with_name(words: list[bytes]) -> bool:
    """Whether these words are already a type and a name."""
    if words and words[-1] in (b")", b"]"):
        return len(words) > 3
    if len(words) < 2 or not is_word(words[-1]) or words[-1] in _KEYWORDS or is_macro(words[-1]):
        return False
    return words[-2] not in _QUALIFIERS and not is_macro(words[-2])


def aggregate_name(skeleton: Sequence[bytes]) -> tuple[str, tuple[str, ...]]:
    """The keyword and the name in the head of a struct, class, union or enum; no name if none."""
    at = next(index for index, word in enumerate(skeleton) if word in AGGREGATES)
    head = list(skeleton[at + 1 :])
    head = head[: head.index(b":")] if b":" in head else head
    head = [word for word in head if word not in AGGREGATES and word != b"final"]
    while len(head) > 1 and is_macro(head[-1]) and is_word(head[-2]) and not is_macro(head[-2]):
        head.pop()
    path = []
    while head and is_word(head[-1]):
        path.append(head.pop().decode())
        if not head or head.pop() != b"::":
            break
    return skeleton[at].decode(), tuple(reversed(path))
