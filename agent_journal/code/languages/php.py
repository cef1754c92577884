"""PHP."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from agent_journal.code.data import section, strings
from agent_journal.code.languages import Language
from agent_journal.code.layouts import (
    Files,
    NamespaceFolder,
    NamespaceLayout,
    below,
    join,
    parent,
    upwards,
)
from agent_journal.code.syntax import rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import (
    Collector,
    Import,
    Keyword,
    ParsedText,
    by_keywords,
    computed_imports,
    line_before,
    page_scripts,
)
from agent_journal.code.syntax.lexer import NAME, SLASH_COMMENTS, Lexer, Respelling, word_set
from agent_journal.code.syntax.parsing import Node, lazy_grammar
from agent_journal.code.syntax.table import DefinitionNodes, Item, LanguageTable, Scoping
from agent_journal.code.syntax.tree import children, find_child, name_text, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_STRINGS = word_set("string encapsed_string")
_NO_ESCAPE = lazy_pattern(rb"\\(?:['`]|u(?!\{))")  # escapes elsewhere, but plain text in PHP
_CHAINS = word_set(
    "member_access_expression member_call_expression subscript_expression "
    "nullsafe_member_access_expression nullsafe_member_call_expression"
)
_COMMENTS = SLASH_COMMENTS + rb"|#(?!\[)[^\n]*+"  # `#[` starts an attribute.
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
    parts = children(node)
    return [b"[", *parts[2:-1], b"]"] if parts[0].type == "array" else parts


_RESPELLINGS = (
    Respelling(rb"(\(void\)) *[\w$\\]"),  # `(void) f();`
    Respelling(rb"(exit)\(\w+:(?!:)", NAME),  # `exit(status: 1)`
    # A promoted property.
    Respelling(rb"(final) +(?:public|protected|private|readonly)\b", after=rb"[(,]"),
)


TABLE = LanguageTable(
    grammar=lazy_grammar("tree_sitter_php", "language_php"),
    lexer=Lexer(_COMMENTS, _LITERALS),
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


_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_IMPORT_KEYWORDS = (
    rb"(?i)(?<![\w$\\\x80-\xff])(?:use(?=[\s/])(?!\s*+\()|namespace\s++(?P<namespace>[\w\\]++)"
    rb"|(?P<include>require|include)(?:_once)?\b|\\(?P<qualified>%b(?:\\%b)++))" % (_WORD, _WORD)
)
_USE = lazy_pattern(rb"((?:(?!use\s)[\w\x80-\xff\\]++|[\s,{}]++|%b)++)(?:;|\?>)" % _COMMENTS)
_CLAUSE = lazy_pattern(r"(?i)(?:(function|const) )?\\?([\w\\]+)(?: as \w+)?")
_STRING = rb""""[^"$\n]*+"|'[^'\n]*+'"""
_PATH = lazy_pattern(
    rb"[\s(]*+(?:(?P<folder>(?:dirname\(\s*+)*+(?P<magic>__DIR__|__FILE__)(?:\s*+(?:,\s*+\d)?\))*+)"
    rb"\s*+\.\s*+|(?P<constant>[A-Z_][A-Z_\d]*+)\s*+\.\s*+)?(?P<path>%b)(?!\s*+\.)" % _STRING
)


@by_keywords("php", _IMPORT_KEYWORDS)
def read_imports(keywords: list[Keyword], found: Collector) -> None:
    text, namespace = found.text, ""
    done = 0  # the end of the last `use`, whose qualified names are not read again
    for match in keywords:
        start, end = match.span()
        if start < done or line_before(text, start).endswith((b"->", b"::")):
            continue
        if match["namespace"]:
            namespace = match["namespace"].decode()
        elif match["qualified"]:
            name = match["qualified"].decode()
            found.add(start, f"\\{name}", name, namespace)
        elif match["include"]:
            if path := _PATH.match(text, end):
                function, module = match["include"].decode().lower(), _included(path)
                found.add(start, f'{function} "{module}"', module, kind="bash")
            else:
                found.unreadable |= found.parsed.in_error(match)
        elif _starts_import(found.parsed, match):
            if statement := _USE.match(text, end):
                done = statement.end()
                _add_clauses(statement[1], start, namespace, found)
            else:
                found.unreadable = True


def _starts_import(parsed: ParsedText, use: Keyword) -> bool:
    """In a class, `use` mixes in a trait. A constant or an enum's case may have that name too."""
    token = parsed.token(use)
    is_name = re.compile(rb"\s*+[=;,:)]").match(use.string, use.end())
    return not (is_name or (token and tree.parent_type(token) == "use_declaration"))


def _add_clauses(source: bytes, start: int, namespace: str, found: Collector) -> None:
    """Adds each name of `A, B as C` or of `A\\{B, function c}`, which is what follows a `use`."""
    words = " ".join(re.sub(_COMMENTS, b" ", source).decode().split())
    head, brace, group = words.partition("{")
    prefix = _CLAUSE.fullmatch(head.strip()) if brace else None
    if brace and not prefix:
        found.unreadable = True
        return
    kind = ""  # `function` or `const`
    for item in (group.rstrip("}, ") if brace else head).split(","):
        if clause := _CLAUSE.fullmatch(item.strip()):
            kind = (clause[1] or (prefix[1] if prefix else kind) or "").lower()
            name = (prefix[2] if prefix else "") + clause[2]
            found.add(start, " ".join(filter(None, ["use", kind, name])), name, namespace)
        else:
            found.unreadable = True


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


class PhpLayout(NamespaceLayout):
    """composer.json maps namespaces to folders."""

    separator = "\\"
    extensions = (".php",)
    configuration_files = ("composer.json",)

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._autoload = cache(self._find_autoload)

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

    def _find_autoload(self, folder: str) -> list[NamespaceFolder]:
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
        computed_imports(dict.fromkeys((b"require", b"include"), rb"(?:_once)?[ (][^;\n]*\$")),
    ],
)
