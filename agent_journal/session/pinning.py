"""What a new citation stores for later checks to compare with.

For code, that is a ref from the root and a pin. For a rule, it is the violations that are accepted.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from agent_journal import workers
from agent_journal.citations import covered, targets
from agent_journal.citations.context import Context
from agent_journal.citations.drift import core_of
from agent_journal.citations.parsed_files import (
    MAX_SEARCHED,
    CachedSymbol,
    FileReader,
    Focus,
    ParsedFile,
)
from agent_journal.citations.targets import TypedPaths, name_hint, near_path
from agent_journal.code import formats
from agent_journal.code.fingerprint import digest
from agent_journal.code.symbols import ByteRange, Excerpt, Span
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.masking import find_secrets
from agent_journal.masking.tokens import MASK
from agent_journal.model import refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, Reason
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.lazy_pattern import lazy_pattern
from agent_journal.model.records import (
    Citation,
    CitedItem,
    Json,
    Pin,
    Record,
    Violation,
    violations_item,
)
from agent_journal.model.refs import Target
from agent_journal.model.wording import Progress, Warn, clip, count, listing, near, suggestion
from agent_journal.rules.citations import slips
from agent_journal.session.verdicts import CITATION_TYPES, CODE_TYPES, check_citation

_MAX_HINTS = 20  # near matches are slow to find, and a bulk write may have thousands of misses
_MAX_COMPARED = 5000  # words
_MAX_QUOTED = 5  # lines
_WIDEST_QUOTE = 300

_Cited = tuple[CitedItem, bool, Json]  # a citation, whether its ref is from the root, its entry


class Pinned(NamedTuple):
    ref: str  # as it is stored
    pin: Pin | None = None


def _refuse(warning: str) -> None:
    raise UsageError(warning)


class Pinner:
    """Pins against one tree. `head` tells whether a working file has uncommitted changes."""

    def __init__(
        self,
        snapshot: Snapshot,
        head: Snapshot,
        reader: FileReader,
        typed_paths: TypedPaths,
        warn: Warn,
    ) -> None:
        self._repo = snapshot.repo
        self._snapshot = snapshot
        self._head = head
        self._reader = reader
        self._typed_paths = typed_paths
        self._warn = warn
        self._file_pins: dict[str, Pin] = {}
        self._hints = 0

    def typed(self, citation_type: str, ref: str, entry: Json) -> Pinned:
        """For a ref from a person, who may stand in a subfolder."""
        return self._pinned(citation_type, ref, entry, is_stored=False)

    def stored(self, citation_type: str, ref: str, entry: Json | None = None) -> Pinned:
        """For a ref from the root. Without its `entry`, only the pinned file proves equivalence."""
        return self._pinned(citation_type, ref, entry, is_stored=True)

    def pin_all(self, cited: list[_Cited], progress: Progress) -> None:
        """Gives each citation its stored ref and its pin. Workers do that file by file."""
        ordered = sorted(cited, key=lambda each: each[0]["ref"])
        files = [[*same] for _, same in groupby(ordered, lambda c: c[0]["ref"].partition(":")[0])]
        # With the ids of HEAD from one listing, no object need be read.
        self._head.expect(path for same in files for path in _paths_of(same[0][0]))
        silent = Pinner(self._snapshot, self._head, self._reader, self._typed_paths, _refuse)
        for done, pins in enumerate(workers.each(silent._try_each, files, self._reader)):
            progress("pinning citations", done, len(files))
            for (item, is_stored, entry), pinned in zip(files[done], pins, strict=True):
                item["ref"], pin = pinned or self._one(item, is_stored, entry)
                if pin:
                    item["pin"] = pin.to_json()

    def _try_each(self, cited: list[_Cited]) -> list[Pinned | None]:
        """None where there is something to tell the user, which a worker cannot."""
        pins: list[Pinned | None] = [None] * len(cited)
        for index, each in enumerate(cited):
            with suppress(UsageError):
                pins[index] = self._one(*each)
        return pins

    def _one(self, item: CitedItem, is_stored: bool, entry: Json) -> Pinned:
        return self._pinned(item["type"], item["ref"], entry, is_stored=is_stored)

    def _pinned(self, of_type: str, ref: str, entry: Json | None, *, is_stored: bool) -> Pinned:
        if of_type == "commit":  # A name such as HEAD means another commit tomorrow.
            commit = self._repo.resolve(ref)
            return Pinned(commit if commit and not commit.startswith(ref) else ref)
        if of_type not in CODE_TYPES:
            return Pinned(ref)
        target = targets.split(ref, self._snapshot) if is_stored else self._as_typed(ref)
        ref, pin = self._pin(ref, target, may_be_external=of_type == "document")
        if not (pin and pin.has_content):
            return Pinned(ref, pin)
        file, focus = self._reader.file(self._snapshot, pin.path), covered.focus_of(pin)
        if not is_stored and _is_about_a_secret(pin, file):
            raise UsageError(f"the text after about is a secret in {pin.path}: cite its name")
        if not pin.unparsed and (around := file.surroundings(focus)):
            core = core_of(file, focus, entry) if entry else ""
            pin = pin._replace(around=around.fingerprint, core=core)
        return Pinned(ref, pin)

    def _as_typed(self, ref: str) -> Target:
        try:
            return self._typed_paths.resolve(ref, self._snapshot)
        except Unavailable:
            return refs.readings(ref)[0]

    def again(self, citation: Citation, entry: Json) -> Pinned:
        """Pin what a citation covers, under the name or on the lines that it has now."""
        snapshot, ref = self._snapshot, None
        with suppress(Unavailable):
            target = targets.target_of(citation, snapshot)
            old = targets.pin_for(citation, target)
            if old and old.has_content:
                file = self._reader.file(snapshot, snapshot.locate(target.path).path)
                seen = covered.symbol_of(self._reader, file, old) if old.fingerprint else None
                focus = covered.focus_of(old, seen.name if seen else "")
                ref = covered.ref_to(file, focus)
        pinned = self.stored(citation.type, ref or citation.ref, entry)
        if ref is None or (pinned.pin and pinned.pin.lines):
            return pinned
        # The name stays as it was typed, as long as it is a spelling of the full one.
        kept = citation._replace(pin=pinned.pin)
        fits = targets.pin_for(kept, targets.target_of(kept, snapshot))
        return pinned._replace(ref=citation.ref) if fits else pinned

    def hint(self, ref: str) -> str:
        """The tail of a message that offers the near match of a ref that leads nowhere."""
        with suppress(Unavailable):
            target = targets.split(ref, self._snapshot)
            if self._snapshot.locate(target.path).kind == "absent":
                return self._near_paths(target.path)
            file = self._reader.find(self._snapshot, target.path)
            if file and target.name and not file.resolve(target.name):
                return self._near_names(file, target.name)
        return ""

    def _pin(self, ref: str, target: Target, *, may_be_external: bool) -> Pinned:
        warn = self._warn
        try:
            found, path = self._snapshot.locate(target.path)
            if found in ("file", "folder") and not (target.symbol or target.about):
                return Pinned(str(target), self._file_pin(path))
            if found == "file":
                file = self._reader.file(self._snapshot, path)
                ref, pin = self._in_file(covered.as_meant(target, file), file)
                if file.has_conflict_markers():
                    self._refuse_conflict(ref, file, pin)
                return Pinned(ref, pin)
        except Unavailable as error:
            warn(f"{target} is cited without a pin: {error}")
            return Pinned(str(target))
        if may_be_external and (found != "folder" or target.about):
            if target.path.lower().endswith(".md") and found == "absent":
                warn(f"{target.path} is not in this repository, so it will not be checked")
            return Pinned(ref)
        if found == "absent":
            warn(f"{clip(target.path, 200)} does not exist{self._near_paths(target.path)}")
        elif found == "folder":
            warn(f"{target} does not resolve: {target.path or '.'} is a folder")
        else:
            where = "in a submodule" if found == "submodule" else "outside this repository"
            warn(f"a cited path lies {where}, so it will not be checked")
        return Pinned(str(target))

    def _refuse_conflict(self, ref: str, file: ParsedFile, pin: Pin | None) -> None:
        is_unmerged = bool(self._repo.run("ls-files", "--unmerged", "--", file.path))
        marked = _conflicts(file, is_unmerged=is_unmerged)
        spans = covered.spans_of(file, pin) if pin else marked  # A conflict may be hiding it.
        for first, last in marked:
            if any(first <= end and start <= last for start, end in spans):
                raise UsageError(
                    f"{ref} cannot be pinned: resolve the merge conflict at {file.path}:{first}"
                )

    def _in_file(self, target: Target, file: ParsedFile) -> Pinned:
        if target.line is not None:
            around = file.at_line(target.line)
            if around is None and not target.about:
                return self._lines(target, file)
            target = target._replace(tail=f":{around}" if around else "")
        if target.name in ("", refs.WHOLE_FILE):
            return self._with_pieces(target, file, Focus(about=target.about))
        names = file.resolve(target.name)
        if len(names) > 1:
            raise UsageError(f"{target} is ambiguous: it may be {listing(names, 20)}")
        seen = file.symbol(file.lasting_name(names[0])) if names else None
        return self._symbol(target, file, seen) if seen else self._name(target, file)

    def _symbol(self, target: Target, file: ParsedFile, seen: CachedSymbol) -> Pinned:
        if not refs.is_spelling_of(target.name, seen.name):
            target = target._replace(tail=f":{seen.name}")
        if seen.broken:
            self._warn(f"{target} does not parse, so even a change of style will be drift")
        focus = Focus(seen.name, target.about)
        if target.about:
            ref, pin = self._with_pieces(target, file, focus)
        else:
            ref, pin = str(target), self._file_pin(file.path)._replace(reads=_reads(file, focus))
        if pin is None:
            return Pinned(ref)
        line = str(covered.first_line(file, focus))
        pin = pin._replace(symbol=seen.name, line=line, fingerprint=seen.fingerprint)
        return Pinned(ref, pin._replace(unparsed=seen.broken))

    def _name(self, target: Target, file: ParsedFile) -> Pinned:
        """A name that the file does not define: it has no parser, or only uses the name."""
        name, focus = target.name, Focus(about=target.about, name=target.name)
        needs_definition = file.has_syntax and (
            target.about or file.in_doubt(name) or file.is_local(name)
        )
        if not needs_definition and file.excerpt(focus._replace(about="")):
            return self._with_pieces(target, file, focus)
        shown = clip(name, 200)
        if file.has_syntax:
            why = " (a syntax error may hide it)" if file.in_doubt(name) else ""
            if file.was_text and file.line_of(name):
                why += ", so only its presence as a word is checked"
            self._warn(f"{shown} is not defined in {file.path}{why}{self._near_names(file, name)}")
        elif file.line_of(name) and not target.about:
            self._warn(
                f"{shown} is in no line of code in {file.path}, so only its presence is checked"
            )
            return Pinned(str(target), self._file_pin(file.path)._replace(symbol=name))
        else:
            self._warn(f"{shown} is not in {file.path}{self._near_words(name, _quotable(file))}")
        return Pinned(str(target))

    def _lines(self, target: Target, file: ParsedFile) -> Pinned:
        first, last = sorted([target.line or 0, target.last_line or 0])
        if described := file.describe_lines(first, last):
            return self._with_pieces(target, file, Focus(lines=described))
        self._warn(f"no code is at {target}, so the whole file is cited")
        return Pinned(target.path, self._file_pin(file.path))

    def _with_pieces(self, target: Target, file: ParsedFile, focus: Focus) -> Pinned:
        excerpt = file.excerpt(focus)
        if excerpt is None:
            lines = _quotable(file)
            if focus.symbol:
                lines = [line for a, b in file.spans(focus.symbol) for line in lines[a - 1 : b]]
            where = focus.symbol or focus.name or file.path
            hint = self._near_words(focus.about, lines, focus.symbol.rpartition(".")[2])
            self._warn(f"nothing in {where} holds {clip(focus.about, 200)}, comments aside{hint}")
            return Pinned(str(target))
        quote = _quote(file, excerpt) if excerpt.hits else ""
        if MASK in quote:
            self._warn(f"masked before writing: a secret in the quote of {file.path}")
        pin = self._file_pin(file.path)._replace(
            symbol=focus.name,
            line=str(covered.first_line(file, focus)),
            about=focus.about,
            lines=focus.lines,
            pieces=excerpt.fingerprint,
            reads=() if focus.lines else _reads(file, focus),
            quote=quote,
        )
        return Pinned(str(target), pin)

    def _file_pin(self, path: str) -> Pin:
        if path not in self._file_pins:
            blob, dirty = self._identify(path)
            self._file_pins[path] = Pin(path=path or ".", blob=blob, dirty=dirty)
        return self._file_pins[path]

    def _identify(self, path: str) -> tuple[str, bool]:
        """The id that it has once it is committed, and whether it is yet to be."""
        if not isinstance(self._snapshot, WorktreeSnapshot):
            return self._snapshot.oid(path), False
        committed = self._head.node(path)
        if committed is None and path and self._repo.ignores(path):
            self._warn(f"git ignores {path}, so this citation will fail once it is committed")
        if self._snapshot.locate(path).kind == "folder":
            return (committed.oid if committed and path else ""), committed is None
        if committed and committed.oid == self._snapshot.oid(path):
            return committed.oid, False
        blob = self._snapshot.stored_oid(path)
        return blob, not committed or committed.oid != blob

    def _near_paths(self, path: str) -> str:
        self._hints += 1
        return "" if self._hints > _MAX_HINTS else near_path(path, self._snapshot)

    def _near_names(self, file: ParsedFile, name: str) -> str:
        self._hints += 1
        return "" if self._hints > _MAX_HINTS else name_hint(name, file.names())

    def _near_words(self, text: str, lines: list[str], own_name: str = "") -> str:
        """The names that `text` may be a typo for: those like it, or with a part that is."""
        self._hints += 1
        if self._hints > _MAX_HINTS:
            return ""
        words = dict.fromkeys(re.findall(r"[^\W\d][\w-]*\w", "\n".join(lines)))
        names = [w for w in words if w != own_name and text.casefold() not in w.casefold()]
        del names[_MAX_COMPARED:]
        parts = {part: name for name in names for part in re.findall(r"[A-Z]?[a-z]{3,}", name)}
        by_part = [parts[part] for part in near(text, parts)]
        return suggestion(list(dict.fromkeys(near(text, names) + by_part))[:3])


def _is_about_a_secret(pin: Pin, file: ParsedFile) -> bool:
    """Whether the pin's `about` is a secret, which the writer would not know without its label."""
    if MASK not in pin.quote or pin.about in pin.quote:
        return False
    return any(pin.about in each for each in file.secrets) and not any(find_secrets(pin.about))


