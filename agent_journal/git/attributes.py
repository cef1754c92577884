"""The attributes that make the bytes which git stores differ from those of a working file."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import IO, NamedTuple

_ASK = ("git", "check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding")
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

    def __init__(self, cwd: str, env: dict[str, str]) -> None:
        self._cwd = cwd
        self._env = env | {"GIT_FLUSH": "1"}
        self._known: dict[str, Conversion] = {}
        self.close: Callable[[], object] = lambda: None

    def of(self, path: str) -> Conversion:
        if path not in self._known:
            try:
                driver, ident, encoding = self._ask(path)
            except (OSError, ValueError):
                driver = ident = encoding = "unspecified"
            driver, encoding = ("" if each in _NO_VALUE else each for each in (driver, encoding))
            self._known[path] = Conversion(driver, ident == "set", encoding)
        return self._known[path]

    def _ask(self, path: str) -> list[str]:
        questions, answers = self._pipes
        questions.write(os.fsencode(path) + b"\0")
        said = b""
        while said.count(b"\0") < 9 and (more := answers.read(65536)):
            said += more
        return os.fsdecode(said).split("\0")[2::3]  # each answer is a path, a name and a value

    @cached_property
    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            _ASK, bufsize=0, cwd=self._cwd, env=self._env, stdin=pipe, stdout=pipe, stderr=nowhere
        )
        self.close = weakref.finalize(self, _end, process)
        assert process.stdin is not None and process.stdout is not None
        return process.stdin, process.stdout


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
