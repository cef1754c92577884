"""The engine that reads every programming language, given its table."""

from functools import cache
from importlib.util import find_spec


@cache
def is_installed(grammar: str) -> bool:
    """A grammar's package is left out on platforms for which it has no wheel."""
    return find_spec(grammar.partition(".")[0]) is not None
