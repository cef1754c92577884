"""Which reader a file gets, decided by its name, and the loading of that reader."""

from __future__ import annotations

import os
import re
import zlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from agent_journal.code.revisions import FIRST, NEWEST, SECOND, SHARED
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline


class _Format(NamedTuple):
    module: str  # below this package; has `read(source: SourceText) -> Outline`
    family: str
    parser: str  # the installed package that parses it
    names: str  # extensions and whole file names, in lower case
    interpreters: str = ""
    revisions: tuple[int, ...] = (FIRST,)  # the one that brought it, and those that changed it


def _added(name: str, parser: str, names: str, interpreters: str = "", kin: str = "") -> _Format:
    """A language whose files the first revision searched as text."""
    module, package = f"languages.{name}", f"tree_sitter_{parser}"
    return _Format(module, kin or name, package, names, interpreters, (SECOND,))


_FORMATS = (
    _Format(
        "languages.python", "python", "tree_sitter_python", ".py .pyi .pyw", "python pypy", (1, 2)
    ),
    _Format(
        "languages.javascript", "javascript", "tree_sitter_javascript", ".js .jsx .mjs .cjs", "node"
    ),
    _Format(
        "languages.typescript", "javascript", "tree_sitter_typescript", ".ts .mts .cts", "", (1, 2)
    ),
    _Format("languages.tsx", "javascript", "tree_sitter_typescript", ".tsx", "", (1, 2)),
    _Format("languages.go", "go", "tree_sitter_go", ".go"),
    _Format("languages.rust", "rust", "tree_sitter_rust", ".rs"),
    _Format("languages.java", "java", "tree_sitter_java", ".java"),
    _Format("languages.c", "c", "tree_sitter_c", ".c"),
    # `.h` is always read as C++: guessing from content would let an edit elsewhere flip it.
    _Format(
        "languages.cpp",
        "c",
        "tree_sitter_cpp",
        ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp",
    ),
    _Format("languages.csharp", "csharp", "tree_sitter_c_sharp", ".cs"),
    _Format("languages.ruby", "ruby", "tree_sitter_ruby", ".rb .rake .gemspec rakefile", "ruby"),
    _Format("languages.php", "php", "tree_sitter_php", ".php .phtml", "php"),
    _Format("languages.kotlin", "kotlin", "tree_sitter_kotlin", ".kt .kts"),
    _Format("languages.bash", "bash", "tree_sitter_bash", ".sh .bash", "sh bash dash"),
    _added("hcl", "hcl", ".tf .tfvars .hcl .nomad .tofu"),
    _added("swift", "swift", ".swift"),
    _added("scala", "scala", ".scala .sbt .sc"),
    _added("dart", "dart", ".dart"),
    _added("lua", "lua", ".lua .rockspec", "lua luajit"),
    _added("elixir", "elixir", ".ex .exs", "elixir"),
    _added("css", "css", ".css"),
    _added("xml", "xml", ".xml .pom .csproj .fsproj .vbproj .props .targets .nuspec .resx"),
    _added("component", "typescript", ".vue .svelte", kin="javascript"),
    _Format("data.json", "json", "json", ".json .jsonc"),
    _Format("data.yaml", "yaml", "tree_sitter_yaml", ".yaml .yml"),
    _Format("data.toml", "toml", "tree_sitter_toml", ".toml pipfile"),
    _Format("markdown", "markdown", "markdown_it", ".md .markdown"),
)
_BY_NAME = {name: each for each in _FORMATS for name in each.names.split()}
_BY_INTERPRETER = {name: each for each in _FORMATS for name in each.interpreters.split()}
_CR_IS_NO_LINE_END = ("bash", "go", "ruby", "rust")
_SHEBANG = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)[\d.]*\s"


def family(path: str) -> str | None:
    """A name shared by the files between which a symbol can move; None without syntax support."""
    found = _by_name(path)
    return found.family if found else None


def stamp(path: str) -> str:
    """A text that differs whenever results for this path could differ; for cache keys."""
    found = _by_name(path)
    if found:
        return "-".join([found.module, *map(_package_checksum, [__package__, found.parser])])
    parsers = sorted({each.parser for each in _BY_INTERPRETER.values()})
    # The name says whether a shebang counts, and what a comment is.
    name = ascii(path.rpartition("/")[2])
    return "-".join([name, *map(_package_checksum, [__package__, *parsers])])


def revisions_of(path: str, source: bytes) -> list[int]:
    """The revisions that read a file each in its own way, oldest first; none without a parser."""
    found = _by_name(path) or _by_shebang(path, source)
    if found is None or not _is_installed(found.parser):
        return []
    return sorted({*found.revisions, *(each for each in SHARED if each > found.revisions[0])})


def in_force(path: str, source: bytes, revision: int) -> int | None:
    """The revision whose rules for a file still held at `revision`; None if it had no parser."""
    return max((each for each in revisions_of(path, source) if each <= revision), default=None)


def outline(path: str, source: bytes, revision: int = NEWEST) -> Outline | None:
    """The symbols of a file; None unless its name, or else its shebang, is known."""
    found, rules = _by_name(path) or _by_shebang(path, source), in_force(path, source, revision)
    if found is None or rules is None:
        return None
    read = import_module(f"{__package__}.{found.module}").read
    result: Outline = read(source_text(path, source, rules))
    result.revision = rules
    return result


def source_text(path: str, source: bytes, revision: int = NEWEST) -> SourceText:
    """A file's text, with the line ends that its language knows."""
    found = _by_name(path) or _by_shebang(path, source)
    cr_ends_line = found is None or found.family not in _CR_IS_NO_LINE_END
    return SourceText(source, revision, cr_ends_line=cr_ends_line)


def language(path: str, source: bytes = b"") -> str | None:
    """The module in `languages/` for a file, by its name or else its shebang; None if no code."""
    found = _by_name(path) or _by_shebang(path, source)
    package, _, name = (found.module if found else "").partition(".")
    return name if package == "languages" else None


def was_text(path: str, source: bytes) -> bool:
    """Whether the file has a parser now, and had none in the first revision."""
    return revisions_of(path, source)[:1] > [FIRST]


def absent_grammar(path: str, source: bytes) -> str | None:
    """The package that would parse a file, if it is not installed."""
    found = _by_name(path) or _by_shebang(path, source)
    return found.parser.replace("_", "-") if found and not _is_installed(found.parser) else None


@cache
def _is_installed(package: str) -> bool:
    return find_spec(package) is not None


def _by_name(path: str) -> _Format | None:
    name = path.rpartition("/")[2].lower()
    return _BY_NAME.get(name[max(name.rfind("."), 0) :])


def _by_shebang(path: str, source: bytes) -> _Format | None:
    match = None if "." in path.rpartition("/")[2] else re.match(_SHEBANG, source[:200])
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
