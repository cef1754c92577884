"""What the rest of the program may ask about a type of citation, and the simpler types.

Those cite other records, observed environments, commits, URLs and tickets. Code is in
`codebase.py`, and rules are in `rules/`.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from agent_journal.citations import targets
from agent_journal.git import history
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import times
from agent_journal.model.findings import DRIFTED, Reason, Verdict
from agent_journal.model.ids import fold
from agent_journal.model.records import Citation, Dependencies, Pin, Record, Violation
from agent_journal.model.refs import Target
from agent_journal.model.wording import listing
from agent_journal.remote import Answer, Question, State, Unanswered

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.citations.context import Context

_WRONG_FAMILY = {
    "entry": (Reason.ENTRY, "an entry"),
    "observation": (Reason.OBSERVATION, "an observation"),
    "void": (Reason.VOID, "the trace of a refused write"),
    "act": (Reason.ACT, "an act"),
}

# Ids and tag names. Revision syntax such as `:/text` or `@{...}` is not for a record to use.
_PLAIN_REVISION = re.compile(r"\w[\w./+-]{0,200}", re.ASCII)

# A ticket that is done this soon after an entry is the work that the entry describes.
_OWN_WORK_SECONDS = 14 * times.DAY
_MAX_COMMITS = 500
_REASON_FOR_STATE = {
    State.THERE: Reason.ANSWERS,
    State.FRAGMENT_MISSING: Reason.FRAGMENT_MISSING,
    State.OPEN: Reason.OPEN,
}


class CitationType(ABC):
    needs_machine = False  # its verdict depends on the tools of this machine
    is_opt_in = True  # unless it is an influence, it is checked only under `--anchors`

    @abstractmethod
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict: ...

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies()

    def question(self, citation: Citation) -> Question | None:
        """What its check needs to learn over the network, if anything."""
        return None

    def targets(self, citation: Citation, snapshot: Snapshot) -> list[Target]:
        """The files and symbols that it names. Raises Unavailable."""
        if not self.dependencies(citation.ref, citation.pin).paths:
            return []
        target = targets.target_of(citation, snapshot)
        pin = targets.pin_for(citation, target)
        return [Target(target.path, f":{pin.symbol}") if pin and pin.symbol else target]

    def covers(self, citation: Citation, path: str, *, is_folder: bool) -> bool:
        """Whether it speaks of a path without naming it, as a glob does."""
        return False

    def is_affected(
        self, citation: Citation, changes: Changes, before: Context, after: Context
    ) -> bool:
        """Whether a change under its `roots`, or to the layout, can have made it worse."""
        return False

    def newly_broken(self, context: Context, before: Verdict, after: Verdict) -> Verdict | None:
        """For two failing verdicts: what is new in `after`, if anything."""
        return None

    def violations_in(self, context: Context, citation: Citation, path: str) -> list[Violation]:
        """What breaks it in one file, where one file alone can tell."""
        return []

    def followed(self, citation: Citation, verdict: Verdict) -> str | None:
        """The ref that stands for what has moved or was succeeded, if there is just one."""
        successors = verdict.facts.get("supersededBy", [])
        return successors[0] if len(successors) == 1 else verdict.facts.get("movedTo")


class Unchecked(CitationType):
    """A source that always gets the same verdict."""

    def __init__(self, reason: Reason, detail: str) -> None:
        self._verdict = Verdict(reason, detail)

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        return self._verdict


# Records, and the environments that observations describe.


def _cited_record(context: Context, entry: Record, ref: str, family: str) -> Record | Verdict:
    """The record of that family, or the verdict that there is none."""
    record = context.lifecycle.get(entry.workspace, ref)
    if record is None:
        if path := context.store.damaged_file(entry.workspace, ref):
            return Verdict(Reason.DAMAGED, f"{path} is damaged")
        return Verdict(Reason.ABSENT, f"no record in this workspace has the id {ref}")
    if record.family != family:
        reason, what = _WRONG_FAMILY[record.family]
        return Verdict(reason, f"{record.id} is {what}, not {_WRONG_FAMILY[family][1]}")
    return record


class RecordCitation(CitationType):
    """A citation whose ref is the id of another record."""

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(record=ref)


class EntryCitation(RecordCitation):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        other = _cited_record(context, entry, citation.ref, "entry")
        if isinstance(other, Verdict):
            return other
        lifecycle = context.lifecycle
        own = fold(other.id) in map(fold, entry.supersedes)
        cause = lifecycle.invalidated_through(other)
        # Resting on what was never sound makes even its successor unsound, so that has to show.
        if cause and (citation.bears_load or not own):
            how = "" if cause.key == other.key else f" rests on {cause.id}, which"
            return Verdict(Reason.INVALIDATED, f"{other.id}{how} was invalidated")
        if own:
            return Verdict(Reason.PRESENT, f"this entry supersedes {other.id}")
        if successors := [successor.id for successor in lifecycle.successors(other)]:
            detail = f"{other.id} was superseded by {listing(successors)}"
            return Verdict(Reason.SUPERSEDED, detail, facts={"supersededBy": successors})
        return Verdict(Reason.PRESENT, f"{other.id} is {lifecycle.state(other)}")


class ObservationCitation(RecordCitation):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        found = _cited_record(context, entry, citation.ref, "observation")
        if isinstance(found, Verdict):
            return found
        return Verdict(Reason.PRESENT, "the observation is there, which says nothing of its truth")


class EnvironmentAnchor(RecordCitation):
    """Is the toolchain on PATH the one that was observed?"""

    needs_machine = True
    is_opt_in = False

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        from agent_journal.citations import toolchain

        observation = _cited_record(context, entry, citation.ref, "observation")
        if isinstance(observation, Verdict):
            return observation
        if observation.kind != "environment":
            detail = f"{observation.id} is a {observation.kind}, not an environment"
            return Verdict(Reason.OBSERVATION, detail)

        def shown(interpreter: str, version: str) -> toolchain.Environment:
            return toolchain.Environment(*map(context.toolchain.portable, (interpreter, version)))

        then = shown(observation.data["interpreter"], observation.data["version"])
        tool = toolchain.tool_of(then.interpreter)
        if tool is None:
            return Verdict(Reason.UNKNOWN_TOOL, f"no probe is known for {then.interpreter}")
        now = context.toolchain.probe(tool)
        facts: results.Facts = {
            "recorded": then.to_json(),
            "current": now.to_json() if now else None,
            "advisory": True,
        }
        if now is None:
            return Verdict(
                Reason.TOOL_ABSENT, f"was {' '.join(then)}; no {tool} is on PATH", facts=facts
            )
        if not now.version:
            return Verdict(Reason.PROBE_FAILED, f"{now.interpreter} did not give its version")
        pin = citation.pin
        accepted = [then, shown(pin.interpreter, pin.version)] if pin else [then]
        if any(toolchain.same(environment, now) for environment in accepted):
            return Verdict(Reason.SAME_ENVIRONMENT, f"still {' '.join(now)}")
        detail = f"was {' '.join(then)}, is now {' '.join(now)}"
        return Verdict(Reason.ENVIRONMENT_CHANGED, detail, facts=facts)


# Commits.


class CommitAnchor(CitationType):
    """Is the commit still part of this history?"""

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        repo, tip = context.snapshot.repo, context.snapshot.commit
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        commit = repo.resolve(citation.ref) if _PLAIN_REVISION.fullmatch(citation.ref) else None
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

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(history=True)


# URLs and tickets: what an answer from outside means for an entry.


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
        return Verdict(_REASON_FOR_STATE.get(answer.state, Reason.GONE), detail)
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
