"""Which few files are worth parsing for one missing symbol. Their words tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from agent_journal.checks.moves.candidates import MoveCandidates
from agent_journal.checks.moves.definitions import CONSTRUCTOR, Name
from agent_journal.checks.moves.likeness import Wording, kind_of, nearness, stem_of
from agent_journal.checks.moves.ranking import telling_words
from agent_journal.git.snapshot import Snapshot

_PARSED = 4  # files for each way of looking
_READ = 12  # files that are looked at, to choose those
_COMMON = 8
_READ_FOR_A_NAME = 40
_WITH_NAME, _WITHOUT_NAME = 0.3, 0.6  # how much of a symbol's wording a file has to hold
_LONG, _WITHOUT_NAME_IF_LONG = 300, 0.4  # words; so many are not shared by chance
_ALL_PARSED = 2 * 2**20  # bytes that are searched in full when there are no words to go by
_DEFINES = re.compile(
    rb"\b(?:class|def|func|fun|fn|function|type|struct|interface|enum|trait|module|record|object"
    rb"|const|static|let|var|val|define|union)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$"
)
_USES = re.compile(
    rb"^\s*(?://|/?\*|# |(?:import|from|use)\b)"
    rb"|(?:\b(?:new|return|await|extends|implements|if|in) |(?<!exports)(?<!prototype)(?<!self)"
    rb"(?<!this)\.|[=:,] |[(<\[!&@])$"
)


class LikelyFiles:
    """Each method gives changed files of the kind of `path`, the likeliest first."""

    def __init__(self, candidates: MoveCandidates, path: str, origin: Snapshot | None) -> None:
        self._candidates = candidates
        self._path = path
        self._kind = kind_of(path)
        self._origin = origin

    def by_wording(self, wording: Wording, name: Name, *, under_any_name: bool) -> list[str]:
        words = telling_words(wording)
        counts = self._candidates.counts(self._kind, words)
        named, owned = self._holding(_sought(name)), self._holding(name.of_owner)
        gained = self._candidates.wording_of_arrivals

        def best(paths: Iterable[str], least: float) -> list[str]:
            needed = least * len(words)
            enough = (path for path in paths if counts[path] >= needed)
            rough = sorted((-counts[path] - 2 * (path in owned), path) for path in enough)
            read = self._changed(self._nearest_first(rough))
            shares = {p: wording.share_in(gained(p, self._origin)) for p in islice(read, _READ)}
            top = max(shares.values(), default=0)
            likely = [p for p, share in shares.items() if share >= max(least, top - 0.25)]
            return sorted(likely, key=lambda p: -shares[p] - 0.2 * (p in owned))[:_PARSED]

        least = _WITHOUT_NAME if wording.length < _LONG else _WITHOUT_NAME_IF_LONG
        return best(named, _WITH_NAME) + (best(counts, least) if under_any_name else [])

    def by_name(self, name: Name, *, with_owner: bool) -> list[str]:
        """Those that seem to define the name, and do not merely use it."""
        paths = self._holding(_sought(name))
        owned = self._holding(name.of_owner) if name.owner else paths
        stems = _sought(name), name.of_owner
        rough = sorted(
            (-(path in owned) - (stem_of(path) in stems), path)
            for path in (paths & owned if with_owner else paths)
        )
        own = name.full.rpartition(".")[2]
        read = islice(self._changed(self._nearest_first(rough)), _READ_FOR_A_NAME)
        arrivals = self._candidates.arrivals
        signs = {path: _sign_of_defining(arrivals(path, self._origin), own) for path in read}
        top = max([*signs.values(), 1])
        return [path for path, sign in signs.items() if sign == top][: 2 * _PARSED]

    def is_common(self, name: Name) -> bool:
        """Whether so many files hold the name that it says little, as `close` or `run`."""
        holders = self._changed(self._holding(name.own)) if name.own != CONSTRUCTOR else None
        return holders is None or len(list(islice(holders, _COMMON))) == _COMMON

    def all_if_few(self) -> list[str]:
        sizes, found, total = self._candidates.sizes(self._kind), [], 0
        for path in self._changed(sizes):
            found.append(path)
            if (total := total + sizes[path]) > _ALL_PARSED:
                return []
        return found

    def _holding(self, name: bytes) -> set[str]:
        holders = [set(self._candidates.holding(self._kind, word)) for word in name.split()]
        return set.intersection(*holders) if holders else set()

    def _nearest_first(self, ranked: list[tuple[int, str]]) -> Iterator[str]:
        """Among those of one rank. It is lazy, since few ranks are ever reached."""
        for _, tied in groupby(ranked, key=lambda pair: pair[0]):
            yield from sorted((path for _, path in tied), key=lambda p: -nearness(self._path, p))

    def _changed(self, paths: Iterable[str]) -> Iterator[str]:
        has_changed = self._candidates.has_changed
        return (path for path in paths if path != self._path and has_changed(path, self._origin))


def _sought(name: Name) -> bytes:
    return name.of_owner if name.own == CONSTRUCTOR else name.own


def _sign_of_defining(content: bytes, name: str) -> int:
    """2 if a keyword defines the name, 1 if something else may, and 0 if it is only used."""
    spelled, sign = name.encode(errors="replace"), 0
    for found in islice(re.finditer(re.escape(spelled) + rb"(?!\w)", content), 200):
        before = content[max(found.start() - 200, 0) : found.start()].rpartition(b"\n")[2]
        if not (before[-1:].isalnum() or before.endswith(b"_") or _USES.search(before)):
            sign = 1
            if _DEFINES.search(before):
                return 2
    return sign
