"""Rust: `use`, `extern crate`, `mod name;`, and paths such as `std::fs::read` that need no `use`.

An import's `module` starts with `crate`, `self`, `super` or the name of another crate. Its `scope`
is the inline modules around it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import Collector, nesting_comments

_TOKEN = re.compile(
    rb'(?P<skipped>%b|[bc]?r(?P<fence>#*+)"(?s:.*?)"(?P=fence)|"(?:[^"\\]++|\\(?s:.))*+"'
    rb"|'(?:[^'\\\n]|\\.[^'\n]{0,9}|[\x80-\xff]{2,4})')"
    rb'|(?P<unclosed>/\*|[bc]?r#*+"|")|(?:r#|\$)?[\w\x80-\xff]++|::|[{};,*.<>()]'
    % nesting_comments()
)
_PATH_ATTRIBUTE = re.compile(
    rb'#\[\s*path\s*=\s*"([^"\n]+)"\s*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub(?:\([^)]*\))?\s*)?\Z'
)
# These start paths, but are neither crates nor modules.
_NOT_MODULES = frozenset(
    "bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 "  # noqa: SIM905
    "u128 usize clippy rustfmt rustdoc diagnostic".split()
)
# After these, `::` starts a path from the root of all crates.
_KEYWORDS = frozenset(
    "as dyn else for if impl in let match mut return use where while".split()  # noqa: SIM905
)
_MAX_NESTING = 32


class _Path(NamedTuple):
    offset: int
    keyword: str  # "use", "mod", "extern crate", or empty for a path in an expression or a type
    parts: tuple[str, ...]
    scope: tuple[str, ...]


def read(text: bytes, language: str) -> FileImports:
    reading = _Reading(text)
    found = Collector(text, "rust", reading.unreadable)
    for offset, keyword, parts, scope in reading.paths:
        first, spelled = parts[0], "::".join(parts).removeprefix("::")
        is_local = keyword == "mod" or (keyword != "extern crate" and reading.has(scope, first))
        # A path through a name that a `use` brought in adds nothing to that `use`.
        if not keyword and (is_local or first in reading.used or first in _NOT_MODULES):
            continue
        module = f"self::{spelled}" if is_local else spelled
        if keyword == "use" and not is_local and (origin := reading.used.get(first)):
            module = "::".join([*origin, *parts[1:]]).removeprefix("::")
        if keyword == "mod" and (file := _PATH_ATTRIBUTE.search(text, offset - 300, offset)):
            found.add(offset, f"mod {spelled}", f"./{file[1].decode()}", kind="script")
        else:
            spelled = f"{keyword} {spelled}".lstrip()
            found.add(offset, spelled, module.removesuffix("::*"), "::".join(scope))
    return found.result()


class _Reading:
    """One pass over the tokens. It also sees what stands in a macro call."""

    def __init__(self, text: bytes) -> None:
        self.paths: list[_Path] = []
        self.used: dict[str, tuple[str, ...]] = {}  # the names that `use` binds, with their paths
        self.unreadable = False
        self._modules: set[tuple[str, ...]] = set()
        self._words: list[str] = []
        self._offsets: list[int] = []
        for token in _TOKEN.finditer(text):
            if token.lastgroup == "unclosed":
                self.unreadable = True
                break
            if not token.lastgroup:
                self._words.append(token[0].decode().replace("$crate", "crate"))
                self._offsets.append(token.start())
        self._text = text
        self._words += [""] * 4
        self._walk()

    def has(self, scope: tuple[str, ...], name: str) -> bool:
        """Whether the file declares a module of this name in a scope."""
        return (*scope, name) in self._modules

    def _walk(self) -> None:
        words, index = self._words, 0
        scopes: list[tuple[str, ...]] = [()]  # one for each open brace
        while index < len(self._offsets):
            word, scope, after = words[index], scopes[-1], index + 1
            if word == "{":
                opens_module = words[index - 2] == "mod" and len(scope) < _MAX_NESTING
                scopes.append((*scope, _plain(words[index - 1])) if opens_module else scope)
            elif word == "}" and len(scopes) > 1:
                scopes.pop()
            elif word == "use" and words[after] != "<":
                after = self._use(index, scope)
            elif word == "mod" and _is_name(words[after]):
                self._modules.add((*scope, _plain(words[after])))
                if words[index + 2] == ";":
                    self._add(index, "mod", [words[after]], scope)
            elif word == "extern" and words[after] == "crate" and _is_name(words[index + 2]):
                self._add(index, "extern crate", [words[index + 2]], scope)
                if words[index + 3] == "as":
                    self.used[words[index + 4]] = (words[index + 2],)
            elif words[after] == "::" and self._starts_path(index):
                while words[after] == "::" and _is_name(words[after + 1]):
                    after += 2
                if after > index + 1:
                    self._add(index, "", words[index:after:2], scope)
            index = after

    def _starts_path(self, index: int) -> bool:
        word, before = self._words[index], self._words[index - 1]
        if not _is_name(word) or not word[0].islower() or word in _KEYWORDS:
            return False
        if not self._text.startswith(b"::", self._offsets[index] + len(word.encode())):
            # Operators are not among the tokens, so `a = ::b` would look like `a::b`.
            return self._text.startswith(b"$crate::", self._offsets[index])
        if before == "::":
            # `::std::fs` starts a path, and `<T>::name` or `Type::name` continues one.
            start = self._offsets[index - 1]
            return not re.match(rb"[\w>)]", self._text[start - 1 : start])
        return True

    def _use(self, index: int, scope: tuple[str, ...]) -> int:
        """Read a `use` declaration, and return the index of the token after it."""
        end = index + 1
        while self._words[end] not in (";", "", "use", "(", ")", "<", ">", "."):
            end += 1
        tree = self._words[index + 1 : end]
        # What a macro fills in, as in `use $name;` or `use #name;`, is not known.
        if re.search(rb"\$(?!crate)|#(?<!r#)", self._source(index, end)):
            return index + 1
        leaves = [*_leaves(tree)]
        if self._words[end] != ";" or tree.count("{") != tree.count("}") or None in leaves:
            self.unreadable = True
            return index + 1
        for parts, alias in filter(None, leaves):
            self._add(index, "use", parts, scope)
            # `use anyhow::anyhow` binds a macro, and `anyhow` still means the crate.
            if alias != parts[0] or len(parts) == 1:
                self.used.setdefault(alias, tuple(map(_plain, parts)))
        return end

    def _source(self, first: int, last: int) -> bytes:
        end = self._offsets[last] + 1 if last < len(self._offsets) else len(self._text)
        return re.sub(rb"//.*", b"", self._text[self._offsets[first] : end])

    def _add(self, index: int, keyword: str, parts: Sequence[str], scope: tuple[str, ...]) -> None:
        self.paths.append(_Path(self._offsets[index], keyword, tuple(map(_plain, parts)), scope))


def _leaves(tree: Sequence[str]) -> Iterator[tuple[list[str], str] | None]:
    """Each path in a tree like `a::{b, c as d}`, with the name that it binds; None at an error."""
    prefixes: list[list[str]] = [[]]
    parts: list[str] = []
    alias = previous = ""
    for word in [*tree, ","]:
        if word == "{" and len(prefixes) < _MAX_NESTING:
            prefixes.append([*prefixes[-1], *parts])
            parts = []
        elif word in (",", "}"):
            if parts:
                path = [*prefixes[-1], *parts]
                path = path[:-1] if len(path) > 1 and path[-1] == "self" else path
                yield None if previous in ("::", "as") else (path, alias or path[-1])
            parts, alias = [], ""
            if word == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif previous == "as":
            alias = word
        elif word == "::":
            parts = parts or [""]
        elif word != "as":
            if word == "{" or (parts and previous != "::"):
                yield None
                return
            parts.append(word)
        previous = word


def _is_name(word: str) -> bool:
    return _plain(word).isidentifier()


def _plain(word: str) -> str:
    return word.removeprefix("r#")
