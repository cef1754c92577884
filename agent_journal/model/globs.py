"""Globs as git's `:(glob)` reads them, from the root. A folder means all that is under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agent_journal.model import path_kinds, refs
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal

_WILDCARD = re.compile(r"[*?\[\\]")
_MAX_SCOPE_GLOBS = 20


class Scope(NamedTuple):
    """Some files of a repository. Without `inside`, it is all of them outside the journal."""

    inside: tuple[str, ...] = ()
    excepted: tuple[str, ...] = ()
    ignoring: tuple[str, ...] = ()  # "tests" and "types", as whole files and inside others

    def covers(self, path: str) -> bool:
        included = any(matches(glob, path) for glob in self.inside or ("",))
        return included and not self.leaves_out(path)

    def leaves_out(self, path: str) -> bool:
        return (
            any(matches(glob, path) for glob in self.excepted)
            or ("tests" in self.ignoring and path_kinds.is_test(path))
            or ("types" in self.ignoring and path_kinds.is_declaration(path))
        )

    def reaches_into(self, folder: str) -> bool:
        """Whether it can cover a file under `folder`."""
        if folder and any(matches(glob, folder) for glob in self.excepted):
            return False
        return any(_reaches_into(glob, folder) for glob in self.inside or ("",))

    @property
    def roots(self) -> frozenset[str]:
        """Paths at or under which all of it lies."""
        return frozenset(map(root_of, self.inside or ("",)))


def scope_in(text: str) -> Scope | None:
    """The paths and globs in an entry's `scope`, which may also be prose."""
    globs = []
    for part in re.split(r"[,;\n]", text[:2000]):
        words = [word.strip("`'\"()").rstrip(".:") for word in part.split()]
        globs += words if len(words) == 1 else [w for w in words if re.search(r"[/*]|\w\.\w", w)]
    paths = [refs.readings(glob)[0].path.strip("/") for glob in globs[:_MAX_SCOPE_GLOBS] if glob]
    inside = tuple(path for path in paths if path and not refs.leaves(path))
    return Scope(inside) if inside else None


def root_of(glob: str) -> str:
    """The part of a glob before the first name that has a wildcard."""
    start = start_of(glob)
    return start if start == tidy(glob) else start.rpartition("/")[0]


def start_of(glob: str) -> str:
    """The text before the first wildcard, with which each match starts."""
    return _WILDCARD.split(tidy(glob), 1)[0]


def names_siblings(glob: str) -> bool:
    """Whether each match is a part of its own: so in `src/*`, but not in `src/**` or `src/*.py`."""
    last = tidy(glob).rpartition("/")[2]
    return "*" in glob and not _is_any_depth(last) and "." not in last


def with_contents(glob: str) -> tuple[str, ...]:
    """For a layer: `src/*` takes in what its folders hold, and `src/db` also names `src/db.ts`."""
    glob = tidy(glob)
    return (glob, f"{glob}.*", f"{glob}/**") if "*" in glob else (glob, f"{glob}.*")


def matches(glob: str, path: str) -> bool:
    return matcher(glob)(refs.composed(path))


def tidy(glob: str) -> str:
    return "/".join(name for name in refs.composed(glob).split("/") if name not in ("", "."))


@lru_cache(maxsize=4096)
def matcher(glob: str) -> Callable[[str], bool]:
    """The test of a glob, for paths in the spelling of `refs.composed`."""
    glob = tidy(glob)
    under = glob + "/"
    # The journal quotes its own rules, so only a glob that names it reaches it.
    reaches_journal = glob.startswith(JOURNAL_FOLDER)
    if not glob:
        return lambda path: not in_journal(path)
    if not _WILDCARD.search(glob):
        return lambda path: path == glob or path.startswith(under)
    root = root_of(glob)
    # Globs differ mostly in their roots, so they share a few patterns, compiled on first need.
    start, rest = (f"{root}/", glob[len(root) + 1 :]) if root else ("", glob)
    rest += "/*" if _is_any_depth(rest.rpartition("/")[2]) else ""
    # As in git, `src/*` is the files directly in `src`.
    ends_at_file = rest.rpartition("/")[2] == "*"
    plain_names = (name for name in rest.partition("[")[0].split("/") if not _WILDCARD.search(name))
    needed = max(plain_names, key=len, default="")

    def test(path: str) -> bool:
        if needed not in path or not path.startswith(start):
            return False
        if in_journal(path) and not reaches_journal:
            return False
        # As in git, a name such as `[id]` also means itself.
        if path == glob or path.startswith(under):
            return True
        return _pattern(rest, ends_at_file).match(f"{path}/", len(start)) is not None

    return test


