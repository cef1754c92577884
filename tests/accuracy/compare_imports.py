"""Compare imports with a language's own tools, on a folder of real code. See docs/figures.md.

    compare_imports.py ast FOLDER
    compare_imports.py grimp FOLDER PACKAGE_FOLDER
    compare_imports.py rules FOLDER SOURCE_ROOT…
    compare_imports.py typescript FOLDER PATH/TO/node_modules/typescript
    compare_imports.py go FOLDER

Nothing is fetched, and the folder is never written to. Exit status 1 means that they differ.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from agent_journal import Journal
from agent_journal.code.imports import Import, Resolver, read

MAX_SHOWN = 15
CALLS = ("import_module(", "__import__(")


class Folder:
    """A folder on disk as a `Tree`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.unreadable: list[str] = []

    def is_file(self, path: str) -> bool:
        return (self.root / path).is_file()

    def is_folder(self, path: str) -> bool:
        return (self.root / path).is_dir()

    def read(self, path: str) -> bytes:
        return (self.root / path).read_bytes()

    def paths(self) -> list[str]:
        return self._paths

    @cached_property
    def _paths(self) -> list[str]:
        found = []
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if name not in (".git", "node_modules")]
            found += (Path(folder, name).relative_to(self.root).as_posix() for name in files)
        return sorted(filter(self.is_file, found))

    def imports(self, paths: list[str]) -> Iterator[tuple[str, Import]]:
        for path in paths:
            found = read(path, self.read(path))
            self.unreadable += [path] if found.unreadable else []
            yield from ((path, each) for each in found.imports)


def compare(title: str, ours: set[tuple], theirs: set[tuple]) -> bool:
    print(f"{title}: {len(ours & theirs):,} of {len(theirs):,} found, {len(ours - theirs):,} more")
    for label, rows in (("missing", theirs - ours), ("more", ours - theirs)):
        for row in sorted(rows)[:MAX_SHOWN]:
            print(f"  {label}:", *row)
    return bool(theirs) and ours == theirs


def with_ast(folder: Folder) -> bool:
    """Each name in each import statement, in every file that this Python can parse."""
    warnings.simplefilter("ignore")
    paths, theirs = [], set()
    for path in (path for path in folder.paths() if path.endswith(".py")):
        try:
            tree = ast.parse(folder.read(path))
        except (SyntaxError, ValueError):
            continue
        paths.append(path)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                is_from = isinstance(node, ast.ImportFrom)
                origin = f"from {'.' * node.level}{node.module or ''} " if is_from else ""
                theirs |= {(path, node.lineno, f"{origin}import {n.name}") for n in node.names}
    ours = {(p, i.line, i.text) for p, i in folder.imports(paths) if not i.text.startswith(CALLS)}
    return compare(f"{len(paths):,} files", ours, theirs)


def with_grimp(folder: Folder, package: str) -> bool:
    """For a rule on each module of a package, by name and by path: the files and lines."""
    import grimp

    root, _, top = package.rpartition("/")
    sys.path.insert(0, str(folder.root / root))
    graph = grimp.build_graph(top, include_external_packages=True, cache_dir=None)
    files = {}
    for module in graph.modules:
        stem = Path(root, *module.split(".")).as_posix()
        for path in filter(folder.is_file, (f"{stem}.py", f"{stem}/__init__.py")):
            files[module] = path
    files = {module: path for module, path in files.items() if module.split(".")[0] == top}
    theirs = {
        (".".join(imported.split(".")[:length]), path, detail["line_number"])
        for module, path in files.items()
        for imported in graph.find_modules_directly_imported_by(module)
        for detail in graph.get_import_details(importer=module, imported=imported)
        for length in range(1, imported.count(".") + 2)
    }
    found = [*folder.imports(sorted(files.values()))]
    statements = [(path, each) for path, each in found if not each.text.startswith(CALLS)]
    print(f"{len(files):,} files; {len(found) - len(statements)} calls, which grimp does not read")
    resolver = Resolver(folder)

    def violations(names: dict[str, str]) -> set[tuple]:
        return {
            (module, path, each.line)
            for module, name in names.items()
            for path, each in statements
            if resolver.covers(name, path, each)
        }

    by_name = violations({module: module for module in graph.modules})
    by_path = violations({m: f"./{p.removesuffix('/__init__.py')}" for m, p in files.items()})
    inner = {row for row in theirs if row[0] in files}
    return compare(f"{len(graph.modules):,} names", by_name, theirs) & compare(
        f"{len(files):,} paths", by_path, inner
    )


