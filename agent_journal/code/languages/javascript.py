"""JavaScript, with JSX."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence

import tree_sitter_javascript
from tree_sitter import Node

from agent_journal.code.languages.javascript_disguise import ampersands
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import (
    each,
    following,
    holder,
    inside_parentheses,
    lone_parameter,
    parentheses,
)
from agent_journal.code.syntax.table import (
    Claim,
    Define,
    Found,
    Item,
    Table,
    children,
    label,
    operands,
    part,
    text,
    words,
)

_FUNCTIONS = words("arrow_function function_expression generator_function")
_STRINGS = words("string template_string")
_CHAINS = words("member_expression subscript_expression call_expression non_null_expression")
_TRANSPARENT = words("object pair parenthesized_expression as_expression satisfies_expression")
_FREEZERS = words("Object.freeze Object.seal")
_MEMOISERS = words("useCallback React.useCallback")
_HOLDERS = words(
    "variable_declarator export_statement assignment_expression field_definition "
    "public_field_definition"
)
_EXPORTS = re.compile(r"^(module\.)?exports\.|(?<=\.)prototype\.")
# A slash after an operator starts a regular expression, whose quotes open no string.
_REGEX = rb"(?:(?<=[(,=:!])|(?<=[(,=:&|?n] ))/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"

_string = literals.interpolated("template_substitution")
_sum = literals.concatenation("+", _STRINGS, _string)


def bound(kind: str, node: Node, name: Node | None, value: Node | None) -> Found:
    """A name given to a value: a function or a class if the value is one."""
    inner = inside_parentheses(value) if value else None
    if inner and inner.type == "call_expression" and label(inner.child(0)) in _MEMOISERS:
        inner = next(iter(operands(inner.children[-1])), None)
    if inner and (inner.type in _FUNCTIONS or inner.type == "class"):
        return Found(
            "class" if inner.type == "class" else "function", node, name, part(inner, "body")
        )
    return Found(kind, node, name, value=value)


def field(node: Node) -> Iterator[Found]:
    """A class's field."""
    yield bound("field", node, part(node, "name", "property"), part(node, "value"))


def _declarator(node: Node) -> Iterator[Found]:
    name, value = part(node, "name"), part(node, "value")
    if name and name.type == "identifier":
        constant = text(node.parent and node.parent.child(0)) == b"const"
        yield bound("constant" if constant else "variable", node, name, value)
        return
    patterns = [name] if name else []
    while patterns:
        pattern = patterns.pop()
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield Found("variable", node, pattern, value=value, encloses=False)
        elif inner := pattern.child_by_field_name("value") or pattern.child_by_field_name("left"):
            patterns.append(inner)
        else:
            patterns += operands(pattern)[::-1]


def _is_named_object(member: Node) -> bool:
    """Whether a member's object is a definition's value, and not an argument or list item."""
    around = member.parent
    for _ in range(40):
        if around and around.parent and around.type == "arguments":
            call = around.parent
            around = call.parent if label(part(call, "function")) in _FREEZERS else None
        if around is None or around.type not in _TRANSPARENT:
            break
        around = around.parent
    return around is not None and around.type in _HOLDERS


def _has_plain_key(member: Node) -> bool:
    """A computed key makes a name only if it is as simple as `[Symbol.iterator]`."""
    key = part(member, "key", "name")
    computed = key is not None and key.type == "computed_property_name"
    return not computed or re.fullmatch(r"\[[\w$.]+\]", label(key)) is not None


def _pair(node: Node) -> Iterator[Found]:
    if not _has_plain_key(node):
        return
    found = bound("field", node, part(node, "key"), part(node, "value"))
    if _is_named_object(node):
        yield found
    elif found.kind != "field":
        found.claim = Claim.MENTIONS
        yield found


def _method(node: Node) -> Iterator[Found]:
    if not _has_plain_key(node):
        return
    name = part(node, "name")
    found = Found("method", node, name, part(node, "body"))
    if holder(node) == "object" and not _is_named_object(node):
        found.claim = Claim.MENTIONS
    yield found


def _assignment(node: Node) -> Iterator[Found]:
    """`this.x = ...`, `exports.x = ...`, `A.prototype.x = ...`."""
    target, value = part(node, "left"), part(node, "right")
    if not target or target.type != "member_expression":
        return
    spelled = label(target)
    if not re.fullmatch(r"[\w$#.]+", spelled):
        return
    found = bound("variable", node, part(target, "property"), value)
    found.path = tuple(_EXPORTS.sub("", spelled).split("."))
    if spelled == "module.exports":
        found.encloses = False
        if value and found.kind != "variable" and (own := value.child_by_field_name("name")):
            found.path, found.name, found.encloses = (label(own),), own, True
    elif found.path[0] == "this":
        if len(found.path) > 2:
            return
        found.path, found.on_instance, found.encloses = found.path[1:], True, False
        found.claim = Claim.INITIALISES if _in_constructor(node) else Claim.MENTIONS
    elif found.path[-1] == "prototype":
        found.path, found.claim = found.path[:-1], Claim.MENTIONS
    elif found.kind == "variable":
        found.claim = Claim.MENTIONS
    yield found


def _in_constructor(node: Node) -> bool:
    method = node.parent
    while method and method.type != "method_definition":
        method = method.parent
    return method is not None and label(part(method, "name")) == "constructor"


