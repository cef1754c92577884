"""`coverage` and `validate`: what the journal lacks, and what is wrong with its files."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from agent_journal.citations import profiles
from agent_journal.model.records import Record
from agent_journal.model.validation import Problem
from agent_journal.model.wording import with_progress
from agent_journal.rules.citations import slips
from agent_journal.session import Session
from agent_journal.session.describing import describe_briefly, rivalries
from agent_journal.session.secrets import secrets_in
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results

T = TypeVar("T")


def coverage(session: Session, check: bool = False) -> results.CoverageResult:
    view = session.current_journal
    found = gaps(view)
    if check and found["entries"]:
        # As in `decay`, this includes an entry that rests on an invalidated one.
        findings = session.check_at_head(profiles.STATUS, view.entries())
        stale = {f.entry.path: f.entry for f in findings if f.verdict.troubled}
        found["stale"] = [describe_briefly(entry) for entry in stale.values()]
    return {**found, **session.problems(view)}


def gaps(view: View) -> results.Coverage:
    entries = view.entries()
    live = view.live(entries)
    sources = {entry.path: {c.type for c in view.lifecycle.standing(entry)} for entry in live}

    def assessed(found: list[T]) -> list[T] | None:
        return found if entries else None

    return {
        "entries": len(entries),
        "live": len(live),
        "uncited": assessed([describe_briefly(e) for e in live if not sources[e.path]]),
        "presenceOnly": assessed([describe_briefly(e) for e in live if _is_presence_only(view, e)]),
        "modelKnowledgeOnly": assessed(
            [
                describe_briefly(entry)
                for entry in live
                if {c.type for c in view.lifecycle.standing(entry) if c.role} == {"model_knowledge"}
            ]
        ),
        "rivalSuccessors": assessed([each for each in rivalries(view) if each["successors"]]),
        "voids": [describe_briefly(record) for record in view.records() if record.family == "void"],
        "stale": None,
    }


def _is_presence_only(view: View, entry: Record) -> bool:
    """Whether it cites something in the repository, and no change short of deletion would show."""
    citations = view.lifecycle.standing(entry)
    if any(citation.notices_edits for citation in citations):
        return False
    return any(dependencies(citation).paths for citation in citations)


def validate(session: Session) -> results.ValidateResult:
    view = session.current_journal
    files = view.store.files.records
    secrets: list[Problem] = []
    for path in with_progress(files, "looking for secrets", session.progress):
        secrets += secrets_in(view.store, path)
    session.look_for_stray_journals()
    _warn_of_rule_typos(session)
    damage = view.within(sorted(view.damage + secrets))
    return {
        "valid": not damage,
        "files": len(view.within([Problem(path, 1, "") for path in files])),
        "damage": [problem.to_json() for problem in damage],
        "warnings": session.warnings(map(str, view.within(view.store.warnings))),
    }


def _warn_of_rule_typos(session: Session) -> None:
    view = session.current_journal
    context = session.checker.context(view, session.current_tree, profiles.STATUS)
    for entry in (each for each in view.entries() if not view.lifecycle.retired(each)):
        rules = (each.ref for each in view.lifecycle.standing(entry) if each.is_rule)
        for slip in (slip for rule in rules for slip in slips(context, rule)):
            session.warn(f"{entry.id}: {slip}")
