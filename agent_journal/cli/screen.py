"""Whether a person reads the output, how much room they have, and git's pager for the rest."""

from __future__ import annotations

import os
import re
import sys

_COLOUR = re.compile("\x1b\\[[0-9;]*m")


def width() -> int | None:
    """None where lines stay whole: in a pipe, and on a terminal that does not tell its size."""
    return (_size().columns or None) if is_read() else None


def is_read() -> bool:
    return sys.stdout.isatty() or is_paged_by_git()


def is_paged_by_git() -> bool:
    """After `git -p journal`, or with `pager.journal` set, both streams lead to git's pager."""
    try:
        return "GIT_PAGER_IN_USE" in os.environ and os.path.sameopenfile(1, 2)
    except OSError:
        return False


def paged(text: str, repo_path: str | None) -> bool:
    """Whether the text was too long for the screen, and the pager has shown it."""
    room, height = _size() if sys.stdout.isatty() else (0, 0)
    if not (room and height) or _rows(text, room, height) < height:
        return False
    from agent_journal.git import user_tools
    from agent_journal.git.repository import Repository

    command = user_tools.pager(Repository(repo_path))
    content = f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")
    sys.stdout.flush()
    return command is not None and user_tools.page(command, content)


def _size() -> os.terminal_size:
    import shutil

    return shutil.get_terminal_size((0, 0))


def _rows(text: str, room: int, most: int) -> int:
    from agent_journal.render.wrapping import columns

    lines = text.split("\n", most)[:most]
    return sum(max(1, -(-columns(_COLOUR.sub("", line)) // room)) for line in lines)
