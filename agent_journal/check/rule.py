"""`rule`: try a sentence on the working files, and write nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.citations import profiles
from agent_journal.model import sentences
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Record
from agent_journal.model.sentences import Closed, Day, invalid_reason
from agent_journal.session import Session

if TYPE_CHECKING:
    from agent_journal import results


def try_rule(session: Session, sentence: str) -> results.RuleResult:
    sentence = sentence.strip()
    if why := invalid_reason(sentence, under_until=True):
        raise UsageError(why)
    key = "until" if isinstance(sentences.parse(sentence), Day | Closed) else "rules"
    view, tree = session.current_journal, session.current_tree
    data = {"statement": sentence, key: [sentence]}
    unwritten = Record(view.workspace_for_writes, "", "constraint", "", "", data)
    findings = session.checker.check(view, tree, profiles.REPORT, [unwritten])
    return {
        "findings": [finding.to_json() for finding in findings],
        "against": tree.describe(),
        "warnings": session.warnings(),
    }
