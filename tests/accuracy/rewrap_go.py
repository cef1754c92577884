"""A formatter for `measure.py`: gofmt has no width, so break long lines first, then run it."""

import re
import subprocess
import sys
from pathlib import Path

TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|`[^`]*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(, |&& |\|\| )"""
)
WIDTH = 40


def rewrap(text: str) -> str:
    def broken(match: re.Match[str]) -> str:
        column = match.start() - text.rfind("\n", 0, match.start())
        return match[0].rstrip() + "\n" if match[1] and column > WIDTH else match[0]

    return TOKEN.sub(broken, text)


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        file.write_text(rewrap(file.read_text()))
    sys.exit(subprocess.run(["gofmt", "-w", *sys.argv[1:]], check=False).returncode)
