"""What a reader makes of a file: its symbols, how a typed name finds one, and what is inside."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from agent_journal.code.fingerprint import FIRST, labelled
from agent_journal.code.source import SourceText

Span = tuple[int, int]
ByteRange = tuple[int, int]

# Kinds of symbol that can remain when the function or class of the same name is deleted. They do
# not count as that function or class.
REMNANTS = frozenset({"attribute", "prototype", "parameter"})
NO_SURROUNDINGS = "none"
_MAX_PARTS = 12
_MAX_TEXT = 500
_OWN = ("self", "cls", "this", "Self", "static")
_CALLED = ("function", "method", "macro")


class Symbol(NamedTuple):
    """A definition. `spans` are 1-based inclusive line ranges, one for each overload."""

    name: str
    kind: str
    spans: tuple[Span, ...]
    fingerprint: str
    broken: bool  # the parser met errors inside it, so a mismatch may be cosmetic


class Written(NamedTuple):
    """What one definition sets a name to: an expression in code, or a value in a data file."""

    expression: ByteRange | None = None
    content: str = ""  # as `data.outline.Value` has it


class Lookup(NamedTuple):
    """What `values.read` found a name to be set to."""

    outcome: Literal["found", "missing", "ambiguous", "not-literal", "unparsable", "no-parser"]
    name: str = ""  # in full
    line: int = 0
    value: bool | int | float | str | None = None  # a duration is a text in seconds: `90s`
    text: str = ""  # the literal as written, without quotes: `3.10`, whose value is 3.1
    candidates: Sequence[str] = ()  # the full names that an ambiguous one may mean
    versions: Sequence[str] = ()  # for one that is not a literal: the items of a list, and the like


class LazySymbol(NamedTuple):
    """A symbol as a reader lists it, before anyone has asked for its fingerprint."""

    name: str
    kind: str
    parent: str | None
    spans: tuple[Span, ...]
    fingerprint: Callable[[], str]
    broken: bool = False
    aliases: tuple[str, ...] = ()  # other full spellings: with the namespace, a heading's slug
    written: tuple[Written, ...] = ()  # one for each place that sets it

    @property
    def own_name(self) -> str:
        """The last part of its name."""
        return self.name.rpartition(".")[2]

    @property
    def expressions(self) -> list[ByteRange]:
        """Those that code sets it to."""
        return [each.expression for each in self.written if each.expression]


def dotted(typed: str) -> str:
    """A native spelling (`A::b`, `A#b`, `(*T).M`, `A\\b`, `$x`, `List<T>.add`) with dots."""
    typed, operator, symbol = re.sub(r"(?<!operator)\(\)$", "", typed).partition("operator")
    typed = typed.replace("`", "")
    typed = re.sub(r"^\((?:\w+ +)?\*?([^()]+)\)(?=\.)", r"\1", typed)
    typed = re.sub(r"(?<=\w)(<[^.]*>|\[[^.]*\])(?=\.|::|#|$)", "", typed)
    typed = re.sub(r"(::|->|[#\\.])[$@#]*|^[$@]+", ".", typed).replace(".prototype.", ".")
    symbol = symbol.replace("`", "") if "`" in symbol else symbol.replace(" ", "")
    return (typed + operator + symbol).lstrip(".")


class Outline:
    """The symbols of one file. Fingerprints are computed when first asked for."""

    def __init__(
        self,
        symbols: Iterable[LazySymbol],
        in_doubt: Callable[[str], bool] | None = None,
        normalise: Callable[[str], str] = dotted,
        unlisted: Callable[[str], LazySymbol | None] = lambda name: None,
        *,
        interior: Callable[[Outline], Interior] | None = None,
        has_unparsed_text: bool = False,
        reader: object = None,
    ) -> None:
        """`unlisted` looks up by full name what can be cited, but is not among the `names`.

        That is parameters, list items by identity, and the keys that YAML's aliases bring in.
        """
        self.revision = FIRST  # of the rules that read the file
        self.is_whole_file = True  # False if the parser saw only a part, such as a page's scripts
        self._listed = {lazy.name: lazy for lazy in symbols}
        self.has_errors = has_unparsed_text or any(lazy.broken for lazy in self._listed.values())
        self._in_doubt = in_doubt
        self._normalise = normalise
        self._unlisted = unlisted
        self._interior = interior
        self._reader = reader

    @cached_property
    def interior(self) -> Interior | None:
        """None for a file that the parser could not be given at all."""
        return self._interior(self) if self._interior else None

    def close(self) -> None:
        """Frees the tree at once. It lies in reference cycles, which are slow to collect."""
        for holder in filter(None, [self._reader, vars(self).get("interior"), self]):
            vars(holder).clear()

    def names(self) -> list[str]:
        """Every qualified name, once, in source order."""
        return list(self._listed)

    def listed(self) -> list[LazySymbol]:
        """The symbol of each of the `names`."""
        return list(self._listed.values())

    def resolve(self, typed: str) -> list[str]:
        """The names that a spelling may mean: none if absent, several if ambiguous."""
        if typed in self._listed:
            return [typed]
        normalised = self._normalise(typed)
        if lazy := self._unlisted(typed) or self._unlisted(normalised):
            return [lazy.name]
        return self._matching(typed) or self._matching(normalised) or self._below(normalised)

    def lazy(self, name: str) -> LazySymbol | None:
        """What is known of the symbol with exactly this qualified name, short of a fingerprint."""
        return self._listed.get(name) or self._unlisted(name)

    def symbol(self, name: str) -> Symbol | None:
        """The symbol with exactly this qualified name."""
        lazy = self.lazy(name)
        if lazy is None:
            return None
        fingerprint = labelled(lazy.fingerprint(), self.revision)
        return Symbol(name, lazy.kind, lazy.spans, fingerprint, lazy.broken)

    def at_line(self, line: int) -> str | None:
        """The innermost symbol around a 1-based line; of several on one line, the first."""
        around = [
            (last - first, index, lazy.name)
            for index, lazy in enumerate(self._listed.values())
            for first, last in lazy.spans
            if first <= line <= last
        ]
        if not around:
            return None
        size, _, best = min(around)
        for other_size, _, name in around:
            if other_size == size and self._listed[name].parent == best:
                best = name
        return best

    def members(self, name: str) -> list[str]:
        """The qualified names of a symbol's direct members."""
        return list(self._members.get(name, ()))

    def helpers(self, name: str, calls: Iterable[str]) -> list[str]:
        """The functions of this file that are among a symbol's calls, less those inside it."""
        owner, found = name.rpartition(".")[0], []
        for call in calls:
            qualifier, _, own = dotted(call).rpartition(".")
            # Go's receivers stand where others have `self`, and are a letter or two.
            is_own = qualifier in _OWN or 0 < len(qualifier) <= 2
            near = [f"{name}.{own}", f"{owner}.{own}"]
            guesses = near if is_own else [f"{qualifier}.{own}"] if qualifier else [own, *near]
            lazy = next(filter(None, map(self._listed.get, guesses)), None)
            if lazy and lazy.kind in _CALLED and not f"{lazy.name}.".startswith(f"{name}."):
                found.append(lazy.name)
        return list(dict.fromkeys(found))

    def in_doubt(self, name: str) -> bool:
        """Whether text that did not parse may be hiding the definition of a name."""
        return self._in_doubt is not None and self._in_doubt(name)

    def _below(self, typed: str) -> list[str]:
        """Unlisted symbols, under a listed one whose name was typed in short."""
        cuts = [match.start() for match in re.finditer(r"\.", typed)][:_MAX_PARTS]
        for cut in reversed(cuts):
            names = (outer + typed[cut:] for outer in self._matching(typed[:cut]))
            if found := [lazy.name for lazy in map(self._unlisted, names) if lazy]:
                return found
        return []

    def _matching(self, wanted: str) -> list[str]:
        if wanted in self._listed or not wanted:
            return [wanted] if wanted else []
        spellings, ending = self._spellings.items(), f".{wanted}"
        found = [name for name, known in spellings if wanted in known] or [
            name for name, known in spellings if any(each.endswith(ending) for each in known)
        ]
        # A class's name means the class, not the constructor that shares it.
        matched = set(found)
        return [
            lazy.name
            for lazy in map(self._listed.__getitem__, found)
            if lazy.kind not in ("constructor", "prototype") or lazy.parent not in matched
        ]

    @cached_property
    def _members(self) -> dict[str | None, list[str]]:
        members: dict[str | None, list[str]] = {}
        for lazy in self._listed.values():
            members.setdefault(lazy.parent, []).append(lazy.name)
        return members

    @cached_property
    def _spellings(self) -> dict[str, tuple[str, ...]]:
        spellings = {}
        for name, lazy in self._listed.items():
            private = [self._normalise(name)] if "#" in name else []
            # A ref loses its trailing `()`.
            called = [name.removesuffix("()")] if name.endswith("operator()") else []
            spellings[name] = (name, *lazy.aliases, *private, *called)
        return spellings


