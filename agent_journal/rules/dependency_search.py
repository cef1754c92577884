"""The dependencies of a manifest that a rule names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from agent_journal.code import manifests
from agent_journal.code.data import fold
from agent_journal.code.gaps import Gap, first_doubt
from agent_journal.code.manifests import reading
from agent_journal.code.manifests.reading import Dependency, Manifest
from agent_journal.code.source import SourceText
from agent_journal.git.objects import FILE, SYMLINK, Node, Unavailable
from agent_journal.model.globs import Scope
from agent_journal.model.path_kinds import is_test
from agent_journal.model.sentences import FileRule
from agent_journal.rules.searches import FileResult, Hit, RuleTree, Search

# Scripts that may declare packages of their own, as in Python's PEP 723, and how they do.
_SCRIPTS = ("", ".py", ".java", ".cs", ".scala", ".kts", ".groovy", ".exs", ".rb", ".rake")
_INLINE = (
    r"(?m)^(?:# /// script\s(?:\s?#.*\n)*|Mix\.install[^)]*"
    r"|[ \t]*require[ (]+.bundler/inline(?s:.*)"
    r"|(?://DEPS|#:package|//> using \S*dep|@file:DependsOn|@Grab).*)"
)


def _known_manifests(tree: RuleTree) -> dict[str, Manifest]:
    """For `RuleTree.shared`: the searches of all rules fill it as they read."""
    return {}


def declared_packages(tree: RuleTree) -> set[str]:
    """The names of the dependencies in all manifests, but for those that may not be quoted."""
    search = DependencySearch(FileRule("dependency", "some", ("*",), Scope()), tree)
    found = search.run(tree.matching(""), whole_scope=True)
    hits = (hit for path, each in found.items() if not tree.filter_of(path) for hit in each.hits)
    return {hit.text.partition(" ")[0] for hit in hits}


class DependencySearch(Search):
    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        super().__init__(rule, tree)
        self._known = tree.shared(_known_manifests)
        self._own = cache(self._own_hits)
        self._listing = cache(lambda folder: sorted(tree.snapshot.files(folder)))

    @staticmethod
    def may_apply(path: str) -> bool:
        return manifests.lists_packages(path)

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        found = {p: n for p, n in files.items() if n.kind in (FILE, SYMLINK) and self.may_apply(p)}
        if self.rule.quantifier != "every":
            return found
        # Nobody expects tox.ini to repeat what the pyproject.toml beside it declares.
        read = {posixpath.dirname(path) for path in found if manifests.is_manifest(path)}
        return {
            path: node
            for path, node in found.items()
            if manifests.is_manifest(path) or posixpath.dirname(path) not in read
        }

    def run(self, files: dict[str, Node], *, whole_scope: bool) -> dict[str, FileResult]:
        results = super().run(files, whole_scope=whole_scope)
        if all(path in self._known and self._known[path].is_malformed for path in results):
            results = {p: FileResult([], self._known[p].gaps[0].why) for p in results}
        if self.rule.quantifier == "every":
            return results
        unlisted = _libraries(files)
        if (self.rule.quantifier, self.rule.subject) == ("no", "dependency"):
            unlisted |= self._inline_lists(files, whole_scope=whole_scope)
        for path, gaps in unlisted.items():
            if doubt := self._first_doubt(gaps):
                results.setdefault(path, FileResult([], doubt.why))
        return results

    def _inline_lists(self, files: dict[str, Node], *, whole_scope: bool) -> dict[str, list[Gap]]:
        """Where scripts declare packages of their own."""
        scripts = {p: node for p, node in files.items() if posixpath.splitext(p)[1] in _SCRIPTS}
        if whole_scope and scripts:  # A search for text remembers the files that have none.
            from agent_journal.rules.text_search import TextSearch

            marked = FileRule("match", "no", (_INLINE,), self.rule.scope, with_comments=True)
            search = TextSearch(marked, self.tree)
            found = search.run(scripts, whole_scope=True)
            scripts = {path: scripts[path] for path, each in found.items() if any(each)}
        gaps = {}
        for path in scripts:
            text = SourceText(self.tree.read(path) or b"").text.decode()
            lists = re.findall(_INLINE, text)
            gaps[path] = [Gap("it declares packages itself", each) for each in lists]
        return gaps

    def in_file(self, path: str, node: Node) -> FileResult:
        named = self._named(path)
        hits = [
            Hit(declared.line, declared.text, name)
            for declared, name in named
            if not declared.doubt and not self._is_reported_at_origin(declared, name)
        ]
        gaps = [
            gap._replace(text=None) if _may_hide_any_name(path, gap) else gap
            for gap in self._manifest(path).gaps
            if gap.runtime or self.rule.subject == "dependency"
        ]
        gaps += [Gap(each.doubt, None, each.line, path) for each, _ in named if each.doubt]
        # Finding comments may take a parser, so that waits until a name is mentioned at all.
        doubt = self._first_doubt(gaps) and self._first_doubt(map(_uncommented, gaps))
        return FileResult(hits, doubt.placed(path) if doubt else "")

    def _first_doubt(self, gaps: Iterable[Gap]) -> Gap | None:
        for gap in gaps:
            names = self.rule.wanted
            if gap.kind == "archive":
                names = tuple(map(_artifact, names))
            if doubt := first_doubt("", [gap], names):
                return doubt
        return None

    def _named(self, path: str) -> list[tuple[Dependency, str]]:
        rule = self.rule
        return [
            (declared, name)
            for declared in self._manifest(path).dependencies
            if declared.runtime or rule.subject == "dependency"
            # A library that was replaced often stays on as an indirect one.
            if not declared.indirect or rule.quantifier == "no"
            for name in rule.wanted
            if _declares(path, name, declared)
            if not any(_declares(path, allowed, declared) for allowed in rule.allowed)
        ]

    def _is_reported_at_origin(self, declared: Dependency, name: str) -> bool:
        """One line of a parent POM is one violation, however many modules inherit it."""
        if not (declared.inherited and declared.origin and self.rule.quantifier == "no"):
            return False
        path, line = declared.origin
        return self.rule.scope.covers(path) and Hit(line, declared.text, name) in self._own(path)

    def _own_hits(self, path: str) -> set[Hit]:
        named = self._named(path)
        return {
            Hit(each.line, each.text, name)
            for each, name in named
            if not (each.inherited or each.doubt)
        }

    def _manifest(self, path: str) -> Manifest:
        if path not in self._known:
            content = self.read(path)
            if content is None:
                raise Unavailable("it links to no file of this repository")
            self._known[path] = reading.read(path, content, self)
        return self._known[path]

    # What the readers ask for, as `reading.Files`.

    def read(self, path: str) -> bytes | None:
        """Raises Unavailable, so that a second file that cannot be read is not taken for absent."""
        kind, real = self.tree.snapshot.locate(path)
        node = self.tree.snapshot.node(real) if kind == "file" else None
        return self.tree.content(real, node) if node else None

    def paths(self, folder: str) -> list[str]:
        return self._listing(folder)


def _libraries(paths: Iterable[str]) -> dict[str, list[Gap]]:
    """The jars that Ant, sbt, an IDE or a servlet container takes in with no line in a manifest."""
    jars = (path for path in paths if path.endswith((".jar", ".aar")) and not is_test(path))
    return {
        path: [Gap("a build may take it in", posixpath.basename(path), kind="archive")]
        for path in jars
        if re.search(r"(?:^|/)libs?/", path)
    }


def _artifact(name: str) -> str:
    """What a jar's name would show of a rule's. A group, such as `org.slf4j`, may have any jar."""
    return "*" if "." in name and ":" not in name else name.rpartition(":")[2]


def _may_hide_any_name(manifest: str, gap: Gap) -> bool:
    """Whether a gap may stand for more than the names in its text."""
    # What a test's fixture refers to is often absent on purpose, and for good.
    is_fixture = is_test(manifest) and manifest.count("/") > 1
    # What a part of an MSBuild project leaves open is settled where a project imports it.
    is_part = re.search(r"(?i)(?:^|/)(?!directory\.)[^/]*\.(?:props|targets)$", manifest)
    return not is_part and (gap.kind == "computed" or (gap.kind == "missing" and not is_fixture))


def _uncommented(gap: Gap) -> Gap:
    from agent_journal.code.comments import without_comments

    if not gap.text or gap.kind == "archive":
        return gap
    return gap._replace(text=without_comments(gap.path, gap.text.encode()).text)


# How each ecosystem compares names.


def _declares(path: str, pattern: str, dependency: Dependency) -> bool:
    """As `matches`, but a Gradle library also answers to its alias, such as `libs.okhttp`."""
    by_alias = dependency.text.startswith("libs.") and ":" not in pattern
    return matches(path, pattern, dependency.name) or (
        by_alias and matches(path, pattern, dependency.text)
    )


def matches(path: str, pattern: str, name: str) -> bool:
    """Whether a pattern names a dependency of this manifest. `*` stands for any text."""
    match manifests.reader_of(path).split("."):
        case ["python", _] | [_, "read_cargo"]:  # Neither case nor the kind of separator counts.
            return _wildcard(fold(pattern), fold(name))
        case [_, "read_npm"] if pattern.startswith("@"):  # A scope covers its packages.
            return _covers(pattern, name)
        case [_, "read_composer"]:  # So does a vendor.
            return _covers(pattern.lower(), name.lower())
        case [_, "read_go"]:  # A path covers its major versions: `/v2`, or `.v2` at gopkg.in.
            plain = re.sub(r"^(gopkg\.in/.*?)\.v[0-9]+", r"\1", name)
            return _covers(pattern, name) or _covers(pattern, plain)
        case ["dotnet", _]:
            return _wildcard(pattern.lower(), name.lower())
        case ["gradle", "read"] if name.startswith("libs."):
            return _matches_alias(pattern, name)
        case ["maven" | "gradle", _]:
            return _matches_artifact(pattern, name)
    return manifests.is_manifest(path) and _wildcard(pattern, name)


def _matches_artifact(pattern: str, name: str) -> bool:
    """`group:artifact`, or either of the two. A group covers the groups below it."""
    group = name.partition(":")[0]
    # A group may end in the library's name and its major version: com.squareup.okhttp3.
    library = re.findall(r"\.([a-z]{3,})[0-9]+$", group)
    return any(_wildcard(pattern, each) for each in (name, *name.split(":"), *library)) or (
        "." in pattern and ":" not in pattern and _wildcard(f"{pattern}.*", group)
    )


def _matches_alias(pattern: str, name: str) -> bool:
    """Where the catalog behind `libs.okhttp` was not found, the alias has to do."""
    alias = fold(name).removeprefix("libs-")
    group, _, artifact = fold(pattern).rpartition(":")
    if not group:
        return _wildcard(artifact, alias) or _wildcard(pattern, name)
    if artifact and alias.endswith(artifact):
        # `libs.androidx.core.ktx` is androidx.core:core-ktx; `libs.retrofit.gson` is not Gson.
        return set(alias.removesuffix(artifact).split("-")) <= {"", *group.split("-")}
    return _matches_artifact(pattern, name)


def _covers(pattern: str, name: str) -> bool:
    return _wildcard(pattern, name) or _wildcard(f"{pattern.removesuffix('/')}/*", name)


def _wildcard(pattern: str, name: str) -> bool:
    """`*` stands for any text, and no other character is special."""
    return fnmatchcase(name, re.sub(r"[?\[]", r"[\g<0>]", pattern))
