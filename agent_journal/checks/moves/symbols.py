"""Where one missing symbol went. Content finds the candidates; history only rules some out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from agent_journal import code
from agent_journal.checks import covered
from agent_journal.checks.moves.definitions import Definition, Definitions, Name
from agent_journal.checks.moves.evidence import MIN_WORDS, Evidence, Missing
from agent_journal.checks.moves.files import LikelyFiles
from agent_journal.checks.moves.likeness import stem_of
from agent_journal.checks.moves.ranking import MARGIN, winners
from agent_journal.checks.moves.territory import Territory
from agent_journal.checks.parsed_files import ParsedFile
from agent_journal.code import REMNANTS, fingerprint
from agent_journal.code.revisions import NEWEST
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.records import Pin

_OTHER, _HEIR = 0.5, 0.8  # likenesses
_MAX_RIVALS = 400
_MAX_NAMESAKE_FILES = 4
_MAX_EXAMINED = 20


class SymbolSearch:
    """Methods raise Unavailable."""

    def __init__(self, territory: Territory, path: str, pin: Pin, origin: Snapshot | None) -> None:
        self._territory = territory
        self._path = path
        self._pin = pin
        self._origin = origin
        self._name = Name.of(pin.symbol)
        self._files = LikelyFiles(territory.candidates, path, origin)
        self._is_gone = territory.snapshot.locate(path).kind != "file"

    def intact_in_successor(self) -> ParsedFile | None:
        """What its file became, if that has it as it was pinned. The old file is not parsed."""
        pin = self._pin
        file = self._territory.file(self.successors[0]) if len(self.successors) == 1 else None
        now = file and file.symbol(pin.symbol, fingerprint.revision_of(pin.fingerprint))
        return file if now and now.fingerprint == pin.fingerprint else None

    def found(self) -> list[Definition]:
        """The clear winner, or all that come close to being it."""
        if same := self._in_successor():
            return [same, *self._heirs(same)]
        weighed = ((each, Evidence(self.missing, each)) for each in self._candidates())
        scores = {each: evidence.strength() for each, evidence in weighed if evidence.suffices()}
        kept: dict[Definition, float] = {}
        for candidate in sorted(scores, key=lambda each: -scores[each])[:_MAX_EXAMINED]:
            if scores[candidate] <= max(kept.values(), default=0) - MARGIN:
                break
            if not self._is_taken(candidate):
                kept[candidate] = scores[candidate]
        return winners(kept)

    def namesakes(self) -> list[Definition]:
        """The new symbols that have just its name."""
        paths = self._files.by_name(self._name, with_owner=True)
        named = (source.by_name.get(self._name.full) for source in self._definitions(paths))
        return [each for each in named if each and not self._stood_beside(each)]

    def changes(self, file: ParsedFile, name: str) -> tuple[str, ...]:
        """The kinds of change between the missing symbol and one that it became."""
        missing = self.missing
        now = file.symbol(name, missing.revision)
        changes = fingerprint.differences(missing.fingerprint, now.fingerprint) if now else None
        old = covered.pinned_file(self._territory.reader, self._pin) if changes else None
        # Two grammars may read one text in two ways, as those of JavaScript and TypeScript do.
        if old and code.stamp(old.path) != code.stamp(file.path):
            then = old.source_of(self._pin.symbol)
            if then and [*map(str.strip, then)] == [*map(str.strip, file.source_of(name))]:
                return ()
        return changes or ()

    @property
    def is_unlisted(self) -> bool:
        """Whether it is known to be what can be cited but is not listed, as a parameter is."""
        old, name = self.old, self._pin.symbol
        return bool(old and name not in old.by_name and old.file.symbol(name))

    @cached_property
    def old(self) -> Definitions | None:
        """The pinned file or, failing that, the file as its origin had it."""
        pin, origin = self._pin, self._origin
        for oid in (pin.blob, origin.oid(pin.path) if origin else ""):
            if old := self._territory.then(pin.path, oid):
                return old
        return None

    @cached_property
    def missing(self) -> Missing:
        pin = self._pin
        then = self.old.by_name.get(pin.symbol) if self.old else None
        # By today's grammar and rules if possible, which spares parsing each file by the pin's too.
        renewed = then.fingerprint(NEWEST) if then and then.source.file.oid == pin.blob else ""
        here = next(self._definitions([] if self._is_gone else [self._path]), None)
        return Missing(
            self._path,
            self._name,
            renewed or pin.fingerprint,
            NEWEST if renewed else fingerprint.revision_of(pin.fingerprint),
            then,
            self.successors,
            here,
            cache(lambda: self._files.is_common(self._name)),
        )

    def _candidates(self) -> Iterator[Definition]:
        missing, name, files = self.missing, self._name, self._files
        near = [self._path] if missing.here else list(self.successors)
        wording = missing.then and missing.then.wording
        if self._is_gone and not near:
            namesakes = self._territory.renames.namesakes(self._path, self._origin)
            near = list(islice(namesakes, _MAX_NAMESAKE_FILES))
        if wording and wording.length >= MIN_WORDS:
            far = files.by_wording(wording, name, under_any_name=True)
        else:
            far = files.by_name(name, with_owner=not missing.is_telling)
            if wording and wording.length:
                far += files.by_wording(wording, name, under_any_name=missing.is_telling)
            elif missing.is_telling:
                far += files.all_if_few()
        if missing.then and missing.is_orphan:
            family = missing.then.source.family(name.owner)
            far += files.by_wording(family, Name.of(name.owner), under_any_name=True)
        for source in self._definitions(dict.fromkeys(near + far)):
            may_be_renamed = missing.is_telling or source.file.path in near or wording
            for each in source.by_name.values() if may_be_renamed else source.called(name.own):
                if not self._is_remnant(each) and not self._is_untouched_sibling(each):
                    yield each

    def _is_untouched_sibling(self, candidate: Definition) -> bool:
        """The cheap half of `_stood_beside`, which spares weighing most symbols of its own file."""
        old = self.old if candidate.path == self._path else None
        earlier = old.by_name.get(candidate.name.full) if old else None
        return earlier is not None and earlier.text == candidate.text

    def _definitions(self, paths: Iterable[str]) -> Iterator[Definitions]:
        return filter(None, map(self._territory.now, paths))

    def _in_successor(self) -> Definition | None:
        """Had its file kept its name, this would be the symbol, however much it has changed."""
        for source in self._definitions(self.successors if len(self.successors) == 1 else []):
            same = source.by_name.get(self._name.full)
            if same and not self._is_remnant(same):
                return same
        return None

    def _heirs(self, same: Definition) -> list[Definition]:
        """Where the code is, if what has its name now is quite other, as a deprecated alias is."""
        if self._is_identical(same) or (Evidence(self.missing, same).likeness or 0) >= _OTHER:
            return []
        alike = ((each, Evidence(self.missing, each)) for each in same.source.by_name.values())
        return [
            each
            for each, evidence in alike
            if each is not same and (evidence.likeness or 0) >= _HEIR and evidence.suffices()
            if not self._is_taken(each)
        ]

    def _is_identical(self, candidate: Definition) -> bool:
        now = candidate.fingerprint(self.missing.revision)
        return fingerprint.differences(self.missing.fingerprint, now) == ()

    def _is_remnant(self, candidate: Definition) -> bool:
        return candidate.kind in REMNANTS and fingerprint.has_body(self._pin.fingerprint)

    def _is_taken(self, candidate: Definition) -> bool:
        """Whether it was there before, or is what some other symbol became."""
        missing = self.missing
        if self._stood_beside(candidate):
            return True
        if not (missing.then and missing.then.wording and candidate.wording):
            return False
        ours = Evidence(missing, candidate).strength()
        return any(
            Evidence(missing.rival(rival), candidate).strength() > ours + MARGIN / 2
            for rival in islice(self._rivals(candidate), _MAX_RIVALS)
            if rival.wording and self._has_gone(rival)
        )

    def _rivals(self, candidate: Definition) -> Iterator[Definition]:
        """Symbols of its old file, of that file's neighbours, and of files named as the new one."""
        origin, territory, own = self._origin, self._territory, candidate.name.own
        keeps_full_name = candidate.name.full == self._name.full
        if self.old and not keeps_full_name:
            yield from self.old.called(own) or self.old.by_name.values()
        if origin and candidate.path != self._path and candidate.path not in self.successors:
            if stem_of(candidate.path) != stem_of(self._path):
                for source in territory.forerunners(candidate.path, origin):
                    yield from source.called(own)
            if not keeps_full_name:
                for source in territory.neighbours(self._path, origin, candidate):
                    yield from source.called(own)

    def _has_gone(self, other: Definition) -> bool:
        if (other.path, other.name.full) == (self._pin.path, self._name.full):
            return False
        now = self._territory.now(other.path)
        return not (now and other.name.full in now.by_name)

    def _stood_beside(self, candidate: Definition) -> bool:
        """A look-alike that stood beside the original is not where the original went."""
        path, origin = candidate.path, self._origin
        before = self.old if path == self._path else None
        if path != self._path and origin:
            before = self._territory.then(path, origin.oid(path))
        earlier = before.by_name.get(candidate.name.full) if before else None
        if earlier is None:
            return False
        # A stub or a re-export may have been filled with the code that moved.
        then, now = earlier.wording, candidate.wording
        ours = self.missing.then and self.missing.then.wording
        if then and now and ours:
            return now.likeness(ours) < now.likeness(then) + 0.4
        revision = self.missing.revision
        return fingerprint.same_body(earlier.fingerprint(revision), candidate.fingerprint(revision))

    @cached_property
    def successors(self) -> list[str]:
        """What its file became."""
        renames = self._territory.renames
        return renames.find(self._path, self._pin.blob, self._origin).paths if self._is_gone else []
