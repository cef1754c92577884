"""`amend`: change an entry in its own file. Comments, unknown keys and existing pins stay."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

from agent_journal.citations import profiles
from agent_journal.model import ids, kinds, records, refs, validation
from agent_journal.model.errors import COMMITTED, STALE, UsageError
from agent_journal.model.lifecycle import Lifecycle, reachable
from agent_journal.model.records import (
    Citation,
    CitationKey,
    CitedItem,
    Json,
    Record,
    key_of,
    violations_of,
    with_pin,
)
from agent_journal.model.wording import clip, count, listing, near, suggestion
from agent_journal.record.request import (
    Request,
    as_list,
    as_texts,
    build_draft,
    known_field,
    named_fields,
    spellings,
    warn_of_not_inherited,
)
from agent_journal.session import Session
from agent_journal.session.pinning import check_new_rules
from agent_journal.session.view import receipt
from agent_journal.session.writer import Draft, WriteValidator, stage_files
from agent_journal.store import files
from agent_journal.store.entry_file import EntryFile, was_committed

if TYPE_CHECKING:
    from agent_journal import results

_FLAG_NAMES = {
    "cite": "influences",
    "influence": "influences",
    "anchor": "anchors",
    "rule": "rules",
}
_NOT_AMENDED = ("id", "time", "base", "accepted")
_EDITING = [
    "Change this entry, save it and close the editor. To give up, delete it all.",
    "A citation that stays keeps its pin, and a new one gets one.",
    "To cite more, add a line such as   cite: src/queue.py:push",
]


class Options(NamedTuple):
    """The arguments that `amend` has beside those of `record`."""

    remove: object = ()  # items of any list
    unset: object = ()  # names of fields
    only_uncommitted: bool = False
    stage: bool = False


def amend(
    session: Session, entry_id: str, request: Request, options: Options
) -> results.AmendResult:
    asked = (*request[1:], options.remove, options.unset)
    if not any(asked) and all(value in (None, (), []) for value in request.fields.values()):
        raise UsageError("say what to change: a field's flag, --cite, --remove, --unset or --edit")
    # With the journal read under the lock, two amendments at once both arrive.
    with files.lock(session.repo.git_dir):
        amendment = _Amendment(session, entry_id, options)
        return amendment.write(*amendment.apply(request))


def amend_in_editor(
    open_session: Callable[[], Session], entry_id: str, request: Request, options: Options
) -> results.AmendResult:
    """Each attempt gets a new session, since the files may change while the editor is open."""
    from agent_journal.record.editor import edit_until_valid

    with open_session() as first:
        opened = _Amendment(first, entry_id, options)
        draft, data = opened.apply(request)
        start = opened.file.holding(data)
    cited = {item.get("ref", "") for key in kinds.CITATION_KEYS for item in data.get(key, ())}

    def take(text: str, keys: Json, more: Request) -> results.AmendResult:
        with open_session() as session:
            amendment = _Amendment(session, entry_id, options)
            if amendment.entry.blob != opened.entry.blob:
                message = f"{opened.entry.path} changed while you edited it; nothing was written"
                raise UsageError(message, code=STALE)
            typed = build_draft(session, amendment.entry.workspace, keys, more, ())
            edited = draft._replace(fields=typed.fields, offered=frozenset(cited))
            return amendment.write(edited, amendment.with_pins(edited, staying=None), text)

    return edit_until_valid(first.repo, start, take, notes=_EDITING, original=opened.file.text)


class _Amendment:
    """Takes one entry from a request to its rewritten file: `apply`, and then `write`."""

    def __init__(self, session: Session, entry_id: str, options: Options) -> None:
        session.repo.worktree("amending an entry")
        self.entry = entry = session.current_journal.entry(entry_id)
        self._is_committed = was_committed(session.head, entry)
        if self._is_committed and options.only_uncommitted:
            raise UsageError(
                f"{entry.id} is committed, so only a person may amend it: record an entry with "
                f"--supersedes {entry.id} and --inherit instead",
                code=COMMITTED,
            )
        self._session = session
        self._options = options
        self._kind = kinds.KINDS[entry.kind]
        self._view = session.current_journal.of_workspace(entry.workspace)
        self._validator = WriteValidator(self._view, session.warn)
        self._citations = _AmendedCitations(session, self._view.lifecycle, entry)
        self.file = EntryFile(session.worktree.root, self._view.store, entry)

    def apply(self, request: Request) -> tuple[Draft, Json]:
        """What the request adds, and the entry's data with that. Removals come first."""
        entry, given = self.entry, dict(request.fields)
        if given.pop("kind", None) not in (None, entry.kind):
            raise UsageError(
                f"the kind of {entry.id} stays {entry.kind}: supersede it with --inherit"
            )
        fields = validation.as_written(entry.data)
        for name in as_texts(self._options.unset):
            self._unset(fields, name)
        for item in as_texts(self._options.remove):
            self._remove(fields, item)
        staying = {key: len(fields.get(key, ())) for key in kinds.CHECKED_KEYS if key in entry.data}
        given = named_fields(self._kind, given)
        superseded = as_texts(given.get("supersedes") or fields.get("supersedes"))
        added = build_draft(self._session, entry.workspace, given, request, superseded)
        for name, value in added.fields.items():
            self._add(fields, name, value)
        data = self.with_pins(added._replace(fields=fields), staying)
        for ref in as_texts(request.living):
            self._set_living(data, ref)
        return added, data

    def with_pins(self, draft: Draft, staying: Mapping[str, int] | None) -> Json:
        """Valid data with every pin. `staying` counts the old items at the start of each list."""
        old = self.entry.data
        data = self._validator.validated(
            draft.fields | {"schema": validation.schema_to_rewrite(old)}, {}
        )
        for key in ("id", "kind"):
            if data[key] != old[key]:
                raise UsageError(f"the {key} has to stay {old[key]}; for another, supersede it")
        for key in (key for key in kinds.CHECKED_KEYS if key in data):
            may_stay = len(data[key]) if staying is None else staying.get(key, 0)
            if key in kinds.CITATION_KEYS:
                data[key] = self._citations.with_pins(key, data[key], may_stay, draft.offered)
            else:
                data[key] = self._citations.sentences(key, data[key], may_stay)
        if "supersedes" in data:
            data["supersedes"] = list({ids.fold(i): i for i in data["supersedes"]}.values())
        rules = data.get("rules", ())
        data["accepted"] = [item for item in old.get("accepted", ()) if item["rule"] in rules]
        return self._validator.masked(data, old)

    def write(self, draft: Draft, data: Json, text: str | None = None) -> results.AmendResult:
        """`text` is what an editor saved, if there was one."""
        session, entry, lifecycle = self._session, self.entry, self._view.lifecycle
        data = self._with_accepted(data, draft)
        record = entry._replace(data=data)
        self._validator.check_links(
            record, lambda name: lifecycle.get(entry.workspace, name), entry
        )
        retired = [name for name in record.supersedes if name not in entry.supersedes]
        self._check_not_circular(retired)
        changes = list(_field_changes(entry, record, self._citations.standing))
        final = self.file.holding(data, text) if changes or text else self.file.text
        self.file.write(final)
        if self._options.stage:
            stage_files(session.repo, [entry.path])
        self._validator.report_masking()
        warn_of_not_inherited(session, self._view, record, retired)
        if (state := lifecycle.state(entry)) != "live":
            session.warn(f"{entry.id} is {state}, and an amendment does not change that")
        return {
            **receipt(entry),
            "changed": final != self.file.text,
            "committed": self._is_committed,
            "changes": changes,
            "warnings": session.warnings(),
        }

    def _add(self, fields: Json, name: str, value: object) -> None:
        """A list is added to, and any other value is replaced."""
        if not self._amendable(name).repeats:
            fields[name] = value
            return
        if name in self.entry.data.get(kinds.UNKNOWN, ()):
            raise UsageError(
                f"{self.entry.id} has a key {name} that holds other things: use --edit"
            )
        old = as_list(fields.get(name))
        # A citation that is given again may have another role, which `with_pins` takes from it.
        new = [item for item in as_list(value) if name in kinds.CHECKED_KEYS or item not in old]
        fields[name] = old + new

    def _unset(self, fields: Json, name: str) -> None:
        name = name.removeprefix("--")
        if name == "living":
            influences = fields.get("influences", ())
            fields["influences"] = [{k: v for k, v in i.items() if k != name} for i in influences]
        elif name in fields and name not in ("schema", "kind", *_NOT_AMENDED):
            del fields[name]
        else:
            fields.pop(self._amendable(_FLAG_NAMES.get(name, name)).name, None)

    def _remove(self, fields: Json, typed: str) -> None:
        entry, meant = self.entry, self._citations.refs_meant(typed)
        lists = [field.name for field in kinds.all_fields(self._kind) if field.repeats]
        held = {name: entry.data.get(name, []) for name in lists if name not in _NOT_AMENDED}
        having = [name for name, items in held.items() if meant & set(map(_name_of, items))]
        for name in having:
            fields[name] = [item for item in fields.get(name, ()) if _name_of(item) not in meant]
        if not having:
            known = [item for name in held if name not in kinds.CHECKED_KEYS for item in held[name]]
            known += [citation.ref or citation.type for citation in self._citations.standing]
            hint = suggestion([repr(clip(each, 200)) for each in near(typed, known, 1)])
            there = listing([repr(clip(each, 60)) for each in known], 10) or "none"
            raise UsageError(
                f"{entry.id} has no item {clip(typed, 200)!r}{hint or f'; it has {there}'}"
            )

    def _set_living(self, data: Json, ref: str) -> None:
        meant = self._citations.refs_meant(ref)
        cited = [item for item in data.get("influences", ()) if item.get("ref") in meant]
        if not cited:
            raise UsageError(f"--living {ref} is not the ref of any influence of {data['id']}")
        for item in cited:
            item["living"] = True

    def _amendable(self, name: str) -> kinds.Field:
        field = known_field(self._kind, name)
        if field.name in _NOT_AMENDED:
            raise UsageError(f"amend does not change an entry's {field.name}")
        return field

    def _with_accepted(self, data: Json, draft: Draft) -> Json:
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
        fresh = check_new_rules(context, record, chosen, draft.accept, draft.known, session.warn)
        sentences = {rule.ref for rule in chosen}
        rest = [item for item in data["accepted"] if item["rule"] not in sentences]
        return data | {"accepted": rest + fresh}

    def _to_accept(
        self, rules: list[Citation], new: list[Citation], draft: Draft
    ) -> list[Citation]:
        rules = [rule for rule in rules if rule.type == "rule"]
        if not rules:
            raise UsageError(f"--accept stores what breaks rules, and {self.entry.id} has none")
        typed = as_texts(draft.fields.get("rules"))
        named = {c.cited_as for c in self._citations.standing if c.ref in typed}
        chosen = [rule for rule in rules if rule.ref in named or rule in new] or rules
        for rule in chosen:
            if act := self._citations.reaffirmed_by(rule):
                raise UsageError(
                    f"{act.id} holds what is accepted for '{rule.ref}': "
                    f'use git journal reaffirm {self.entry.id} --accept --note "…"'
                )
        return chosen

    def _check_not_circular(self, retired: list[str]) -> None:
        """Entries that supersede each other would all be retired."""
        for record in reachable(self.entry, self._view.lifecycle.successors):
            if ids.fold(record.id) in map(ids.fold, retired):
                raise UsageError(f"{record.id} succeeds this entry, and cannot be retired by it")


