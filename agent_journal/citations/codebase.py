"""Citations of files and symbols: `codebase` and `document` influences, `file` anchors."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_journal.citations import covered, drift
from agent_journal.citations.citation_type import CitationType
from agent_journal.citations.context import Context
from agent_journal.citations.drift import BY_SYNTAX, BY_TEXT
from agent_journal.citations.parsed_files import MAX_SEARCHED, Focus, LfsPointer, ParsedFile
from agent_journal.citations.targets import exists, pin_for, target_of
from agent_journal.git.objects import TooLarge, Unavailable
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model import refs
from agent_journal.model.findings import FAILING, PASSING, Location, Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record
from agent_journal.model.refs import Target
from agent_journal.model.wording import clip, listing

if TYPE_CHECKING:
    from agent_journal.citations.moves import Move

_NAME_IS_THERE = Verdict(Reason.PRESENT, "the name is in the file", facts=BY_TEXT)
_NO_PIN = "without a pin, changes to it go unseen"


class CodeCitation(CitationType):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        if verdict := quick_verdict(context, citation):
            return verdict
        try:
            target = target_of(citation, context.snapshot)
            pin = pin_for(citation, target)
            verdict = _compare(context, entry, citation, target, pin)
        except Unavailable as error:
            return not_examined(error)
        if verdict.status == PASSING and verdict.location is None:
            path = context.snapshot.locate(target.path).path or "."
            return verdict._replace(location=Location(path, _line(context, target, pin)))
        if not verdict.troubled:
            return verdict
        unborn = context.snapshot.commit is None
        if (unborn or (pin and pin.dirty)) and context.is_uncommitted(citation):
            detail = "it will be checked once it and its record are committed"
            return Verdict(Reason.UNCOMMITTED, detail)
        is_in_place = verdict.location is not None and bool(verdict.location.symbol)
        if pin and context.profile.moves and verdict.status == FAILING:
            finder, record = context.move_finder, citation.source_record
            move = finder.find(target.path, pin, record, piece_only=is_in_place)
            return _with_move(verdict, move)
        return verdict

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(refs.cited_paths(ref, pin.path if pin else ""))


class DocumentCitation(CodeCitation):
    """A document may be a file of this repository, and may just as well be a book."""

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        try:
            target = target_of(citation, context.snapshot)
            ours = citation.pin or exists(target, context.snapshot)
        except Unavailable:
            ours = True  # It may be ours, and the check will say why that cannot be told.
        if ours:
            return super().check(context, entry, citation)
        return Verdict(Reason.NO_CHECKER, "only documents in this repository are checked")


def not_examined(error: Unavailable) -> Verdict:
    reasons = {LfsPointer: Reason.LFS_POINTER, TooLarge: Reason.TOO_LARGE}
    return Verdict(reasons.get(type(error), Reason.UNAVAILABLE), f"not examined: {error}")


def quick_verdict(context: Context, citation: Citation) -> Verdict | None:
    """Most citations are a plain `PATH:SYMBOL` whose file is as it was pinned. None for others."""
    pin = citation.pin
    if not (pin and pin.fingerprint and pin.blob and context.profile.code) or pin.pieces:
        return None
    path = pin.path
    if pin.about or not pin.symbol or citation.ref != f"{path}:{pin.symbol}":
        return None
    file = context.file_at(path)
    if file is None or file.oid != pin.blob:
        return None
    line = pin.first_line
    if not line and context.profile.lines:  # A pin of format 1 or 2 has none.
        with contextlib.suppress(Unavailable):
            spans = file.spans(pin.symbol)
            line = spans[0][0] if spans else 0
    return Verdict(Reason.UNCHANGED, drift.AS_PINNED, Location(path, line), BY_SYNTAX)


def _line(context: Context, target: Target, pin: Pin | None) -> int:
    """Where code that passes is; 0 for a folder, and where that is not known."""
    with contextlib.suppress(Unavailable):
        kind, path = context.snapshot.locate(target.path)
        if kind != "file" or not (target.tail or target.about):
            return int(kind == "file")
        file = context.reader.file(context.snapshot, path)
        # The check has not read a file that is as it was pinned. Newer pins spare reading it now.
        if pin and pin.blob == file.oid and (pin.first_line or not context.profile.lines):
            return pin.first_line
        if pin and pin.has_content:
            return covered.first_line(file, covered.focus_of(pin))
        names = file.resolve(target.name)
        line = covered.first_line(file, Focus(names[0], target.about)) if names else target.line
        return line or file.line_of(target.about or target.name) or 1
    return 0


def _compare(
    context: Context, entry: Record, citation: Citation, target: Target, pin: Pin | None
) -> Verdict:
    kind, path = context.snapshot.locate(target.path)
    names_a_part = target.tail or target.about
    if kind == "outside":
        return Verdict(Reason.OUTSIDE_REPOSITORY, "it lies outside this repository")
    if kind == "submodule":
        return Verdict(Reason.SUBMODULE, f"it lies in the submodule {path}")
    if kind == "absent":
        detail = "its file does not exist" if names_a_part else "it does not exist"
        return Verdict(Reason.FILE_MISSING, detail, Location(path))
    if not names_a_part or (not pin and target.line and not target.about):
        return Verdict(Reason.PRESENT, f"the {kind} exists")
    if kind == "folder":
        detail = f"{path or '.'} is a folder, which has no symbols"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(path))
    if pin and pin.has_content and pin.blob == context.snapshot.oid(path) != "":
        return drift.unchanged(pin)
    file = context.reader.file(context.snapshot, path)
    if pin and not pin.has_content and pin.blob == file.oid != "":
        return _NAME_IS_THERE

    def judge(version: ParsedFile) -> Verdict:
        if pin and pin.has_content:
            return drift.against_pin(context, entry, citation, version, pin)
        return _presence(version, target if pin else covered.as_meant(target, version))

    verdict = judge(file)
    if verdict.status == PASSING:
        return verdict
    return _recheck_converted(context, file, pin, verdict, judge)


def _presence(file: ParsedFile, target: Target) -> Verdict:
    name = "" if target.line or target.name == refs.WHOLE_FILE else target.name
    facts = BY_SYNTAX if file.has_syntax else BY_TEXT
    names = file.resolve(name) if name else []
    if name and len(names) != 1 and file.was_text and file.line_of(name):
        names, facts = [], BY_TEXT  # It may have been cited when any word of the file would do.
    elif name and not file.has_syntax and not file.line_of(name):
        detail = f"{name} is not in {file.path}"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(file.path), facts)
    elif name and file.has_syntax and not names:
        return drift.missing(file, name)
    if len(names) > 1:
        facts = {"method": "syntax", "candidates": [refs.join(file.path, each) for each in names]}
        return Verdict(Reason.AMBIGUOUS, f"{name} may be {listing(names)}", facts=facts)
    if target.about:
        focus = Focus(names[0], target.about) if names else Focus("", target.about, name)
        if file.excerpt(focus):
            return Verdict(Reason.PRESENT, f"{target.about} is there; {_NO_PIN}", facts=facts)
        detail = f"nothing in {name or file.path} holds {clip(target.about, 80)}"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(file.path), facts)
    if not name:
        return Verdict(Reason.PRESENT, f"the file exists; {_NO_PIN}", facts=facts)
    if not names:
        return _NAME_IS_THERE
    return Verdict(Reason.PRESENT, f"{names[0]} is defined; {_NO_PIN}", facts=facts)


def _with_move(missing: Verdict, move: Move) -> Verdict:
    """The verdict on missing code, with what the search for it found."""
    facts = missing.facts.copy()
    if not move.places:
        if len(move.namesakes) != 1:
            return missing
        facts["namesake"] = move.namesakes[0]
        detail = f"{missing.detail}; {move.namesakes[0]} has the same name but other content"
        return missing._replace(detail=detail, facts=facts)
    if len(move.places) > 1:
        facts["candidates"] = list(move.places)[: drift.MAX_LISTED]
        detail = f"{missing.detail}; it may now be {listing(list(move.places))}"
        return Verdict(Reason.MOVED, detail, missing.location, facts)
    facts["movedTo"] = move.places[0]
    detail = f"moved to {move.places[0]}, unchanged"
    if move.changes or move.edited:
        detail = f"moved and changed: now {move.places[0]}"
    if move.changes:
        facts["changes"] = list(move.changes)
        detail += f", with its {' and '.join(move.changes)} changed"
    if move.edited:
        facts["edited"] = True
    return Verdict(Reason.MOVED, detail, missing.location, facts)


def _recheck_converted(
    context: Context,
    file: ParsedFile,
    pin: Pin | None,
    verdict: Verdict,
    judge: Callable[[ParsedFile], Verdict],
) -> Verdict:
    """Look again at an alarm, `verdict`, if git converts the file before it stores it.

    A pin is made of the working file. What a commit holds may be another spelling of that or, after
    a filter such as git-crypt's, no code at all. Then this raises Unavailable.
    """
    conversion = context.snapshot.repo.attributes.of(file.path)
    if not any(conversion):
        return verdict
    if working := working_form(context, file):
        second = judge(working)
        if conversion.filter or second.status == PASSING:
            return second
    old = context.reader.blob(pin.path, pin.blob) if pin and pin.has_content else None
    if old and pin:
        then, now = (covered.at_focus(each, covered.focus_of(pin), pin) for each in (old, file))
        if then and now and then.symbol.fingerprint == now.symbol.fingerprint:
            return Verdict(Reason.UNCHANGED, drift.AS_PINNED, facts=verdict.facts)
        is_code = judge(old).status == PASSING
    else:
        is_code = verdict.reason == Reason.CHANGED and b"\0" not in file.content()
    if conversion.filter and not is_code:
        raise Unavailable(f"git stores it through the filter {conversion.filter}")
    return verdict


def working_form(context: Context, file: ParsedFile) -> ParsedFile | None:
    """The file on disk, if it is this version and is not just a copy of what is stored."""
    repo = context.snapshot.repo
    if repo.root is None or WorktreeSnapshot(repo).locate(file.path) != ("file", file.path):
        return None
    try:
        content = read_file(os.path.join(repo.root, file.path), MAX_SEARCHED)
    except Unavailable:
        return None
    stored = repo.ask("hash-object", "--", file.path)
    is_this_version = context.snapshot.kind == "worktree" or stored == file.oid
    # In a clone that lacks the filter, the working file is what is stored.
    is_copy = repo.objects.blob_id(content) == stored and not _has_driver(context, file.path)
    return (
        context.reader.of_content(file.path, content) if is_this_version and not is_copy else None
    )


def _has_driver(context: Context, path: str) -> bool:
    repo = context.snapshot.repo
    name = repo.attributes.of(path).filter
    return any(repo.config(f"filter.{name}.{key}") for key in ("clean", "process"))