# The inside of symbols: the pieces that hold a text, and what they use.


class Wanted(NamedTuple):
    """What a piece has to hold."""

    text: str
    is_name: bool = False  # as whole words, and in code as a name that is used

    def pattern(self, *, any_case: bool = True, hyphens_join: bool = True) -> re.Pattern[str]:
        """It is found whatever the white space around its punctuation.

        A hyphen joins two words into one in Make, CSS, HCL and Lisp, but not in parsed code.
        """
        text = self.text[:_MAX_TEXT]
        quoted = re.fullmatch(r"""(["'`])((?:(?!\1).)+)\1""", text)
        words = re.findall(r"\w+|\S", quoted[2] if quoted else text)
        parts = [re.escape(words[0])] if words else ["(?!)"]
        hyphen = "-" if hyphens_join else "(?!)"
        if self.is_name and re.match(r"\w", text):
            # This looks back from the first word's end, so that a search can skip ahead to it.
            parts.append(rf"(?<!\w{words[0]})(?<!\w{hyphen}{words[0]})")
        for before, word in pairwise(words):
            parts += [r"\s+" if re.fullmatch(r"\w\w", before[-1] + word[0]) else r"\s*"]
            parts += [re.escape(word)]
        if self.is_name and re.match(r"\w", text[-1:]):
            parts.append(rf"(?!(?:{hyphen}){{0,2}}\w)")
        return re.compile("".join(parts), re.IGNORECASE if any_case else 0)


def name_parts(name: str) -> list[str]:
    """`Outer` and `inner`, for `Outer.inner`, `Outer::inner` or `Outer#inner`."""
    return [part for part in re.split(r"::|[.#]", name) if part]


def line_with(content: bytes, name: str) -> int | None:
    """Where a name first stands in any text. `Outer.inner` is there if each of its parts is."""
    text = SourceText(content).text.decode()
    for parts in ([name], name_parts(name)):
        found = [Wanted(part, is_name=True).pattern(any_case=False).search(text) for part in parts]
        if found and all(found) and (last := found[-1]):
            return text.count("\n", 0, last.start()) + 1
    return None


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

    def surroundings(
        self, symbol: str, wanted: Wanted | None, constants: Sequence[str] | None = None
    ) -> Excerpt | None:
        """What decides whether the symbol or its pieces run, and with which values.

        That takes in what decides whether its `constants` are set. To name them spares a search.
        Its `fingerprint` has up to three short hashes, parted by dots: of conditions and exits, of
        what changes the variables outside functions, and of the rest within the symbol. A pin may
        have just the first, so what goes into that never changes. None for data and prose.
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
