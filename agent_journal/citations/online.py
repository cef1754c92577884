"""URLs and tickets: what an answer from outside means for an entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.citations.citation_type import CitationType
from agent_journal.git import history
from agent_journal.model import times
from agent_journal.model.findings import DRIFTED, Reason, Verdict
from agent_journal.model.records import Citation, Record
from agent_journal.remote import Answer, Question, State, Unanswered

if TYPE_CHECKING:
    from agent_journal.citations.context import Context

# A ticket that is done this soon after an entry is the work that the entry describes.
_OWN_WORK_SECONDS = 14 * times.DAY
_MAX_COMMITS = 500
_REASONS = {
    State.THERE: Reason.ANSWERS,
    State.FRAGMENT_MISSING: Reason.FRAGMENT_MISSING,
    State.OPEN: Reason.OPEN,
}


class OnlineCitation(CitationType):
    def __init__(self, *, is_ticket: bool) -> None:
        self._is_ticket = is_ticket

    def question(self, citation: Citation) -> Question:
        return Question(citation.ref, self._is_ticket)

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        answer = _answer(context, self.question(citation))
        if answer is None:
            sources = "trackers are asked" if self._is_ticket else "URLs are fetched"
            return Verdict(Reason.NO_CHECKER, f"{sources} only with --online")
        if isinstance(answer, Verdict):
            return answer
        verdict = _verdict_on(context, entry, answer)
        if _has_moved(citation.ref, answer) and verdict.reason is not Reason.NOT_PLANNED:
            verdict = _relocated(answer)
        if citation.living and verdict.status == DRIFTED:
            verdict = verdict._replace(reason=Reason.LIVING)
        return _dated(verdict, answer)


def until_closed(context: Context, ticket: str) -> Verdict:
    answer = _answer(context, Question(ticket, is_ticket=True))
    if answer is None:
        return Verdict(Reason.OFFLINE, "trackers are asked only with --online")
    if isinstance(answer, Verdict):
        return answer
    if answer.state is State.MOVED:
        return _dated(_relocated(answer), answer)
    reason = {State.OPEN: Reason.NOT_DUE, State.GONE: Reason.GONE}.get(answer.state, Reason.DUE)
    return _dated(Verdict(reason, answer.detail), answer)


def _answer(context: Context, question: Question) -> Answer | Verdict | None:
    """A verdict if there is no answer to be had, and None if none was asked for."""
    if context.profile.network == "off":
        return None
    answer = context.remote_answers.answer(question)
    return Verdict(answer.reason, str(answer)) if isinstance(answer, Unanswered) else answer


def _verdict_on(context: Context, entry: Record, answer: Answer) -> Verdict:
    detail = answer.detail
    if not answer.is_closed:
        return Verdict(_REASONS.get(answer.state, Reason.GONE), detail)
    if answer.closed_at is None:
        return Verdict(Reason.NO_ANSWER, f"{detail}, and its tracker does not say when")
    written = _time_written(context, entry)
    if answer.closed_at <= written:
        return Verdict(Reason.CLOSED_BEFORE, f"{detail}, before the entry was written")
    acts = context.lifecycle.acts(entry, "reaffirmation")
    if any(answer.closed_at <= _time_written(context, act) for act in acts):
        return Verdict(Reason.CLOSED_BEFORE, f"{detail}, before the entry was reaffirmed")
    is_soon = answer.closed_at - written <= _OWN_WORK_SECONDS
    if answer.state is State.COMPLETED and is_soon and entry.kind != "blocker":
        return Verdict(Reason.COMPLETED, f"{detail}, as the work that the entry describes")
    is_refused = answer.state is State.NOT_PLANNED
    return Verdict(Reason.NOT_PLANNED if is_refused else Reason.CLOSED, detail)


def _time_written(context: Context, record: Record) -> float:
    """A typed file may give no time. Then its first commit does."""
    if record.time:
        return times.seconds(record.time)
    repo = context.snapshot.repo
    tip = context.snapshot.commit or repo.head
    commits = history.touching(repo, tip, [record.path], _MAX_COMMITS) if tip else []
    return times.seconds(commits[-1].date) if commits else context.now


def _has_moved(ref: str, answer: Answer) -> bool:
    # `#12` is still `#12` in a repository that was renamed.
    is_renamed = ref.startswith(("#", "!")) and answer.moved_to.endswith(f"/{ref[1:]}")
    return answer.state is State.MOVED or (bool(answer.moved_to) and not is_renamed)


def _relocated(answer: Answer) -> Verdict:
    if not answer.moved_to:
        return Verdict(Reason.RELOCATED, f"{answer.detail}; its old page says where")
    detail = f"moved to {answer.moved_to}, where {answer.detail}"
    return Verdict(Reason.RELOCATED, detail, facts={"movedTo": answer.moved_to})


def _dated(verdict: Verdict, answer: Answer) -> Verdict:
    stamp = times.stamp(answer.fetched_at)
    facts = verdict.facts.copy()
    facts["fetchedAt"] = stamp
    detail = f"{verdict.detail} (fetched {stamp[:10]} {stamp[11:16]} UTC)"
    return verdict._replace(detail=detail, facts=facts)