def _paths_of(item: CitedItem) -> frozenset[str]:
    return CITATION_TYPES[item["type"]].dependencies(item["ref"], None).paths


def _reads(file: ParsedFile, focus: Focus) -> list[str]:
    constants = (covered.Constant.of(file, name) for name in file.constants(focus))
    return [str(constant) for constant in constants if constant]


def _quotable(file: ParsedFile) -> list[str]:
    with suppress(Unavailable):
        return file.quotable_lines
    return []


def _quote(file: ParsedFile, excerpt: Excerpt) -> str:
    """A few of the covered lines."""
    lines = _quotable(file)
    around = (number for first, last in excerpt.spans for number in range(first, last + 1))
    numbers = [n for n in dict.fromkeys([*excerpt.hits, *around]) if n <= len(lines)]
    fitting = [n for n in numbers if 0 < len(lines[n - 1].strip()) <= _WIDEST_QUOTE]
    return "\n".join(lines[number - 1].strip() for number in sorted(fitting[:_MAX_QUOTED]))


# The merge conflicts that are still marked in a file.


_MARKER = lazy_pattern(rb"(?m)^(?:<{7,}|>{7,})(?: [^\n]*)?$|^={7,}$")
_FENCED = lazy_pattern(rb"(?ms)^(```+|~~~+).*?^\1")


