"""The scripts of Vue and Svelte files. Their templates and styles are read line by line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agent_journal.code.languages import Language, javascript, read_tree, typescript
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.import_reading import FileImports
from agent_journal.code.syntax.lexer import XML_COMMENT
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable
from agent_journal.code.syntax.tree import Node, find_child, text

_ATTRIBUTES = rb"""(?:[^>"']|"[^"]*+"|'[^']*+')*+"""
# Only what starts a line is looked for, since a template may hold any text in its expressions.
_ELEMENT = re.compile(
    XML_COMMENT + rb"|<(?P<head>svelte:head)>(?s:.*?)(?:</(?P=head)|\Z)"
    rb"|(?:^[ \t]*+|(?<=>))<script(?=[\s>])(?P<attributes>%b)(?<!/)>"
    rb"(?P<code>(?s:.*?))(?:</script(?=\s*+>)|\Z)" % _ATTRIBUTES,
    re.MULTILINE,
)
_OTHER_LANGUAGE = re.compile(
    rb"""\blang=(?!["']?(?:[jt]sx?|typescript|javascript)\b)"""
    rb"""|\btype=(?!["']?(?:module|ts|\w+/(?:java|type)script))"""
)


class _Scripts(NamedTuple):
    text: bytes  # the file with spaces for all else, so that offsets and lines are as they were
    has_jsx: bool


def _scripts_of(text: bytes) -> _Scripts:
    result, has_jsx = bytearray(re.sub(rb"[^\n]", b" ", text)), False
    for element in _ELEMENT.finditer(text):
        if element["code"] is None or _OTHER_LANGUAGE.search(element["attributes"]):
            continue
        start, end = element.span("code")
        result[start:end] = element["code"]
        has_jsx |= re.search(rb"""\blang=["']?[jt]sx""", element["attributes"]) is not None
    return _Scripts(bytes(result), has_jsx)


def _reactive(node: Node) -> Iterator[DefinitionNodes]:
    """Svelte's `$: total = a + b` declares `total`."""
    body = node.child_by_field_name("body")
    assignment = body and find_child(body, "assignment_expression")
    name = assignment and assignment.child_by_field_name("left")
    if assignment and name and name.type == "identifier" and text(node.child(0)) == b"$":
        yield javascript.named_value("variable", node, name, find_child(assignment, "right"))


def _for_components(table: LanguageTable) -> LanguageTable:
    return replace(table, definitions={**table.definitions, "labeled_statement": _reactive})


TABLE = _for_components(typescript.TABLE)
_JSX_TABLE = _for_components(typescript.TSX.table)


def _read_outline(table: LanguageTable, source: SourceText) -> Outline:
    """JavaScript is read as TypeScript too, so that adding `lang="ts"` changes no pin."""
    scripts = _scripts_of(source.text)
    table = _JSX_TABLE if scripts.has_jsx else table
    outline = read_tree(table, SourceText(scripts.text))
    outline.is_whole_file = False
    return outline


def read_imports(text: bytes, table: LanguageTable) -> FileImports:
    scripts = _scripts_of(text)
    return javascript.read_imports(scripts.text, _JSX_TABLE if scripts.has_jsx else table)


LANGUAGE = Language(
    TABLE,
    javascript.DIALECT,
    read_imports,
    read_outline=_read_outline,
    code_of=lambda text: _scripts_of(text).text,
    # The parser sees only the scripts.
    parser_finds_comments=False,
    gap_finders=javascript.LANGUAGE.gap_finders,
    naming=javascript.NAMING,
)
