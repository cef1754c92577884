"""The constants of a file, and which of them a name in its code means."""

from __future__ import annotations

import re
from collections.abc import Callable

from agent_journal.code.source import SourceText
from agent_journal.code.symbols import LazySymbol, Outline

_KINDS = frozenset(["constant", "variable", "field", "attribute", "macro", "member"])
_OWN = frozenset(["self", "cls", "this", "Self", "static", "class"])
_CONSTANT = re.compile(rb"\b(?:const|constexpr|static +(?:final|readonly)|final +static)\b")
_IMMUTABLE = re.compile(rb"\b(?:final|readonly|val|let)\b")
_CALL = re.compile(rb"[\w>\]]\s*\(")
_IMPORT = re.compile(rb"(?:await\s+)?(?:require|import)\s*\(")


class Constants:
    def __init__(
        self, outline: Outline, source: SourceText, stands_in: Callable[[str], bool]
    ) -> None:
        """`stands_in` says whether the variable of a name is a constant, whatever it is set to."""
        self._stands_in = stands_in
        self._outline = outline
        self._source = source
        self._by_own_name: dict[str, list[LazySymbol]] = {}
        for symbol in filter(None, map(outline.lazy, outline.names())):
            if symbol.kind in _KINDS and any(each.expression for each in symbol.written):
                self._by_own_name.setdefault(symbol.name.rpartition(".")[2], []).append(symbol)

    def may_be_one(self, word: str) -> bool:
        return word in self._by_own_name

    def meant_by(self, word: str, qualifier: str, user: str, line: int) -> list[LazySymbol]:
        """What a word means on a line, in the symbol named `user`."""
        known = [each for each in self._by_own_name[word] if self._is_constant(each)]
        members = [each for each in known if each.parent]
        around = [each for each in members if self._is_around(each.parent or "", user, line)]
        if qualifier in _OWN:
            return around or members[: len(members) == 1]  # It may be inherited.
        if qualifier:
            return [m for m in members if (m.parent or "").rpartition(".")[2] == qualifier]
        found = around + [each for each in known if not each.parent]
        return found or [each for each in members if each.kind == "member"]  # as C's enums are

    def narrowed(self, constant: LazySymbol, end: int) -> LazySymbol | None:
        """For `LIMITS.size`, just that member, where it is a symbol. None if it is a function."""
        while access := re.compile(rb"\??\.(\w+)").match(self._source.text, end):
            member = self._outline.lazy(f"{constant.name}.{access[1].decode()}")
            if member is None:
                break
            constant, end = member, access.end()
        return constant if constant.kind in _KINDS else None

    def _is_around(self, owner: str, user: str, line: int) -> bool:
        symbol = self._outline.lazy(owner)
        inside = symbol is not None and any(first <= line <= last for first, last in symbol.spans)
        return inside or user.startswith(f"{owner}.")

    def _is_constant(self, symbol: LazySymbol) -> bool:
        start, end = next(each.expression for each in symbol.written if each.expression)
        text = self._source.text
        if _IMPORT.match(text, start) or re.search(r"(?i)(?:^|[._])log(?:ger)?$", symbol.name):
            return False
        head = text[self._source.line_starts[symbol.spans[0][0] - 1] : start][-200:]
        own = symbol.name.rpartition(".")[2]
        if (
            symbol.kind in ("constant", "macro", "member")
            or own.isupper()
            or _CONSTANT.search(head)
        ):
            return True
        # Any other variable is one if it is set once, and not to an object that may have state.
        is_fixed = symbol.kind == "variable" or _IMMUTABLE.search(head) is not None
        is_set_once = is_fixed and len(symbol.written) == 1
        return is_set_once and (not _CALL.search(text, start, end) or self._stands_in(own))
