"""Which violations are new, given those that are known, and the verdict that follows."""

from __future__ import annotations

import contextlib
import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import groupby, islice, takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.git import history
from agent_journal.git.objects import EMPTY_BLOBS, Unavailable
from agent_journal.git.snapshot import CommitSnapshot, Snapshot
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Violation
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import count, listing

if TYPE_CHECKING:
    from agent_journal import results


# Which violations are new, given some that are known: accepted, or there before a change.

_ALIKE = 0.5  # the share of their bytes, in whole lines, at which git sees a rename too
_FEW = 5  # so many old files of each kind are compared with a new one, which keeps the cost linear

# How often each accepted statement of a file may still occur.
_Unused = dict[str, Counter[str]]
_Trait = TypeVar("_Trait")


def masked(violation: Violation) -> Violation:
    """As it is shown and stored: a rule may well be looking for secrets."""
    return violation._replace(text=masked_text(violation.text))


@lru_cache(maxsize=4096)
def masked_text(text: str) -> str:
    from agent_journal.masking import Redactor

    # Without a home of its own it masks alike on every machine.
    return Redactor("").text(text)


def fingerprint_of(text: str) -> str:
    """For a violation whose text is the same in any layout, as that of an import is."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:10]


def text_key(text: str) -> str:
    """Format 2 knows a violation by its masked text, but for spaces, quotes and a last sign."""
    return "=" + fingerprint_of("".join(masked_text(text).split()).replace("'", '"').rstrip(",;"))


def unknown(
    violations: Sequence[Violation], known: Sequence[Violation], snapshot: Snapshot
) -> list[Violation]:
    """The violations in `snapshot` that are not among `known`. Each known one excuses one."""
    if not known or not violations:
        return list(violations)
    unused: _Unused = {}
    for each in known:
        unused.setdefault(each.path, Counter()).update(each.statements or [text_key(each.text)])
    new = [
        each for each in violations if not (each.path in unused and _take(unused[each.path], each))
    ]
    if all(each.path in unused for each in new):
        return new
    blobs = {each.path: each.blob for each in known}
    gone = {old: blob for old, blob in blobs.items() if +unused[old] and _is_gone(snapshot, old)}
    renames, left = _Renames(snapshot, gone, unused), []
    for path, group in groupby(new, key=lambda each: each.path):
        rest = list(group)
        for old in renames.old_paths(rest[:]) if gone and path and path not in unused else ():
            if not (rest := [each for each in rest if not _take(unused[old], each)]):
                break
        left += rest
    return left


def is_alike(one: Violation, other: Violation) -> bool:
    """Whether two violations are the same, but for where they stand."""
    return next(_keys(one)) == next(_keys(other))


def _keys(violation: Violation) -> Iterator[Counter[str]]:
    """What it may be known by: its statements, or else its text."""
    yield Counter(violation.statements or [fingerprint_of(violation.text)])
    yield Counter([violation.format_2_key or text_key(violation.text)])


def _take(unused: Counter[str], violation: Violation) -> bool:
    for needed in _keys(violation):
        if all(unused[key] >= times for key, times in needed.items()):
            unused.subtract(needed)
            return True
    return False


def _is_gone(snapshot: Snapshot, path: str) -> bool:
    with contextlib.suppress(Unavailable):
        return bool(path) and snapshot.locate(path).kind == "absent"
    return False


class _Renames:
    """Finds what a file was called, among the `gone` paths with their blobs."""

    def __init__(self, snapshot: Snapshot, gone: dict[str, str], unused: _Unused) -> None:
        self._snapshot, self._gone, self._unused = snapshot, gone, unused
        self._lines, self._last_blob = cache(self._read_lines), cache(self._find_last_blob)
        self._deletions: list[CommitSnapshot] = []  # commits from just before one was deleted
        self._by_trait = _inverted(
            (path, [*_traits(path, blob), *unused[path]]) for path, blob in gone.items()
        )

    def old_paths(self, violations: list[Violation]) -> Iterator[str]:
        """For the file that has these violations, the likeliest first."""
        path, _, blob, *_ = violations[0]
        keys = {key for each in violations for known_by in _keys(each) for key in known_by}
        same_blob, *endings = _traits(path, blob)
        yield from self._offering(keys, same_blob) if blob not in ("", *EMPTY_BLOBS) else ()
        try:
            lines = _lines(self._snapshot.read(path, MAX_PARSED))
        except Unavailable:
            return
        for ending in endings:
            for old in self._offering(keys, ending):
                # Where there is no content to go by, as in a shallow clone, the name decides.
                if not lines or self._is_like(old, lines) is not False:
                    yield old
        by_line = self._by_line if self._offering(keys, *sorted(keys)) else {}
        shared = Counter(old for line in lines for old in islice(by_line.get(line, ()), _FEW))
        likely = [old for old, _ in shared.most_common(_FEW)]
        for old in (*likely, *self._offering(keys, *sorted(keys))):
            if any(self._unused[old][key] for key in keys) and self._is_like(old, lines):
                yield old

    def _offering(self, keys: set[str], *traits: str) -> list[str]:
        """A few of the old files with a trait, in which such a violation is still accepted."""
        found: list[str] = []
        for paths in (self._by_trait.get(trait, {}) for trait in traits):
            for spent in [*takewhile(lambda old: not self._unused[old].total(), paths)]:
                del paths[spent]
            found += (old for old in islice(paths, _FEW) if any(map(self._unused[old].get, keys)))
        return found[:_FEW]

    @cached_property
    def _by_line(self) -> dict[bytes, dict[str, None]]:
        left = (path for path in self._gone if self._unused[path].total())
        return _inverted((path, next(self._versions(path), ())) for path in left)

    def _is_like(self, old: str, lines: Counter[bytes]) -> bool | None:
        """None if this clone has no version of the old file."""
        answer = None
        for then in self._versions(old):
            if answer := _size(lines & then) >= _ALIKE * max(_size(lines), _size(then)):
                break
        return answer

    def _versions(self, path: str) -> Iterator[Counter[bytes]]:
        """The file as it was known, and as it last was: it may have changed much in between."""
        is_whole_id = len(self._gone[path]) >= 40
        if is_whole_id and (known := self._lines(self._gone[path])):
            yield known
        if last := self._lines(self._last_blob(path)):
            yield last

    def _find_last_blob(self, path: str) -> str:
        """One commit deleted all the files of a renamed package, so history is read once."""
        repo, commit = self._snapshot.repo, self._snapshot.commit
        with contextlib.suppress(Unavailable):
            if not any(each.oid(path) for each in self._deletions):
                for last in history.touching(repo, commit, [path], 1) if commit else ():
                    self._deletions = [CommitSnapshot(repo, c) for c in (last.id, *last.parents)]
            return next(filter(None, (each.oid(path) for each in self._deletions)), "")
        return ""

    def _read_lines(self, blob: str) -> Counter[bytes]:
        with contextlib.suppress(Unavailable):
            return _lines(self._snapshot.repo.objects.blob(blob, MAX_PARSED) if blob else b"")
        return Counter()


def _traits(path: str, blob: str) -> list[str]:
    """What a rename may keep: the content, and each end of the path without its extension."""
    parts = posixpath.splitext(path)[0].split("/")
    return [blob[:10], *("/" + "/".join(parts[at:]) for at in range(len(parts)))]


def _inverted(traits: Iterable[tuple[str, Iterable[_Trait]]]) -> dict[_Trait, dict[str, None]]:
    paths: dict[_Trait, dict[str, None]] = {}
    for path, own in traits:
        for trait in own:
            paths.setdefault(trait, {})[path] = None
    return paths


def _lines(content: bytes) -> Counter[bytes]:
    """Without the signs that a formatter changes within a line."""
    return Counter(content.translate(None, b" \t\"',;").split())


def _size(lines: Counter[bytes]) -> int:
    return sum(len(line) * times for line, times in lines.items())


# From what breaks a rule to the verdict on it.

MAX_PLACES = 20


class Outcome(NamedTuple):
    violations: list[Violation]
    examined: int
    doubts: dict[str, str]  # the files that may hide a violation, and why
    empty_globs: list[str]
    remarks: list[str]  # signs that the rule checks less than it says


def of_outcome(
    rule: FileRule, outcome: Outcome, accepted: Sequence[Violation], snapshot: Snapshot
) -> Verdict:
    new = unknown(outcome.violations, accepted, snapshot)
    facts: results.Facts = {"examined": outcome.examined}
    if excused := len(outcome.violations) - len(new):
        facts["known"] = excused
    if outcome.empty_globs:
        empty = [Violation("", f"{glob} matches no file") for glob in outcome.empty_globs]
        detail = f"{listing(outcome.empty_globs)} matches no file, so the rule checks nothing there"
        verdict = Verdict(Reason.EMPTY_SCOPE, detail, facts=facts, violations=(*empty, *new))
        return with_places(verdict, new) if any(each.path for each in new) else verdict
    if new:
        return violated(new, facts)
    if outcome.doubts:
        path, why = next(iter(outcome.doubts.items()))
        others = len(outcome.doubts) - 1
        more = f", nor could {count(others, 'other file')}" if others else ""
        detail = f"no violation was found, but {path} could not be judged ({why}){more}"
        return Verdict(Reason.UNJUDGED, detail, Location(path), facts)
    if excused:
        return Verdict(Reason.KNOWN_VIOLATIONS, known_detail(excused), facts=facts)
    if rule.subject == "path":
        return Verdict(Reason.HOLDS, "holds", facts=facts)
    if not outcome.examined:
        kind = "text file" if rule.subject in ("text", "match") else "source file"
        detail = f"there is no {'manifest' if 'dependency' in rule.subject else kind} in its scope"
        return Verdict(Reason.NOTHING_EXAMINED, detail, facts=facts)
    return Verdict(Reason.HOLDS, f"holds; {count(outcome.examined, 'file')} examined", facts=facts)


def known_detail(number: int) -> str:
    return f"holds but for {count(number, 'accepted violation')}"


def violated(violations: Sequence[Violation], facts: results.Facts) -> Verdict:
    if violations[0].path:
        detail = f"broken in {count(len(violations), 'place')}"
    else:
        detail = listing([each.text for each in violations])
    verdict = Verdict(Reason.VIOLATED, detail, facts=facts, violations=tuple(violations))
    return with_places(verdict, violations)


def with_places(
    verdict: Verdict, violations: Sequence[Violation], most: int = MAX_PLACES
) -> Verdict:
    """The texts are masked already, as all are when they are found."""
    shown = [each for each in violations[:most] if each.path]
    facts = verdict.facts.copy()
    facts.setdefault("count", len(violations))
    facts["places"] = [{"path": each.path, "line": each.line, "text": each.text} for each in shown]
    for place, each in zip(facts["places"][:MAX_PLACES], shown, strict=False):
        if each.chain:
            place["chain"] = each.chain()
    if chains := [place["chain"] for place in facts["places"] if "chain" in place]:
        facts["chain"] = min(chains, key=len)
    location = Location(shown[0].path, shown[0].line) if shown else None
    return verdict._replace(facts=facts, location=location)


def newly_broken(before: Verdict, after: Verdict, snapshot: Snapshot) -> Verdict | None:
    """`after` with only the places that `before` lacks; None if there are none."""
    new = unknown(after.violations, before.violations, snapshot)
    if not new:
        return None
    if not any(each.path for each in new) or len(after.violations) == 1:
        return after
    verdict = with_places(after, new, max(MAX_PLACES, len(after.facts.get("places", ()))))
    verdict.facts["new"] = len(new)
    return verdict._replace(detail=f"{after.detail}, {len(new):,} of them new")