def _default_export(node: Node) -> Iterator[Found]:
    value = node.child_by_field_name("value")
    if value and value.type != "identifier":
        found = bound("constant", node, None, value)
        found.path = ("default",)
        yield found


def keyed(node: Node) -> Sequence[Item]:
    """A member whose key may be quoted or not."""
    key = node.child_by_field_name("key") or node.child_by_field_name("name")
    if key and key.type == "string" and re.fullmatch(rb"[\w$]+", bare := text(key)[1:-1]):
        spelled = _spell_number(bare) if bare.isdigit() else bare
        return [spelled if child == key else child for child in node.children]
    return node.children


def _spell_number(source: bytes) -> bytes:
    """There is one type of number, so `1` is `1.0`."""
    digits = literals.spell_number(source)
    return literals.spell_number(digits + b".") if re.fullmatch(rb"0|[1-9]\d*", digits) else digits


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(a?.b).c` throws where `a?.b.c` does not, and `(function f() {})` declares nothing."""
    if inner.type in ("function_expression", "generator_function", "class"):
        return holder(node) == "expression_statement"
    if node.parent and holder(node) == "non_null_expression":
        node = node.parent
    link: Node | None = inner
    while link and link.type in _CHAINS:
        if any(child.type in ("optional_chain", "?.") for child in link.children):
            return following(node) in (".", "[", "arguments", "template_string")
        link = link.child(0)
    return False


def _binary(node: Node) -> Sequence[Item]:
    """`a && (b && c)` is `a && b && c`."""
    operator = text(node.child_by_field_name("operator"))
    if operator not in (b"&&", b"||", b"??"):
        return _sum(node)
    items: list[Item] = []
    pending = [node]
    while pending:
        term = inside_parentheses(pending.pop())
        if term.type == node.type and text(term.child_by_field_name("operator")) == operator:
            pending += operands(term)[::-1]
        else:
            items += [operator, term]
    return items[1:]


def _new(node: Node) -> Sequence[Item]:
    return [child for child in node.children if child.type != "arguments" or operands(child)]


def _for(node: Node) -> Sequence[Item]:
    items: list[Item] = [b"for"]
    for clause in ("initializer", "condition", "increment", "body"):
        items += [node.children_by_field_name(clause), b";"]
    return items


def _jsx_element(node: Node) -> Sequence[Item]:
    """Text as it is shown: line breaks are layout, and `{" "}` is a space."""
    parts: list[Item] = []
    for piece in literals.pieces(node, _JSX_CODE):
        if isinstance(piece, bytes):
            piece = re.sub(rb"\A[ \t]*\n\s*|\n\s*\Z", b"", re.sub(rb"[ \t]+", b" ", piece))
        elif isinstance(piece, Node) and piece.type == "jsx_expression":
            inner = [text(operand) for operand in operands(piece)]
            piece = b" " if inner in ([b'" "'], [b"' '"]) else piece if inner else b""
        parts.append(piece)
    shown = literals.joined(parts)
    return [re.sub(rb"\s+", b" ", p) if isinstance(p, bytes) else p for p in shown if p != b'"']


_JSX_CODE = words(
    "jsx_opening_element jsx_closing_element jsx_element jsx_self_closing_element jsx_expression"
)


def _jsx_attribute(node: Node) -> Sequence[Item]:
    return [
        b'"' + html.unescape(text(child)[1:-1].decode(errors="replace")).encode()
        if child.type == "string"
        else child
        for child in children(node)
    ]


def _regex(node: Node) -> Sequence[Item]:
    return [b"/" + text(part(node, "pattern")), b"/" + bytes(sorted(text(part(node, "flags"))))]


TABLE = Table(
    grammar=tree_sitter_javascript.language,
    revision=1,
    lexer=Lexer(strings=b"|".join([QUOTED, rb"`(?:[^`\\]|\\(?s:.))*+`", _REGEX])),
    disguise=lambda source, root: ampersands(source, tree_sitter_javascript.language),
    definitions={
        "function_declaration": Define("function"),
        "generator_function_declaration": Define("function"),
        "class_declaration": Define("class"),
        "method_definition": _method,
        "field_definition": field,
        "variable_declarator": _declarator,
        "pair": _pair,
        "assignment_expression": _assignment,
        "export_statement": _default_export,
    },
    wrappers=words("export_statement lexical_declaration variable_declaration"),
    attributes=words("decorator"),
    closures=_FUNCTIONS | words("class_static_block for_statement for_in_statement"),
    skip=_STRINGS,
    ignored=words("comment html_comment ;"),
    rules={
        **dict.fromkeys(_STRINGS, _string),
        "call_expression": lambda node: [
            # A tagged template sees its raw text.
            [b"`", *literals.joined(literals.pieces(child, words("template_substitution")))]
            if child.type == "template_string"
            else child
            for child in node.children
        ],
        "number": lambda node: [_spell_number(text(node))],
        "regex": _regex,
        "parenthesized_expression": parentheses(_parentheses_matter),
        "object": lambda node: [b"{:", *children(node)[1:]],  # `() => ({})` is not `() => {}`
        "binary_expression": _binary,
        "formal_parameters": lone_parameter,
        "new_expression": _new,
        "for_statement": _for,
        **each("pair pair_pattern method_definition", keyed),
        "jsx_element": _jsx_element,
        "jsx_attribute": _jsx_attribute,
    },
)
read = reader(TABLE)
