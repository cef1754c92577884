"""Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import tree_sitter_rust
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    implied_enum_values,
    keep_lone_comma,
    next_sibling_type,
    parent_type,
    parentheses,
    with_hidden_tokens,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    Precedence,
    SimpleFinder,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_JUMPS = word_set("return_expression break_expression continue_expression")
_DEFINES = frozenset(b"fn struct enum union trait type const static ref mod".split())
_STRINGS = (
    rb'b?r(?P<fence>#*)"(?s:.*?)"(?P=fence)|"(?:[^"\\]|\\(?s:.))*+"'
    rb"|'(?:[^'\\\n]|\\.[^'\n]*|[\x80-\xff]+)'"
)


def _impl(node: Node) -> Iterator[DefinitionNodes]:
    target = find_child(node, "type")
    while target and target.type != "array_type":
        inner = target.child_by_field_name("type") or target.child_by_field_name("name")
        if (inner := inner or target.child_by_field_name("trait")) is None:
            break
        target = inner
    yield DefinitionNodes("impl", node, None, path=(name_text(target),), citable=False)


def _function(node: Node) -> Iterator[DefinitionNodes]:
    block = node.parent and node.parent.parent
    header = (find_child(block, "trait"), find_child(block, "type")) if block else ()
    sort_key = " ".join(map(name_text, header)).encode()
    yield DefinitionNodes(
        "function", node, find_child(node, "name"), find_child(node, "body"), sort_key=sort_key
    )


def _variants(body: Node) -> Iterator[DefinitionNodes]:
    """The number of a variant can only be seen if none has fields, or if numbers are written."""
    variants = [child for child in body.children if child.type == "enum_variant"]
    values = [find_child(variant, "value") for variant in variants]
    visible = any(values) or not any(find_child(variant, "body") for variant in variants)
    for variant, value, implied in zip(variants, values, implied_enum_values(values), strict=True):
        name, fields = find_child(variant, "name"), find_child(variant, "body")
        found = DefinitionNodes(
            "member", variant, name, fields, value, implied=implied if visible else ()
        )
        found.leading = _attributes(variant)
        yield found


def _attributes(node: Node) -> tuple[Node, ...]:
    found = []
    before = node.prev_sibling
    while before and before.type.endswith(("attribute_item", "comment")):
        found += [before] if before.type == "attribute_item" else []
        before = before.prev_sibling
    return tuple(reversed(found))


def _quoted_items(call: Node) -> Node | None:
    """The arguments of a macro that is called where items stand: `cfg_rt! { fn f() {} }`."""
    place = call.parent if call.parent and parent_type(call) == "expression_statement" else call
    brackets = find_child(call, "token_tree")
    among_items = parent_type(place) in ("source_file", "declaration_list")
    return brackets if among_items and brackets and not brackets.has_error else None


def _suggested(call: Node) -> Iterator[DefinitionNodes]:
    """What a macro with a syntax of its own seems to define."""
    brackets = _quoted_items(call)
    pending = [brackets] if brackets else []
    while pending:
        tokens = children(pending.pop())
        pending += (token for token in tokens if token.type == "token_tree")
        for keyword, name in pairwise(tokens):
            field = tokens[0].type == "{" and next_sibling_type(name) == ":"
            keyed = not keyword.child_count and text(keyword) in _DEFINES
            if name.type == "identifier" and (field or keyed):
                yield DefinitionNodes(
                    "macro", name, name, precedence=Precedence.SUGGESTS, encloses=False
                )


def _macro(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name")
    yield DefinitionNodes("macro", node, name, body=node)


def _module(node: Node) -> Iterator[DefinitionNodes]:
    yield DefinitionNodes("namespace", node, find_child(node, "name"), find_child(node, "body"))


def _string(node: Node) -> Sequence[Item]:
    prefix, _, rest = text(node).partition(b'"')
    content = rest[: rest.rfind(b'"')]
    if b"r" not in prefix:
        content = literals.unescape(
            re.sub(rb"(\\\\)|\\\n\s*", lambda match: match[1] or b"", content)
        )
    return [prefix.strip(b"r#") + b'"' + content]


def _statement(node: Node) -> Sequence[Item]:
    """After a jump a semicolon means nothing."""
    parts = children(node)
    return parts[:1] if parts[0].type in _JUMPS else parts


def _unbraced(node: Node) -> Node:
    """The expression of a block that holds nothing else."""
    while node.type == "block" and len(inner := named_children(node)) == 1:
        if text(inner[0]).endswith(b";") and children(inner[0])[:1] != _jump(inner[0]):
            break
        node = inner[0]
    return node


def _jump(statement: Node) -> list[Node]:
    return [child for child in statement.children if child.type in _JUMPS] or [statement]


def _arm_or_closure(node: Node) -> Sequence[Item]:
    return [_unbraced(child) for child in node.children if child.type != ","]


def _calls_a_field(node: Node, inner: Node) -> bool:
    """`(a.b)()` calls a field, and `a.b()` a method."""
    if inner.type == "generic_function":
        inner = inner.children[0]
    return inner.type == "field_expression" and next_sibling_type(node) == "arguments"


def _or_pattern(node: Node) -> Sequence[Item]:
    return only if len(only := named_children(node)) == 1 else node.children


def _token_tree(node: Node) -> Sequence[Item]:
    """A macro's arguments. Only after a name or `!` is `(x,)` a call, and not a tuple."""
    items = with_hidden_tokens(node)
    if re.search(rb",\s*\)\Z", text(node)[-200:]) and len(_commas(node)) == 1:
        before = node.prev_sibling
        if before and (before.type not in ("identifier", "!", ">") or text(before) == b"in"):
            return keep_lone_comma(node)
    return items


