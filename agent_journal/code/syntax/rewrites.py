"""Rewrites that several languages share: for punctuation, for operators, and for literals.

A rewrite gives the items that stand for a node in a fingerprint. Two spellings are equal, and an
edit from one to the other is cosmetic, if their rewrites give the same items.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from agent_journal.code.syntax.tree import Node, children, named_children, spliced, text

# A piece of canonical text: a node still to be rendered, a finished token, or a group.
Item: TypeAlias = "Node | bytes | Sequence[Item]"
# Returns the items that replace a node's children, so that two spellings compare equal.
Rewrite: TypeAlias = "Callable[[Node], Sequence[Item]]"

KEPT_COMMA = b",!"  # a trailing comma that makes a tuple


class Annotation(list[Item]):
    """A group that counts as a type annotation, not as the code around it."""


def dropping(*tokens: str) -> Rewrite:
    """Leave out the children of these types."""
    return lambda node: [child for child in node.children if child.type not in tokens]


unwrap = dropping("(", ")")


def parentheses(matter: Callable[[Node, Node], bool]) -> Rewrite:
    """Drop parentheses, unless `matter(parentheses, contents)` is true.

    Parentheses that regroup an expression already show in the nesting. `matter` is for those that
    change the meaning without changing the tree, and for where the grammar groups wrongly.
    It should look at the contents first: tree-sitter finds a parent or a sibling from the root
    down, which makes a long chain of `else if` quadratic.
    """

    def rewrite(node: Node) -> Sequence[Item]:
        inner = inside_parentheses(node, node.type)
        return [b"(", inner, b")"] if inner != node and matter(node, inner) else unwrap(node)

    return rewrite


def implied_enum_values(values: Iterable[Item | None]) -> Iterator[Sequence[Item]]:
    """For each member of an enum, the value that it gets if it has none: the last one, plus n."""
    last: Item = ()
    distance = 0
    for value in values:
        if value is not None:
            last, distance = value, 0
        yield () if value is not None else [last, b"+%d" % distance]
        distance += 1


def keep_commas(node: Node) -> Sequence[Item]:
    """Keep a trailing comma, for nodes in which it changes the meaning."""
    return [KEPT_COMMA if child.type == "," else child for child in node.children]


def verbatim(node: Node) -> Sequence[Item]:
    """The node's text as one token."""
    return [b"`" + text(node)]


def with_hidden_tokens(node: Node) -> Sequence[Item]:
    """The node's children, and the text between them that the grammar gives no node."""
    source, start = text(node), node.start_byte
    items: list[Item] = []
    done = 0
    for child in node.children:
        items += [*source[done : child.start_byte - start].split(), child]
        done = child.end_byte - start
    return [*items, *source[done:].split()]


def statements(nodes: Sequence[Node]) -> Sequence[Item]:
    """Mark several statements as such, so that `return` and then `x` is not `return x`."""
    return [b";", *nodes] if len(nodes) > 1 else nodes


def lone_child(node: Node) -> Sequence[Item]:
    """Punctuation around one child means nothing: `(x) =>` is `x =>`, and `| A` is `A`."""
    return only if len(only := named_children(node)) == 1 else node.children


def without_empty(arguments: str) -> Rewrite:
    """Leave out an empty list of this type: `new A()` is `new A`."""
    return lambda node: [c for c in node.children if c.type != arguments or named_children(c)]


def annotation(node: Node) -> Sequence[Item]:
    """The whole node is a type annotation."""
    return Annotation(node.children)


def keep_semicolons(node: Node) -> Sequence[Item]:
    """Keep semicolons, which in a loop header say which clause is which."""
    return [b";" if child.type == ";" else child for child in node.children]


def keep_lone_comma(node: Node) -> list[Item]:
    """Keep the comma of `(x,)`, which is not `(x)`."""
    items: list[Item] = [*children(node)]
    commas = [index for index, child in enumerate(children(node)) if child.type == ","]
    if len(commas) == 1 and all(c.type in (")", "]") for c in children(node)[commas[0] + 1 :]):
        items[commas[0]] = KEPT_COMMA
    return items


def inside_parentheses(node: Node, kind: str = "parenthesized_expression") -> Node:
    """The expression within any number of parentheses."""
    while node.type == kind and len(inner := children(node)) == 3:
        node = inner[1]
    return node


# Operators.


_LOOSEST = -1
_MAX_NESTING = 40


