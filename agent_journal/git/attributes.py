"""The attributes that make the bytes which git stores differ from those of a working file."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from agent_journal.git.batch import Batch

_ASK = ("check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding")
_NO_VALUE = ("unspecified", "unset", "set")
_EXPANDED_ID = re.compile(rb"\$Id:[^$\n]*\$")


class Conversion(NamedTuple):
    filter: str = ""  # the driver's name; only git ever runs it
    ident: bool = False
    encoding: str = ""

    def as_stored(self, working: bytes) -> bytes:
        """What git makes of a working file, apart from its filter and its line ends."""
        if self.encoding:
            name = self.encoding.lower().removesuffix("-bom")
            with contextlib.suppress(LookupError, ValueError):
                text = working.decode(name)
                working = (text.removeprefix("\ufeff") if "utf" in name else text).encode()
        return _EXPANDED_ID.sub(b"$Id$", working) if self.ident else working


def may_be_converted(working: bytes) -> bool:
    """False where `as_stored` would change nothing, which spares asking git about most files."""
    if b"$Id:" in working or b"\0" in working or b"\x1b$" in working:
        return True
    try:
        working.decode()
    except UnicodeDecodeError:
        return True
    return False


class Attributes:
    """One git process answers for all files, until `close`."""

    def __init__(self, cwd: str, env: dict[str, str], run: Callable[..., str]) -> None:
        self._run = run
        self._git = Batch(_ASK, cwd, env)
        self._known: dict[str, Conversion] = {}

    def close(self) -> None:
        self._git.close()

    def of(self, path: str) -> Conversion:
        if path not in self._known:
            try:
                driver, ident, encoding = self._ask(path)
            except (OSError, ValueError):
                driver = ident = encoding = "unspecified"
            driver, encoding = ("" if each in _NO_VALUE else each for each in (driver, encoding))
            self._known[path] = Conversion(driver, ident == "set", encoding)
        return self._known[path]

    def filters(self, paths: Collection[str]) -> dict[str, str]:
        """The driver of each of the paths that has one. For many, this is quicker than `of`."""
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        words = self._run("check-attr", "--stdin", "-z", "filter", stdin=asked).split("\0")
        drivers = zip(words[::3], words[2::3], strict=False)
        return {path: driver for path, driver in drivers if driver not in _NO_VALUE}

    def _ask(self, path: str) -> list[str]:
        answers, said = self._git.ask(os.fsencode(path) + b"\0"), b""
        while said.count(b"\0") < 9 and (more := answers.read1()):
            said += more
        return os.fsdecode(said).split("\0")[2::3]  # each answer is a path, a name and a value
