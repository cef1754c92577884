# Until its last importers follow the move.
from agent_journal.session.symbol_diff import as_pinned as as_pinned
