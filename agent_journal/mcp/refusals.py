"""The writes that an agent may not make. They are refused before anything is written.

No tool can take an act back, so a near miss of an id is refused. Only a person drops or loosens a
rule, but for one in an agent's own draft, which it may correct with `amend` or `reaffirm`.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NoReturn

from agent_journal.mcp.tools import Tool, cited_refs
from agent_journal.model import ids
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import clip, listing
from agent_journal.record.request import spellings
from agent_journal.session import Session
from agent_journal.session.view import View
from agent_journal.store.entry_file import was_committed


def check_write(session: Session, tool: Tool, values: Json) -> None:
    """Raises `UsageError`, or adds to `values` the rules that `inherit` has to take over."""
    _check_ids(session, tool, values)
    _keep_rules(session, tool.name, values)


def _check_ids(session: Session, tool: Tool, values: Json) -> None:
    """An id that is like no other may be that of another branch's record, and is let through."""
    view, root = session.current_journal, session.repo.root or session.repo.git_dir
    named = cited_refs(values, ("journal", "tool_result", "environment"))
    named += values.get("supersedes", ())
    if any(argument.name == "id" and argument.required for argument in tool.arguments):
        named.append(values["id"])
    for name in map(str.strip, named):
        if ids.invalid_reason(name) or view.narrow(view.store.with_id(name)):
            continue
        # What was cited without a type may be a file.
        if not os.path.lexists(os.path.join(root, name)) and (hint := view.hint(name)):
            raise UsageError(f"nothing was written: no record has the id {name}{hint}")


def _keep_rules(session: Session, tool: str, values: Json) -> None:
    view = session.current_journal
    if tool == "journal_record":
        _check_superseding(view.of_workspace(view.workspace_for_writes), values, None)
    elif tool == "journal_invalidate":
        entry = view.entry(values["id"])  # One on another branch may have rules too.
        if rules := _in_force(view, entry):
            _refuse(entry, rules, "invalidating it would drop them")
    elif tool in ("journal_amend", "journal_reaffirm"):
        entry = view.entry(values["id"])
        _check_superseding(view.of_workspace(entry.workspace), values, entry)
        if not _is_own_draft(session, entry):
            _check_changing(session, entry, tool, values)


def _check_superseding(view: View, values: Json, successor: Record | None) -> None:
    own = _in_force(view, successor) if successor else []
    expiry = values.get("expiry") or (successor and successor.data.get("expiry"))
    accepted = {rule.ref: rule for rule in own}
    for old in map(view.entry, values.get("supersedes", ())):
        rules = _in_force(view, old)
        if values.get("inherit"):  # By itself it may leave a broken rule behind.
            values["rule"] = list(dict.fromkeys([*values.get("rule", ()), *_sentences(rules)]))
        kept = {*values.get("rule", ()), *_sentences(own)} - set(values.get("remove", ()))
        if lost := [rule for rule in rules if rule.ref not in kept]:
            _refuse(old, lost, "superseding it would drop them: pass inherit to keep them")
        if rules and _ends_sooner(expiry, old):
            _refuse(old, rules, "that expiry would end them")
        if rules and successor and values.keys() & {"remove", "unset"}:
            _refuse(old, rules, "supersedes cannot go with remove or unset: make two calls")
        for rule in (rule for rule in view.lifecycle.standing(old) if rule.type == "rule"):
            if accepted.setdefault(rule.ref, rule).accepted != rule.accepted:
                _refuse(old, [rule], "these entries accept different violations of them")


def _check_changing(session: Session, entry: Record, tool: str, values: Json) -> None:
    standing = session.current_journal.lifecycle.standing(entry)
    rules = [citation for citation in standing if citation.is_rule]
    if not rules:
        return
    named = values.get("remove", [])
    if "to" in values or values.get("drop"):
        if "ref" not in values:
            _refuse(entry, rules, "to and drop are only for its citations: name one in ref")
        named = [values["ref"]]
    meant = {spelling for typed in named for spelling in spellings(session, typed.strip())}
    unset = {name.strip("- ").lower() for name in values.get("unset", ())}
    unset |= {RULE_TYPES[name] for name in unset & RULE_TYPES.keys()}
    if lost := [r for r in rules if meant & {r.ref, r.cited_as} or r.type in unset]:
        _refuse(entry, lost, "this would drop or replace them")
    if _ends_sooner(values.get("expiry"), entry):
        _refuse(entry, rules, "that expiry would end them")
    if tool == "journal_reaffirm" and len(_sentences(rules)) > len({r.key for r in rules}):
        _refuse(entry, rules, "two branches changed one of them, and this would choose")


def _in_force(view: View, entry: Record) -> list[Citation]:
    if view.lifecycle.retired(entry) or entry.expired(view.lifecycle.now):
        return []
    return [citation for citation in view.lifecycle.standing(entry) if citation.type == "rule"]


def _is_own_draft(session: Session, entry: Record) -> bool:
    """Not if it took over rules: superseding and then amending would drop them in two steps."""
    lifecycle = session.current_journal.lifecycle
    earlier = filter(None, (lifecycle.get(entry.workspace, name) for name in entry.supersedes))
    return (
        entry.data.get("author") == "agent"
        and not was_committed(session.head, entry)
        and not any(c.type == "rule" for old in earlier for c in lifecycle.standing(old))
    )


def _ends_sooner(expiry: object, entry: Record) -> bool:
    """Days have many spellings, so any but the entry's own counts as sooner."""
    return bool(expiry) and expiry != entry.data.get("expiry")


def _sentences(rules: Sequence[Citation]) -> list[str]:
    return list(dict.fromkeys(rule.ref for rule in rules))


def _refuse(entry: Record, rules: Sequence[Citation], cause: str) -> NoReturn:
    quoted = listing([f"'{clip(sentence, 120)}'" for sentence in _sentences(rules)])
    raise UsageError(
        f"nothing was written: {entry.id} has rules ({quoted}), and {cause}. Only a person may "
        "drop or loosen a rule: fix the code, or tell the user why the rule should change"
    )
