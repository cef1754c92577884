"""The cases in `languages/*.toml`, for any test that wants to run them.

Each file has a `path`, a `source`, the `names` that it defines, some `absent` names, those of them
that it `used` all the same, `spellings` that people may type, and `edits`: [title, symbol, old
text, new text, outcome]. The outcome is `passing`, `failing`, or the kinds of change of a drift.
`snippets` are edits with a source of their own, which comes after the symbol. `half_typed` lines
are tried before the line with `anchor`, and must leave the `bystanders` alone. `as_text` are the
absent names that are checked as text, in a language that the first release had no parser for.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "languages"
# The files are free-form TOML, whose keys the docstring lists.
SAMPLES: dict[str, dict[str, Any]] = {
    file.stem: tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted(FOLDER.glob("*.toml"))
}


@dataclass(frozen=True)
class Case:
    """`path:symbol` is pinned in `before` and checked in `after`."""

    id: str
    path: str
    symbol: str
    before: str
    after: str
    status: str
    changes: tuple[str, ...] = ()


def _cases(language: str, sample: dict[str, Any]) -> Iterator[Case]:
    path = sample["path"]
    edits = [(title, symbol, sample["source"], *rest) for title, symbol, *rest in sample["edits"]]
    for title, symbol, source, old, new, outcome in [*edits, *sample.get("snippets", ())]:
        if source.count(old) != 1:
            raise ValueError(f"{language}: {title}: {old!r} is there {source.count(old)} times")
        drift = () if outcome in ("passing", "failing") else tuple(outcome.split())
        status = "drifted" if drift else outcome
        yield Case(
            f"{language}: {title}", path, symbol, source, source.replace(old, new), status, drift
        )
    source = sample["source"]
    for symbol in sample["bystanders"]:
        crlf = source.replace("\n", "\r\n")
        yield Case(f"{language}: line ends, {symbol}", path, symbol, source, crlf, "passing")
        for line in sample["half_typed"]:
            start = source.rfind("\n", 0, source.index(sample["anchor"])) + 1
            after = f"{source[:start]}{line}\n{source[start:]}"
            yield Case(
                f"{language}: {line.strip()} near {symbol}", path, symbol, source, after, "passing"
            )


CASES = [case for language, sample in SAMPLES.items() for case in _cases(language, sample)]
