"""What a reader knows of the inside of symbols: the pieces that hold a text, and what they use."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

NO_SURROUNDINGS = "none"
_MAX_TEXT = 500


class Wanted(NamedTuple):
    """What a piece has to hold."""

    text: str
    is_name: bool = False  # as whole words, and in code as a name that is used

    def pattern(self, *, any_case: bool = True) -> re.Pattern[str]:
        """It is found whatever the white space around its punctuation."""
        text = self.text[:_MAX_TEXT]
        quoted = re.fullmatch(r"""(["'`])((?:(?!\1).)+)\1""", text)
        words = re.findall(r"\w+|\S", quoted[2] if quoted else text)
        parts = [re.escape(words[0])] if words else ["(?!)"]
        for before, word in pairwise(words):
            parts += [r"\s+" if re.fullmatch(r"\w\w", before[-1] + word[0]) else r"\s*"]
            parts += [re.escape(word)]
        # A hyphen joins two words into one in Make, CSS, HCL and Lisp, but not in parsed code.
        hyphen = "-" if any_case else "(?!)"
        if self.is_name and re.match(r"\w", text):
            parts.insert(0, rf"(?<!\w)(?<!\w{hyphen})")
        if self.is_name and re.match(r"\w", text[-1:]):
            parts.append(rf"(?!(?:{hyphen}){{0,2}}\w)")
        return re.compile("".join(parts), re.IGNORECASE if any_case else 0)


class Excerpt(NamedTuple):
    """The pieces of a symbol or a file that a citation covers."""

    fingerprint: str
    spans: Sequence[Sequence[int]]  # the first and last line of each piece and guard, in order
    hits: Sequence[int]  # the lines that hold what was wanted


class LogCall(NamedTuple):
    text: str
    tokens: Sequence[bytes]  # with numbers for its locals, so that a renaming leaves them alone


class Core(NamedTuple):
    """Covered code without its log calls and the names that nothing depends on, and those."""

    code: str  # a hash
    local_names: Sequence[bytes]
    log_calls: Sequence[LogCall]


class Interior(ABC):
    """Each method takes a symbol's full name, or an empty one for the whole file."""

    @abstractmethod
    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        """None if nothing holds what is wanted."""

    @abstractmethod
    def whole(self) -> str:
        """The fingerprint of the file."""

    def constants(self, symbol: str, wanted: Wanted | None) -> list[str]:
        """The constants of the file that the symbol, or just its pieces, read."""
        return []

    def surroundings(self, symbol: str, wanted: Wanted | None) -> Excerpt | None:
        """What decides whether the symbol or its pieces run, and with which values.

        Its `fingerprint` is one short hash. None for what is no code.
        """
        return None

    def core(self, symbol: str, wanted: Wanted | None, *, with_logs: bool) -> Core | None:
        """None where no two versions can be proved to behave alike."""
        return None

    def is_local(self, name: str) -> bool:
        """Whether the file has a local variable or a parameter of this name."""
        return False

    def calls(self, symbol: str) -> list[str]:
        """The names that the symbol calls, as they are written."""
        return []

    def lasting_name(self, symbol: str) -> str:
        """The name with what each list item is, in place of where it stands."""
        return symbol

    def shifted_names(self, symbol: str) -> list[str]:
        """What the symbol may be called now, after items of its lists came and went."""
        return []

    def tells_item_apart(self, symbol: str) -> bool:
        """Whether an equal value in another item of the list would be no coincidence."""
        return False


def merged(spans: Iterable[Sequence[int]]) -> list[list[int]]:
    """Ranges of lines in order, with those that overlap or touch as one."""
    result: list[list[int]] = []
    for first, last in sorted(map(tuple, spans)):
        if result and first <= result[-1][1] + 1:
            result[-1][1] = max(result[-1][1], last)
        else:
            result.append([first, last])
    return result
