"""HCL: Terraform, OpenTofu, Packer and Nomad."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from agent_journal.code.languages import Language
from agent_journal.code.layouts import Layout, join, parent
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query, keyword
from agent_journal.code.syntax.lexer import HASH_COMMENTS, SLASH_COMMENTS, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable
from agent_journal.code.syntax.tree import Node, children, find_child, named_children, text

_STRINGS = (
    rb"<<-?(?P<fence>[\w-]++)\n(?s:.*?)(?<=\n)[ \t]*+(?P=fence)(?=[ \t]*+\n)"
    rb'|"(?:\$\{(?:[^{}"\n]|"[^"\n]*+")*+\}|[^"\\\n]|\\.)*+"'
)
_PLAIN_KEY = re.compile(rb'[\w-]+|"[^"\\$%]*"')
_ADDRESSES = {"var": "variable.", "local": "locals.", "resource": ""}
_TEMPLATE_CODE = word_set(
    "template_interpolation template_if_intro template_else_intro template_if_end "
    "template_for_start template_for_end"
)
_TEMPLATE_GROUPS = word_set("template_directive template_if template_for")


def _header(block: Node) -> list[Node] | None:
    if block.type != "block":
        return None
    return list(takewhile(lambda node: node.type != "block_start", children(block)))


def _block(node: Node) -> Iterator[DefinitionNodes]:
    """A block is named by its type and labels, and a resource by Terraform's address for it."""
    header, body = _header(node) or [], find_child(node, "body")
    path = tuple(map(tree.name_text, header))
    path = path[1:] if len(path) == 3 and path[0] == "resource" else path
    members = named_children(body) if body and path[:1] == ("variable",) else []
    default = next((each for each in members if text(each.child(0)) == b"default"), None)
    if header:
        value = default and find_child(default, "expression")
        yield DefinitionNodes("block", node, header[-1], body, value, path)


def _attribute(node: Node) -> Iterator[DefinitionNodes]:
    key, value = node.child(0), find_child(node, "val", "expression")
    if _PLAIN_KEY.fullmatch(text(key)):
        yield DefinitionNodes("field", node, key, value=value)


def _respell(typed: str) -> str:
    """`var.size`, `local.tags["Name"]` and `resource "a" "b"` as the names of symbols."""
    first, _, rest = ".".join(re.findall(r'[^\s."\[\]]+', typed)).partition(".")
    return _ADDRESSES.get(first, f"{first}.") + rest if rest else first


def _labelled(block: Node) -> Sequence[Item]:
    """A label may be quoted or not. The last one stays a node, which may be the symbol's name."""
    *outer, last = _header(block) or [block.children[0]]
    labels = [b'"' + text(each).strip(b'"') for each in outer]
    return [*labels, last, b"{", *filter(None, [find_child(block, "body")]), b"}"]


def _by_key(node: Node) -> Sequence[Item]:
    """Attributes may come in any order. Blocks of one type keep theirs."""
    members = [each for each in named_children(node) if not each.type.endswith(("_start", "_end"))]
    keys = [text(each.child(0)) for each in members]
    if all(map(_PLAIN_KEY.fullmatch, keys)):  # A computed key may override an earlier one.
        members.sort(key=lambda each: text(each.child(0)).strip(b'"'))
    return [b"{", *members, b"}"]


def _element(node: Node) -> Sequence[Item]:
    """`a = 1` is `"a" : 1`, but in `(a) = 1` the key is a variable."""
    key, value = node.child_by_field_name("key"), node.child_by_field_name("val")
    if key is None or value is None:
        return node.children
    return [key, b"=", value] if _PLAIN_KEY.fullmatch(text(key)) else [b"(", key, b")", value]


def _expression(node: Node) -> Sequence[Item]:
    is_key = tree.parent_type(node) == "object_elem" and node.prev_sibling is None
    if is_key and _PLAIN_KEY.fullmatch(text(node)):
        return [b'"' + text(node).strip(b'"')]
    return rewrites.unwrap(node)


