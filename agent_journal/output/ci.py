"""Reports for CI: GitHub's annotations, GitLab's Code Quality and SARIF.

`of_decay`, `of_diff` and `of_scan` turn a result into remarks. `github`, `gitlab` and `sarif` turn
those into text.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args
from urllib.parse import quote

from agent_journal._version import __version__
from agent_journal.model.findings import FAILING, Location, Reason
from agent_journal.model.wording import count, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import safe

if TYPE_CHECKING:
    from agent_journal import results

Level = Literal["error", "warning", "note"]

_MAX_FIELDS = 6

_MAX_ANNOTATIONS = 10  # of each level; GitHub drops the rest without a word
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}

_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MAX_RESULTS = 25_000  # GitHub refuses a run with more
_HELP = (
    "The message says what to run next. `git journal explain ID` shows what changed under an "
    "entry, and `git journal reaffirm ID --note …` records that it still stands."
)
_MEANINGS = {
    **{reason.code: reason.meaning for reason in Reason},
    "damage": "A file of the journal cannot be read.",
    "weakened": "The change makes the journal check less.",
    "unchecked": "After the change, a citation cannot be checked.",
    "edited": "A record was edited after it was committed.",
    "stale-mention": "A page mentions code that is gone.",
    "incomplete": "The clone lacks the history to tell what is stale.",
    "nearby": "An entry still passes, and lies close to the change.",
}


class Remark(NamedTuple):
    """What is said about one line of a file."""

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
    return [*_damage(report["damage"]), *_alarms(report["findings"], [])]


def of_diff(result: results.DiffResult) -> list[Remark]:
    return [
        *_damage(result["damage"]),
        *map(_weakened, result["weakened"]),
        *_alarms(result["broken"] + result["touched"], result["endangered"]),
        *map(_unchecked, result["unchecked"]),
        *map(_edited, result["entries"]["edited"]),
        *map(_nearby, result["nearby"]),
    ]


def of_scan(result: results.ScanResult) -> list[Remark]:
    found = list(map(_stale, result["findings"]))
    if result["pages"] and not result["complete"]:
        lines, where = [phrases.scan_summary(result)], Location(result["pages"][0], 1)
        found.append(Remark("incomplete", "warning", "The scan is incomplete", lines, where, []))
    return found


def _damage(damage: Iterable[results.Damage]) -> Iterator[Remark]:
    for problem in damage:
        where = Location(problem["path"], problem["line"])
        identity = [problem["path"], re.sub(r"\d+", "", problem["message"])]
        yield Remark("damage", "error", "Damaged journal", [problem["message"]], where, identity)


def _alarms(
    findings: Sequence[results.Finding], endangered: list[results.Entry]
) -> Iterator[Remark]:
    entries = {phrases.name(entry): entry for entry in endangered}
    for finding in phrases.alarms_in_order(findings):
        entry = entries.get(phrases.name(finding))
        reasoning = phrases.labelled_fields(entry)[:_MAX_FIELDS] if entry else []
        lines = [
            f"{finding['ref']}: {phrases.problem(finding)}",
            finding["title"],
            *(f"{label}: {text}" for label, text in reasoning),
            *(f"{when.capitalize()}: {command}" for when, command in phrases.fixes(finding)),
        ]
        remark = Remark(
            finding["reason"],
            _level(finding["status"]),
            f"{phrases.name(finding)} is {finding['status']}",
            lines,
            _location(finding),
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


def _level(status: results.Status) -> Level:
    return "error" if status == FAILING else "warning"


def _location(finding: results.Finding) -> Location:
    """Where to point a reader: at the code or where it was; if its file is gone, at the entry."""
    if places := finding.get("places"):
        return Location(places[0]["path"], places[0]["line"])
    path = finding.get("at") or ("method" in finding and finding.get("path"))
    return Location(path, finding.get("line", 1)) if path else Location(finding["record"], 1)


def _identity(finding: results.Finding) -> list[object]:
    ref = finding.get("citedAs") or finding["ref"]
    return [finding["workspace"], finding["entryId"], finding["type"], ref]


def _stale(finding: results.StaleMention) -> Remark:
    title = f"Stale mention of {one_line(finding['mention'], 200)}"
    lines = [finding["detail"], phrases.stale_cause(finding)]
    where = Location(finding["path"], finding["line"])
    identity: list[object] = [where.path, finding["mention"]]
    return Remark("stale-mention", _level(finding["status"]), title, lines, where, identity)


def _weakened(item: results.Weakened) -> Remark:
    name = phrases.weakened_name(item)
    lines = [f"{item['ref']}: {item['detail']}", item["title"] or ""]
    identity = [name, item["change"], item["ref"]]
    where = Location(item["path"], 1)
    return Remark("weakened", "warning", f"{name} checks less", lines, where, identity)


def _unchecked(finding: results.Finding) -> Remark:
    title = f"{phrases.name(finding)} is no longer checked"
    lines = [f"{finding['ref']}: {finding['detail']}", finding["title"]]
    return Remark("unchecked", "warning", title, lines, _location(finding), _identity(finding))


def _edited(record: results.EditedRecord) -> Remark:
    title = f"{phrases.name(record)} was edited"
    lines = [record["title"], *phrases.edits(record, 2 * _MAX_FIELDS)]
    return Remark("edited", "note", title, lines, Location(record["path"], 1), [record["path"]])


def _nearby(entry: results.NearbyEntry) -> Remark:
    title = f"{phrases.name(entry)} is nearby, and still passes"
    lines = [f"{entry['ref']}: {entry['detail']}", entry["title"]]
    return Remark("nearby", "note", title, lines, Location(entry["at"], 1), [entry["record"]])


def github(found: list[Remark]) -> str:
    shown = []
    for level, word in _GITHUB_LEVELS.items():
        # The last notice is kept for the count of what is left out.
        most = _MAX_ANNOTATIONS - (level == "note")
        for remark in [r for r in found if r.level == level][:most]:
            where = remark.last_seen or remark.where
            place = {"file": where.path, "line": where.line, "title": remark.title}
            shown.append(_annotation(word, place, remark.message))
    if left := len(found) - len(shown):
        said = f"{count(left, 'more finding')} did not fit: see the job summary"
        shown.append(_annotation("notice", {"title": "Decision journal"}, said))
    return "\n".join(shown)


def _annotation(level: str, properties: Mapping[str, object], message: str) -> str:
    said = ",".join(
        f"{key}={safe(str(value).translate(_PROPERTY_ESCAPES))}"
        for key, value in properties.items()
    )
    return f"::{level} {said}::{message.translate(_MESSAGE_ESCAPES)}"


def _fingerprints(remarks: Iterable[Remark]) -> Iterator[str]:
    """Twins are numbered, because forges merge results that have the same fingerprint."""
    seen = Counter[str]()
    for remark in remarks:
        key = json.dumps([remark.code, *remark.identity])
        seen[key] += 1
        yield hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()


def gitlab(found: list[Remark]) -> str:
    issues = [
        {
            "type": "issue",
            "check_name": f"agent-journal/{remark.code}",
            # A merge request shows one line of it.
            "description": " · ".join([safe(remark.title), *remark.message.split("\n")]),
            "fingerprint": fingerprint,
            "severity": _GITLAB_SEVERITIES[remark.level],
            "location": {"path": remark.where.path, "lines": {"begin": max(remark.where.line, 1)}},
        }
        for remark, fingerprint in zip(found, _fingerprints(found), strict=True)
    ]
    return json.dumps(issues, indent=2)


def sarif(found: list[Remark]) -> str:
    """SARIF 2.1.0, which code scanning and editors read."""
    codes = sorted({remark.code for remark in found})
    shown = [
        _sarif_result(remark, codes.index(remark.code), fingerprint)
        for remark, fingerprint in zip(found, _fingerprints(found), strict=True)
    ]
    driver = {
        "name": "agent-journal",
        "version": __version__,
        "rules": list(map(_sarif_rule, codes)),
    }
    run: dict[str, object] = {"tool": {"driver": driver}, "results": shown}
    if len(shown) > _MAX_RESULTS:
        shown.sort(key=lambda result: get_args(Level).index(result["level"]))
        left_out = {"message": {"text": f"{len(shown) - _MAX_RESULTS:,} more did not fit."}}
        run["invocations"] = [
            {"executionSuccessful": True, "toolExecutionNotifications": [left_out]}
        ]
        del shown[_MAX_RESULTS:]
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_rule(code: str) -> Mapping[str, object]:
    meaning = {"text": _MEANINGS.get(code, code)}
    texts = {"shortDescription": meaning, "fullDescription": meaning, "help": {"text": _HELP}}
    return {"id": code, **texts}


def _sarif_result(remark: Remark, rule: int, fingerprint: str) -> Mapping[str, object]:
    file = {"uri": quote(remark.where.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(remark.where.line, 1)}
    return {
        "ruleId": remark.code,
        "ruleIndex": rule,
        "level": remark.level,
        "message": {"text": _sarif_text(f"{safe(remark.title)}: {remark.message}")},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        # GitHub reads only the second, and would else make one that changes with the lines nearby.
        "partialFingerprints": {
            "agentJournal/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint[:16]}:1",
        },
    }


def _sarif_text(message: str) -> str:
    """Even a plain message has links, `[text](target)`, and placeholders, `{0}`."""
    if "](" in message:
        message = re.sub(r"[\\\[\]]", r"\\\g<0>", message)
    return re.sub(r"[{}]", r"\g<0>\g<0>", message)
