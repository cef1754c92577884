"""Which violations are new, given those that are known, and the verdict that follows."""

from __future__ import annotations

import contextlib
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.git import history
from agent_journal.git.objects import EMPTY_BLOBS, Unavailable
from agent_journal.git.snapshot import CommitSnapshot, Snapshot
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Violation
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import count, listing
from agent_journal.rules.file_rules import Outcome

if TYPE_CHECKING:
    from agent_journal import results


# Which violations are new, given some that are known: accepted, or there before a change.

_ALIKE = 0.5  # the share of their bytes, in whole lines, at which git sees a rename too
_MAX_COMPARED = 2000


def masked(violation: Violation) -> Violation:
    """As it is shown and stored: a rule may well be looking for secrets."""
    return violation._replace(text=_masked_text(violation.text))


def unknown(
    violations: Sequence[Violation], known: Sequence[Violation], snapshot: Snapshot
) -> list[Violation]:
    """The violations in `snapshot` that are not among `known`. Each known one excuses one."""
    if not known or not violations:
        return list(violations)
    unused = Counter((each.path, _essence(each.text)) for each in known)
    new = [each for each in violations if not _take(unused, each.path, each)]
    blobs = {each.path: each.blob for each in known}
    gone = [path for path in {path for path, _ in +unused} if path and _is_gone(snapshot, path)]
    if not new or not gone:
        return new
    renames = _Renames(snapshot, blobs)
    return [
        each
        for each in new
        if not any(
            unused[old, _essence(each.text)] > 0
            and renames.links(old, each)
            and _take(unused, old, each)
            for old in sorted(gone, key=lambda old: renames.rank(old, each))
        )
    ]


def is_alike(one: Violation, other: Violation) -> bool:
    """Whether two violations are the same, but for where they stand."""
    return _essence(one.text) == _essence(other.text)


def _take(unused: Counter[tuple[str, str]], path: str, violation: Violation) -> bool:
    key = path, _essence(violation.text)
    found = unused[key] > 0
    unused[key] -= found
    return found


@lru_cache(maxsize=4096)
def _essence(text: str) -> str:
    """A formatter's changes to spaces, quotes and what ends a line make no other violation."""
    return "".join(_masked_text(text).split()).replace("'", '"').rstrip(",;")


def _masked_text(text: str) -> str:
    from agent_journal.masking import Redactor

    # Without a home of its own it masks alike on every machine.
    return Redactor("").text(text)


def _is_gone(snapshot: Snapshot, path: str) -> bool:
    with contextlib.suppress(Unavailable):
        return snapshot.locate(path).kind == "absent"
    return False


class _Renames:
    def __init__(self, snapshot: Snapshot, blobs: dict[str, str]) -> None:
        self._snapshot = snapshot
        self._blobs = blobs
        self._versions = cache(lambda path: list(self._read_versions(path)))
        self._is_like = cache(self._compare)
        self._compared = 0

    def rank(self, old: str, violation: Violation) -> tuple[bool, bool, str]:
        """The likeliest old path comes first, so that a renamed folder costs few comparisons."""
        return self._blobs[old] != violation.blob, not _same_name(old, violation.path), old

    def links(self, old: str, violation: Violation) -> bool:
        """Whether the violation's file is what the file at `old` became."""
        if not violation.path or violation.path in self._blobs:
            return False
        if self._blobs[old] == violation.blob and violation.blob not in ("", *EMPTY_BLOBS):
            return True
        return self._is_like(old, violation.path)

    def _compare(self, old: str, new: str) -> bool:
        self._compared += 1
        if self._compared > _MAX_COMPARED:
            return False
        try:
            lines = _lines(self._snapshot.read(new, MAX_PARSED))
        except Unavailable:
            return False
        if not lines or not (versions := self._versions(old)):
            return _same_name(old, new)  # There is no content to go by, as in a shallow clone.
        return any(
            _size(lines & then) >= _ALIKE * max(_size(lines), _size(then)) for then in versions
        )

    def _read_versions(self, path: str) -> Iterator[Counter[bytes]]:
        """The file as it was known, and as it last was: it may have changed much in between."""
        repo, commit = self._snapshot.repo, self._snapshot.commit
        blobs = [self._blobs[path]]
        for last in history.touching(repo, commit, [path], 1) if commit else ():
            for each in (last.id, *last.parents):
                with contextlib.suppress(Unavailable):
                    blobs.append(CommitSnapshot(repo, each).oid(path))
        for blob in dict.fromkeys(blobs):
            with contextlib.suppress(Unavailable):
                yield _lines(repo.objects.blob(blob, MAX_PARSED))


def _same_name(one: str, other: str) -> bool:
    return posixpath.basename(one) == posixpath.basename(other)


def _lines(content: bytes) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.strip, content.splitlines())))


def _size(lines: Counter[bytes]) -> int:
    return sum(len(line) * times for line, times in lines.items())


# From what breaks a rule to the verdict on it.

MAX_PLACES = 20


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
        kinds = {"import": "source file", "text": "text file", "match": "text file"}
        detail = f"there is no {kinds.get(rule.subject, 'manifest')} in its scope"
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
    shown = [masked(each) for each in violations[:most] if each.path]
    facts = verdict.facts.copy()
    facts.setdefault("count", len(violations))
    facts["places"] = [{"path": each.path, "line": each.line, "text": each.text} for each in shown]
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
