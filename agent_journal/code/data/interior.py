"""The keys of a data file that hold a text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agent_journal.code.data import paths
from agent_journal.code.data.identities import NAMING_KEYS, TELLING_KEYS
from agent_journal.code.data.values import Value, fingerprint_of
from agent_journal.code.interior import Excerpt, Interior, Wanted, merged
from agent_journal.code.source import SourceText

_GUARDS = ("if", "when", "condition")  # the keys under which CI and Ansible keep conditions
_MAX_SHIFTED = 2000


class _Piece(NamedTuple):
    keys: tuple[str, ...]  # the way to it, with `[]` for any position in a list
    value: Value
    guards: tuple[Value, ...]


class DataInterior(Interior):
    def __init__(self, documents: Sequence[Value], tag: str, source: SourceText) -> None:
        self._documents = documents
        self._tag = tag
        self._source = source

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        if wanted.is_name:
            return None
        search = _Search(wanted.pattern())
        pieces = [piece for root in self._roots(symbol) for piece in search.pieces(root)]
        if not pieces:
            return None
        # The order of keys means nothing, and an item that only shifted is the same item.
        covered = [(each.keys, [each.value, *each.guards]) for each in pieces]
        texts = sorted(ascii((keys, fingerprint_of("", values))) for keys, values in covered)
        fingerprint = fingerprint_of(self._tag, [Value([], f"text:{texts}")])
        span = self._source.span
        spans = (span(*extent) for _, values in covered for v in values for extent in v.ranges)
        hits = {span(*extent)[0] for each in pieces for extent in each.value.ranges[:1]}
        return Excerpt(fingerprint, merged(spans), sorted(hits))

    def whole(self) -> str:
        return fingerprint_of(self._tag, self._documents)

    def lasting_name(self, symbol: str) -> str:
        names = {paths.lasting_path(document, symbol) for document in self._documents} - {None}
        name = (names.pop() if len(names) == 1 else None) or symbol
        return name if self._roots(name) == self._roots(symbol) else symbol

    def shifted_names(self, symbol: str) -> list[str]:
        found = (name for each in self._documents for name in paths.shifted_paths(each, symbol))
        return [name for name in dict.fromkeys(islice(found, _MAX_SHIFTED)) if name != symbol]

    def tells_item_apart(self, symbol: str) -> bool:
        ways = (paths.follow(document, symbol) for document in self._documents)
        return any(
            steps[-1].items is not None or steps[-1].key in TELLING_KEYS for steps in ways if steps
        )

    def _roots(self, symbol: str) -> list[Value]:
        if not symbol:
            return list(self._documents)
        return [
            steps[-1].value for each in self._documents if (steps := paths.follow(each, symbol))
        ]


class _Search:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        self._aliased: dict[Value, bool] = {}

    def pieces(self, root: Value) -> Iterator[_Piece]:
        pending = [_Piece((), root.same_as or root, ())]
        while pending:
            piece = keys, value, guards = pending.pop()
            if self._is_piece(keys, value):
                yield piece
                continue
            guards += tuple(value.members[key] for key in _GUARDS if key in value.members)
            is_list = value.content == "list"
            for key, member in value.members.items():
                pending.append(_Piece((*keys, "[]" if is_list else key), member, guards))

    def _is_piece(self, keys: tuple[str, ...], value: Value) -> bool:
        key = keys[-1] if keys else ""
        if self._holds(key, value) or len(keys) > paths.MAX_NAMED_DEPTH:
            return True
        if value.same_as:
            return self._is_anywhere_in(value.same_as)
        # A list item that is named after the text is covered whole, and so is what it guards.
        telling = (*NAMING_KEYS, *_GUARDS) if key == "[]" else _GUARDS
        return any(self._holds("", value.members[k]) for k in telling if k in value.members)

    def _holds(self, key: str, value: Value) -> bool:
        scalar = value.content.partition(":")[2]
        spellings = (f"{key}: {scalar}", f"{key} = {scalar}") if key not in ("", "[]") else [scalar]
        return any(map(self._pattern.search, spellings))

    def _is_anywhere_in(self, anchor: Value) -> bool:
        if anchor not in self._aliased:
            pending, seen, found = [("", anchor)], set(), False
            while pending and not found:
                key, value = pending.pop()
                found = self._holds(key, value)
                if (value := value.same_as or value) not in seen:
                    seen.add(value)
                    pending += value.members.items()
            self._aliased[anchor] = found
        return self._aliased[anchor]
