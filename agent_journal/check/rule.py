"""`rule`: try sentences on the working files, and write nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.citations import profiles
from agent_journal.model import sentences
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Record
from agent_journal.model.sentences import Closed, Day, invalid_reason
from agent_journal.rules.citations import slips
from agent_journal.session import Session
from agent_journal.session.verdicts import check_entries

if TYPE_CHECKING:
    from agent_journal import results


def try_rule(session: Session, *given: str) -> results.RuleResult:
    """One finding for each sentence, in their order. If one is no rule, none is checked."""
    stripped = [sentence.strip() for sentence in given]
    reasons = [why for each in stripped if (why := invalid_reason(each, under_until=None))]
    if reasons or not stripped:
        raise UsageError("\n".join(reasons) or "give a sentence to try")
    view, tree = session.current_journal, session.current_tree
    context, findings = session.checker.context(view, tree, profiles.REPORT), []
    for sentence in stripped:
        key = "until" if isinstance(sentences.parse(sentence), Day | Closed) else "rules"
        data = {"statement": sentence, key: [sentence]}
        unwritten = Record(view.workspace_for_writes, "", "constraint", "", "", data)
        findings += check_entries(context, [unwritten])
        for slip in slips(context, sentence):
            session.warn(slip)
    return {
        "findings": [finding.to_json() for finding in findings],
        "against": tree.describe(),
        "warnings": session.warnings(),
    }
