"""What the finders of comments return."""

from __future__ import annotations

from typing import NamedTuple


class Comments(NamedTuple):
    ranges: list[tuple[int, int]]  # in bytes, in order, and apart from each other
    unsure: bool = False  # the text is malformed, so it may hold more
