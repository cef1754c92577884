"""Vue and Svelte: the imports of their scripts."""

from __future__ import annotations

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers import javascript
from agent_journal.code.scripts import scripts_of


def read(text: bytes, language: str) -> FileImports:
    scripts = scripts_of(text)
    return javascript.read(scripts.text, "tsx" if scripts.has_jsx else "typescript")
