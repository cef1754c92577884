"""The formats of a report on findings, by the name that `--format` takes.

Text and JSON are not here: every command has them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from agent_journal import results

# The module of each, which loads only when it is asked for.
REPORT_FORMATS = {
    "markdown": "pull_request",
    "github": "annotations",
    "sarif": "sarif",
    "gitlab": "code_quality",
}


class ReportRenderer(Protocol):
    def decay(self, report: results.DecayResult, /) -> str: ...
    def scan(self, result: results.ScanResult, /) -> str: ...
    def diff(self, result: results.DiffResult, /) -> str: ...


def renderer(name: str) -> ReportRenderer:
    return cast("ReportRenderer", import_module(f"{__package__}.{REPORT_FORMATS[name]}"))
