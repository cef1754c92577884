"""A report as remarks on lines of files: what annotations, SARIF and Code Quality all show."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.model.findings import FAILING, Location
from agent_journal.model.wording import one_line
from agent_journal.output import phrases, scanning
from agent_journal.output.terminal import safe

if TYPE_CHECKING:
    from agent_journal import results

Level = Literal["error", "warning", "note"]

_MAX_FIELDS = 6


class Remark(NamedTuple):
    code: str  # its kind, such as a finding's reason
    level: Level
    title: str
    lines: Sequence[str]
    where: Location
    identity: Sequence[object]  # the same in every run, so it holds no line number
    last_seen: Location | None = None  # where code that is gone used to be

    @property
    def message(self) -> str:
        return "\n".join(safe(one_line(line, 600)) for line in self.lines if line)


def of_decay(report: results.DecayResult) -> list[Remark]:
    return [*of_damage(report["damage"]), *_alarms(report["findings"], [])]


def of_diff(result: results.DiffResult) -> list[Remark]:
    return [
        *of_damage(result["damage"]),
        *map(_weakened, result["weakened"]),
        *_alarms(result["broken"] + result["touched"], result["endangered"]),
        *map(_unchecked, result["unchecked"]),
        *map(_edited, result["entries"]["edited"]),
        *map(_nearby, result["nearby"]),
    ]


def of_scan(result: results.ScanResult) -> list[Remark]:
    found = list(map(_stale, result["findings"]))
    if result["pages"] and not result["complete"]:
        lines, where = [scanning.scan_summary(result)], Location(result["pages"][0], 1)
        found.append(Remark("incomplete", "warning", "The scan is incomplete", lines, where, []))
    return found


def of_damage(damage: Iterable[results.Damage]) -> Iterator[Remark]:
    for problem in damage:
        where = Location(problem["path"], problem["line"])
        identity = [problem["path"], re.sub(r"\d+", "", problem["message"])]
        yield Remark("damage", "error", "Damaged journal", [problem["message"]], where, identity)


def fingerprints(remarks: Iterable[Remark]) -> Iterator[str]:
    """Twins are numbered, because forges merge results that have the same fingerprint."""
    seen = Counter[str]()
    for remark in remarks:
        key = json.dumps([remark.code, *remark.identity])
        seen[key] += 1
        yield hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()


def _alarms(
    findings: Sequence[results.Finding], endangered: list[results.Entry]
) -> Iterator[Remark]:
    entries = {(e["workspace"], e["id"]): e for e in endangered}
    for finding in (finding for group in phrases.alarms_by_entry(findings) for finding in group):
        entry = entries.get((finding["workspace"], finding["entryId"]))
        reasoning = phrases.labelled_fields(entry)[:_MAX_FIELDS] if entry else []
        lines = [
            f"{finding['ref']}: {phrases.problem(finding)}",
            finding["title"],
            *(f"{label}: {text}" for label, text in reasoning),
            *(f"{when.capitalize()}: {command}" for when, command in phrases.fixes(finding)),
        ]
        remark = Remark(
            finding["reason"],
            "error" if finding["status"] == FAILING else "warning",
            f"{phrases.name(finding)} is {finding['status']}",
            lines,
            phrases.location(finding),
            _identity(finding),
        )
        if places := finding.get("places"):
            for place in places:
                identity = [*remark.identity, place["path"], place["text"]]
                yield remark._replace(
                    lines=[*lines, *filter(None, [phrases.chain(place)])],
                    where=Location(place["path"], place["line"]),
                    identity=identity,
                )
        elif finding["status"] == FAILING and "at" not in finding:
            yield remark._replace(where=Location(finding["record"], 1), last_seen=remark.where)
        else:
            yield remark


def _identity(finding: results.Finding) -> list[object]:
    ref = finding.get("citedAs") or finding["ref"]
    return [finding["workspace"], finding["entryId"], finding["type"], ref]


def _stale(finding: results.StaleMention) -> Remark:
    title = f"Stale mention of {one_line(finding['mention'], 200)}"
    lines = [finding["detail"], scanning.cause(finding)]
    where = Location(finding["path"], finding["line"])
    identity: list[object] = [where.path, finding["mention"]]
    is_error = finding["status"] == FAILING
    return Remark(
        "stale-mention", "error" if is_error else "warning", title, lines, where, identity
    )


def _weakened(item: results.Weakened) -> Remark:
    name = phrases.weakened_name(item)
    lines = [f"{item['ref']}: {item['detail']}", item["title"] or ""]
    identity = [name, item["change"], item["ref"]]
    where = Location(item["path"], 1)
    return Remark("weakened", "warning", f"{name} checks less", lines, where, identity)


def _unchecked(finding: results.Finding) -> Remark:
    title = f"{phrases.name(finding)} is no longer checked"
    lines = [f"{finding['ref']}: {finding['detail']}", finding["title"]]
    return Remark(
        "unchecked", "warning", title, lines, phrases.location(finding), _identity(finding)
    )


def _edited(record: results.EditedRecord) -> Remark:
    title = f"{phrases.name(record)} was edited"
    lines = [record["title"], *phrases.edits(record, 2 * _MAX_FIELDS)]
    return Remark("edited", "note", title, lines, Location(record["path"], 1), [record["path"]])


def _nearby(entry: results.NearbyEntry) -> Remark:
    title = f"{phrases.name(entry)} is nearby, and still passes"
    lines = [f"{entry['ref']}: {entry['detail']}", entry["title"]]
    return Remark("nearby", "note", title, lines, Location(entry["at"], 1), [entry["record"]])
