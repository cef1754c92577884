"""Reading a manifest, and what the readers share: second files, gaps, variables and purposes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from importlib import import_module
from typing import NamedTuple, Protocol, TypeAlias

from agent_journal.code.data import Element, ParseError, Setting, fold, parse_xml
from agent_journal.code.gaps import Gap, GapKind
from agent_journal.code.manifests import lists_packages, reader_of
from agent_journal.code.source import SourceText
from agent_journal.model.path_kinds import is_prose

_MAX_INCLUDE_DEPTH = 30
_VARIABLE = r"\$(?:\{([\w.-]++)\}|\(([\w.-]++)\)|(\w++))"
# Variables may refer to each other, in a circle too.
_MAX_ROUNDS = 5
_MAX_LENGTH = 500
_SETUP_LISTS = rb"(?<!python)_requires?\b|\brequires\s*=|\*\*"
_FOR_TOOLS = (
    r"(^|/)(tox\.\w+|noxfile\.py|hatch\.toml|appraisals|extensions\.xml|(flake|shell|devenv)\.nix"
    r"|environment[^/]*(dev|test|doc)[^/]*|[^/]*(dev|test|doc)[^/]*\.txt)$"
)
_LIST_FILE = r"(?<![\w./-])[\w./-]+\.(?:txt|in|pip|li?st)\b"
_LIST_MODULE = r"(?mi)^(?:from|import) (?=.*(?:requi|dep(?:s|end)))(?:\w*\.)*(\w+)"
_NOT_RUNTIME = (
    r"dev(el|elop|elopment|tools?|container)?|local|debug|tool(s|ing)|release|packaging"
    r"|(py|unit)?test(s|ing)?|e2e|qa|r?spec|cucumber|coverage|tox|nox|ci|bench(marks?)?"
    r"|docs?|documentation|rtd|readthedocs|sphinx|mkdocs"
    r"|lint(ers?|ing)?|style|format(ting)?|typing|typecheck(ing)?|mypy|pylint|flake8|rubocop"
    r"|build|optionals?|extras?"
)


class Files(Hashable, Protocol):
    """One version of a repository. Paths start at its root, which is the folder ""."""

    def read(self, path: str) -> bytes | None:
        """A file's content; None if there is no such file."""

    def paths(self, folder: str) -> list[str]:
        """The files at any depth below a folder, sorted; none if there is no such folder."""


class Dependency(NamedTuple):
    name: str  # the package's own name, also where the manifest gives it an alias
    line: int  # in the manifest itself; for one from another file, the line that leads there
    text: str  # accepted violations are stored by it, so no version or second file changes it
    runtime: bool
    indirect: bool = False  # listed only because another dependency needs it
    origin: tuple[str, int] | None = None  # the path and line, if another file names it
    inherited: bool = False  # the manifest takes it over from that file, and has no line for it
    doubt: str = ""  # why it may not be a dependency after all

    def perhaps(self, name: str) -> Declarations:
        """The package that is installed in its place, if a path or URL names another."""
        if name and fold(name) != fold(self.name):
            yield self._replace(name=name, doubt=f"{self.name} is installed from {name}")


class Manifest(NamedTuple):
    dependencies: list[Dependency]
    gaps: list[Gap]  # each with its path, and with the text of its lines

    @property
    def is_malformed(self) -> bool:
        """Whether nothing at all could be read of it."""
        return not self.dependencies and any(gap.kind == "malformed" for gap in self.gaps)


Declarations: TypeAlias = Iterator[Dependency]


def declare(
    name: str, line: int, *, runtime: bool, alias: str = "", indirect: bool = False
) -> Dependency:
    text = f"{name} as {alias}" if alias and alias != name else name
    return Dependency(name, line, text, runtime, indirect)


def read(path: str, content: bytes, files: Files | None = None) -> Manifest:
    """A manifest's dependencies, in the order of their lines, and its gaps.

    Second files are followed in `files`; without it, each of those is a gap.
    """
    reading, declared = Reading(files), list[Dependency]()
    file = reading.opened[path] = File(path, content, reading)
    module, _, function = reader_of(path).partition(".")
    # Many a setup.py only calls `setup()`, for the sake of old tools.
    is_stub = path.endswith("setup.py") and not re.search(_SETUP_LISTS, file.source.text)
    if module:
        with file.parsing():
            declared += getattr(import_module(f"{__package__}.{module}"), function)(file)
    elif lists_packages(path) and not is_stub:
        file.note_unread(runtime=not re.search(_FOR_TOOLS, path.lower()))
    in_order = sorted(dict.fromkeys(declared), key=lambda each: each.line)
    return Manifest(in_order, list(dict.fromkeys(reading.gaps)))


class Reading:
    """The reading of one manifest: the other files that it asked for, and the gaps that it met."""

    def __init__(self, files: Files | None) -> None:
        self.files = files
        self.opened: dict[str, File | None] = {}
        self.gaps: list[Gap] = []
        self.depth = 0  # of includes

    def open(self, *parts: str) -> File | None:
        """The file at the joined parts of a path, if it is in the repository."""
        path = join(*parts)
        if not _is_inside(path) or re.search(r"://?|[\0$]", path):
            return None
        if path not in self.opened:
            content = self.files.read(path) if self.files else None
            self.opened[path] = None if content is None else File(path, content, self)
        return self.opened[path]

    def paths(self, folder: str) -> list[str]:
        """The files at any depth below a folder; none if that lies outside the repository."""
        return self.files.paths(folder) if self.files and _is_inside(folder or ".") else []


