"""The cases in `modern.toml`."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    path: str
    line: str
    source: str
    parses: bool


def _cases():
    table = tomllib.loads(Path(__file__).with_name("modern.toml").read_text(encoding="utf-8"))
    for path, row in table.items():
        for key, template in (("statements", row.get("function")), ("sources", "…")):
            for line in row.get(key, "").splitlines():
                code = template.replace("…", line.removeprefix("✗ "))
                source = "\n".join([row.get("before", ""), code, row["after"], ""])
                yield Case(path, line, source.replace("⏎", "\n"), not line.startswith("✗"))


CASES = list(_cases())
