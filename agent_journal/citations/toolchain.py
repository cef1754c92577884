"""The user's tools on PATH. A record only ever picks a row of the table: no path of it is run."""

from __future__ import annotations

import os
import re
import subprocess
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.masking import Redactor

if TYPE_CHECKING:
    from agent_journal import results


class Tool(NamedTuple):
    commands: tuple[str, ...]
    arguments: tuple[str, ...] = ("--version",)


TOOLS = {
    "python": Tool(("python", "python3")),
    "node": Tool(("node", "nodejs")),
    "deno": Tool(("deno",)),
    "bun": Tool(("bun",)),
    "ruby": Tool(("ruby",)),
    "go": Tool(("go",), ("version",)),
    "rustc": Tool(("rustc",)),
    "java": Tool(("java",), ("-version",)),
    "dotnet": Tool(("dotnet",)),
    "php": Tool(("php",)),
    "perl": Tool(("perl",)),
}

_TIMEOUT_SECONDS = 5
_NO_DOWNLOADS = {"GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0", "DOTNET_NOLOGO": "1"}
_PROGRAM = re.compile(r"([a-z]+?)(?:-?[0-9][0-9.]*[a-z]?)?(?:\.(?:exe|cmd|bat))?")
_VERSION = re.compile(r'(?<=version ")[0-9][^"]{0,40}|[0-9]{1,9}\.[0-9][\w.+-]{0,40}')


class Environment(NamedTuple):
    interpreter: str
    version: str  # empty if the tool gave none

    def to_json(self) -> results.Environment:
        return {"interpreter": self.interpreter, "version": self.version}


def tool_of(interpreter: str) -> str | None:
    """`/opt/build/bin/node` is node, and `python3.12` is python."""
    found = _PROGRAM.fullmatch(_split(interpreter)[1][:100].lower())
    name = found[1] if found else ""
    return next((tool for tool, row in TOOLS.items() if name in row.commands), None)


def same(recorded: Environment, now: Environment) -> bool:
    """`python3` beside `python` is one interpreter, and a bare name says nothing of where."""
    folder = _split(recorded.interpreter)[0]
    return (
        tool_of(recorded.interpreter) == tool_of(now.interpreter)
        and folder in ("", _split(now.interpreter)[0])
        and _version_in(recorded.version) == now.version
    )


class Toolchain:
    def __init__(self, root: str | None) -> None:
        self._root = root
        self._probed: dict[str, Environment | None] = {}

    def probe(self, tool: str) -> Environment | None:
        """None if the tool is not on PATH."""
        if tool not in self._probed:
            path = _on_path(TOOLS[tool].commands)
            self._probed[tool] = (
                Environment(self.portable(path), self._version(path, TOOLS[tool])) if path else None
            )
        return self._probed[tool]

    def portable(self, interpreter: str) -> str:
        """As it is stored and shown: relative inside the repository, and without a home."""
        interpreter = interpreter.strip()
        if self._root and os.path.isabs(interpreter) and "\0" not in interpreter:
            interpreter = os.path.normpath(interpreter).removeprefix(self._root + os.sep)
        return Redactor(os.path.expanduser("~")).text(interpreter.removeprefix("./"))

    def _version(self, path: str, tool: Tool) -> str:
        try:
            done = subprocess.run(
                (path, *tool.arguments),
                cwd=self._root,  # version managers choose by the project's folder
                env=os.environ | _NO_DOWNLOADS,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        found = _VERSION.search((done.stdout + b"\n" + done.stderr).decode(errors="replace"))
        return found[0].rstrip(".") if found else ""


def _on_path(commands: tuple[str, ...]) -> str | None:
    endings = ("", ".exe") if os.name == "nt" else ("",)
    # A relative entry of PATH would run whatever the repository holds.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for name in (command + ending for command in commands for ending in endings):
            path = os.path.join(folder, name)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def _split(interpreter: str) -> tuple[str, str]:
    folder, _, name = interpreter.strip().replace("\\", "/").rpartition("/")
    return folder, name


def _version_in(text: str) -> str:
    found = _VERSION.search(text)
    return found[0].rstrip(".") if found else text.strip().lstrip("vV")