def _conflicts(file: ParsedFile, *, is_unmerged: bool) -> list[Span]:
    """The lines of each. Unless git has the file as unmerged, a quoted one is only an example."""
    path, source = file.path, file.source
    found: list[ByteRange] = []
    start, is_divided = None, False
    for marker in _MARKER.finditer(source.text):
        if marker[0].startswith(b"<"):
            start, is_divided = marker.start(), False
        elif marker[0].startswith(b"="):
            is_divided = True
        elif start is not None and is_divided:
            found.append((start, marker.end()))
            start = None
    quoted = _quoted(path, source.text) if found and not is_unmerged else []
    return [
        source.span(start, end)
        for start, end in found
        if not any(first < start and end < last for first, last in quoted)
    ]


def _quoted(path: str, text: bytes) -> list[ByteRange]:
    if formats.family(path) == "markdown":
        return [match.span() for match in _FENCED.finditer(text)]
    if (language := formats.language(path, text)) is None:
        return []
    tokens = language.table.lexer.scan(text, 0, len(text))
    return [token.span() for token in tokens if token.lastgroup]


# Rules. In the place of a pin, one has the violations that were accepted.


def violations_today(
    context: Context, entry: Record, rule: Citation
) -> tuple[Violation, ...] | None:
    """All of them, accepted or not, as they are stored. None if the rule cannot be judged."""
    from agent_journal.rules.violations import fingerprint_of, masked

    verdict = check_citation(context, entry, (rule._replace(accepted=()),)).verdict
    if verdict.reason not in (Reason.HOLDS, Reason.VIOLATED):
        return None

    @lru_cache(maxsize=1)
    def lines(path: str) -> list[bytes]:
        with suppress(Unavailable):
            return context.snapshot.read(path, MAX_SEARCHED).splitlines() if path else []
        return []

    stored = []
    for each in verdict.violations:
        around = b"".join(lines(each.path)[max(each.line - 2, 0) : each.line + 1])
        statements = each.fingerprint or fingerprint_of(each.text)
        stored.append(
            Violation(*masked(each)[:3], fingerprint=f"{statements}@{digest(around)[:3]}")
        )
    if sum(len(line) + 6 for line in violations_item(stored).get("packed", ())) > MAX_BYTES * 0.95:
        raise UsageError(
            f"{count(len(stored), 'violation')} of '{clip(rule.ref, 120)}' are too many to accept "
            "in one record: give each part of the code an entry of its own, or use except"
        )
    return tuple(stored)


