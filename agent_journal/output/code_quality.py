"""Reports in the format of GitLab's Code Quality."""

from __future__ import annotations

import json

from agent_journal.output import remarks
from agent_journal.output.remarks import Remark
from agent_journal.output.terminal import safe

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def report(found: list[Remark]) -> str:
    issues = [
        {
            "type": "issue",
            "check_name": f"agent-journal/{remark.code}",
            # A merge request shows one line of it.
            "description": " · ".join([safe(remark.title), *remark.message.split("\n")]),
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[remark.level],
            "location": {"path": remark.where.path, "lines": {"begin": max(remark.where.line, 1)}},
        }
        for remark, fingerprint in zip(found, remarks.fingerprints(found), strict=True)
    ]
    return json.dumps(issues, indent=2)
