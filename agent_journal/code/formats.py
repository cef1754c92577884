"""Which reader a file gets, decided by its name, and the loading of that reader."""

from __future__ import annotations

import os
import re
import zlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.code.fingerprint import FIRST, NEWEST, SECOND, SHARED
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax import is_installed

if TYPE_CHECKING:
    from agent_journal.code.languages import Language


class _Format(NamedTuple):
    """What has to be known of a kind of file before its module is loaded."""

    name: str  # of its file in `languages/`, unless it has a `reader`
    files: str  # extensions and whole file names, in lower case
    interpreters: str = ""  # as a shebang names them
    family: str = ""  # that of another format, if symbols can move between the two
    parser: str = ""  # the package that parses it, if that is not `tree_sitter_NAME`
    home: str = ""  # `MODULE.NAME` in `languages/`, for a variant that has no file of its own
    reader: str = ""  # for data and prose, a module with `read(source) -> Outline`
    revisions: tuple[int, ...] = (FIRST,)  # the one that brought it, and those that changed it
    has_imports: bool = True
    layout_files: str = ""  # a pattern for the paths of the files that its layout reads
    cr_ends_line: bool = True  # whether a lone CR does so in a file whose other lines end in LF

    @property
    def package(self) -> str:
        return self.parser or f"tree_sitter_{self.name}"


_SINCE_SECOND = (SECOND,)  # The first revision read these files as plain text.
# A tsconfig.json can extend any JSON file. A bundler's configuration and a page have aliases.
_NPM_FILES = (
    r"(?<!-lock)\.jsonc?$|(?:^|/)(?:pnpm-workspace\.yaml|\.babelrc|index\.html)$"
    r"|(?:\.conf|webpack)[\w.-]*\.[cm]?[jt]s$"
)
_DOTNET_FILES = r"\.(?:csproj|props|targets)$|Usings?\.cs$"
_CPP_FILES = ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp"
_XML_FILES = ".xml .pom .csproj .fsproj .vbproj .props .targets .nuspec .resx"
_TS = "tree_sitter_typescript"
_FORMATS = (
    _Format(
        "python",
        ".py .pyi .pyw",
        "python pypy",
        layout_files=r"(?:^|/)(?:__init__\.pyi?|manage\.py|pyproject\.toml|setup\.(?:cfg|py))$",
    ),
    _Format("javascript", ".js .jsx .mjs .cjs", "node", layout_files=_NPM_FILES),
    _Format("typescript", ".ts .mts .cts", family="javascript"),
    _Format("tsx", ".tsx", family="javascript", parser=_TS, home="typescript.TSX"),
    _Format("go", ".go", layout_files=r"(?:^|/)go\.(?:mod|work)$", cr_ends_line=False),
    _Format("rust", ".rs", layout_files=r"(?:^|/)Cargo\.toml$", cr_ends_line=False),
    _Format("java", ".java"),
    _Format("c", ".c"),
    # `.h` is always read as C++: guessing from content would let an edit elsewhere flip it.
    _Format("cpp", _CPP_FILES, family="c", home="c.CPP"),
    _Format("csharp", ".cs", parser="tree_sitter_c_sharp", layout_files=_DOTNET_FILES),
    _Format("ruby", ".rb .rake .gemspec rakefile", "ruby", cr_ends_line=False),
    _Format("php", ".php .phtml", "php", layout_files=r"(?:^|/)composer\.json$"),
    _Format("kotlin", ".kt .kts"),
    _Format("bash", ".sh .bash", "sh bash dash", cr_ends_line=False),
    _Format("hcl", ".tf .tfvars .hcl .nomad .tofu", revisions=_SINCE_SECOND),
    _Format("swift", ".swift", revisions=_SINCE_SECOND),
    _Format("scala", ".scala .sbt .sc", revisions=_SINCE_SECOND),
    _Format("dart", ".dart", revisions=_SINCE_SECOND, layout_files=r"(?:^|/)pubspec\.yaml$"),
    _Format("lua", ".lua .rockspec", "lua luajit", revisions=_SINCE_SECOND),
    _Format("elixir", ".ex .exs", "elixir", revisions=_SINCE_SECOND),
    _Format("css", ".css", revisions=_SINCE_SECOND),
    _Format("xml", _XML_FILES, revisions=_SINCE_SECOND, has_imports=False),
    _Format("component", ".vue .svelte", family="javascript", parser=_TS, revisions=_SINCE_SECOND),
    _Format("json", ".json .jsonc", reader="data.json", parser="json"),
    _Format("yaml", ".yaml .yml", reader="data.yaml"),
    _Format("toml", ".toml pipfile", reader="data.toml", parser="tomllib"),
    _Format("markdown", ".md .markdown", reader="markdown", parser="markdown_it"),
)
_LAYOUT_FILES = "|".join(each.layout_files for each in _FORMATS if each.layout_files)
_BY_NAME = {name: each for each in _FORMATS for name in each.files.split()}
_BY_INTERPRETER = {name: each for each in _FORMATS for name in each.interpreters.split()}
SHEBANG = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)"  # up to the program's name