class _AmendedCitations:
    """An amended entry's citations. Those that stay keep their pins, and new ones are pinned.

    A reaffirmation names a citation by the ref in the entry's file, so that ref has to stay.
    People know the citation by the ref that it was redirected to.
    """

    def __init__(self, session: Session, lifecycle: Lifecycle, entry: Record) -> None:
        self._session = session
        self._entry = entry
        self._pinner = cache(session.pinner)
        self.standing = lifecycle.standing(entry)
        self._reaffirmed = {
            key_of(item): (act, item)
            for act in lifecycle.acts(entry, "reaffirmation")
            for item in act.data.get("citations", ())
        }

    def refs_meant(self, typed: str) -> set[str]:
        """The refs in the file that `typed` may stand for, also where they were redirected."""
        spelled = spellings(self._session, typed)
        if redirected := {c.cited_as for c in self.standing if c.ref in spelled}:
            return spelled | redirected
        targets = [refs.readings(spelling)[0] for spelling in spelled if spelling]
        by_short_name = {
            c.cited_as
            for c in self.standing
            if c.pin and c.pin.fingerprint
            for target in targets
            if (target.path, target.about) == (c.pin.path, c.pin.about)
            and refs.is_spelling_of(target.name, c.pin.symbol)
        }
        return spelled | by_short_name if len(by_short_name) == 1 else spelled

    def with_pins(
        self, group: str, items: list[CitedItem], may_stay: int, offered: Collection[str]
    ) -> list[CitedItem]:
        """The first `may_stay` of `items` were in the file, unless an editor has changed them."""
        unused = list(self._entry.data.get(group, ()))
        result: list[CitedItem] = []
        for index, item in enumerate(items):
            old = next((old for old in unused if key_of(old) == key_of(item)), None)
            if old and index < may_stay:
                unused.remove(old)
                result.append(_with_source(item, old))
            else:
                self._add(result, group, item, item.get("ref") in offered)
        return result

    def sentences(self, key: str, given: list[str], may_stay: int) -> list[str]:
        """As `with_pins`, for the sentences under `rules` or `until`."""
        rule_type, result = kinds.RULE_TYPES[key], []
        for index, sentence in enumerate(given):
            if not (index < may_stay and sentence in self._entry.data.get(key, ())):
                known = self._known({"type": rule_type, "ref": sentence})
                if known is None:
                    self._check_new(CitationKey(rule_type, sentence))
                sentence = known.cited_as if known else sentence
            result.append(sentence)
        return list(dict.fromkeys(result))

    def reaffirmed_by(self, citation: Citation) -> Record | None:
        key = citation.key._replace(rival="")
        return self._reaffirmed[key][0] if key in self._reaffirmed else None

    def _add(self, result: list[CitedItem], group: str, item: CitedItem, is_offered: bool) -> None:
        new = with_pin(item, None)
        if "ref" in item and not self._known(new):
            pin_as = self._pinner().stored if is_offered else self._pinner().typed
            new["ref"], pin = pin_as(item["type"], item["ref"], self._entry.data)
            new = with_pin(new, pin)
        if known := self._known(new):
            old = next((i for i in self._entry.data.get(group, ()) if key_of(i) == known.key), None)
            new = _with_source(new, old) if old else new
        elif is_offered and key_of(new) in self._reaffirmed:
            return  # A person has dropped or redirected it, so the tool does not bring it back.
        else:
            self._check_new(key_of(new))
        names = records.source_keys_of_item(new)
        twin = next((i for i in result if names & records.source_keys_of_item(i)), None)
        if twin is None:
            result.append(new)
        elif not is_offered:
            twin |= _part(new, "role", "living")

    def _known(self, item: CitedItem) -> Citation | None:
        names = records.source_keys_of_item(item)
        return next((c for c in self.standing if names & records.source_keys(c)), None)

    def _check_new(self, key: CitationKey) -> None:
        """A reaffirmation that names this ref would hold for the new citation as well."""
        if key not in self._reaffirmed:
            return
        act, item = self._reaffirmed[key]
        name = self._entry.id
        if "drop" in item or "to" in item:
            fate = f"redirected to {item['to']}" if "to" in item else "dropped"
            way = "reaffirm it with --to" if "to" in item else f"supersede {name} with --inherit"
            raise UsageError(
                f"{key.cited_as} was {fate} by {act.id}, which still holds: to have it back, {way}"
            )
        self._session.warn(
            f"{key.cited_as} is judged as {act.id} left it: see git journal explain {name}"
        )


