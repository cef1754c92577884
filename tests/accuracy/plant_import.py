"""Import rules, and each way to break one. Modules are named without the product's resolver."""

from __future__ import annotations

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from tests.accuracy.planting import Clone, Planting

PAIRS = 4  # of an importing folder and an imported file, in each repository


def _notebook(code: str) -> str:
    return json.dumps({"cells": [{"cell_type": "code", "source": [code]}]}, indent=1)


# By language, a new file's extension and text. MODULE is the whole name, PARENT and LAST its two
# parts, RELATIVE its path from the new file, and TYPE a type in it.
_JVM = [
    *(("java", f"import {each};") for each in ("MODULE.TYPE", "MODULE.*", "static MODULE.TYPE.*")),
    ("java", "class P { MODULE.TYPE field; }"),
    ("java", "@MODULE.TYPE class P {}"),
    ("kt", "import MODULE.TYPE as Other"),
    ("kt", 'val p = "${MODULE.TYPE.name}"'),
    ("scala", "import MODULE.{TYPE => Other}"),
    ("groovy", "import MODULE.TYPE"),
    ("jsp", '<%@ page import="MODULE.TYPE" %>'),
]
SPELLINGS = {
    "py": [
        ("py", "import MODULE as m"),
        ("py", "def f():\n    from PARENT import (x,\n        LAST)"),
        ("py", "if TYPE_CHECKING: from MODULE import *"),
        ("py", "lazy import MODULE"),
        ("py", "import PARENT\nMODULE.f()"),
        ("py", "import importlib\nimportlib.import_module('MODULE')"),
        ("py", "name = 'MODULE'\n__import__(name)"),
        ("pyi", "from MODULE import x"),
        ("pyx", "cimport MODULE"),
        ("ipynb", _notebook("import MODULE")),
    ],
    "js": [
        ("ts", "import type { X } from 'RELATIVE'"),
        ("mjs", "export * from 'RELATIVE.js'"),
        ("cjs", "const m = require('RELATIVE')"),
        ("tsx", "const m = <a>{import('RELATIVE')}</a>"),
        ("js", "const name = 'RELATIVE'\nrequire(name)"),
        ("js", "import.meta.glob('RELATIVE*')"),
        ("js", "import '@/MODULE'"),
        ("vue", "<script setup>\nimport m from 'RELATIVE'\n</script>"),
        ("astro", "---\nimport m from 'RELATIVE'\n---"),
        ("mdx", "import m from 'RELATIVE'"),
        ("html", "<script type=\"module\">import 'RELATIVE'</script>"),
    ],
    "go": [
        ("go", 'package p\nimport "MODULE"'),
        ("go", 'package p\nimport (\n\t"fmt"\n\t_ "MODULE"\n)'),
        ("go", "//go:build other\n\npackage p\nimport . `MODULE`"),
        ("templ", 'package p\nimport "MODULE"'),
    ],
    "rs": [
        ("rs", "use MODULE::X as Y;"),
        ("rs", "pub use PARENT::{LAST::*, other};"),
        ("rs", "fn f() { MODULE::g(); }"),
        ("rs", "use PARENT as p;\nfn f() { p::LAST::g(); }"),
        ("rs", "use PARENT::*;\nfn f() { LAST::g(); }"),
        ("rs", 'fn f() { println!("{}", ::MODULE::X); }'),
    ],
    "java": _JVM,
    "cs": [
        ("cs", "global using MODULE;"),
        ("cs", "using static MODULE.TYPE;"),
        ("cs", "using Other = MODULE.TYPE;"),
        ("cs", "class P { global::MODULE.TYPE field; }"),
        ("cs", "namespace MODULE.Inner;\nclass P { TYPE field; }"),
        ("razor", "@using MODULE"),
        ("fs", "open MODULE"),
    ],
    "rb": [
        ("rb", "require 'MODULE'"),
        ("rb", "require_relative 'RELATIVE'"),
        ("rb", "autoload :X, 'MODULE'"),
        ("rb", "%w[a].each { |_| name = 'MODULE'; require name }"),
        ("ru", "require 'MODULE'"),
    ],
}
_LANGUAGES = {"ts": "js", "kt": "java"}
_SEPARATORS = {"js": "/", "go": "/", "rb": "/", "rs": "::"}
_FOREIGN = "redis lodash sqlalchemy requests moment log4j Newtonsoft.Json tokio java.sql os.environ"


