"""Strings and numbers by value, so that their spelling is cosmetic."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.rewrites import inside_parentheses
from agent_journal.code.syntax.table import Item, Rewrite
from agent_journal.code.syntax.tree import children, text

_ESCAPE = re.compile(
    rb"\\(?:(?P<known>u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-7][0-9a-fA-F](?![0-9a-fA-F])"
    rb"""|[\n\\'"`nrt])|[0-7]{1,3}|x[0-9a-fA-F]+|(?s:.))"""
)
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_DECIMAL = re.compile(rb"(\d*)(\.\d*)?(?:e([-+]?\d{1,9}))?([a-z]\w*)?")
_UNKNOWN_ESCAPE = b"\xfa"  # no source holds this byte, so `\d` stays apart from `\\d`


def pieces(node: Node, code: frozenset[str], opening: int = 0, closing: int = 0) -> list[Item]:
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
    return lambda node: unescaped(pieces(node, frozenset(code), 1, 1))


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
