"""What a file imports, and whether a rule's NAME covers an import.

`readers/` find the imports in one file's content. `layouts/` know where each language keeps the
modules of a repository. Both load when a file first needs them.
"""

from agent_journal.code.imports.files import Tree
from agent_journal.code.imports.model import FileImports, Import
from agent_journal.code.imports.resolver import Resolver
from agent_journal.code.imports.table import has_imports, read, shapes_resolution

__all__ = ["FileImports", "Import", "Resolver", "Tree", "has_imports", "read", "shapes_resolution"]
