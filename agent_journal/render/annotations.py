"""`diff` and `decay` as GitHub annotations, on the line of the code."""

from __future__ import annotations

from agent_journal.model.findings import FAILING
from agent_journal.model.records import Json
from agent_journal.model.wording import count, one_line
from agent_journal.render import phrases
from agent_journal.render.terminal import safe

_SHOWN = 10  # of each level; GitHub drops the rest without a word
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})


def diff(result: Json) -> str:
    return _annotations(result["broken"] + result["touched"], result)


def decay(report: Json) -> str:
    return _annotations(report["findings"], report)


def _annotations(findings: list[Json], result: Json) -> str:
    entries = {(e["workspace"], e["id"]): e for e in result.get("endangered", ())}
    levels: dict[str, list[str]] = {"error": [], "warning": []}
    for problem in result["damage"]:
        place = {"file": problem["path"], "line": problem["line"], "title": "Damaged journal"}
        levels["error"].append(_command("error", place, [problem["message"]]))
    for finding in (finding for group in phrases.troubled(findings) for finding in group):
        level = "error" if finding["status"] == FAILING else "warning"
        entry = entries.get((finding["workspace"], finding["entryId"]))
        lines = [f"{finding['ref']}: {finding['detail']}", finding["title"]]
        lines += [
            f"{label}: {text}" for label, text in (phrases.content(entry) if entry else [])[:6]
        ]
        lines.append(f"If it still stands: {phrases.remedy(finding)}")
        title = {"title": f"{phrases.name(finding)} is {finding['status']}"}
        levels[level].append(_command(level, _place(finding) | title, lines))
    shown = [line for lines in levels.values() for line in lines[:_SHOWN]]
    if left := sum(map(len, levels.values())) - len(shown):
        told = f"{count(left, 'more finding')} did not fit: see the job summary"
        shown.append(_command("notice", {"title": "Decision journal"}, [told]))
    return "\n".join(shown)


def _place(finding: Json) -> Json:
    """Where the code is or was; if its file is gone, the record."""
    path = finding.get("at") or (finding.get("method") and finding.get("path"))
    return (
        {"file": path, "line": finding.get("line", 1)}
        if path
        else {"file": finding["record"], "line": 1}
    )


def _command(level: str, properties: Json, lines: list[str]) -> str:
    told = ",".join(
        f"{key}={safe(str(value).translate(_PROPERTY))}" for key, value in properties.items()
    )
    message = "\n".join(safe(one_line(line, 600)) for line in lines)
    return f"::{level} {told}::{message.translate(_MESSAGE)}"