@dataclass(frozen=True)
class OperatorRows:
    """Expressions as rows of operands and operators, for a grammar that groups them wrongly.

    Nesting cannot show which parentheses matter there, so the precedence of the operators has to.
    """

    levels: Sequence[str]  # the left-associative operators, the loosest first
    is_spliced: Callable[[Node], bool]  # whether a node's children take its place in a row
    in_parentheses: Callable[[Node], Sequence[Node] | None]  # None for any other node
    is_operand: Callable[[Node], bool]  # also true for a call's arguments, and for `.name`
    is_boundary: Callable[[Node], bool] = lambda node: False  # such as `return` and `,`

    def row(self, nodes: Sequence[Node]) -> list[Node]:
        """The nodes, spliced, and without their redundant parentheses."""
        return self._row(nodes, 0)

    def rewrite(self, node: Node) -> Sequence[Item]:
        row = self.row([node])
        return node.children or [text(node)] if row == [node] else row

    def _row(self, nodes: Sequence[Node], depth: int) -> list[Node]:
        flat = spliced(nodes, self._opens)
        row: list[Node] = []
        for index, node in enumerate(flat):
            inside = self.in_parentheses(node) if depth < _MAX_NESTING else None
            if inside is None:
                row.append(node)
                continue
            inner = self._row(inside, depth + 1)
            if self._are_redundant(row[-2:], inner, flat[index + 1 : index + 2]):
                row += inner
            else:
                row += [node.children[0], *inner, node.children[-1]]
        return row

    def _opens(self, node: Node) -> bool:
        return node.child_count > 0 and self.is_spliced(node) and self.in_parentheses(node) is None

    def _are_redundant(self, before: list[Node], inner: list[Node], after: list[Node]) -> bool:
        operators, depth = [], 0
        for node in inner:
            if depth == 0 and node.type != "(" and not self.is_operand(node):
                operators.append(self._level(node))
            depth += (node.type == "(") - (node.type == ")")
        if not operators:
            return True
        level = min(operators)
        # A `-` that follows no operand is a sign, which binds more tightly than any of these.
        follows_operand = len(before) == 2 and (before[0].type == ")" or self.is_operand(before[0]))
        is_free_left = (
            not before
            or self.is_boundary(before[-1])
            or (follows_operand and _LOOSEST < self._level(before[-1]) < level)
        )
        is_free_right = (
            not after or self.is_boundary(after[0]) or _LOOSEST < self._level(after[0]) <= level
        )
        return is_free_left and is_free_right

    def _level(self, node: Node) -> int:
        if node.end_byte - node.start_byte > 3:
            return _LOOSEST
        sign = text(node).decode(errors="replace")
        return next((at for at, level in enumerate(self.levels) if sign in level.split()), _LOOSEST)


# Strings and numbers by value, so that their spelling is cosmetic.


_ESCAPE = re.compile(
    rb"\\(?:(?P<known>u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-7][0-9a-fA-F](?![0-9a-fA-F])"
    rb"""|[\n\\'"`nrt])|[0-7]{1,3}|x[0-9a-fA-F]+|(?s:.))"""
)
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_DECIMAL = re.compile(rb"(\d*)(\.\d*)?(?:e([-+]?\d{1,9}))?([a-z]\w*)?")
_UNKNOWN_ESCAPE = b"\xfa"  # no source holds this byte, so `\d` stays apart from `\\d`


def string_parts(
    node: Node, code: Collection[str], opening: int = 0, closing: int = 0
) -> list[Item]:
    """A literal's raw text around its children of the `code` types, less the quotes' bytes."""
    source, base = text(node), node.start_byte
    start, end = opening, len(source) - closing
    found: list[Item] = []
    for child in node.children:
        if child.type in code:
            found += [source[start : child.start_byte - base], child]
            start = child.end_byte - base
    return [*found, source[start:end]]


def map_texts(change: Callable[[bytes], bytes], parts: Iterable[Item]) -> list[Item]:
    """Changes the texts among a string's parts, and leaves the code between them alone."""
    return [change(part) if isinstance(part, bytes) else part for part in parts]


def joined(parts: Iterable[Item]) -> list[Item]:
    """The items for a string's parts, with neighbouring texts as one token."""
    items: list[Item] = []
    for is_text, run in groupby(parts, lambda part: isinstance(part, bytes)):
        if is_text:
            items.append(b'"' + b"".join(part for part in run if isinstance(part, bytes)))
        else:
            items += run
    return items


def escaped_character(match: re.Match[bytes]) -> bytes:
    """What a well-formed backslash escape stands for."""
    body = match[0][1:]
    if body[:1].isdigit():
        code = int(body, 8)
    elif len(body) > 1:
        code = int(body[1:].strip(b"{}"), 16)
    else:
        return b"" if body == b"\n" else bytes([_CONTROLS.get(body[0], body[0])])
    return chr(code).encode(errors="surrogatepass") if code <= 0x10FFFF else match[0]


