"""The imports of one file, as far as its content alone tells."""

from __future__ import annotations

from typing import NamedTuple

CachedImports = tuple[list[tuple[int, str, str, str, str]], bool]


class Import(NamedTuple):
    """One imported name."""

    line: int  # where its statement starts; in a Go import block, its own line
    text: str  # the same for any layout, quoting and alias: `from django.db import models`
    kind: str  # which layout resolves it; see `table.LAYOUTS`
    module: str  # what is imported, as that layout expects it: `django.db.models`, `../web`
    scope: str = ""  # the package, namespace or inline module in which it stands, if that matters


class FileImports(NamedTuple):
    """`unreadable` means that a syntax error may hide further imports."""

    imports: list[Import]
    unreadable: bool

    def to_cached(self) -> CachedImports:
        """A value that `json.dumps` takes."""
        return [*self.imports], self.unreadable

    @classmethod
    def from_cached(cls, cached: CachedImports) -> FileImports:
        """The reverse of `to_cached`, also after JSON has turned its tuples into lists."""
        rows, unreadable = cached
        return cls([*map(Import._make, rows)], unreadable)
