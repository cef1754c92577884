"""TypeScript, which is JavaScript's table with types, and TSX, whose grammar also knows JSX."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from agent_journal.code.languages import javascript
from agent_journal.code.languages.javascript import IMPORT_RESPELLINGS, QUOTED_MODULE
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder, enum_members
from agent_journal.code.syntax.lexer import NAME, Respelling, word_set
from agent_journal.code.syntax.rewrites import Annotation, Item
from agent_journal.code.syntax.table import LanguageTable
from agent_journal.code.syntax.tree import Node, children, named_children, parse, text


def _plain_array(node: Node) -> Sequence[Item]:
    """`Array<T>` is `T[]`."""
    name, *inner = [node.children[0], *named_children(node.children[-1])]
    return [*inner, b"[", b"]"] if text(name) == b"Array" and len(inner) == 1 else node.children


def _type_member(node: Node) -> Sequence[Item]:
    """An interface is made of its types, so they count as its body and not as annotations."""
    return [
        item.children if not isinstance(item, Sequence) and item.type == "type_annotation" else item
        for item in javascript.unquoted_key(node)
    ]


def _member(node: Node) -> Sequence[Item]:
    """The grammar workaround makes the type arguments of a template's tag look like a property."""
    parts = node.children
    if not (name := text(parts[-1])).endswith(b">"):
        return parts
    tokens = javascript.TABLE.lexer.tokens(name)
    types = [token.replace(b"'", b'"') for token in tokens if token not in (b",", b";")]
    return [*parts[:-1], Annotation(types)]


def _cast(node: Node) -> Sequence[Item]:
    """In `x as T` and `x satisfies T`, all but `x` is an annotation."""
    value, *rest = children(node)
    return [value, Annotation(rest)]


def _prefix_cast(node: Node) -> Sequence[Item]:
    """`<T>x`."""
    types, *value = children(node)
    return [*value, Annotation([b"as", *named_children(types)])]


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """The grammar reads `new () => A | B` as `(new () => A) | B`."""
    return (
        inner.type == "constructor_type"
        and tree.parent_type(node) in ("union_type", "intersection_type")
        and tree.next_sibling_type(node) != ""
    )


_MODULE = rb"import\(\s*%b\s*\)" % QUOTED_MODULE


_RESPELLINGS = (
    *IMPORT_RESPELLINGS,
    # Modifiers in a place or an order that the grammar lacks.
    Respelling(rb"(accessor) +[#\w\[]", after=rb"static|override|abstract"),
    Respelling(rb"abstract +(override) +\w"),
    Respelling(rb"(static) +(?:readonly +)?\[\w+:"),
    Respelling(rb"export +(type) +\*"),  # `export type * from`
    Respelling(rb"(export) +import +\w+ *= *require\("),  # `export import a = require(…)`
    # `using` with a type, or in a loop.
    Respelling(rb"(using) +\w+(?: *:| +of\b)", b"const", after=rb"(?!await).*"),
    Respelling(rb"(await +using) +\w+(?: *:| +of\b)", b"const"),
    # Variance.
    Respelling(rb"(in(?: +out)?) +\w+\s*(?:[,>=]|extends\b)", after=rb"[<,]"),
    Respelling(rb"(out) +\w+\s*(?:[,>=]|extends\b)", after=rb"[<,]"),
    # A module as part of a larger type.
    Respelling(rb"(%b\.)(?!then\b|catch\b)[\w.]+[\[<]" % _MODULE),
    Respelling(rb"(%b\.)\w" % _MODULE, after=rb"keyof|extends|implements|readonly"),
    Respelling(rb"<(typeof +%b)>\(\s*\)" % _MODULE, b"z"),
    # Without semicolons, these would continue the line above.
    Respelling(
        rb"\n[ \t]*([ \t])<\s*(?:const +)?\w+(?:\s+extends\b|\s*[,=]|>\()",
        b";",
        after=rb"(?!(?:return|new|async|default|extends|in|of|as|await|yield)$)(?:[\w$]+|[\])}]|[\"'`].+)",
    ),
    Respelling(
        rb">\n(?<!=>\n)(?:[ \t]*(?://[^\n]*|/?\*[^\n]*)?\n)*[ \t]*([ \t])"
        rb"<\s*(?:const +)?\w+(?:\s+extends\b|\s*[,=]|>\((?:\w+\??:|\):|\.\.\.|\n))",
        b";",
    ),
    # Keywords as the names of members.
    Respelling(rb"(abstract)(?:\??[:(]| =)", NAME, after=rb"(?!\.).*"),
    Respelling(rb"\n[ \t]*(in(?:stanceof|[_\d]\w*)?)\??:", NAME),
    Respelling(rb"(accessor)\?:", NAME),
    Respelling(rb"\[(symbol|object|string|number|boolean)\??: [^\]\n]*,", NAME),
    Respelling(rb", (symbol|object|string|number|boolean)\??: [^()\[\]{}\n]*\]", NAME),
    Respelling(rb"(asserts) +is\b", NAME, after=rb":"),
)


