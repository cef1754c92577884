"""`import`: turn a folder of Markdown decision records into entries."""

from agent_journal.operations.importing.run import import_records

__all__ = ["import_records"]