def check_new_rules(
    context: Context,
    entry: Record,
    rules: list[Citation],
    accept: bool,
    known: Mapping[str, tuple[Violation, ...]],
    warn: Warn,
) -> list[Json]:
    """Try an entry's new rules, and warn of each that does not pass. Gives their `accepted`.

    `known` is what a person accepted in an entry that they are inherited from.
    """
    accepted: list[Json] = []
    for rule in rules:
        found = known.get(rule.ref, rule.accepted) if rule.type == "rule" else ()
        if accept and rule.type == "rule":
            today = violations_today(context, entry, rule)
            found = found if today is None else today
        if found:
            accepted.append({"rule": rule.ref} | violations_item(found))
        for slip in slips(context, rule.ref):
            warn(f"{entry.id}: {slip}")
        verdict = check_citation(context, entry, (rule._replace(accepted=found),)).verdict
        if verdict.status == PASSING or verdict.reason in (Reason.OFFLINE, Reason.NEEDS_BRANCH):
            continue
        message = f"{clip(rule.ref, 120)}: {verdict.detail}"
        if verdict.reason is Reason.VIOLATED:
            first = f", first at {where.path}:{where.line}" if (where := verdict.location) else ""
            message += (
                f"{first}; to let only new ones fail: git journal reaffirm {entry.id} --accept"
            )
        warn(message)
    return accepted
