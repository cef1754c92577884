# Until its last importers follow the move.
from agent_journal.citations.targets import TypedPaths as TypedPaths
