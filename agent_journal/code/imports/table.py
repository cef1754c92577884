"""Which reader and which layout each language has."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module

from agent_journal.code.formats import language
from agent_journal.code.imports.model import FileImports
from agent_journal.code.source import SourceText

# A language's reader is the module of its own name in `readers/`, unless it is listed here.
_SHARED_READERS = {
    "typescript": "javascript",
    "tsx": "javascript",
    "cpp": "c",
    "kotlin": "java",
}
_WITHOUT_IMPORTS = (None, "xml")

# For each `Import.kind`, the module in `layouts/` and its class.
LAYOUTS = {
    "python": "python.PythonLayout",
    "javascript": "javascript.JavaScriptLayout",
    "go": "go.GoLayout",
    "rust": "rust.RustLayout",
    "java": "namespaces.JavaLayout",
    "csharp": "namespaces.CSharpLayout",
    "php": "namespaces.PhpLayout",
    "include": "paths.IncludeLayout",
    "cpp-module": "paths.CppModuleLayout",
    "ruby": "paths.RubyLayout",
    "script": "paths.ScriptLayout",
    "scala": "namespaces.ScalaLayout",
    "swift": "modules.SwiftLayout",
    "dart": "modules.DartLayout",
    "lua": "modules.LuaLayout",
    "elixir": "modules.ElixirLayout",
    "terraform": "modules.TerraformLayout",
    "css": "modules.StyleSheetLayout",
}

_CONFIGURATION = (
    r"(?:^|/)(?:package\.json|pnpm-workspace\.yaml|go\.mod|go\.work|Cargo\.toml|composer\.json)$"
    r"|\.csproj$|(?:^|/)pubspec\.yaml$"
)
# A tsconfig.json can extend a file of any name. These are the names that such files have in use.
_TYPESCRIPT_CONFIGURATION = r"config|typescript|(?:^|[/.-])base[./-]"


def has_imports(path: str) -> bool:
    """Whether a file of this name may have imports.

    It is true for every name without an extension, since that may be a script. `read` then goes
    by the shebang, and gives None for a file such as LICENSE.
    """
    return language(path) not in _WITHOUT_IMPORTS or "." not in path.rpartition("/")[2]


def read(path: str, content: bytes) -> FileImports | None:
    """The imports of a file, in source order; None if it is in no language that has imports."""
    name = language(path, content)
    if name is None or name in _WITHOUT_IMPORTS:
        return None
    return _reader(name)(SourceText(content).text, name)


def shapes_resolution(path: str) -> bool:
    """Whether editing this file can change what the imports of other files resolve to.

    Whether a NAME covers an import of an unchanged file changes only when such a file changes, or
    when any file is added or deleted, which a rename does too. No other file's content is read,
    with one exception: a tsconfig.json may extend a JSON file that has none of `config`,
    `typescript` and `base` in its path, which cannot be told from that path.
    """
    if path.endswith(".json") and re.search(_TYPESCRIPT_CONFIGURATION, path):
        return True
    return re.search(_CONFIGURATION, path) is not None


@cache
def _reader(name: str) -> Callable[[bytes, str], FileImports]:
    module = import_module(f"{__package__}.readers.{_SHARED_READERS.get(name, name)}")
    reader: Callable[[bytes, str], FileImports] = module.read
    return reader
