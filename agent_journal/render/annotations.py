"""`diff` and `decay` as GitHub annotations, on the line of the code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from agent_journal.model.findings import FAILING
from agent_journal.model.wording import count, one_line
from agent_journal.render import phrases
from agent_journal.render.terminal import safe

if TYPE_CHECKING:
    from agent_journal import results

_SHOWN = 10  # of each level; GitHub drops the rest without a word
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})


def diff(result: results.DiffResult) -> str:
    return _annotations(
        result["broken"] + result["touched"], result["damage"], result["endangered"]
    )


def decay(report: results.DecayResult) -> str:
    return _annotations(report["findings"], report["damage"], [])


def _annotations(
    findings: Sequence[results.Finding],
    damage: list[results.Damage],
    endangered: list[results.Entry],
) -> str:
    entries = {(e["workspace"], e["id"]): e for e in endangered}
    levels: dict[str, list[str]] = {"error": [], "warning": []}
    for problem in damage:
        place = {"file": problem["path"], "line": problem["line"], "title": "Damaged journal"}
        levels["error"].append(_command("error", place, [problem["message"]]))
    for finding in (finding for group in phrases.troubled(findings) for finding in group):
        level = "error" if finding["status"] == FAILING else "warning"
        entry = entries.get((finding["workspace"], finding["entryId"]))
        lines = [f"{finding['ref']}: {finding['detail']}", finding["title"]]
        lines += [
            f"{label}: {text}" for label, text in (phrases.content(entry) if entry else [])[:6]
        ]
        lines.append(f"{phrases.when_to_use(finding).capitalize()}: {phrases.remedy(finding)}")
        title = f"{phrases.name(finding)} is {finding['status']}"
        places = [(place["path"], place["line"]) for place in finding.get("places", ())]
        for path, line in places or [phrases.location(finding)[:2]]:
            levels[level].append(
                _command(level, {"file": path, "line": line, "title": title}, lines)
            )
    shown = [line for lines in levels.values() for line in lines[:_SHOWN]]
    if left := sum(map(len, levels.values())) - len(shown):
        told = f"{count(left, 'more finding')} did not fit: see the job summary"
        shown.append(_command("notice", {"title": "Decision journal"}, [told]))
    return "\n".join(shown)


def _command(level: str, properties: Mapping[str, object], lines: list[str]) -> str:
    told = ",".join(
        f"{key}={safe(str(value).translate(_PROPERTY))}" for key, value in properties.items()
    )
    message = "\n".join(safe(one_line(line, 600)) for line in lines)
    return f"::{level} {told}::{message.translate(_MESSAGE)}"
