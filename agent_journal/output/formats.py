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
# A service that reads one of these takes a place that is left out for one that was mended.
WITH_ALL_PLACES = ("sarif", "gitlab")


class ReportRenderer(Protocol):
    def decay(self, report: results.DecayResult, /) -> str: ...
    def scan(self, result: results.ScanResult, /) -> str: ...
    def diff(self, result: results.DiffResult, /) -> str: ...


def renderer(name: str) -> ReportRenderer:
    from agent_journal.output import remarks

    module = import_module(f"{__package__}.{REPORT_FORMATS[name]}")
    return cast("ReportRenderer", module) if name == "markdown" else remarks.Renderer(module.report)
