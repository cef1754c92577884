"""Which reader a file gets, decided by its name, and the loading of that reader."""

from __future__ import annotations

import os
import re
import zlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.code.revisions import FIRST, NEWEST, SECOND, SHARED
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline

if TYPE_CHECKING:
    from agent_journal.code.languages import Language


class _Format(NamedTuple):
    """What has to be known of a kind of file before its module is loaded."""

    module: str  # in `languages/`, with a `LANGUAGE`; or else with `read(source) -> Outline`
    family: str
    parser: str  # the installed package that parses it
    names: str  # extensions and whole file names, in lower case
    interpreters: str = ""
    revisions: tuple[int, ...] = (FIRST,)  # the one that brought it, and those that changed it
    has_imports: bool = False
    layout_files: str = ""  # a pattern for the paths of the files that its layout reads
    cr_ends_line: bool = True  # whether a lone CR does so in a file whose other lines end in LF


def _language(
    name: str,
    names: str,
    interpreters: str = "",
    *,
    family: str = "",
    grammar: str = "",
    since: int = FIRST,
    has_imports: bool = True,
    layout_files: str = "",
    cr_ends_line: bool = True,
) -> _Format:
    """The row for `languages/NAME.py`. Before the revision `since`, its files were plain text."""
    return _Format(
        f"languages.{name}",
        family or name,
        f"tree_sitter_{grammar or name}",
        names,
        interpreters,
        (since,),
        has_imports,
        layout_files,
        cr_ends_line,
    )


# A tsconfig.json can extend a file of any name. These are the names that such files have in use.
_NPM_FILES = (
    r"(?:^|/)(?:package\.json|pnpm-workspace\.yaml)$"
    r"|^(?=.*\.json$).*(?:config|typescript|(?:^|[/.-])base[./-])"
)
_FORMATS = (
    _language("python", ".py .pyi .pyw", "python pypy"),
    _language("javascript", ".js .jsx .mjs .cjs", "node", layout_files=_NPM_FILES),
    _language("typescript", ".ts .mts .cts", family="javascript"),
    _language("tsx", ".tsx", family="javascript", grammar="typescript"),
    _language("go", ".go", layout_files=r"(?:^|/)go\.(?:mod|work)$", cr_ends_line=False),
    _language("rust", ".rs", layout_files=r"(?:^|/)Cargo\.toml$", cr_ends_line=False),
    _language("java", ".java"),
    _language("c", ".c"),
    # `.h` is always read as C++: guessing from content would let an edit elsewhere flip it.
    _language("cpp", ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp", family="c"),
    _language("csharp", ".cs", grammar="c_sharp", layout_files=r"\.csproj$"),
    _language("ruby", ".rb .rake .gemspec rakefile", "ruby", cr_ends_line=False),
    _language("php", ".php .phtml", "php", layout_files=r"(?:^|/)composer\.json$"),
    _language("kotlin", ".kt .kts"),
    _language("bash", ".sh .bash", "sh bash dash", cr_ends_line=False),
    _language("hcl", ".tf .tfvars .hcl .nomad .tofu", since=SECOND),
    _language("swift", ".swift", since=SECOND),
    _language("scala", ".scala .sbt .sc", since=SECOND),
    _language("dart", ".dart", since=SECOND, layout_files=r"(?:^|/)pubspec\.yaml$"),
    _language("lua", ".lua .rockspec", "lua luajit", since=SECOND),
    _language("elixir", ".ex .exs", "elixir", since=SECOND),
    _language("css", ".css", since=SECOND),
    _language(
        "xml",
        ".xml .pom .csproj .fsproj .vbproj .props .targets .nuspec .resx",
        since=SECOND,
        has_imports=False,
    ),
    _language("component", ".vue .svelte", family="javascript", grammar="typescript", since=SECOND),
    _Format("data.json", "json", "json", ".json .jsonc"),
    _Format("data.yaml", "yaml", "tree_sitter_yaml", ".yaml .yml"),
    _Format("data.toml", "toml", "tree_sitter_toml", ".toml pipfile"),
    _Format("markdown", "markdown", "markdown_it", ".md .markdown"),
)
LAYOUT_FILES = "|".join(each.layout_files for each in _FORMATS if each.layout_files)
_BY_NAME = {name: each for each in _FORMATS for name in each.names.split()}
_BY_INTERPRETER = {name: each for each in _FORMATS for name in each.interpreters.split()}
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
    text, (package, _, name) = source_text(path, source, rules), found.module.partition(".")
    if package != "languages":
        result: Outline = import_module(f"{__package__}.{found.module}").read(text)
    elif rules == FIRST:
        from agent_journal.code import first_revision

        result = first_revision.outline(name, language_named(name), text)
    else:
        result = language_named(name).read_outline(language_named(name).table, text)
    result.revision = rules
    return result


def source_text(path: str, source: bytes, revision: int = NEWEST) -> SourceText:
    """A file's text, with the line ends that its language knows."""
    found = _by_name(path) or _by_shebang(path, source)
    return SourceText(source, revision, cr_ends_line=found is None or found.cr_ends_line)


def language(path: str, source: bytes = b"") -> Language | None:
    """A file's language, by its name or else its shebang; None if it is no code."""
    found = _by_name(path) or _by_shebang(path, source)
    package, _, name = (found.module if found else "").partition(".")
    return language_named(name) if package == "languages" else None


@cache
def language_named(name: str) -> Language:
    """The language in `languages/NAME.py`. Its grammar is not loaded with it."""
    found: Language = import_module(f"{__package__}.languages.{name}").LANGUAGE
    return found


def has_imports(path: str) -> bool:
    """Whether a file's name is that of a language with imports."""
    found = _by_name(path)
    return found is not None and found.has_imports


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
