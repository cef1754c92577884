"""A file of the journal in the editor: its damage, its findings, completion and "go to".

The last two go by the file's lines, since YAML that is half typed does not parse.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from agent_journal.lsp.checkout import Buffer, Checkout
from agent_journal.model import kinds, sentences
from agent_journal.model.errors import Problem
from agent_journal.model.findings import Finding
from agent_journal.model.ids import fold
from agent_journal.output.markdown import plain
from agent_journal.record.completion import completions
from agent_journal.session import Session
from agent_journal.session.verdicts import check_entries
from agent_journal.session.writer import secrets_in
from agent_journal.store.cache import Cache

_MOST_IDS = 200
_REF_KEYS = ("ref", "to")
_ID_KEYS = ("supersedes", "target", "successors")
# A value starts after its key or its list's dash, and after any bracket, earlier item and quote.
_START = re.compile(r"""(?:(?:^[\s-]*|[{,]\s*)(\w+):|^\s*-)\s+(?:\[(?:.*,)?\s*)?["']?""")


class Checked(NamedTuple):
    damage: list[Problem]
    warnings: list[Problem]
    findings: list[Finding]


class _Offer(NamedTuple):
    """A completion."""

    typed: str  # the text before the cursor that it replaces
    whole: str
    meaning: str


def check(checkout: Checkout, buffer: Buffer) -> Checked:
    """What `validate` and `decay` say of this one file."""
    path, content, store = buffer.path, buffer.unsaved, checkout.view.store
    is_config, saved = kinds.is_config(path), store.files
    if content is not None and (is_config or kinds.is_record(path)):
        # A journal of this file alone: until it is saved, it counts for no other file.
        oid = checkout.session.repo.objects.blob_id(content)
        alone = saved._replace(
            records={} if is_config else {path: oid},
            config=(path, oid) if is_config else saved.config,
            read=lambda asked, blob: content if asked == path else saved.read(asked, blob),
        )
        store = checkout.checker(Cache(None)).view(alone).store
    blob = store.files.records.get(path, "")
    entries = checkout.view.lifecycle.entries_of(store.with_blobs([blob]))
    damage = [*store.damage, *(secrets_in(store, path) if blob else ())]
    return Checked(
        [problem for problem in damage if problem.path == path],
        [problem for problem in store.warnings if problem.path == path],
        check_entries(checkout.typing_context(), entries),
    )


def line_of(buffer: Buffer, finding: Finding) -> int:
    """Where the record has the finding's ref or rule; its first line, if no line has that whole."""
    ref = re.escape(finding.citation.cited_as)
    value = re.compile(
        rf"""(?:\b(?:ref|rules|until):|^\s*-|[\[,])\s*["']?{ref}["']?\s*(?:[,}}\]#]|$)"""
    )
    return next((number for number, line in enumerate(buffer.lines, 1) if value.search(line)), 1)


def complete(checkout: Checkout, buffer: Buffer, at: types.Position) -> types.CompletionList:
    number, before, items = at.line + 1, buffer.before(at), []
    for typed, whole, meaning in _offers(checkout, buffer, number, before):
        edit = types.TextEdit(buffer.range(number, len(before) - len(typed), len(before)), whole)
        items.append(types.CompletionItem(whole, detail=plain(meaning) or None, text_edit=edit))
    return types.CompletionList(is_incomplete=True, items=items)


def _offers(checkout: Checkout, buffer: Buffer, number: int, before: str) -> Iterator[_Offer]:
    """The completions on line `number`, whose text up to the cursor is `before`."""
    starts = list(_START.finditer(before))
    if not starts:
        return
    # An item of a list belongs to the nearest top-level key above it.
    above = (re.match(r"\w+(?=:)", line) for line in reversed(buffer.lines[:number]))
    key = starts[-1][1] or next((found[0] for found in above if found), "")
    typed = before[starts[-1].end() :]
    if key in kinds.RULE_TYPES:
        yield from _rule_openings(typed)
        if " " in typed.removeprefix("no "):
            yield from _refs(checkout, typed.rpartition(" ")[2])
    if key in (*_ID_KEYS, *_REF_KEYS):
        yield from _ids(checkout, buffer, typed)
    if key in _REF_KEYS:
        yield from _refs(checkout, typed)


def _rule_openings(typed: str) -> Iterator[_Offer]:
    """The fixed words with which each form of rule starts."""
    for form in sentences.FORMS.values():
        words = re.split(r" (?![a-z-]+ )", form.removeprefix("[no] "))[0] + " "
        for opening in [words, f"no {words}"] if form.startswith("[no]") else [words]:
            if opening.startswith(typed):
                yield _Offer(typed, opening, form)


def _ids(checkout: Checkout, buffer: Buffer, typed: str) -> Iterator[_Offer]:
    view = checkout.view.of_workspace(kinds.workspace_of(buffer.path))
    names = sorted(name for name in view.store.known_ids() if name.startswith(fold(typed)))
    found = [record for name in names[:_MOST_IDS] for record in view.store.with_id(name)]
    for record in view.narrow(found):
        if record.path != buffer.path and record.family != "act":
            yield _Offer(typed, record.id, record.title)


def _refs(checkout: Checkout, typed: str) -> list[_Offer]:
    # A new session, since nothing watches the files that are not cited yet.
    with Session(checkout.root, cwd=checkout.root) as session:
        return [_Offer(typed, ref, "") for ref in completions(session, typed)]


def go_to(checkout: Checkout, buffer: Buffer, at: types.Position) -> list[types.Location]:
    """The record whose id is at the cursor or, for a ref or a rule, the places of its finding."""
    workspace, number = kinds.workspace_of(buffer.path), at.line + 1
    for word in re.finditer(r"[\w.-]+", buffer.line(number)):
        record = checkout.view.lifecycle.get(workspace, word[0])
        if record and word.start() <= len(buffer.before(at)) <= word.end():
            return [checkout.location(record.path, 1)]
    cited = [each for each in check(checkout, buffer).findings if line_of(buffer, each) == number]
    marks = [mark for finding in cited for mark in checkout.marks_of(finding)]
    return [checkout.location(mark.path, mark.line) for mark in marks if mark.path != buffer.path]
