"""The literal that a name is set to. Nothing is run, and no other file is read."""

from agent_journal.code.values.reading import Value, read

__all__ = ["Value", "read"]
