"""PHP."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from agent_journal.code import layouts
from agent_journal.code.data import section, strings
from agent_journal.code.languages import Language
from agent_journal.code.layouts import NamespaceFolder, below, cached_method, join, parent, upwards
from agent_journal.code.syntax import import_reading, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, by_query, page_scripts
from agent_journal.code.syntax.lexer import NAME, SLASH_COMMENTS, WORD, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_STRINGS = word_set("string encapsed_string")
_NO_ESCAPE = lazy_pattern(rb"\\(?:['`]|u(?!\{))")  # escapes elsewhere, but plain text in PHP
_CHAINS = word_set(
    "member_access_expression member_call_expression subscript_expression "
    "nullsafe_member_access_expression nullsafe_member_call_expression"
)
_LITERALS = (
    rb"<<<[ \t]*[\"']?(?P<tag>\w+)(?s:.*?)\n[ \t]*(?P=tag)\b"
    rb"""|"(?:[^"\\]|\\(?s:.))*+"|'(?:[^'\\]|\\(?s:.))*+'"""
)


def _constant(node: Node) -> Iterator[DefinitionNodes]:
    parts = named_children(node)
    if len(parts) == 2:
        yield DefinitionNodes("constant", node, parts[0], value=parts[1])


def _define(node: Node) -> Iterator[DefinitionNodes]:
    if text(find_child(node, "function")).lstrip(b"\\") == b"define":
        arguments = named_children(find_child(node, "arguments") or node)
        if len(arguments) > 1 and name_text(arguments[0]).isidentifier():
            yield DefinitionNodes("constant", node, arguments[0], value=arguments[1])


def _property(node: Node) -> Iterator[DefinitionNodes]:
    name, promoted = find_child(node, "name"), node.type == "property_promotion_parameter"
    path, value = (name_text(name).lstrip("&$"),), find_child(node, "default_value")
    hooks = node.next_named_sibling
    trailing = [hooks] if hooks and hooks.type == "property_hook_list" else []
    yield DefinitionNodes(
        "field", node, name, value=value, path=path, trailing=trailing, on_instance=promoted
    )


def _string(node: Node) -> Sequence[Item]:
    source = text(node)
    if source.startswith(b"'"):
        return rewrites.single_quoted(node)
    constant = all(c.type in ("string_content", "escape_sequence") for c in named_children(node))
    plain = constant and source.startswith(b'"') and not _NO_ESCAPE.search(source)
    return rewrites.quoted(node) if plain else rewrites.verbatim(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(A)()` calls the value of a constant, and `($a?->b)->c` does not skip `c`."""
    if inner.type in ("name", "qualified_name"):
        before = node.prev_sibling
        names_class = before is not None and before.type in ("new", "instanceof")
        return names_class or tree.next_sibling_type(node) in ("arguments", "::")
    while inner.type in _CHAINS and not inner.type.startswith("nullsafe"):
        inner = inner.children[0]
    return inner.type.startswith("nullsafe") and tree.next_sibling_type(node) in ("->", "[")


def _array(node: Node) -> Sequence[Item]:
    """`array(...)` is `[...]`."""
    parts = tree.children(node)
    return [b"[", *parts[2:-1], b"]"] if parts[0].type == "array" else parts


_RESPELLINGS = (
    Respelling(rb"(\(void\)) *[\w$\\]"),  # `(void) f();`
    Respelling(rb"(exit)\(\w+:(?!:)", NAME),  # `exit(status: 1)`
    # A promoted property.
    Respelling(rb"(final) +(?:public|protected|private|readonly)\b", after=rb"[(,]"),
)


TABLE = LanguageTable(
    grammar="tree_sitter_php.language_php",
    lexer=Lexer(SLASH_COMMENTS + rb"|#(?!\[)[^\n]*+", _LITERALS),  # `#[` starts an attribute.
    preamble=b"<?php\n",
    methods_need_receiver=True,
    respellings=_RESPELLINGS,
    scoping=Scoping(
        functions="function_definition method_declaration",
        declarations="assignment_expression.left foreach_statement>variable_name "
        "pair>variable_name catch_clause.name",
        names="variable_name",
        has_block_scope=False,
        hoists=True,
        globals="global_declaration",
        never_local=rb"\$(?:this|GLOBALS|_[A-Z]+|http_response_header)",
        exposed="formal_parameters declaration_list static_variable_declaration",
        reflection=rb"(?i)\$[${]|\b(?:compact|extract|get_defined_vars|eval|parse_str|include|require)",
    ),
    definitions={
        "function_definition": SimpleFinder("function"),
        "method_declaration": SimpleFinder("method"),
        "class_declaration": SimpleFinder("class"),
        "interface_declaration": SimpleFinder("interface"),
        "trait_declaration": SimpleFinder("trait"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_case": SimpleFinder("member", value="value"),
        "const_element": _constant,
        "function_call_expression": _define,
        "property_element property_promotion_parameter": _property,
    },
    wrappers=word_set("const_declaration property_declaration"),
    namespaces=word_set("namespace_definition"),
    skipped=_STRINGS | word_set("attribute_list"),
    fields_differ_from_methods=True,
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "heredoc nowdoc": rewrites.text_block,
        "integer": rewrites.number_or_octal,
        "float": rewrites.number,
        "shell_command_expression": rewrites.verbatim,
        "parenthesized_expression": rewrites.parentheses(_parentheses_matter),
        "null boolean": lambda node: [text(node).lower()],
        "array_creation_expression": _array,
        "object_creation_expression": rewrites.without_empty("arguments"),
        "binary_expression": rewrites.concatenation(".", _STRINGS, _string),
    },
)


