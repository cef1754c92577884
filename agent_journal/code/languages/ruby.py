"""Ruby."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_ruby
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    keep_commas,
    keep_semicolons,
    next_sibling_type,
    parentheses,
    unwrap,
    verbatim,
)
from agent_journal.code.syntax.table import (
    DefinitionFinder,
    DefinitionNodes,
    Item,
    LanguageTable,
    Precedence,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_ACCESSORS = word_set("attr attr_reader attr_writer attr_accessor")
_ASSOCIATIONS = word_set("belongs_to has_one has_many has_and_belongs_to_many")
_VARIABLE_BINDERS = (
    "parameter",
    "parameters",
    "assignment",
    "assignment_list",
    "pattern",
    "variable",
    "for",
)
_HEREDOC = rb"<<[-~]?[\"']?(?P<tag>[A-Z_]+)\b(?s:.*?)\n[ \t]*(?P=tag)(?=\n)"
_double_quoted = literals.interpolated("interpolation")


def _scope(kind: str) -> DefinitionFinder:
    def find(node: Node) -> Iterator[DefinitionNodes]:
        name = find_child(node, "name")
        path = tuple(filter(None, name_text(name).split("::")))
        yield DefinitionNodes(kind, node, name, find_child(node, "body"), path=path)

    return find


def _method(node: Node) -> Iterator[DefinitionNodes]:
    found = DefinitionNodes("function", node, find_child(node, "name"), find_child(node, "body"))
    call = node.parent and node.parent.parent
    if call and call.type == "call":  # `private def ...`
        found.outer_signature = [text(find_child(call, "method"))]
    found.leading = _sorbet_signature(call if call and call.type == "call" else node)
    found.trailing = _heredocs(node)
    yield found


def _sorbet_signature(method: Node) -> tuple[Node, ...]:
    before = method.prev_named_sibling
    while before and before.type == "comment":
        before = before.prev_named_sibling
    signs = before and before.type == "call" and name_text(find_child(before, "method")) == "sig"
    return (before,) if before and signs else ()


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


def _assignment(node: Node) -> Iterator[DefinitionNodes]:
    target, value = find_child(node, "left"), find_child(node, "right")
    if target is None:
        return
    names = named_children(target) if target.type == "left_assignment_list" else [target]
    values = named_children(value) if value and value.type == "right_assignment_list" else []
    spread = any(each.type in ("rest_assignment", "splat_argument") for each in names + values)
    for position, name in enumerate(names):
        path = tuple(filter(None, name_text(name).lstrip("@$").split("::")))
        found = DefinitionNodes("constant", node, name, value=value, path=path, encloses=False)
        if len(names) == len(values) and not spread:
            found.value, found.own_declaration = values[position], [name, b"=", values[position]]
        if name.type == "constant" and value and _makes_a_class(value):
            found.kind, found.encloses = "class", True
        if name.type in ("instance_variable", "class_variable"):
            found.kind, found.on_instance, found.precedence = "field", True, _precedence(node)
        elif name.type not in ("constant", "scope_resolution", "global_variable"):
            continue
        found.trailing = _heredocs(node)
        yield found


def _makes_a_class(call: Node) -> bool:
    maker = b"%b.%b" % (text(find_child(call, "receiver")), text(find_child(call, "method")))
    return maker in (b"Struct.new", b"Class.new", b"Module.new", b"Data.define")


def _precedence(assignment: Node) -> Precedence:
    method = assignment.parent
    while method and method.type not in ("method", "singleton_method"):
        method = method.parent
    later = method and name_text(find_child(method, "name")) != "initialize"
    return Precedence.MENTIONS if later else Precedence.INITIALISES


def _macro(node: Node) -> Iterator[DefinitionNodes]:
    """Methods that a call defines."""
    method, arguments = find_child(node, "method"), node.child_by_field_name("arguments")
    called = name_text(method)
    scope = (
        called == "scope" and arguments is not None and find_child(arguments, "lambda") is not None
    )
    defines = scope or called in _ASSOCIATIONS or called in ("define_method", "alias_method")
    if not defines and called not in _ACCESSORS:
        return
    names = [n for n in named_children(arguments) if n.type == "simple_symbol"] if arguments else []
    for name in names if called in _ACCESSORS else names[:1]:
        path = (name_text(name).lstrip(":"),)
        if called in _ACCESSORS:
            yield DefinitionNodes("field", name, name, path=path, outer_signature=[called.encode()])
        else:
            yield DefinitionNodes("method", node, name, find_child(node, "block"), path=path)


def _alias(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name")
    yield DefinitionNodes(
        "method", node, name, value=find_child(node, "alias"), path=(name_text(name).lstrip(":"),)
    )


def _string(node: Node) -> Sequence[Item]:
    if node.type == "chained_string":
        parts = [part for string in named_children(node) for part in _string(string)]
        return literals.joined(p.removeprefix(b'"') if isinstance(p, bytes) else p for p in parts)
    quote = text(node)[:1]
    if quote == b"'":
        return literals.single_quoted(node)
    return _double_quoted(node) if quote == b'"' else verbatim(node)


def _heredoc(node: Node) -> Sequence[Item]:
    """The indentation of the last line is layout, and under `<<~` that of all lines."""
    content, _, tag = text(node).rpartition(b"\n")
    if _strips_indentation(node, tag.strip()):
        content = literals.dedented(content)
    return [b"`" + content]


def _strips_indentation(body: Node, tag: bytes) -> bool:
    opener = re.compile(rb"<<([-~]?)[\"'`]?%b(?!\w)" % re.escape(tag))
    around = body.parent
    while around:
        if marks := opener.findall(text(around), 0, body.start_byte - around.start_byte):
            return bool(marks[-1] == b"~")
        around = around.parent
    return False


def _call(node: Node) -> Sequence[Item]:
    """Empty parentheses only count where the bare name is a constant, a variable or `super`."""
    arguments = node.child_by_field_name("arguments")
    if arguments is None or named_children(arguments):
        return node.children
    method = node.child_by_field_name("method")
    if method is None or method.type != "identifier":
        return node.children
    if node.child(0) == method and node.child_count == 2 and _is_variable(method):
        return node.children
    return [child for child in node.children if child != arguments]


def _is_variable(name: Node) -> bool:
    scope = name
    while scope.parent and scope.type not in ("method", "singleton_method", "class", "module"):
        scope = scope.parent
    pending = [scope]
    while pending:
        node = pending.pop()
        inner = node.named_children
        bound = inner[:1] if node.type.endswith(("assignment", "parameter")) else inner
        if node.type.endswith(_VARIABLE_BINDERS) and text(name) in map(text, bound):
            return True
        pending += inner
    return False


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(a&.b).c` does not skip `c`, and `(begin ... end) while` tests first."""
    if inner.type == "begin":
        return next_sibling_type(node) in ("while", "until")
    while inner.type in ("call", "element_reference"):
        if any(child.type == "&." for child in inner.children):
            return next_sibling_type(node) in (".", "[")
        inner = inner.children[0]
    return False