_TAG_END = re.compile(rb">\s*`")


def _hide_tag_type_arguments(source: bytes, root: Node) -> bytes:
    """Show the type arguments of a template's tag as the name of a property."""
    result = bytearray(source)
    for match in _TAG_END.finditer(source):
        closer = root.descendant_for_byte_range(match.start(), match.start() + 1)
        if closer and closer.parent and tree.parent_type(closer) == "type_arguments":
            start, end = closer.parent.byte_range
            result[start:end] = b".".ljust(end - start, b"x")
    return bytes(result)


TABLE: LanguageTable = replace(
    javascript.TABLE,
    grammar="tree_sitter_typescript.language_typescript",
    tag_salt=101,
    equal_annotations={"generic_type": _plain_array},
    grammar_workaround=_hide_tag_type_arguments,
    respellings=_RESPELLINGS,
    definitions={
        **javascript.TABLE.definitions,
        "abstract_class_declaration": SimpleFinder("class"),
        "interface_declaration": SimpleFinder("interface"),
        "type_alias_declaration": SimpleFinder("type", value="value"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_body": lambda body: enum_members(named_children(body)),
        "function_signature": SimpleFinder("function"),
        "method_signature abstract_method_signature": SimpleFinder("method"),
        "property_signature": SimpleFinder("field"),
        "public_field_definition": javascript.class_field,
        "required_parameter optional_parameter": SimpleFinder(
            "field",
            "pattern",
            value="value",
            only_with="accessibility_modifier readonly",
            on_instance=True,
        ),
        "internal_module module": SimpleFinder("namespace", path=lambda name: name.split(".")),
    },
    wrappers=javascript.TABLE.wrappers | word_set("ambient_declaration"),
    skipped=javascript.TABLE.skipped | word_set("type_annotation type_arguments type_parameters"),
    rewrites={
        **javascript.TABLE.rewrites,
        "type_annotation type_predicate_annotation asserts_annotation": rewrites.annotation,
        "interface_body object_type": rewrites.dropping(","),
        "union_type intersection_type": rewrites.lone_child,
        "public_field_definition enum_assignment method_signature": javascript.unquoted_key,
        "property_signature index_signature": _type_member,
        "member_expression": _member,
        "as_expression satisfies_expression": _cast,
        "type_assertion": _prefix_cast,
        "parenthesized_type": rewrites.parentheses(_parentheses_matter),
    },
)


def _tsx_workaround(source: bytes, root: Node) -> bytes:
    plain = javascript.hide_jsx_ampersands(source, _TSX)
    return _hide_tag_type_arguments(plain, root if plain == source else parse(_TSX, plain))


_TSX = "tree_sitter_typescript.language_tsx"
LANGUAGE = javascript.LANGUAGE._replace(table=TABLE)
TSX = LANGUAGE._replace(table=replace(TABLE, grammar=_TSX, grammar_workaround=_tsx_workaround))
