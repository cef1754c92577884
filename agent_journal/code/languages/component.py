"""The scripts of Vue and Svelte files. Their templates and styles are read line by line."""

from __future__ import annotations

from agent_journal.code.languages import tsx, typescript
from agent_journal.code.scripts import scripts_of
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline

TABLE = typescript.TABLE


def read(source: SourceText) -> Outline:
    """JavaScript is read as TypeScript too, so that adding `lang="ts"` changes no pin."""
    scripts = scripts_of(source.text)
    read_script = tsx.read if scripts.has_jsx else typescript.read
    outline = read_script(SourceText(scripts.text, source.revision))
    outline.is_whole_file = False
    return outline