def family(path: str) -> str | None:
    """A name shared by the files between which a symbol can move; None without syntax support."""
    found = _by_name(path)
    return (found.family or found.name) if found else None


def stamp(path: str) -> str:
    """A text that differs whenever results for this path could differ; for cache keys."""
    found = _by_name(path)
    if found:
        return "-".join([found.name, *map(_package_checksum, [__package__, found.package])])
    parsers = sorted({each.package for each in _BY_INTERPRETER.values()})
    # The name says whether a shebang counts, and what a comment is.
    name = ascii(path.rpartition("/")[2])
    return "-".join([name, *map(_package_checksum, [__package__, *parsers])])


def revisions_of(path: str, source: bytes) -> list[int]:
    """The revisions that read a file each in its own way, oldest first; none without a parser."""
    found = _format_of(path, source)
    if found is None or not is_installed(found.package):
        return []
    return sorted({*found.revisions, *(each for each in SHARED if each > found.revisions[0])})


def in_force(path: str, source: bytes, revision: int) -> int | None:
    """The revision whose rules for a file still held at `revision`; None if it had no parser."""
    return max((each for each in revisions_of(path, source) if each <= revision), default=None)


def outline(path: str, source: bytes, revision: int = NEWEST) -> Outline | None:
    """The symbols of a file; None unless its name, or else its shebang, is known."""
    found, rules = _format_of(path, source), in_force(path, source, revision)
    if found is None or rules is None:
        return None
    if rules == FIRST:
        from agent_journal.code import old_pins

        if found.reader:
            return old_pins.first_data_outline(found.reader, source)
        return old_pins.first_outline(found.name, language_named(found.name).table, source)
    text = source_text(path, source)
    if found.reader:
        result: Outline = import_module(f"{__package__}.{found.reader}").read(text)
    else:
        language = language_named(found.name)
        result = language.read_outline(language.table, text)
    result.revision = rules
    return result


def source_text(path: str, source: bytes, revision: int = NEWEST) -> SourceText:
    """A file's text, with the line ends that its language knows."""
    if revision == FIRST:
        from agent_journal.code import old_pins

        return old_pins.FirstSourceText(source)
    found = _format_of(path, source)
    return SourceText(source, cr_ends_line=found is None or found.cr_ends_line)


def language(path: str, source: bytes = b"") -> Language | None:
    """A file's language, by its name or else its shebang; None if it is no code."""
    found = _format_of(path, source)
    return language_named(found.name) if found and not found.reader else None


@cache
def language_named(name: str) -> Language:
    """The language of that name in the table above. Its grammar is not loaded with it."""
    home = next(each.home for each in _FORMATS if each.name == name) or f"{name}.LANGUAGE"
    module, attribute = home.split(".")
    found: Language = getattr(import_module(f"{__package__}.languages.{module}"), attribute)
    return found


def has_imports(path: str) -> bool:
    """Whether a file's name is that of a language with imports."""
    found = _by_name(path)
    return found is not None and found.has_imports and not found.reader


def shapes_resolution(path: str) -> bool:
    """Whether editing this file can change what the imports of other files resolve to.

    The resolver reads no other file. Its answers also change when a file is added or deleted.
    """
    return re.search(_LAYOUT_FILES, path) is not None


def was_text(path: str, source: bytes) -> bool:
    """Whether the file has a parser now, and had none in the first revision."""
    return revisions_of(path, source)[:1] > [FIRST]


def absent_grammar(path: str, source: bytes) -> str | None:
    """The package that would parse a file, if it is not installed."""
    found = _format_of(path, source)
    return found.package.replace("_", "-") if found and not is_installed(found.package) else None


def _by_name(path: str) -> _Format | None:
    name = path.rpartition("/")[2].lower()
    return _BY_NAME.get(name[max(name.rfind("."), 0) :])


def _format_of(path: str, source: bytes) -> _Format | None:
    """By the file's name or, if that has no extension, by its shebang."""
    if found := _by_name(path):
        return found
    if "." in path.rpartition("/")[2]:
        return None
    match = re.match(SHEBANG + rb"[\d.]*\s", source[:200])
    return _BY_INTERPRETER.get(match[1].decode()) if match else None


@cache
def _package_checksum(package: str) -> str:
    """A checksum of the sizes and dates of a package's files, which any upgrade changes."""
    spec = find_spec(package)
    facts = []
    for root in (spec and spec.submodule_search_locations) or ():
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for name in files:
                status = os.stat(os.path.join(folder, name))
                facts.append((name, status.st_size, status.st_mtime_ns))
    return f"{zlib.crc32(repr(sorted(facts)).encode()):08x}"
