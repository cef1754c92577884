"""Patterns that are compiled at first use. A hook imports many of them, and uses few."""

import re
from typing import AnyStr, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self._source, self._flags), name))
        return found


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """It has a pattern's methods, but cannot be passed to the functions of `re`."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
