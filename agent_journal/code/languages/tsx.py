"""TSX: TypeScript's table with the grammar that knows JSX."""

from dataclasses import replace

import tree_sitter_typescript

from agent_journal.code.languages import typescript
from agent_journal.code.syntax.reader import reader

TABLE = replace(typescript.TABLE, grammar=tree_sitter_typescript.language_tsx)
read = reader(TABLE)
