"""Remarks in the formats that CI reads: GitHub's annotations, GitLab's Code Quality and SARIF."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import get_args
from urllib.parse import quote

from agent_journal._version import __version__
from agent_journal.model.findings import Reason
from agent_journal.model.wording import count
from agent_journal.output import remarks
from agent_journal.output.remarks import Remark
from agent_journal.output.terminal import safe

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
        for remark, fingerprint in zip(found, remarks.fingerprints(found), strict=True)
    ]
    return json.dumps(issues, indent=2)


def sarif(found: list[Remark]) -> str:
    """SARIF 2.1.0, which code scanning and editors read."""
    codes = sorted({remark.code for remark in found})
    shown = [
        _sarif_result(remark, codes.index(remark.code), fingerprint)
        for remark, fingerprint in zip(found, remarks.fingerprints(found), strict=True)
    ]
    driver = {
        "name": "agent-journal",
        "version": __version__,
        "rules": list(map(_sarif_rule, codes)),
    }
    run: dict[str, object] = {"tool": {"driver": driver}, "results": shown}
    if len(shown) > _MAX_RESULTS:
        shown.sort(key=lambda result: get_args(remarks.Level).index(result["level"]))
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
