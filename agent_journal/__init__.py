"""Record why code is as it is, and find out when those reasons go stale.

The names in `__all__` are the public interface. Every submodule is private.
"""

from agent_journal._version import __version__
from agent_journal.journal import Journal
from agent_journal.model.errors import DamageError, JournalError, MachineError, UsageError

__all__ = ["DamageError", "Journal", "JournalError", "MachineError", "UsageError", "__version__"]