def with_rules(folder: Folder, *roots: str) -> bool:
    """A rule for each pair of modules below some source roots, against grimp's graph of them."""
    import grimp

    files = {}
    for root in reversed(roots):  # As on `sys.path`, the first root that has a module wins.
        sys.path.insert(0, str(folder.root / root))
        for file in sorted((folder.root / root).rglob("*.py")):
            parts = file.relative_to(folder.root / root).with_suffix("").parts
            if len(parts) > 1 and all(map(str.isidentifier, parts)):
                module = ".".join(parts).removesuffix(".__init__")
                files[module] = file.relative_to(folder.root).as_posix()
    graph = grimp.build_graph(*sorted({name.partition(".")[0] for name in files}), cache_dir=None)
    files = {module: path for module, path in files.items() if module in graph.modules}
    theirs = {
        (importer, module)
        for importer in files
        for imported in graph.find_modules_directly_imported_by(importer)
        for module in files
        if f"{imported}.".startswith(f"{module}.")
    }
    pairs, same = [(importer, module) for importer in files for module in files], True
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder.root, copy, dirs_exist_ok=True)
        subprocess.run(["git", "init", "-q", copy], check=True)
        paths = {m: f"./{path.removesuffix('/__init__.py')}" for m, path in files.items()}
        for title, names in (("by name", {module: module for module in files}), ("by path", paths)):
            sentences = (f"no import {names[module]} in {files[one]}" for one, module in pairs)
            statuses = [each["status"] for each in Journal(copy).rule(*sentences)["findings"]]
            ours = {
                pair for pair, status in zip(pairs, statuses, strict=True) if status == "failing"
            }
            doubts = statuses.count("not-checkable")
            same &= compare(f"{len(pairs):,} rules {title}, {doubts} not-checkable", ours, theirs)
    return same


def with_typescript(folder: Folder, compiler: str) -> bool:
    """Each specifier with its line, and the file for each that the compiler resolves."""
    paths = [path for path in folder.paths() if re.search(r"\.[cm]?[jt]sx?$", path)]
    script = Path(__file__).with_name("typescript_imports.cjs")
    command = ["node", script, Path(compiler).resolve(), folder.root]
    output = subprocess.check_output(command, input=json.dumps(paths), text=True)
    rows = json.loads(output)
    found = [*folder.imports(paths)]
    same = compare(
        f"{len(paths):,} files",
        {(path, each.line, each.module) for path, each in found},
        {(path, line, module) for path, line, module, _ in rows},
    )
    resolver = Resolver(folder)
    ours = {(p, i.module, target) for p, i in found for target in resolver.resolve(p, i)[:1]}
    theirs = {(path, module, target) for path, _, module, target in rows if target}
    known = {row[:2] for row in theirs}
    beyond = {row for row in ours if row[:2] not in known}
    kinds = sorted({Path(t).suffix if folder.is_file(t) else "missing" for _, _, t in beyond})
    print(f"{len(beyond):,} resolve here and not in the compiler:", *kinds)
    return same & compare("resolved", ours - beyond, theirs)


def with_go(folder: Folder) -> bool:
    """The imports of each package, and the folder of each that is in the repository."""
    packages = []
    offline = {**os.environ, "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    for module in (Path(path).parent for path in folder.paths() if Path(path).name == "go.mod"):
        command = ["go", "list", "-e", "-mod=readonly", "-pgo=off", "-json", "./..."]
        output = subprocess.run(
            command, cwd=folder.root / module, env=offline, capture_output=True, check=True
        ).stdout.decode()
        packages += json.loads("[" + output.replace("}\n{", "},{") + "]")
    # Without a module's dependencies, `go list` may not get as far as its packages' files.
    print(f"{sum('Dir' not in package for package in packages)} packages could not be listed")
    packages = [package for package in packages if "Dir" in package]
    places = {p["ImportPath"]: Path(p["Dir"]).relative_to(folder.root) for p in packages}
    ours, theirs, resolved, resolver, count = set(), set(), set(), Resolver(folder), 0
    for package in packages:
        name = package["ImportPath"]
        for kind in ("", "Test", "XTest"):
            theirs |= {(name, kind, each) for each in package.get(f"{kind}Imports", ())}
            files = package.get(f"{kind}GoFiles", []) + (
                [] if kind else package.get("CgoFiles", [])
            )
            count += len(files)
            for path, each in folder.imports([(places[name] / f).as_posix() for f in files]):
                ours.add((name, kind, each.module))
                resolved |= {(name, each.module, Path(t)) for t in resolver.resolve(path, each)}
    expected = {(name, module, places[module]) for name, _, module in theirs if module in places}
    return compare(f"{len(packages):,} packages, {count:,} files", ours, theirs) & compare(
        "resolved", resolved, expected
    )


def main() -> int:
    tools = {"ast": with_ast, "grimp": with_grimp, "typescript": with_typescript, "go": with_go}
    tools["rules"] = with_rules
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tool", choices=tools)
    parser.add_argument("folder", type=Path)
    parser.add_argument("more", nargs="*")
    arguments = parser.parse_args()
    folder = Folder(arguments.folder)
    same = tools[arguments.tool](folder, *arguments.more)
    print(f"{len(folder.unreadable)} unreadable", *folder.unreadable[:MAX_SHOWN])
    return 0 if same and not folder.unreadable else 1


if __name__ == "__main__":
    sys.exit(main())
