"""Ruby."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_ruby
from tree_sitter import Node

from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import dropping, each, unwrap, verbatim
from agent_journal.code.syntax.table import (
    Claim,
    Finder,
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

_ACCESSORS = words("attr attr_reader attr_writer attr_accessor")
_HEREDOC = rb"<<[-~]?[\"']?(?P<tag>[A-Z_]+)\b(?s:.*?)\n[ \t]*(?P=tag)(?=\n)"
_double_quoted = literals.interpolated("interpolation")


def _scope(kind: str) -> Finder:
    def find(node: Node) -> Iterator[Found]:
        name = part(node, "name")
        path = tuple(filter(None, label(name).split("::")))
        yield Found(kind, node, name, part(node, "body"), path=path)

    return find


def _method(node: Node) -> Iterator[Found]:
    found = Found("function", node, part(node, "name"), part(node, "body"))
    call = node.parent and node.parent.parent
    if call and call.type == "call":  # `private def ...`
        found.shared = [text(part(call, "method"))]
    found.trailing = _heredocs(node)
    yield found


def _heredocs(node: Node) -> list[Node]:
    """The grammar puts a heredoc's text after the statement that opens it."""
    bodies = []
    after = node.next_named_sibling
    while after and after.type in ("heredoc_body", "comment"):
        bodies += [after] if after.type == "heredoc_body" else []
        after = after.next_named_sibling
    if after is None and node.parent and node.parent.type == "body_statement":
        bodies += _heredocs(node.parent)
    return bodies


def _assignment(node: Node) -> Iterator[Found]:
    target, value = part(node, "left"), part(node, "right")
    if target is None:
        return
    for name in operands(target) if target.type == "left_assignment_list" else [target]:
        path = tuple(filter(None, label(name).lstrip("@$").split("::")))
        found = Found("constant", node, name, value=value, path=path, encloses=False)
        if name.type in ("instance_variable", "class_variable"):
            found.kind, found.on_instance, found.claim = "field", True, _claim(node)
        elif name.type not in ("constant", "scope_resolution", "global_variable"):
            continue
        found.trailing = _heredocs(node)
        yield found


def _claim(assignment: Node) -> Claim:
    method = assignment.parent
    while method and method.type not in ("method", "singleton_method"):
        method = method.parent
    later = method and label(part(method, "name")) != "initialize"
    return Claim.MENTIONS if later else Claim.INITIALISES


def _macro(node: Node) -> Iterator[Found]:
    """Methods that a call defines."""
    method, arguments = part(node, "method"), node.child_by_field_name("arguments")
    called = label(method)
    if called not in _ACCESSORS and called not in ("define_method", "alias_method"):
        return
    names = [n for n in operands(arguments) if n.type == "simple_symbol"] if arguments else []
    for name in names if called in _ACCESSORS else names[:1]:
        path = (label(name).lstrip(":"),)
        if called in _ACCESSORS:
            yield Found("field", name, name, path=path, shared=[called.encode()])
        else:
            yield Found("method", node, name, part(node, "block"), path=path)


def _alias(node: Node) -> Iterator[Found]:
    name = part(node, "name")
    yield Found("method", node, name, value=part(node, "alias"), path=(label(name).lstrip(":"),))


def _string(node: Node) -> Sequence[Item]:
    if node.type == "chained_string":
        parts = [part for string in operands(node) for part in _string(string)]
        return literals.joined(p.removeprefix(b'"') if isinstance(p, bytes) else p for p in parts)
    quote = text(node)[:1]
    if quote == b"'":
        return literals.single_quoted(node)
    return _double_quoted(node) if quote == b'"' else verbatim(node)


def _arguments(node: Node) -> Sequence[Item]:
    """Parentheses are optional, but `super()` is not `super`."""
    return [b"(", *unwrap(node), b")"]


def _block(node: Node) -> Sequence[Item]:
    return [b"{", *children(node)[1:-1], b"}"]


def _pair(node: Node) -> Sequence[Item]:
    """`:a => 1` is `a: 1`, and `a:` is `a: a`."""
    key, *rest = children(node)
    if key.type == "hash_key_symbol" and part(node, "value") is None:
        return [key, *rest, text(key)]
    if key.type == "simple_symbol":
        return [text(key)[1:], b":", *rest[1:]]
    return node.children


TABLE = Table(
    grammar=tree_sitter_ruby.language,
    revision=1,
    lexer=Lexer(rb"#[^\n]*|(?m:^=begin(?s:.*?)^=end)", _HEREDOC + b"|" + QUOTED),
    definitions={
        "class": _scope("class"),
        "module": _scope("module"),
        "method": _method,
        "singleton_method": _method,
        "assignment": _assignment,
        "operator_assignment": _assignment,
        "call": _macro,
        "alias": _alias,
    },
    skip=words("string heredoc_body"),
    ignored=words("comment ; empty_statement"),
    rules={
        **each("string chained_string", _string),
        **each("regex subshell delimited_symbol heredoc_body bare_string bare_symbol", verbatim),
        **each("integer float", literals.number),
        **each("parenthesized_statements method_parameters", unwrap),
        **each("block do_block", _block),
        "then": dropping("then"),
        "do": dropping("do"),
        "argument_list": _arguments,
        "pair": _pair,
        # `a, = list` takes the first item.
        **each(
            "left_assignment_list block_parameters",
            lambda node: [b",!" if child.type == "," else child for child in node.children],
        ),
        "binary": literals.concatenation("+", words("string"), _string, "parenthesized_statements"),
    },
)
read = reader(TABLE)
