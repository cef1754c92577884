"""What one file has of the things that a rule looks for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.checks.parsed_files import LfsPointer
from agent_journal.checks.rules.tree import RuleTree
from agent_journal.git.objects import FILE, Node, Unavailable
from agent_journal.model.callbacks import Progress
from agent_journal.model.rules import globs
from agent_journal.model.rules.forms import FileRule


def is_lfs_pointer(content: bytes) -> bool:
    return content.startswith(b"version https://git-lfs.github.com/spec/")


class Hit(NamedTuple):
    line: int
    text: str
    wanted: str  # which of the rule's names or globs it is


class FileResult(NamedTuple):
    hits: list[Hit]
    doubt: str = ""  # why there may be more


class Search(ABC):
    """Looks for the subject of one rule."""

    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        self.rule = rule
        self.tree = tree

    @staticmethod
    @abstractmethod
    def may_apply(path: str) -> bool:
        """Whether a file of this name can be one that the rule looks at."""

    @abstractmethod
    def in_file(self, path: str, node: Node) -> FileResult | None:
        """None if the file turns out not to be one. Raises Unavailable."""

    def run(
        self, files: dict[str, Node], progress: Progress, *, whole_scope: bool
    ) -> dict[str, FileResult]:
        """The result for each of the files that the rule looks at."""
        return dict(self._results(self.applicable(files), progress))

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        return {p: node for p, node in files.items() if node.kind == FILE and self.may_apply(p)}

    def source(self, path: str, node: Node) -> bytes:
        content = self.tree.content(path, node)
        if is_lfs_pointer(content):
            raise LfsPointer("its content lies in Git LFS")
        return content

    def _results(
        self, files: dict[str, Node], progress: Progress
    ) -> Iterator[tuple[str, FileResult]]:
        for done, (path, node) in enumerate(files.items()):
            progress("checking a rule", done, len(files))
            try:
                result = self.in_file(path, node)
            except Unavailable as error:
                result = FileResult([], str(error))
            if result is not None:
                yield path, result


class PathSearch(Search):
    @staticmethod
    def may_apply(path: str) -> bool:
        return True

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        return files

    def in_file(self, path: str, node: Node) -> FileResult:
        # The text is the glob, so that an accepted file stays accepted under a new name.
        matched = [glob for glob in self.rule.wanted if globs.matches(glob, path)]
        shown = matched[:1] if self.rule.quantifier == "no" else matched
        return FileResult([Hit(1, f"matches {glob}", glob) for glob in shown])


class DependencySearch(Search):
    @staticmethod
    def may_apply(path: str) -> bool:
        from agent_journal.code import manifests

        return manifests.is_manifest(path)

    def in_file(self, path: str, node: Node) -> FileResult:
        from agent_journal.code import manifests

        rule, manifest = self.rule, manifests.read(path, self.source(path, node))
        hits = [
            Hit(declared.line, declared.text, name)
            for declared in manifest.dependencies
            if declared.runtime or rule.subject == "dependency"
            # A library that was replaced often stays on as an indirect one.
            if not declared.indirect or rule.quantifier == "no"
            if not any(manifests.matches(path, name, declared.name) for name in rule.allowed)
            for name in rule.wanted
            if manifests.matches(path, name, declared.name)
        ]
        return FileResult(hits, "not all of it can be read" if manifest.unreadable else "")
