"""The scripts of Vue and Svelte files. Their templates and styles are read line by line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from agent_journal.code.languages import javascript, tsx, typescript
from agent_journal.code.scripts import scripts_of
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, find_child, text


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
_read_plain, _read_jsx = reader(TABLE), reader(_for_components(tsx.TABLE))


def read(source: SourceText) -> Outline:
    """JavaScript is read as TypeScript too, so that adding `lang="ts"` changes no pin."""
    scripts = scripts_of(source.text)
    read_scripts = _read_jsx if scripts.has_jsx else _read_plain
    outline = read_scripts(SourceText(scripts.text, source.revision))
    outline.is_whole_file = False
    return outline
