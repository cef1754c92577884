"""`import`: which of a file's imports a rule's NAME covers, and what may hide more of them."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from agent_journal import code, workers
from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.code import imports, references
from agent_journal.code.gaps import first_doubt
from agent_journal.code.imports import FileImports, Import
from agent_journal.code.layouts import ALIAS_STARTS, Layout, below, parent
from agent_journal.code.references import QUALIFYING, References
from agent_journal.code.source import SourceText
from agent_journal.git.objects import FILE, SYMLINK, Node, TooLarge, Unavailable
from agent_journal.model import refs
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import FileRule
from agent_journal.rules.searches import (
    FileResult,
    Hit,
    LastRun,
    Nodes,
    RuleTree,
    Search,
    cache_key,
)

FOLDER_FILES = ("__init__", "index", "init", "mod")  # imported by the name of their folder
_NO_IMPORTS = FileImports([], False)
_Homes = dict[str, list[str]]  # by each name, the files that declare it


def module_parts(path: str) -> list[str]:
    """The parts by which a file is imported: `a/b.py` and `a/b/index.ts` both have `a` and `b`."""
    parts = posixpath.splitext(path)[0].split("/")
    return parts[:-1] if parts[-1] in FOLDER_FILES and len(parts) > 1 else parts


def may_be_code(path: str, node: Node) -> bool:
    """A file of an unknown kind may break a ban, but nobody expects an import in every one."""
    return node.kind == FILE and (imports.has_imports(path) or imports.may_import(path))


class Supplied(NamedTuple):
    """A name that a file uses, and that another file supplies to it without an import."""

    line: int
    name: str
    homes: list[str]  # the files that declare it


class ImportIndex:
    """What each file of a tree imports and refers to, and the resolver. All rules share it."""

    def __init__(self, tree: RuleTree) -> None:
        self.tree = tree
        self.resolver = imports.Resolver(tree, tree.real_path)
        self.place = cache(lambda name: Place(name, tree))
        self.declarations = cache(self._find_declarations)
        self._namespaces = cache(self._find_namespaces)
        self._in_sight = cache(_in_sight)
        self._imports: dict[str, FileImports | None] = {}
        self._references: dict[str, References] = {}
        self._links: dict[str, list[object]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return ImportIndex, (self.tree,)

    # What one file says. All of it is cached by the file's content.

    def read(self, files: Nodes) -> None:
        """Reads the imports of many files at once, which is far quicker than one by one."""
        tree = self.tree
        tree.expect(files)
        new = self._load(
            {p: node for p, node in files.items() if node.oid and not tree.filter_of(p)}
        )
        if new:
            # The first file loads pygit2 and a language, which is no reason to start workers.
            first, *others = new.items()
            self._try(first)
            for done, _ in enumerate(workers.each(self._try, others, tree.cache)):
                tree.progress("reading imports", done, len(others))
            self._load(new)

    def _load(self, files: Nodes) -> Nodes:
        """Takes what the cache has, and gives the other files."""
        paths: dict[str, list[str]] = {}
        for path, node in files.items():
            if path not in self._imports:
                paths.setdefault(self.tree.key_of("imports", path, node), []).append(path)
        for key, cached in self.tree.cache.get_many(paths):
            found = FileImports.from_cached(cached) if cached else None
            self._imports.update(dict.fromkeys(paths[key], found))
        return {path: node for path, node in files.items() if path not in self._imports}

    def _try(self, file: tuple[str, Node]) -> None:
        with contextlib.suppress(Unavailable):  # It is raised again for whoever asks.
            self.imports(*file)

    def source(self, path: str, node: Node) -> bytes | None:
        """None for data: what has no name of code, and is huge or in LFS. Raises Unavailable."""
        try:
            return self.tree.content(path, node)
        except Unavailable:
            if imports.has_imports(path) or self.tree.filter_of(path):
                raise
            return None

    def imports(self, path: str, node: Node) -> FileImports | None:
        """None for a file that is no code. Raises Unavailable."""
        if path not in self._imports:
            if (content := self.source(path, node)) is None:
                return None
            if len(content) > MAX_PARSED and code.family(path):
                raise TooLarge(f"it has {len(content):,} bytes")
            found = imports.read(path, content)
            self._imports[path] = self.tree.remember(
                "imports", path, node, found and _masked(found)
            )
        return self._imports[path]

    def references(self, path: str, node: Node) -> References:
        """Raises Unavailable."""
        if path not in self._references:
            found = self.tree.cache.get(self.tree.key_of("references", path, node))
            if not found:
                found = references.read(path, self.tree.content(path, node))
                self.tree.remember("references", path, node, found)
            self._references[path] = References(*found)
        return self._references[path]

    def links(self, paths: Collection[str]) -> list[object]:
        """All in some files that says what they import, but for its lines. Raises Unavailable."""
        new = self.tree.among(Scope(), (path for path in paths if path not in self._links))
        new = {path: node for path, node in new.items() if may_be_code(path, node)}
        self.read(new)
        for path, node in new.items():
            imported, _, gaps = self.imports(path, node) or _NO_IMPORTS
            self._links[path] = [*(i._replace(line=0) for i in imported), *(g.text for g in gaps)]
            if code.family(path) in QUALIFYING or self.in_sight(path):
                used = self.references(path, node)
                self._links[path] += used.namespace, used.lines.keys(), used.declared
        return [self._links.get(path) for path in paths]

    # What other files supply to it.

    def supplied(self, path: str, node: Node, more: Iterable[str] = ()) -> Iterator[Supplied]:
        """A file's names that need no import, or are declared in the files of `more` globs."""
        if not (globs := (*self.in_sight(path), *more)):
            return
        own, homes = self.references(path, node), self.declarations(globs, code.family(path))
        template = self.tree.content(path, node) if path.endswith(".vue") else b""
        tags = re.findall(r"<(\w+)", template.decode("latin-1").replace("-", "").lower())
        for name, lines in ({tag: [1] for tag in tags} | own.lines).items():
            for each in sorted({name.split(".")[0], name.rpartition(".")[0], name}):
                if each in homes and each not in own.declared:
                    yield Supplied(lines[0], each, homes[each])

    def is_stray(self, path: str, imp: Import) -> bool:
        """Whether it names a namespace akin to its file's own, for which no folder stands."""
        if not (imp.scope and (kind := QUALIFYING.get(code.family(path) or ""))):
            return False
        own, named = _name_parts(imp.scope), _name_parts(imp.module)
        # `org.acme.shop` is not akin to all of `org`.
        shared = 2 if kind == "java" and len(own) > 2 else 1
        return own[:shared] == named[:shared] and not self.resolver.resolve(path, imp)

    def in_namespace(self, path: str, node: Node, imp: Import, place: Place) -> list[str]:
        """For a stray import, the files of a place that declare what it brings in. All are read."""
        if not (place.files and self.is_stray(path, imp)):
            return []
        parts, found = _name_parts(imp.module.removesuffix(".*")), list[str]()
        homes = self._namespaces(place, QUALIFYING[code.family(path) or ""])
        used = {word for name in self.references(path, node).lines for word in name.split(".")}
        # It names something in a namespace, or a namespace of which the file uses some names.
        for at, names in enumerate([*({part} for part in parts[1:]), used], 1):
            files = homes.get(".".join(parts[:at]), {})
            found += (each for each in files if each != path and names & files[each])
        return found

    def _find_namespaces(self, place: Place, kind: str) -> dict[str, dict[str, set[str]]]:
        """By each namespace, its files with the names that they declare."""
        found: dict[str, dict[str, set[str]]] = {}
        for path, node in place.files.items():
            if QUALIFYING.get(code.family(path) or "") == kind:
                self.tree.consulted.add(path)
                own = self.references(path, node)
                names = {name.rpartition(".")[2] for name in own.declared}
                found.setdefault(own.namespace, {})[path] = names
        return found

    def declaring(self, imp: Import, place: Place, homes: _Homes) -> Iterator[str]:
        """The files of a place that declare a type, whatever folder its namespace would suggest.

        They are those that are named after it, and its `homes`.
        """
        parts = _name_parts(imp.module) if imp.kind in QUALIFYING else []
        for at, part in enumerate(parts):
            named = (f for f in place.by_stem.get(part.lower(), ()) if f"/{part}." in f"/{f}")
            for file in (*named, *homes.get(part, ())):
                if file in place.files and QUALIFYING.get(code.family(file) or "") == imp.kind:
                    self.tree.consulted.add(file)
                    if self.references(file, place.files[file]).namespace == ".".join(parts[:at]):
                        yield file

    def in_sight(self, path: str) -> tuple[str, ...]:
        return self._in_sight(self.resolver.layout_of(path), parent(path))

    def global_imports(self, path: str) -> Sequence[Import]:
        return self.resolver.layout_of(path).global_imports(parent(path))

    def _find_declarations(self, globs: tuple[str, ...], family: str | None) -> _Homes:
        homes: _Homes = {}
        for path, node in self.tree.in_scope(Scope(globs, ignoring=("tests",))).items():
            if node.kind != FILE or code.family(path) != family:
                continue
            if path.endswith(".vue"):  # `cart/Box.vue` is the tag `<box>` or `<cart-box>`.
                *_, folder, stem = "", *module_parts(path.replace("-", "").lower())
                names = {stem, folder + stem}
            else:
                self.tree.consulted.add(path)
                names = set(self.references(path, node).declared)
            for name in names:
                homes.setdefault(name, []).append(path)
        return homes

    @cached_property
    def packages(self) -> set[str]:
        """All dependencies, in lower case and with `.` for `-` and `_`."""
        from agent_journal.rules.dependency_search import declared_packages

        self.tree.consulted.update(self.tree.paths())  # A manifest may include any file.
        return {re.sub("[-_]", ".", name).lower() for name in self.tree.shared(declared_packages)}

    def is_from_outside(self, imp: Import) -> bool:
        """Whether a manifest declares what it imports, in a language whose layout does not look."""
        top = re.split(r"[./]", imp.module)[0] if imp.kind in ("python", "ruby") else ""
        return bool(top) and re.sub("[-_]", ".", top).lower() in self.packages