def _with_source(item: CitedItem, old: CitedItem) -> CitedItem:
    """`item` with the ref and the pin of `old`."""
    return with_pin(item, None) | _part(old, "ref", "pin")


def _part(item: CitedItem, *keys: str) -> CitedItem:
    """Its type, and those of the keys that it has."""
    return cast("CitedItem", {key: value for key, value in item.items() if key in ("type", *keys)})


def _name_of(item: CitedItem | str) -> str:
    return item.strip() if isinstance(item, str) else str(item.get("ref") or item["type"])


def _field_changes(
    old: Record, new: Record, standing: list[Citation]
) -> Iterator[results.FieldChange]:
    """One for each text that differs, and for each item that came to a list or left it."""
    redirected = {citation.key: citation.ref for citation in standing}
    before, after = (validation.as_written(record.data) for record in (old, new))
    for key in dict.fromkeys([*after, *before]):
        was, now = before.get(key, []), after.get(key, [])
        if key == "schema" or was == now:
            continue
        if isinstance(was, str) and isinstance(now, str):
            yield {"field": key, "was": was, "now": now}
            continue
        was, now = (value if isinstance(value, list) else [value] for value in (was, now))
        for item in (item for item in was if item not in now):
            yield {"field": key, "was": _item_text(key, item, redirected), "now": None}
        for item in (item for item in now if item not in was):
            yield {"field": key, "was": None, "now": _item_text(key, item, redirected)}


def _item_text(key: str, item: object, redirected: Mapping[CitationKey, str]) -> str:
    if isinstance(item, str):
        return redirected.get(CitationKey(kinds.RULE_TYPES.get(key, ""), item), item)
    cited = cast("CitedItem", item)
    if key in kinds.CITATION_KEYS and isinstance(item, dict):
        parts = cited["type"], cited.get("role"), redirected.get(key_of(cited), cited.get("ref"))
        return ":".join(filter(None, parts)) + (" (living)" if "living" in item else "")
    if key == "accepted" and isinstance(item, dict) and "rule" in item:
        return f"{count(len(violations_of(cited)), 'violation')} of {item['rule']}"
    return json.dumps(item, ensure_ascii=False)