def _language(path: str) -> str:
    extension = path.rpartition(".")[2]
    return _LANGUAGES.get(extension, extension)


def _above(clone: Clone, path: str, name: str) -> str | None:
    while path:
        path = posixpath.dirname(path)
        if posixpath.join(path, name) in clone.paths:
            return path
    return None


def _module(clone: Clone, path: str) -> str:
    """What another folder imports a file by; empty if that is not plain to see."""
    language, stem = _language(path), path.rpartition(".")[0]
    if language in ("java", "cs"):
        found = re.search(r"(?m)^(?:package|namespace) ([\w.]+)", clone.read(path))
        return found[1] if found and "." in found[1] and "." not in posixpath.basename(stem) else ""
    if language == "go":
        root = _above(clone, path, "go.mod") or ""
        name = re.findall(r"(?m)^module (\S+)", clone.read(posixpath.join(root, "go.mod")))[0]
        return posixpath.normpath(
            f"{name}/{posixpath.relpath(posixpath.dirname(path), root or '.')}"
        )
    if language == "rs":
        root = _above(clone, path, "Cargo.toml") or ""
        name = re.search(r'(?m)^name = "(.*)"', clone.read(posixpath.join(root, "Cargo.toml")))
        is_library = f"{root}/src/lib.rs" in clone.paths and stem.startswith(f"{root}/src/")
        parts = stem.removeprefix(f"{root}/src/").removesuffix("/mod").split("/")
        is_module = name and is_library and parts[0] not in ("lib", "main", "bin")
        return "::".join([name[1].replace("-", "_"), *parts]) if is_module else ""
    inner = re.sub(r"^(?:.*?/)??(?:src|lib)/", "", stem)
    if language == "py":
        is_package = inner != stem or f"{stem.partition('/')[0]}/__init__.py" in clone.paths
        return inner.replace("/", ".") * (is_package and "/" in inner and "__" not in inner)
    return inner * (inner != stem and "." not in inner)


def _pairs(clone: Clone, most: int) -> Iterator[tuple[str, str, str]]:
    """A folder of the repository's main language, a file elsewhere, and that file's module."""
    counts = Counter(map(_language, clone.paths))
    language = max(SPELLINGS, key=counts.__getitem__)
    files = [path for path in clone.paths if _language(path) == language and "/" in path]
    files = [path for path in files if re.fullmatch(r"[\w./-]+", path)]
    folders = clone.sample(sorted({posixpath.dirname(path) for path in files}), 40)
    named = [(path, name) for path in clone.sample(files, 200) if (name := _module(clone, path))]
    for number, (target, module) in enumerate(clone.sample(named, most)):
        place = posixpath.dirname(target)
        apart = [f for f in folders if posixpath.commonpath([f, place]) not in (f, place)]
        if apart:
            yield apart[number * 7 % len(apart)], target, module


def rules(clone: Clone) -> Iterator[str]:
    yield from (f"no import {name}" for name in _FOREIGN.split())
    for folder, target, module in _pairs(clone, 15):
        yield f"no import {module} in {folder}"
        yield f"no import {posixpath.dirname(target)} in {folder}"


def plantings(clone: Clone) -> Iterator[Planting]:
    for folder, target, module in _pairs(clone, PAIRS):
        language, stem = _language(target), target.rpartition(".")[0]
        parent, _, last = module.rpartition(_SEPARATORS.get(language, "."))
        words = {"MODULE": module, "PARENT": parent, "LAST": last, "TYPE": posixpath.basename(stem)}
        words["RELATIVE"] = f"./{posixpath.relpath(stem, folder)}"
        names = [posixpath.dirname(target), *[module] * (language != "js")]
        for extension, spelling in SPELLINGS[language]:
            text = spelling + "\n"
            for word, value in words.items():
                text = re.sub(rf"\b{word}\b", value, text)
            # A file that lies in a namespace does not import it, though it uses another folder.
            for name in names[:1] if spelling.startswith("namespace") else names:
                edits = {f"{folder}/planted.{extension}": text}
                yield Planting(f"{extension}: {text!r}", f"no import {name} in {folder}", edits)
