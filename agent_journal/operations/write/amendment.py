"""One entry on its way from the fields that it should have to its rewritten file."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from agent_journal.checks import profiles
from agent_journal.model import ids, kinds, refs, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.format_version import NEWEST
from agent_journal.model.records import Citation, Json, Record
from agent_journal.operations.write.amended_citations import GROUPS, AmendedCitations
from agent_journal.operations.write.citing import RefReader
from agent_journal.operations.write.entry_file import EntryFile
from agent_journal.operations.write.field_changes import field_changes
from agent_journal.operations.write.fields import as_texts
from agent_journal.operations.write.inheriting import left_behind
from agent_journal.services.accepting import tried
from agent_journal.services.describing import receipt
from agent_journal.services.session import Session
from agent_journal.services.vetting import Vetter
from agent_journal.services.writer import Draft, stage_files

if TYPE_CHECKING:
    from agent_journal import results


class Amendment:
    def __init__(self, session: Session, entry: Record, is_committed: bool) -> None:
        self._session = session
        self._view = session.current_journal.of_workspace(entry.workspace)
        self._vetter = Vetter(self._view, session.warn)
        self._is_committed = is_committed
        self.entry = entry
        self.file = EntryFile(session.worktree.root, self._view.store, entry)
        self.citations = AmendedCitations(
            self._view.lifecycle, entry, cache(session.pinner), session.warn
        )

    def refs_meant(self, typed: str, reader: RefReader) -> set[str]:
        """The refs in the file that `typed` may stand for, also where they were redirected."""
        spellings = reader.spellings(typed)
        standing = self.citations.standing
        exact = {c.cited_as for c in standing if c.ref in spellings}
        targets = [refs.readings(spelling)[0] for spelling in spellings if spelling]
        in_short = {
            c.cited_as
            for c in standing
            if c.pin and c.pin.fingerprint
            for t in targets
            if (t.path, t.about) == (c.pin.path, c.pin.about) and refs.names(t.name, c.pin.symbol)
        }
        return spellings | (exact or (in_short if len(in_short) == 1 else set()))

    def settled(self, draft: Draft, staying: Mapping[str, int] | None) -> Json:
        """Valid data with every pin. `staying` counts the old items at the start of each list."""
        old = self.entry.data
        # Under format 1, `rules` may be a free key. Otherwise a bad rule has to be an error.
        has_free_key = not old.get(validation.UNKNOWN, {}).keys().isdisjoint(kinds.RULE_TYPES)
        schema = {"schema": old["schema"] if has_free_key else NEWEST}
        data = self._vetter.validated(draft.fields | schema, {}, signed=old.get("author", ""))
        for key in ("id", "kind"):
            if data[key] != old[key]:
                raise UsageError(f"the {key} has to stay {old[key]}; for another, supersede it")
        for key in (key for key in (*GROUPS, *kinds.RULE_TYPES) if key in data):
            may_stay = len(data[key]) if staying is None else staying[key]
            if key in GROUPS:
                data[key] = self.citations.settled(key, data[key], may_stay, draft.offered)
            else:
                data[key] = self.citations.sentences(key, data[key], may_stay)
        if "supersedes" in data:
            data["supersedes"] = list({ids.fold(i): i for i in data["supersedes"]}.values())
        rules = data.get("rules", ())
        data["accepted"] = [item for item in old.get("accepted", ()) if item["rule"] in rules]
        return self._vetter.masked(data, old)

    def with_accepted(self, data: Json, draft: Draft) -> Json:
        """Try the new rules. `--accept` is for the rules that are named, or else for all."""
        session, record = self._session, self.entry._replace(data=data)
        before = {citation.key for citation in self.entry.citations()}
        rules = [citation for citation in record.citations() if citation.is_rule]
        chosen = [rule for rule in rules if rule.key not in before]
        if draft.accept:
            chosen += [rule for rule in self._to_accept(rules, chosen, draft) if rule not in chosen]
        if not chosen:
            return data
        context = session.checker.context(self._view, session.worktree, profiles.REPORT)
        fresh = tried(context, record, chosen, draft.accept, draft.known, session.warn)
        sentences = {rule.ref for rule in chosen}
        rest = [item for item in data["accepted"] if item["rule"] not in sentences]
        return data | {"accepted": rest + fresh}

    def write(self, data: Json, text: str | None, stage: bool) -> results.AmendResult:
        """`text` is what an editor saved, if there was one."""
        session, entry, lifecycle = self._session, self.entry, self._view.lifecycle
        record = entry._replace(data=data)
        self._vetter.check_links(record, lambda name: lifecycle.get(entry.workspace, name), entry)
        retired = [name for name in record.supersedes if name not in entry.supersedes]
        self._check_not_circular(retired)
        changes = list(field_changes(entry, record, self.citations.standing))
        final = self.file.holding(data, text) if changes or text else self.file.text
        self.file.write(final)
        if stage:
            stage_files(session.repo, [entry.path])
        self._vetter.report_masking()
        for warning in left_behind(session, self._view, record, retired):
            session.warn(warning)
        if (state := lifecycle.state(entry)) != "live":
            session.warn(f"{entry.id} is {state}, and an amendment does not change that")
        return {
            **receipt(entry),
            "changed": final != self.file.text,
            "committed": self._is_committed,
            "changes": changes,
            "warnings": session.warnings(),
        }

    def _to_accept(
        self, rules: list[Citation], new: list[Citation], draft: Draft
    ) -> list[Citation]:
        rules = [rule for rule in rules if rule.type == "rule"]
        if not rules:
            raise UsageError(f"--accept stores what breaks rules, and {self.entry.id} has none")
        typed = as_texts(draft.fields.get("rules"))
        named = {c.cited_as for c in self.citations.standing if c.ref in typed}
        chosen = [rule for rule in rules if rule.ref in named or rule in new] or rules
        for rule in chosen:
            if act := self.citations.reaffirmed_by(rule):
                raise UsageError(
                    f"{act.id} holds what is accepted for '{rule.ref}': "
                    f'use git journal reaffirm {self.entry.id} --accept --note "…"'
                )
        return chosen

    def _check_not_circular(self, retired: list[str]) -> None:
        """Entries that supersede each other would all be retired."""
        lifecycle, later = self._view.lifecycle, [self.entry]
        for record in later:  # grows as it goes
            later += [other for other in lifecycle.successors(record) if other not in later]
        for record in later[1:]:
            if ids.fold(record.id) in map(ids.fold, retired):
                raise UsageError(f"{record.id} succeeds this entry, and cannot be retired by it")