def _in_sight(layout: Layout, folder: str) -> tuple[str, ...]:
    return layout.in_sight(folder)


def _name_parts(qualified: str) -> list[str]:
    return qualified.replace("\\", ".").split(".")


def _masked(found: FileImports) -> FileImports:
    """Before it is cached. The URL of a module may hold a token."""
    if not found.gaps and not any("://" in each.module for each in found.imports):
        return found
    from agent_journal.masking import source

    gaps = [gap._replace(text=gap.text and source(gap.text)) for gap in found.gaps]
    named = [
        imp._replace(text=source(imp.text), module=source(imp.module))
        if "://" in imp.module
        else imp
        for imp in found.imports
    ]
    return FileImports(named, found.unreadable, gaps)


class Place:
    """A NAME read as a path: its files, and the words by which code may name them."""

    def __init__(self, name: str, tree: RuleTree) -> None:
        self._name, self._tree = name.removeprefix("./").strip("/"), tree
        self.endings = cache(self._find_endings)

    @cached_property
    def files(self) -> Nodes:
        name, tree = self._name, self._tree
        top = name.partition("/")[0]
        may_be_path = "/" in name if "*" in top else tree.is_folder(top) or tree.is_file(top)
        if not name or refs.leaves(name) or not may_be_path:
            return {}
        globs = (name, f"{name}/**", f"{name}.*") if "/" in name else (name,)
        found = (each for glob in globs for each in tree.matching(glob).items())
        return {path: node for path, node in found if node.kind == FILE}

    @cached_property
    def last_word(self) -> str:
        """What a relative import of it has to mention."""
        parts = [part for part in self._name.split("/") if part.strip("*")] or ["*"]
        return module_parts("/".join(parts))[-1] if self._name in self.files else parts[-1]

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        """Its source files, by the last part of their modules' names, in lower case."""
        found: dict[str, list[str]] = {}
        for path in filter(code.family, self.files):
            found.setdefault(module_parts(path)[-1].lower(), []).append(path)
        return found

    def mentioned_in(self, text: str) -> Iterator[str]:
        """Its modules that a text names with their folders, or at the top of a source folder."""
        for before, word in pairwise(["", *re.findall(r"[\w-]+", text.lower())]):
            for path in self.by_stem.get(word, ()):
                folder = ["", *module_parts(path)][-2].lower()
                if folder == before or (
                    path.endswith("/__init__.py") and folder in ("src", self._name)
                ):
                    yield word

    def _find_endings(self, family: str | None) -> dict[str, list[str]]:
        """For each end of a module's path, the folders that would have to be on a search path."""
        found: dict[str, list[str]] = {}
        for path in (path for path in self.files if code.family(path) == family):
            parts = path.split("/")[:-1] if family == "go" else module_parts(path)
            for at in range(len(parts)):
                found.setdefault("/".join(parts[at:]), []).append("/".join(parts[:at]))
        return found