def _block_parameters(node: Node) -> Sequence[Item]:
    """`|a,|` takes the first item, and `|;a|` takes nothing."""
    return keep_semicolons(node) if node.child_by_field_name("locals") else keep_commas(node)


def _arguments(node: Node) -> Sequence[Item]:
    """Parentheses are optional, but `super()` is not `super`."""
    return [b"(", *unwrap(node), b")"]


def _block(node: Node) -> Sequence[Item]:
    return [b"{", *children(node)[1:-1], b"}"]


def _pair(node: Node) -> Sequence[Item]:
    """`:a => 1` is `a: 1`, and `a:` is `a: a`."""
    key, *rest = children(node)
    if key.type == "hash_key_symbol" and find_child(node, "value") is None:
        return [key, *rest, text(key)]
    if key.type == "simple_symbol":
        return [text(key)[1:], b":", *rest[1:]]
    return node.children


TABLE = LanguageTable(
    grammar=tree_sitter_ruby.language,
    lexer=Lexer(rb"#[^\n]*|(?m:^=begin(?s:.*?)^=end)", _HEREDOC + b"|" + QUOTED),
    respellings=rejected_syntax.RUBY,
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
    calls_without_parentheses=True,
    skipped=word_set("string heredoc_body"),
    ignored=word_set("comment ; empty_statement"),
    rewrites={
        **for_types("string chained_string", _string),
        **for_types("regex subshell delimited_symbol bare_string bare_symbol", verbatim),
        "integer": literals.number_or_octal,
        "float": literals.number,
        "heredoc_body": _heredoc,
        "call": _call,
        "parenthesized_statements": parentheses(_parentheses_matter),
        "method_parameters": lambda node: _arguments(node) if named_children(node) else [],
        **for_types("block do_block", _block),
        "then": dropping("then"),
        "do": dropping("do"),
        "argument_list": _arguments,
        "pair": _pair,
        "left_assignment_list": keep_commas,  # `a, = list` takes the first item
        "block_parameters": _block_parameters,
        "binary": literals.concatenation(
            "+", word_set("string"), _string, "parenthesized_statements"
        ),
    },
    earlier=[(2, lambda table: table.with_rewrites(integer=literals.number))],
)
read = reader(TABLE)
