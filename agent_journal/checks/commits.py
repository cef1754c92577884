"""`commit` anchors: is the commit still part of this history?"""

from __future__ import annotations

import re

from agent_journal.checks.citation_type import CitationType, Pinned, Pinning
from agent_journal.checks.context import Context
from agent_journal.git import history
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record

# Ids and tag names. Revision syntax such as `:/text` or `@{...}` is not for a record to use.
_PLAIN = re.compile(r"\w[\w./+-]{0,200}", re.ASCII)


class CommitAnchor(CitationType):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        repo, tip = context.snapshot.repo, context.snapshot.commit
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        commit = repo.resolve(citation.ref) if _PLAIN.fullmatch(citation.ref) else None
        tips = [tip] if tip else []
        if context.snapshot.kind != "commit":
            tips += repo.merge_heads()
        for tip in tips:
            if commit and history.is_ancestor(repo, commit, tip):
                if revert := history.revert_of(repo, commit, tip):
                    return Verdict(Reason.REVERTED, f"reverted by {revert.id[:7]}")
                return Verdict(Reason.IN_HISTORY, "the commit is in this history")
        if repo.shallow:
            return Verdict(Reason.HISTORY_CUT, "the clone is shallow, and may not reach the commit")
        detail = "the commit is not in this history, as after a squash or rebase"
        return Verdict(Reason.NOT_IN_HISTORY, detail)

    def pin(self, pinning: Pinning, ref: str, *, typed: bool) -> Pinned:
        """A name such as HEAD means another commit tomorrow, so the id is stored."""
        commit = pinning.repo.resolve(ref)
        return Pinned(commit if commit and not commit.startswith(ref) else ref)

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(history=True)