# Imports: `use`, fully qualified names, and `require` or `include` with a literal path.


_KEYWORDS = (
    rb"(?i)(?<![\w$\\\x80-\xff])"
    rb"(?:use(?=[\s/])(?!\s*+\()|(?:require|include)(?:_once)?\b|\\%b\\)" % WORD
)
_IMPORTS = """
(namespace_definition name: (_) @import)
[(namespace_use_declaration) (qualified_name) (require_expression) (require_once_expression)
 (include_expression) (include_once_expression)] @import
"""
_TRAILING_COMMA = rb",(?=\s*+\}\s*+;)"
_STRING = rb""""[^"$\n]*+"|'[^'\n]*+'"""
_PATH = lazy_pattern(
    rb"[\s(]*+(?:(?P<folder>(?:dirname\(\s*+)*+(?P<magic>__DIR__|__FILE__)(?:\s*+(?:,\s*+\d)?\))*+)"
    rb"\s*+\.\s*+|(?P<constant>[A-Z_][A-Z_\d]*+)\s*+\.\s*+)?(?P<path>%b)(?!\s*+\.)" % _STRING
)


@by_query("php", _KEYWORDS, _IMPORTS, misread=_TRAILING_COMMA)
def read_imports(nodes: list[Node], found: Collector) -> None:
    namespace = ""
    for node in nodes:
        if node.type == "namespace_name":
            namespace = name_text(node)
        elif node.type == "namespace_use_declaration":
            for words, name in _used(node):
                found.add(node.start_byte, f"{words} {name}", name, namespace)
        elif node.type == "qualified_name":
            is_absolute = re.match(r"\\.+\\", name := name_text(node))
            if is_absolute and tree.parent_type(node) != "namespace_use_clause":
                found.add(node.start_byte, name, name[1:], namespace)
        elif path := _PATH.match(found.text, node.children[0].end_byte):
            function, module = node.type.partition("_")[0], _included(path)
            found.add(node.start_byte, f'{function} "{module}"', module, kind="bash")


def _used(statement: Node) -> Iterator[tuple[str, str]]:
    """Each name of `use A, B as C` or of `use A\\{B, function c}`, after its keywords."""
    group, prefix = find_child(statement, "body"), find_child(statement, "namespace_name")
    clauses = tree.children_of_type(group or statement, "namespace_use_clause")
    for clause in clauses:
        kind = find_child(clause, "type") or find_child(statement if group else clauses[0], "type")
        parts = map(name_text, [prefix, named_children(clause)[0]])
        yield f"use {kind.type}" if kind else "use", "\\".join(parts).lstrip("\\")


def _included(match: re.Match[bytes]) -> str:
    """The path, as Bash's layout expects it."""
    path = match["path"][1:-1].decode()
    if match["constant"]:
        return f"${match['constant'].decode()}/{path.lstrip('/')}"
    if not match["folder"]:
        return path
    levels = sum(int(count or 1) for count in re.findall(rb"(\d?)\)", match["folder"]))
    if match["magic"] == b"__FILE__":  # The first `dirname` only gives its own folder.
        levels -= 1
    return ("../" * levels or "./") + path.lstrip("/")


class PhpLayout(layouts.NamespaceLayout):
    """composer.json maps namespaces to folders."""

    separator = "\\"
    extensions = (".php",)
    configuration_files = ("composer.json",)

    def spell(self, name: str) -> str:
        return super().spell(name).lower()  # PHP's names ignore case

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        length = imp.module.count("\\") + 1
        return [length, length - 1] if length > 1 else []

    def _mappings(self, path: str, imp: Import) -> list[NamespaceFolder]:
        declared = [mapping for up in upwards(parent(path)) for mapping in self._autoload(up)]
        return [*sorted(declared, key=lambda each: -len(each[0])), *super()._mappings(path, imp)]

    def _namespaces_of(self, folder: str) -> Iterator[str]:
        yield from super()._namespaces_of(folder)
        for up in upwards(folder):
            for namespace, root in self._autoload(up):
                if (rest := below(folder, root)) is not None:
                    yield f"{namespace}/{rest}".strip("/")

    @cached_method
    def _autoload(self, folder: str) -> list[NamespaceFolder]:
        manifest = self.files.settings(join(folder, "composer.json"))
        mappings: list[NamespaceFolder] = []
        for table in ("autoload", "autoload-dev"):
            for standard in ("psr-4", "psr-0"):
                for prefix, targets in section(manifest, table, standard).items():
                    namespace = self._slashed(prefix)
                    inner = namespace if standard == "psr-0" else ""
                    places = (join(folder, each, inner) for each in strings(targets))
                    mappings += ((namespace, place) for place in places)
        return mappings


LANGUAGE = Language(
    TABLE,
    Dialect(
        "exact",
        levels=("|", "^", "&", ".", "<< >>", "+ -", "* / %"),
        has_power=True,
        joins_strings=".",
        raw_quotes="'",
        interpolation=r"(?<!\\)\$[\w{]",
    ),
    read_imports,
    PhpLayout,
    gap_finders=[
        lambda text, _: page_scripts(text.decode()),
        import_reading.computed_imports(
            dict.fromkeys((b"require", b"include"), rb"(?:_once)?[ (][^;\n]*\$")
        ),
    ],
)