def covering(pattern: str) -> Callable[[str], bool]:
    """A test for whether a module or a path is what a rule's NAME says, or lies below it.

    Its only wildcards are `*` and `**`, since brackets are common in the names of files.
    """
    if "*" not in pattern:
        return lambda subject: subject == pattern or subject.startswith(f"{pattern}/")
    match = _pattern(re.sub(r"[?\[\\]", r"\\\g<0>", pattern), False).match
    return lambda subject: match(f"{subject}/") is not None


def _reaches_into(glob: str, folder: str) -> bool:
    if not folder or matches(glob, folder):
        return True
    names, folders = tidy(glob).split("/"), refs.composed(folder).split("/")
    for name, actual in zip(names, folders, strict=False):
        # Brackets may hold a slash, and were then cut in two.
        if _is_any_depth(name) or name.count("[") > name.count("]"):
            return True
        is_wild = _WILDCARD.search(name)
        if name != actual and not (is_wild and _pattern(name, True).match(f"{actual}/")):
            return False
    return len(names) > len(folders)


def _is_any_depth(name: str) -> bool:
    return len(name) > 1 and not name.strip("*")


# From a glob to a regular expression. What follows a `*` or a `**` takes its earliest place, in an
# atomic group. So nothing is tried twice, and for a given glob the time is linear in the path.

_TOKEN = r"(?s)\[[!^]?+\]?+(?:\[:[^\]]*:\]|\\.|[^\]\\])*+\]|\\.|\*++|."
_IN_BRACKETS = r"(?s)\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?"
_NEVER = "(?!)"
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


@lru_cache(maxsize=4096)
def _pattern(glob: str, ends_at_file: bool) -> re.Pattern[str]:
    """It is matched against the start of a path that has a `/` added to its end."""
    names: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, glob):
        if token in ("/", "\\/"):
            names.append([])
        else:
            names[-1].append(token)
    runs = [""]  # the names between one `**` and the next
    for tokens in names:
        if _is_any_depth("".join(tokens)):
            runs.append("")
        else:
            runs[-1] += _name_pattern(tokens)
    runs[-1] += r"\Z" if ends_at_file else ""
    return re.compile(runs[0] + "".join(f"(?>(?:[^/]*+/)*?{run})" for run in runs[1:]))


def _name_pattern(tokens: Sequence[str]) -> str:
    pieces = [""]  # what stands between the stars
    for token in tokens:
        if token.startswith("*"):
            pieces.append("")
        else:
            pieces[-1] += _character_pattern(token)
    pieces[-1] += "/"
    return pieces[0] + "".join(f"(?>[^/]*?{piece})" for piece in pieces[1:])


def _character_pattern(token: str) -> str:
    """As in git, an unclosed bracket, an unknown class and a backslash at the end match nothing."""
    if token in ("[", "\\"):
        return _NEVER
    if not token.startswith("["):
        return "[^/]" if token == "?" else re.escape(token[-1])
    negation, members = "^" if token[1] in "!^" else "", ""
    for name, first, last in re.findall(_IN_BRACKETS, token[1 + len(negation) : -1]):
        if not first and name not in _CLASSES:
            return _NEVER
        members += re.escape(first[-1]) if first else _CLASSES[name]
        members += f"-{re.escape(last[-1])}" if last and first[-1] <= last[-1] else ""
    return f"(?!/)[{negation}{members}]"