def _commas(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == ","]


def _use_list(node: Node) -> Sequence[Item]:
    """Neither the order of imports nor braces around a single one matter."""
    return sorted(named_children(node), key=lambda name: b"".join(text(name).split()))


TABLE = LanguageTable(
    grammar=tree_sitter_rust.language,
    lexer=Lexer(NESTING_COMMENTS, _STRINGS),
    methods_need_receiver=True,
    respellings=rejected_syntax.RUST,
    definitions={
        "function_item": _function,
        "function_signature_item": SimpleFinder("function"),
        "struct_item": SimpleFinder("struct"),
        "union_item": SimpleFinder("union"),
        "enum_item": SimpleFinder("enum"),
        "enum_variant_list": _variants,
        "field_declaration": SimpleFinder("field"),
        "trait_item": SimpleFinder("trait"),
        "type_item": SimpleFinder("type", value="type"),
        "associated_type": SimpleFinder("type"),
        "const_item": SimpleFinder("constant", value="value"),
        "static_item": SimpleFinder("constant", value="value"),
        "macro_definition": _macro,
        "mod_item": _module,
        "impl_item": _impl,
        "macro_invocation": _suggested,
    },
    macro_bodies={"macro_invocation": _quoted_items},
    marks_names_in_strings=b"{",
    overloads_ordered=False,
    fields_differ_from_methods=True,
    attributes=word_set("attribute_item"),
    skipped=word_set("token_tree macro_rule use_declaration parameters"),
    ignored=word_set("line_comment block_comment empty_statement"),
    rewrites={
        **for_types("string_literal raw_string_literal", _string),
        **for_types("integer_literal float_literal", literals.number),
        **for_types("tuple_expression tuple_type tuple_pattern", keep_lone_comma),
        **for_types("match_arm closure_expression", _arm_or_closure),
        **for_types(
            "token_repetition token_repetition_pattern token_tree_pattern", with_hidden_tokens
        ),
        "token_tree": _token_tree,
        "macro_definition": dropping(";"),
        "parenthesized_expression": parentheses(_calls_a_field),
        "expression_statement": _statement,
        "or_pattern": _or_pattern,
        "use_list": _use_list,
    },
)
read = reader(TABLE)