class CodeSearch(Search):
    """The base of the searches that read source code: for imports, and for uses and calls."""

    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        super().__init__(rule, tree)
        self._index = tree.shared(ImportIndex)
        self._resolver = self._index.resolver

    @staticmethod
    def may_apply(path: str) -> bool:
        return imports.has_imports(path)

    def applicable(self, files: Nodes) -> Nodes:
        if self.rule.quantifier != "no":
            return super().applicable(files)
        return {path: node for path, node in files.items() if may_be_code(path, node)}

    def _behind_links(self, files: Nodes) -> Iterator[tuple[str, FileResult]]:
        """A doubt for each link to code that lies out of scope, and may break a ban."""
        for path in (path for path, node in files.items() if node.kind == SYMLINK):
            kind, real = self.tree.snapshot.locate(path)
            if kind in ("file", "folder") and self.rule.quantifier == "no":
                behind = self.tree.matching(real).items()
                outside = {p: node for p, node in behind if not self.rule.scope.covers(p)}
                for target, result in self._results(self.applicable(outside)):
                    if any(result):
                        yield path, FileResult([], f"it links to {target}, which may break it")


class ImportSearch(CodeSearch):
    def run(self, files: Nodes, *, whole_scope: bool) -> dict[str, FileResult]:
        # With all files listed, no symlink need be looked for, and the last run can be used.
        self.tree.list_if_worthwhile(len(files))
        linked, files = dict(self._behind_links(files)), self.applicable(files)
        if not (whole_scope and self.tree.is_listed):
            return dict(self._results(files)) | linked
        key = cache_key("importers", self.rule)
        return self._results_since(LastRun(self.tree, key, files, sees_others=True), files) | linked

    def _results(self, files: Nodes) -> Iterator[tuple[str, FileResult]]:
        self._index.read(files)
        return super()._results(files)

    def in_file(self, path: str, node: Node) -> FileResult | None:
        found = self._index.imports(path, node)
        if found is None:
            return None
        if ignoring := self.rule.scope.ignoring:
            found = found._replace(imports=[i for i in found.imports if not i.is_ignored(ignoring)])
        hits, doubt, covers = list[Hit](), "", self._resolver.covers
        for name in self.rule.wanted:
            place = self._index.place(name)
            covered = (
                imp
                for imp in found.imports
                if covers(name, path, imp)
                or (imp.scope and self._index.in_namespace(path, node, imp, place))
            )
            named = [imp for imp in covered if not self._is_allowed(path, imp)]
            reached, guess = self._reached(name, path, node, found, named)
            hits += (Hit(imp.line, imp.text, name) for imp in (*named, *reached))
            doubt = doubt or guess or self._not_understood(name, path, found)
            if not (doubt or hits):
                doubt = next(self._unimported(name, path, node, found), "")
        return FileResult(sorted(hits, key=lambda hit: hit.line), doubt)

    def _is_allowed(self, path: str, imp: Import) -> bool:
        return any(self._resolver.covers(allowed, path, imp) for allowed in self.rule.allowed)

    # Names that code reaches through another import, or spells out: `os.environ`, `java.sql.Date`.

    def _reached(
        self, name: str, path: str, node: Node, found: FileImports, named: list[Import]
    ) -> tuple[list[Import], str]:
        """What the code reaches beyond the imports that are `named`, and a doubt about more."""
        kind = references.kind_for(path, found.imports, name)
        if kind is None:
            return [], ""
        index, last = self._index, re.split(r"[/.:\\]", name.strip("/\\").lower())[-1]
        place = index.place(name)
        # With a class map, a PHP file may have any name.
        homes = index.declarations((name,), kind) if kind == "php" and place.files else {}
        words = {last, place.last_word.lower(), *place.by_stem, *map(str.lower, homes)}
        # Reading a file's references takes far longer than seeing that none can matter.
        if "*" not in last and kind not in QUALIFYING:
            text = SourceText(self.tree.content(path, node)).text.decode().lower()
            if not any(
                word in text and re.search(rf"\b{re.escape(word)}\b", text) for word in words
            ):
                return [], ""
        known = tuple(each.module.removesuffix("*") for each in named)
        reached, doubt, used = {}, "", index.references(path, node)
        for imp, namespace in used.expanded(kind, found.imports, None if "*" in last else words):
            if imp.module.startswith(known) or self._is_allowed(path, imp):
                continue
            # In Scala, a name may also start from one of the file's own packages.
            own_kind = imp._replace(kind="scala") if code.family(path) == "scala" else imp
            is_meant = self._is_meant(name, path, own_kind, namespace)
            if is_meant and namespace and kind == "csharp":
                # `Data.Length` may be an inherited property as well as a name in `System.Data`.
                doubt = doubt or f"{path}:{imp.line}: {imp.text} may mean {name}"
            elif is_meant or (path not in place.files and any(index.declaring(imp, place, homes))):
                reached[imp.line, imp.text] = imp
        return list(reached.values()), doubt

    def _is_meant(self, name: str, path: str, imp: Import, namespace: str) -> bool:
        """Whether a NAME covers a reference, which may be taken to lie in a `namespace`."""
        covers = self._resolver.covers
        if namespace:
            is_relative = "\\" in imp.text or "::" in imp.text
            is_inside = covers(name, path, imp._replace(module=namespace), as_path=False)
            is_exact = not (is_inside or name.endswith("*"))
            return (is_exact or is_relative) and covers(name, path, imp, as_path=is_relative)
        if name == "*":  # Only what cannot be a variable with its members counts as a module.
            outer = imp.module.lower().split(".")[:-1] if imp.kind == "csharp" else []
            packages = (p in self._index.packages for p in accumulate(outer, "{}.{}".format))
            return references.is_surely_module(imp) or any(packages)
        return covers(name, path, imp, as_path=imp.kind != "csharp")

    # What keeps a rule from holding, though nothing was found.

    def _not_understood(self, name: str, path: str, found: FileImports) -> str:
        """The backstop: a doubt about the first thing that was not understood, and may be NAME."""
        place, resolver = self._index.place(name), self._resolver
        gaps = [*found.gaps]
        for gap, imp in resolver.gaps(path, found.imports):
            if not (imp and self._is_allowed(path, imp)):
                gaps.append(gap)
        if place.files:
            for imp in found.imports:
                if self._may_lead_into(place, path, imp) and not self._is_allowed(path, imp):
                    return f"{path}:{imp.line}: {imp.text} is unresolved, and may lead to {name}"
            mentioned = (word for gap in gaps for word in place.mentioned_in(gap.text or ""))
            names = [place.last_word, *dict.fromkeys(mentioned)]
        else:
            # A path is compared with what lies behind a symlink, but a module's name cannot be.
            for imp in found.imports if self.tree.may_have_links else ():
                if (linked := resolver.behind_link(path, imp)) and not self._is_allowed(path, imp):
                    gaps.append(linked)
            names = [name]
        doubt = first_doubt(path, gaps, names)
        return doubt.placed(path) if doubt else ""

    def _may_lead_into(self, place: Place, path: str, imp: Import) -> bool:
        """Whether an alias or a search path that is not known could take an import there."""
        layout = self._resolver.layout(imp.kind)
        endings = place.endings(code.family(path) or imp.kind)
        fits = any(
            layout.may_be_searched(folder, ending)
            for ending in layout.endings(path, imp)
            for folder in endings.get(ending, ())
        )
        # An alias may also lead to what is generated, or is no code.
        is_alias = imp.module.startswith(ALIAS_STARTS)
        if not (fits or (is_alias and place.last_word in re.findall(r"[\w.-]+", imp.module))):
            return False
        return not self._resolver.resolve(path, imp) and not self._index.is_from_outside(imp)

    def _unimported(self, name: str, path: str, node: Node, found: FileImports) -> Iterator[str]:
        """Doubts about what may reach a file though none of its imports leads there."""
        index, place = self._index, self._index.place(name)
        if (files := place.files) and path not in files:
            for line, word, homes in index.supplied(path, node, self._handed_on(name, path, found)):
                if all(each in files for each in homes):
                    yield f"{path}:{line}: {word} may be the one in {homes[0]}"
        for imp in index.global_imports(path):
            if self._resolver.covers(name, path, imp) and not self._is_allowed(path, imp):
                used = index.references(path, node).lines if files else ()
                if not files or any(word.lower() in place.by_stem for word in used):
                    yield f"{path}:1: its project has {imp.text}"
        if not files and (constant := self._resolver.layout_of(path).autoloaded(name)):
            for word, lines in index.references(path, node).lines.items():
                if word.split(".")[0] == constant:
                    yield f"{path}:{lines[0]}: a framework supplies {word} with no import"

    def _handed_on(self, name: str, path: str, found: FileImports) -> Iterator[str]:
        """Globs for what a package around a file may re-export to it. Any other is a facade."""
        tops = {"", "index", *path.split("/")}
        own = found.imports if self._resolver.layout_of(path).has_reexports else []
        own = [imp for imp in own if not tops.isdisjoint(re.split("[./@~]", imp.module)[-2:])]
        reached = {each for imp in own for each in self._resolver.resolve(path, imp)}
        around = (each for each in reached if below(path, "/".join(module_parts(each))))
        for top, node in self.tree.among(Scope(), around).items():
            self.tree.consulted.add(top)
            for imp in (self._index.imports(top, node) or _NO_IMPORTS).imports:
                for each in self._resolver.resolve(top, imp):
                    stem = "/".join(module_parts(each))
                    if (each.startswith(name) or name.startswith(stem)) and not below(path, stem):
                        yield from (each, stem)