def unescape(raw: bytes) -> bytes:
    """Resolve the escapes that mean the same in every language, and keep the others distinct."""

    def resolve(match: re.Match[bytes]) -> bytes:
        if match["known"]:
            return escaped_character(match)
        # Marked at both ends, so that `"\1" "1"` stays apart from `"\11"`.
        return _UNKNOWN_ESCAPE + match[0][1:] + _UNKNOWN_ESCAPE

    return _ESCAPE.sub(resolve, raw) if b"\\" in raw else raw


def unescaped(parts: Iterable[Item]) -> list[Item]:
    """As `joined`, with the escapes in each text resolved."""
    return joined(map_texts(unescape, parts))


def quoted(node: Node) -> Sequence[Item]:
    """A string between single quote characters, with backslash escapes and no interpolation."""
    return [b'"' + unescape(text(node)[1:-1])]


def interpolated(*code: str) -> Rewrite:
    """The rewrite for a string like `quoted`, where children of these types are code."""
    return lambda node: unescaped(string_parts(node, code, 1, 1))


def single_quoted(node: Node) -> Sequence[Item]:
    """A string in which a backslash only escapes itself and the quote."""
    return [b'"' + re.sub(rb"\\([\\'])", rb"\1", text(node)[1:-1])]


def text_block(node: Node) -> Sequence[Item]:
    """A literal of several lines, whose common indentation is not part of its value."""
    return [b"`" + dedented(text(node))]


def dedented(source: bytes) -> bytes:
    """A text without the indentation that its lines after the first have in common."""
    first, *lines = source.split(b"\n")
    width = margin(b"\n".join(lines))
    return b"\n".join([first, *(line[width:] for line in lines)])


def margin(lines: bytes) -> int:
    """The indentation that the lines of a text have in common, blank ones aside."""
    return min((len(s) - len(s.lstrip()) for s in lines.split(b"\n") if s.strip()), default=0)


def outdented(parts: Iterable[Item], width: int) -> list[Item]:
    """The items for a string's parts, with up to `width` blanks taken from the start of lines."""
    start = re.compile(rb"\n[ \t]{0,%d}" % width)
    return joined(map_texts(lambda part: start.sub(b"\n", part), parts))


def number(node: Node) -> Sequence[Item]:
    """A number without regard to case, digit separators or redundant zeros. `1.0` is not `1`."""
    return [spell_number(text(node))]


def number_or_octal(node: Node) -> Sequence[Item]:
    """The same, in a language where `0750` is `0o750`."""
    return [spell_number(re.sub(rb"^0(?=[0-7_]+$)", b"0o", text(node)))]


def spell_number(source: bytes) -> bytes:
    """The canonical spelling of a number."""
    digits = source.lower().replace(b"_", b"").replace(b"'", b"")
    if len(digits) < 100 and re.fullmatch(rb"0x[0-9a-f]+|0o[0-7]+|0b[01]+", digits):
        return b"%d" % int(digits, 0)
    match = _DECIMAL.fullmatch(digits)
    if not match or (match[2] is None and match[3] is None):
        return digits
    fraction = (match[2] or b".")[1:]
    significant = (match[1] + fraction).lstrip(b"0")
    mantissa = significant.rstrip(b"0")
    exponent = int(match[3] or 0) - len(fraction) + len(significant) - len(mantissa)
    return b"%be%d%b" % (mantissa or b"0", exponent if mantissa else 0, match[4] or b"")


def concatenation(
    operator: str,
    strings: frozenset[str],
    value: Callable[[Node], Sequence[Item]],
    parentheses: str = "parenthesized_expression",
) -> Rewrite:
    """The rewrite for binary expressions under which `"a" + "b"` is `"ab"`."""

    def is_sum(three: Sequence[Node]) -> bool:
        return len(three) == 3 and text(three[1]) == operator.encode()

    def terms(node: Node, kind: str) -> list[Node]:
        found = []
        while node.type == kind and is_sum(three := children(node)):
            found.append(inside_parentheses(three[2], parentheses))
            node = inside_parentheses(three[0], parentheses)
        return [node, *reversed(found)]

    def flattened(node: Node) -> Iterator[Node]:
        for term in terms(node, node.type):
            inner = terms(term, node.type)
            yield from inner if all(each.type in strings for each in inner) else [term]

    def rewrite(node: Node) -> Sequence[Item]:
        three = children(node)
        if not is_sum(three):
            return three
        items: list[Item] = []
        for term in flattened(node):
            parts = value(term) if term.type in strings else ()
            plain = parts[0] if len(parts) == 1 else None
            if not isinstance(plain, bytes) or not plain.startswith(b'"'):
                items += [operator.encode(), term]
            elif items and isinstance(last := items[-1], bytes):
                items[-1] = last + plain[1:]
            else:
                items += [operator.encode(), plain]
        return items[1:]

    return rewrite
