"""Reports as SARIF 2.1.0, which code scanning and editors read."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

from agent_journal._version import __version__
from agent_journal.model.findings import Reason
from agent_journal.output import remarks
from agent_journal.output.remarks import Remark
from agent_journal.output.terminal import safe

if TYPE_CHECKING:
    from agent_journal import results

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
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


def diff(result: results.DiffResult) -> str:
    return _report(remarks.of_diff(result))


def decay(report: results.DecayResult) -> str:
    return _report(remarks.of_decay(report))


def scan(result: results.ScanResult) -> str:
    return _report(remarks.of_scan(result))


def _report(found: list[Remark]) -> str:
    codes = sorted({remark.code for remark in found})
    rules = [
        {"id": code, "shortDescription": {"text": _MEANINGS.get(code, code)}} for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "agent-journal", "version": __version__, "rules": rules}},
        "results": [
            _result(remark, codes.index(remark.code), fingerprint)
            for remark, fingerprint in zip(found, remarks.fingerprints(found), strict=True)
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(remark: Remark, rule: int, fingerprint: str) -> Mapping[str, object]:
    file = {"uri": quote(remark.where.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(remark.where.line, 1)}
    return {
        "ruleId": remark.code,
        "ruleIndex": rule,
        "level": remark.level,
        "message": {"text": _as_text(f"{safe(remark.title)}: {remark.message}")},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"agentJournal/v1": fingerprint},
    }


def _as_text(message: str) -> str:
    """Even a plain message has links, `[text](target)`, and placeholders, `{0}`."""
    if "](" in message:
        message = re.sub(r"[\\\[\]]", r"\\\g<0>", message)
    return re.sub(r"[{}]", r"\g<0>\g<0>", message)