def _conditional(node: Node) -> Sequence[Item]:
    """The grammar reads `a ? b : c ? d : e` as if it began with `(a ? b : c)`."""
    parts = children(node)
    while parts and (inner := parts[0].child(0)) and inner.type == "conditional":
        parts[:1] = children(inner)
    return parts


def _operation(node: Node) -> Sequence[Item]:
    """The grammar gives an operand such as `var.a` no node of its own."""
    parts = (each for each in children(node) if each.type not in ("(", ")"))
    return [list(run) for _, run in groupby(parts, lambda each: each.is_named)]


def _template_parts(node: Node, start: int, end: int) -> Iterator[Item]:
    """The grammar leaves white space out of a template's nodes, so the text is taken as it is."""
    source, base = text(node), node.start_byte
    for child in tree.spliced(node.children, lambda each: each.type in _TEMPLATE_GROUPS):
        if child.type in _TEMPLATE_CODE:
            yield from (source[start : child.start_byte - base], child)
            start = child.end_byte - base
    yield source[start:end]


def _string(node: Node) -> Sequence[Item]:
    source = text(node)
    return rewrites.unescaped(_template_parts(node, source.find(b'"') + 1, len(source) - 1))


def _heredoc(node: Node) -> Sequence[Item]:
    source = text(node)
    start, end = source.find(b"\n"), source.rfind(b"\n") + 1
    margin = rewrites.margin(source[start:end]) if source.lstrip().startswith(b"<<-") else 0
    return rewrites.outdented(_template_parts(node, start, end), margin)


TABLE = LanguageTable(
    grammar="tree_sitter_hcl",
    lexer=Lexer(HASH_COMMENTS + b"|" + SLASH_COMMENTS, _STRINGS),
    definitions={"block": _block, "attribute": _attribute, "object_elem": _attribute},
    searched=word_set("body expression collection_value object function_call function_arguments"),
    respell=_respell,
    reference=rb"(?<![\w.])(?:var|local)\.[\w-]+",
    is_statement=lambda node: node.type in ("attribute", "block"),
    header=_header,
    rewrites={
        "block": _labelled,
        "body object": _by_key,
        "object_elem": _element,
        "expression": _expression,
        "conditional": _conditional,
        "binary_operation unary_operation": _operation,
        "string_lit quoted_template": _string,
        "heredoc_template": _heredoc,
        "numeric_lit": rewrites.number,
        "tuple": lambda node: [b"[", *node.named_children[1:-1], b"]"],
    },
)


# Imports, and where they lead.


_IMPORTS = """
(block . (identifier) @_type (#any-of? @_type "module" "terraform")
  (body (attribute (identifier) @_key (#eq? @_key "source")) @import))
"""


@by_query("hcl", keyword(b"source", rb"(?=\s*+[=/#])"), _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    """The `source` of a `module` block, or of Terragrunt's `terraform` block."""
    for node in nodes:
        if (source := text(find_child(node, "expression")).decode()).startswith('"'):
            found.add(node.start_byte, f"source = {source}", source.strip('"'))


class TerraformLayout(Layout):
    """A module's source is a folder, a registry's address or a URL."""

    def spell(self, name: str) -> str:
        name = re.sub(r"^(?:\w+::)?(?:[a-z+]+://)?(?:git@)?", "", name.partition("?")[0])
        return re.sub(r"\.git(?=/|$)", "", name).replace("//", "/").replace(":", "/")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        return [] if imp.module.startswith(".") else [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return [f"{join(parent(path), imp.module)}/"] if imp.module.startswith(".") else []


LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        levels=("+ -", "* / %"),
        leading_zero_is_octal=False,
        joins_strings="",
        interpolation=r"[$%]\{",
        is_set_again=None,
    ),
    read_imports,
    TerraformLayout,
)