class File:
    """A manifest, or a file that one leads to."""

    def __init__(self, path: str, content: bytes, reading: Reading) -> None:
        self.path, self.reading = path, reading
        self.folder, self.name = posixpath.split(path)
        self.source = SourceText(content)
        self._uses: set[str] = set()  # It is followed once for each, so that circles end.

    @cached_property
    def text(self) -> str:
        if b"\0" in self.source.text:
            raise ParseError("it is not text")
        return self.source.text.decode()

    @property
    def settings(self) -> Setting:
        """Its values, as JSON, YAML or else TOML. Raises ParseError."""
        ending = self.name.lower().rpartition(".")[2].replace("yml", "yaml")
        return _parsed(ending if ending in ("json", "yaml") else "toml", self.text)

    @property
    def xml(self) -> Element:
        """Its root. Raises ParseError."""
        return _parsed_xml(self.text)

    def beside(self, *parts: str) -> File | None:
        """The file at a path that starts from this file's folder."""
        return self.reading.open(self.folder, *parts)

    def above(self, *names: str) -> Iterator[File]:
        """The other files with such a name in its folder and above, the nearest first."""
        parts = self.path.split("/")
        for folder in ("/".join(parts[:end]) for end in reversed(range(len(parts)))):
            for name in names:
                if join(folder, name) != self.path and (found := self.reading.open(folder, name)):
                    yield found

    def include(self, path: str, line: int, *, runtime: bool = True) -> File | None:
        """The file that a line names, from this file's folder. If it is missing, that is a gap."""
        found = self.beside(path)
        if found is None:
            self.gap("missing", line, f"{path} is not in the repository", runtime=runtime)
        return found

    def follow(self, declared: Declarations, line: int, use: str = "") -> Declarations:
        """What this file declares, placed on the line of another that leads to it."""
        if self.reading.depth >= _MAX_INCLUDE_DEPTH:
            self.gap("missing", 1, "it is included too deeply")
        elif use not in self._uses:
            self._uses.add(use)
            self.reading.depth += 1
            with self.parsing():
                for each in declared:
                    origin = each.origin or (self.path, each.line)
                    yield each._replace(line=line, origin=origin, inherited=True)
            self.reading.depth -= 1

    def gap(
        self, kind: GapKind, line: int, reason: str, *, last: int = 0, runtime: bool = True
    ) -> None:
        """Notes that a line, or the lines up to `last`, may declare more than was read."""
        starts = self.source.line_starts
        end = starts[min(max(line, last), len(starts) - 1)]
        text = self.source.text[starts[line - 1] : end].decode().removesuffix("\n")
        self.reading.gaps.append(Gap(reason, text, line, self.path, kind, runtime))

    def archive_gap(self, line: int, archive: str, *, runtime: bool) -> None:
        """Notes that a line takes in a library as a file, such as `libs/log4j-1.2.jar`."""
        reason, name = f"it takes in {archive}", posixpath.basename(archive)
        self.reading.gaps.append(Gap(reason, name, line, self.path, "archive", runtime))

    def whole_gap(self, kind: GapKind, reason: str, *, runtime: bool = True) -> None:
        self.gap(kind, 1, reason, last=len(self.source.line_starts), runtime=runtime)

    def note_unread(self, *, runtime: bool) -> None:
        """Makes a gap of a file that has no reader, and of the lists of packages that it names."""
        if (use := f"unread {runtime}") in self._uses:
            return
        self._uses.add(use)
        self.whole_gap("unknown", "it has no reader", runtime=runtime)
        text = self.source.text.decode()
        named = set(re.findall(_LIST_FILE, text))
        named |= {f"{word}.py" for word in re.findall(_LIST_MODULE, text)}
        # A program may put the path together, so the file's name has to do.
        names = {posixpath.basename(each) for each in named}
        below = self.reading.paths(self.folder) if names else ()
        paths = [join(self.folder, each) for each in sorted(named)]
        for path in (*paths, *(each for each in below if posixpath.basename(each) in names)):
            if not is_prose(path) and (other := self.reading.open(path)):
                is_other = mentions_other_purpose(path.removeprefix(self.folder))
                other.note_unread(runtime=runtime and not is_other)

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """A `ParseError` ends the block, and makes the whole file a gap."""
        try:
            yield
        except ParseError as error:
            self.whole_gap("malformed", str(error))


# Many manifests share one parent, catalog or workspace.
_parsed_xml = lru_cache(maxsize=16)(parse_xml)


@lru_cache(maxsize=16)
def _parsed(module: str, text: str) -> Setting:
    found: Setting = import_module(f"agent_journal.code.data.{module}").parse(text)
    return found


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts).replace("\\", "/"))
    return "" if path == "." else path


def _is_inside(path: str) -> bool:
    return path.partition("/")[0] not in ("", "..")


def expand(text: str, values: Mapping[str, str]) -> str:
    """A text with the known variables of Maven, Gradle or MSBuild filled in."""

    def value(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or variable[3]
        found = values.get(name) or values.get(name.lower(), variable[0])
        return found if len(found) <= _MAX_LENGTH else variable[0]

    for _ in range(_MAX_ROUNDS):
        if "$" in text and len(text) <= _MAX_LENGTH:
            text = re.sub(_VARIABLE, value, text)
    return text if len(text) <= _MAX_LENGTH else "$"


def is_known(artifact: str) -> bool:
    """Whether a name says enough. A variable at its end, such as Scala's version, does no harm."""
    return bool(artifact) and not artifact.startswith(("$", "@(", "%("))


def names_other_purpose(name: str) -> bool:
    """Whether a name is a word for development, tests, builds or optional features."""
    return re.fullmatch(_NOT_RUNTIME, name.lower()) is not None


def mentions_other_purpose(name: str) -> bool:
    """Whether one of the words of a name is such a word, as in `requirements-dev.txt`."""
    return any(map(names_other_purpose, re.split(r"[\W_]+", name)))
