"""Now in `yaml_text`."""

from agent_journal.store.yaml_text import Unreadable, load

__all__ = ["Unreadable", "load"]
