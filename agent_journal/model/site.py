"""What the site shows: gathered by a use case, and turned into pages by a renderer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.model.forge import Forge

if TYPE_CHECKING:
    from agent_journal import results

# Every file of a site has this near its start. One that lacks it is never replaced or deleted.
MARK = "Written by git journal site"
FRONT_PAGE = "index.html"

# Each file's name, with what makes its text. A large site is never in memory all at once.
SiteFiles = Mapping[str, Callable[[], str]]
# A line of code: a style and a text, then the next style and text, and so on.
StyledLine = Sequence[str]


class Passage(NamedTuple):
    """Consecutive lines of a file."""

    first: int
    lines: Sequence[StyledLine]


class Excerpt(NamedTuple):
    passages: Sequence[Passage]
    left_out: int  # lines


class Spot(NamedTuple):
    """A file or a folder on the code map."""

    path: str
    kind: Literal["file", "folder", "absent"]
    violations: int = 0  # of the rule that put it there


class SiteCitation(NamedTuple):
    cited: results.Citation
    finding: results.Finding | None  # None if it is not checked, as in a withdrawn entry
    spots: Sequence[Spot] = ()
    path: str = ""  # where the cited code is at the commit, even after a move
    lines: tuple[int, int] = (0, 0)  # its first and last
    excerpt: Excerpt | None = None
    diff: str | None = None
    observation: results.AnyRecord | None = None  # the one that it names


class SiteEntry(NamedTuple):
    state: results.EntryState
    citations: Sequence[SiteCitation]
    scope: Sequence[Spot]
    is_committed: bool


class Site(NamedTuple):
    entries: Sequence[SiteEntry]  # the oldest first
    damage: Sequence[results.Damage]
    commit: str | None
    day: str  # of the commit
    forge: Forge | None
    workspace: str | None
