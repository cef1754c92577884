"""The imports of a file that a rule names."""

from __future__ import annotations

from agent_journal import code
from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.code import imports
from agent_journal.code.imports import FileImports
from agent_journal.git.objects import Node, TooLarge
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress
from agent_journal.rules.searches import FileResult, Hit, RuleTree, Search
from agent_journal.store.cache import Cache

# Source files that have imports, though perhaps in a language that no reader here knows.
_OTHER_SOURCES = frozenset(
    [
        *("astro", "clj", "cljs", "cr", "elm", "erl", "fs", "groovy", "hs"),
        *("ipynb", "jl", "m", "ml", "mm", "nim", "pl", "pm", "pyx", "r", "sol"),
        *("vb", "zig"),
    ]
)


class ImportIndex:
    """The imports of each file of a tree, and their resolver. All import rules share it."""

    def __init__(self, tree: RuleTree, cache: Cache) -> None:
        self.resolver = imports.Resolver(tree)
        self.by_path: dict[str, FileImports | None] = {}
        self._tree = tree
        self._cache = cache

    def load_cached(self, files: dict[str, Node]) -> None:
        """One query for all the files is far quicker than one for each."""
        paths: dict[str, list[str]] = {}
        for path, node in files.items():
            if node.oid and path not in self.by_path:
                paths.setdefault(self._key(path, node), []).append(path)
        for key, cached in self._cache.get_many(paths):
            found = FileImports.from_cached(cached) if cached else None
            self.by_path.update(dict.fromkeys(paths[key], found))

    def learn(self, path: str, node: Node, content: bytes) -> None:
        if len(content) > MAX_PARSED and "." in path.rpartition("/")[2]:
            raise TooLarge(f"it has {len(content):,} bytes")
        found = self.by_path[path] = imports.read(path, content)
        self._cache.put(self._key(path, node), found and found.to_cached())

    def _key(self, path: str, node: Node) -> str:
        return f"imports:{code.stamp(path)}:{self._tree.oid(path, node)}"


class ImportSearch(Search):
    def __init__(self, rule: FileRule, tree: RuleTree, index: ImportIndex) -> None:
        super().__init__(rule, tree)
        self._index = index

    @staticmethod
    def may_apply(path: str) -> bool:
        return imports.has_imports(path) or path.rpartition(".")[2].lower() in _OTHER_SOURCES

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        found = super().applicable(files)
        if self.rule.scope.inside:
            return found
        # Nobody asked for a stray script in another language, so it casts no doubt on the rest.
        return {path: node for path, node in found.items() if imports.has_imports(path)}

    def run(
        self, files: dict[str, Node], progress: Progress, *, whole_scope: bool
    ) -> dict[str, FileResult]:
        files = self.applicable(files)
        self._index.load_cached(files)
        return dict(self._results(files, progress))

    def in_file(self, path: str, node: Node) -> FileResult | None:
        if not imports.has_imports(path):
            return FileResult([], "imports are not read in its language")
        if path not in self._index.by_path:
            self._index.learn(path, node, self.source(path, node))
        found = self._index.by_path[path]
        if found is None:
            return None
        covers, rule = self._index.resolver.covers, self.rule
        hits = [
            Hit(each.line, each.text, name)
            for each in found.imports
            for name in rule.wanted
            if covers(name, path, each)
            if not any(covers(allowed, path, each) for allowed in rule.allowed)
        ]
        return FileResult(hits, "a syntax error may hide an import" if found.unreadable else "")
