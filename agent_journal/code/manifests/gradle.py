"""What Gradle's scripts and catalogs declare.

A script is a program, so it is read twice. The usual ways to declare give dependencies that are
certain. Any other library that the script names at all is a dependency in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agent_journal.code.manifests.gradle_build import (
    Build,
    Token,
    assignments,
    catalog_entries,
    flattened,
    is_apply_from,
    split,
    tokens,
    walk,
)
from agent_journal.code.manifests.reading import (
    Declarations,
    Dependency,
    File,
    declare,
    expand,
    is_known,
    join,
)
from agent_journal.model.path_kinds import is_test

_RUNTIME = re.compile(r"(?:^|(?<=[a-z0-9]))(?i:api|implementation|compile|runtime(?:Only)?)$")
_NOT_RUNTIME = re.compile(
    r"(?:^|(?=[A-Z]))(?i:test|debug|jmh|benchmark|optional|provided|compileOnly|development"
    r"|annotationProcessor|classpath|kapt|ksp)(?![a-z])"
)
_COORDINATES = re.compile(r"([^\s:/]*+):([^\s:/@]++)(?:[:@].*)?")
# Blocks whose coordinates constrain or replace, and declare nothing.
_CONSTRAINTS = ("constraints", "components", "modules", "dependencyManagement", "versionCatalogs")
_NOT_DECLARING = frozenset(
    [*_CONSTRAINTS, "exclude", "force", "substitute", "because", "capabilities", "pluginManagement"]
)
_LIBRARY = re.compile(r"([a-z][\w-]*(?:\.[\w.-]+:[\w.-]+|:[\w.-]+(?=:[\d$])))(?::[^\s/]*)?")
_OTHER_PROJECTS = re.compile(r"(?:sub|all)projects|(?:before|after|child)Project|^configure$")
_NO_CONFIGURATION = (
    *("if", "else", "for", "while", "when", "switch", "try", "catch", "finally"),
    *("def", "val", "var", "println", "because", "exclude"),
)
_WRAPPERS = ("platform", "enforcedPlatform", "testFixtures", "variantOf", "create", "listOf")
_GRADLE_ITSELF = ("gradleApi", "gradleTestKit", "gradleKotlinDsl", "localGroovy")
_FILE_CALLS = ("file", "files", "fileTree")
_FILE_OPTIONS = re.compile(r"dir|(?:in|ex)cludes?|to|(?:map|list|array)Of")
_ARCHIVES = (".jar", ".aar")
_ACCESSOR = re.compile(r"(?:rootProject\.|project\.)?((\w+)\.[\w.]+?)(?:\.get|\.asProvider)?")
_PROPERTY = r'val (?:\w+\.)?%s\b[^{}=]*=[\s\w.:()"<>]{0,200}?\.findLibrary\("([\w.-]+)"'
_KOTLIN = "org.jetbrains.kotlin"
# Functions that take a name, and what stands before it in the dependency's.
_NAME_PREFIXES = {
    "project": "",
    "npm": "",
    "kotlin": f"{_KOTLIN}:kotlin-",
    "embeddedKotlin": f"{_KOTLIN}:kotlin-",
    "findLibrary": "libs.",
    "findBundle": "libs.bundles.",
}
_MAX_STEPS = 5  # from a name to its value, which may be another name
# A library that no script is seen to use counts as runtime, unless its name says no.
_FOR_TESTS_OR_THE_BUILD = re.compile(
    r"\b(?:test(?:s|ing|containers|ng)?|junit[45]?|mockito|mockk|mockwebserver3?|assertj|assertk"
    r"|hamcrest|truth|kotest|spock|espresso|robolectric|jmh|gradle|gradleplugin|plugin|lint)\b"
)


class _Named(NamedTuple):
    name: str  # `group:artifact`, a project's path, or an alias in a catalog
    line: int


def read(file: File) -> Declarations:
    build = Build(file)
    found = list(_Script(file, build).declared())
    if file.name.startswith("build.gradle"):
        for outer in (*build.outer_scripts(), *build.settings[:1]):
            declared = _Script(outer, build).for_subproject(file.folder)
            found += outer.follow(declared, 1, "subprojects")
    certain = {each.name for each in found if not each.doubt}
    yield from (each for each in found if not (each.doubt and each.name in certain))


def read_catalog(file: File) -> Declarations:
    entries = catalog_entries(file)
    is_runtime = _uses(file)
    for alias, members in entries.items():
        if not alias.startswith("bundles-"):
            for name, _, line in members:
                guess = ":" in name and not _FOR_TESTS_OR_THE_BUILD.search(
                    f"{alias} {name}".lower()
                )
                yield declare(name, line, runtime=is_runtime.get(name, guess))


def _uses(catalog: File) -> dict[str, bool]:
    """For each library that the build's scripts and plugins use, whether any does at runtime."""
    reading, is_runtime = catalog.reading, dict[str, bool]()
    own_gaps = len(reading.gaps)
    root = re.sub(r"(?:^|/)gradle$", "", catalog.folder)
    for path in reading.paths(root):
        if path.endswith((".gradle", ".gradle.kts")) and (script := reading.open(path)):
            with script.parsing():
                for each in (each for each in read(script) if not each.doubt):
                    is_runtime[each.name] = each.runtime or is_runtime.get(each.name, False)
    del reading.gaps[own_gaps:]  # a script's gaps are reported with that script
    return is_runtime


class _Script:
    """A script, or a source file of one of the build's own plugins."""

    def __init__(self, file: File, build: Build) -> None:
        self._file, self._build = file, build
        self._values: dict[str, list[Token]] = {}  # the last that each variable is given
        self._all_values: dict[str, list[Token]] = {}  # and all of them, in one run
        self._steps = 0

    def declared(
        self, body: list[Token] | None = None, *, listing: bool = False, runtime: bool = True
    ) -> Declarations:
        """What the file, or one body in it, declares."""
        file = self._file
        if not self._values:
            for name, value in assignments(tokens(file)):
                self._values[name] = value
                self._all_values.setdefault(name, []).extend(value)
        if file.path.endswith(".java"):
            file.whole_gap("unknown", "plugins in Java have no reader")
        # What the build's own plugins are compiled against is not shipped.
        builds_plugins = "buildSrc" in file.folder.split("/") or "`kotlin-dsl`" in file.text
        runtime = runtime and not (builds_plugins and "src/main/" not in file.path)
        body = tokens(file) if body is None else body
        yield from self._block(body, listing=listing, runtime=runtime)
        yield from self._mentioned(body, runtime=runtime)

    def _mentioned(self, block: list[Token], *, runtime: bool) -> Declarations:
        """Each library that the code names at all: a program has countless ways to declare one."""
        for statement in split(block, ";"):
            needed = runtime and not _NOT_RUNTIME.search(statement[0].text)
            if re.search(r"(?i:classpath)$|^artifacts\b", statement[0].text):
                self._note_archives(statement, runtime=runtime, may_be_any=False)
            if any(token.kind in ("=", "+=") for token in statement[1:5]):
                continue  # a variable counts where it is used
            is_skipped = False
            for token in statement:
                if token.kind == "word" and not is_skipped:
                    is_skipped = not _NOT_DECLARING.isdisjoint(token.text.split("."))
                if not is_skipped:
                    yield from self._mentioned(token.inner, runtime=needed)
                    for name in self._libraries(token):
                        doubt = f"{self._file.path}:{token.line} names {name}, and may declare it"
                        yield Dependency(name, token.line, name, needed, doubt=doubt)
                is_skipped = is_skipped and not token.inner

    def _libraries(self, token: Token, *, through_variable: bool = True) -> list[str]:
        if token.kind == "string" and (found := _LIBRARY.fullmatch(token.text)):
            return [found[1]]
        if token.kind != "word" or ".plugins." in token.text:
            return []
        if self._is_alias(alias := _accessor(token)) and (entries := self._build.resolve(alias)):
            return [each.name for each in entries]
        name = token.text if token.text in self._all_values else token.text.partition(".")[0]
        value = flattened(self._all_values.get(name, [])) if through_variable else ()
        return [name for each in value for name in self._libraries(each, through_variable=False)]

    def _note_archives(self, call: list[Token], *, runtime: bool, may_be_any: bool = True) -> None:
        """Makes a gap of each jar that a call such as `fileTree("libs")` can take in."""
        inside, reading = list(flattened(call[1:])), self._file.reading
        strings = [each.text for each in inside if each.kind == "string"]
        words = (each.text for each in inside if each.kind == "word")
        is_computed = not all(map(_FILE_OPTIONS.fullmatch, words)) or any(
            re.search(r"\$|\.\.|^/", each) for each in strings
        )
        if is_computed and may_be_any and not _is_build_output(call):
            paths = [path for path in reading.paths("") if not is_test(path)]
        else:
            # A glob only narrows down what lies in the folder before it.
            places = {join(each.partition("*")[0]) for each in strings if each[:1] not in "*$"}
            below = reading.paths(self._build.project) if places else []
            paths = [p for p in below if any(f"/{at}/" in f"/{p}/" or not at for at in places)]
        named = [each for each in strings if may_be_any and "*" not in each]
        for path in dict.fromkeys([*paths, *named]):
            if path.endswith(_ARCHIVES) and not path.endswith("-wrapper.jar"):
                self._file.archive_gap(call[0].line, path, runtime=runtime)

    def for_subproject(self, folder: str) -> Declarations:
        """What this script declares for the project in a folder below it."""
        name = ":" + folder.removeprefix(self._build.root).strip("/").replace("/", ":")
        for statement in split(tokens(self._file), ";"):
            first, *rest = statement
            arguments = [each.text for each in rest[0].inner] if rest else []
            is_named = first.text == "project" and arguments == [name]
            if rest and (is_named or first.text in ("subprojects", "allprojects")):
                yield from self.declared(rest[-1].inner)
            elif applied := self._build.applied(self._file, statement):
                declared = _Script(applied, self._build).for_subproject(folder)
                yield from applied.follow(declared, first.line, "subprojects")
            elif _may_configure(statement, name):
                for each in self.declared(statement):
                    doubt = f"{self._file.path}:{each.line} adds {each.name} to some projects"
                    yield each._replace(doubt=doubt)

    def _block(self, block: list[Token], *, listing: bool, runtime: bool) -> Declarations:
        """`listing` is whether the block is in `dependencies { }`, where calls declare."""
        for statement in split(block, ";"):
            head = statement[0].text if statement[0].kind in ("word", "string") else ""
            parent, _, call = head.rpartition(".")
            if call in _CONSTRAINTS or parent.endswith(_CONSTRAINTS):
                continue
            yield from self._called(statement, runtime=runtime)
            if listing or parent.endswith("dependencies"):
                declared = list(self._declaration(call, statement[1:], runtime=runtime))
                yield from declared
                if declared:
                    continue  # its own block holds exclusions and versions
            yield from self._inner_blocks(statement, listing=listing, runtime=runtime)

    def _inner_blocks(
        self, statement: list[Token], *, listing: bool, runtime: bool
    ) -> Declarations:
        name = ""
        for token in statement:
            # `buildscript { }` and `commonTest { }` say what the dependencies in them are for.
            labels = [token, *token.inner[:1]] if token.kind != "{" and not listing else []
            if any(re.search(r"buildscript|(?:\btest|Test)(?![a-z])", x.text) for x in labels):
                runtime = False
            if token.kind == "word":
                name = token.text.rpartition(".")[2]
            elif token.kind == "{" and name == "plugins":
                yield from self._plugins(token.inner, runtime=runtime)
            elif token.kind in ("{", "("):
                is_listing = token.kind == "{" and (listing or name == "dependencies")
                yield from self._block(token.inner, listing=is_listing, runtime=runtime)

    def _called(self, statement: list[Token], *, runtime: bool) -> Declarations:
        """What a statement declares by applying a script or a plugin, or by calling a function."""
        first, *rest = statement
        function, line = first.text.rpartition(".")[2], first.line
        if other := self._build.applied(self._file, statement):
            script = _Script(other, self._build)
            declared = script.declared(runtime=runtime)
            yield from other.follow(declared, line, f"{runtime}")
            self._values = script._values | self._values
            self._all_values = script._all_values | self._all_values
        elif is_apply_from(statement):
            self._file.gap("missing", line, "the script is not in the repository", runtime=runtime)
        elif function == "apply":
            for token in flattened(rest[:1] if rest and rest[0].kind == "(" else rest):
                aliased = (
                    self._build.resolve(_accessor(token)) if ".plugins." in token.text else None
                )
                yield from self._own_code(
                    aliased[0].name if aliased else token.text, line, runtime=runtime
                )
        elif first.kind == "word" and rest and rest[0].kind in ("(", "{"):
            yield from self._own_code(function, line, runtime=runtime)

    def _own_code(self, name: str, line: int, *, runtime: bool) -> Declarations:
        """What a plugin or a function of the build itself declares."""
        for file, body, lists in self._build.callables.get(name, []):
            declared = _Script(file, self._build).declared(body, listing=lists, runtime=runtime)
            yield from file.follow(declared, line, f"{name} {runtime}")

    def _plugins(self, block: list[Token], *, runtime: bool) -> Declarations:
        for first, *rest in split(block, ";"):
            argument = (rest[0].inner or rest)[0] if rest else first
            plugins: list[Dependency] = []
            if first.text in ("id", "kotlin") and argument.kind == "string":
                prefix = f"{_KOTLIN}." if first.text == "kotlin" else ""
                plugins = [declare(prefix + argument.text, argument.line, runtime=False)]
            elif first.text in ("id", "alias") and argument.kind == "word" and rest:
                aliased = self._aliased(_accessor(argument), argument.line, runtime=False)
                plugins = [each for each in aliased if each.origin]
            yield from plugins
            if "false" not in (token.text for token in flattened(rest)):  # apply false
                for name in [each.name for each in plugins] or [first.text]:
                    yield from self._own_code(name, first.line, runtime=runtime)

    def _declaration(self, call: str, rest: list[Token], *, runtime: bool) -> Declarations:
        """What a call such as `api "g:a:1"` or `add("api", "g:a:1")` declares."""
        arguments = rest[0].inner if rest and rest[0].kind == "(" else rest
        arguments = [token for token in arguments if token.kind != "{"]
        if not arguments or arguments[0].kind not in ("word", "string", "[", "("):
            return
        if call in ("add", "addProvider"):
            call, arguments = arguments[0].text, arguments[2:]
        if not arguments or call in _NO_CONFIGURATION:
            return
        extended = rf"\b(?:api|implementation|runtime\w+)\b.*extendsFrom.*\b{re.escape(call)}\b"
        is_extended = "extendsFrom" in self._file.text and re.search(extended, self._file.text)
        is_runtime, is_other = _RUNTIME.search(call) or is_extended, _NOT_RUNTIME.search(call)
        runtime = runtime and bool(is_runtime) and not is_other
        gap = partial(self._file.gap, runtime=runtime)
        for found in self._notations(arguments, runtime=runtime):
            if found is None:
                # A name that cannot be told matters only if the call is known to declare one.
                if (is_runtime or is_other) and not _is_build_output(rest):
                    gap("computed", arguments[0].line, "a program works out the name")
            elif ":" not in found.name and self._is_alias(found.name):
                yield from self._aliased(found.name, found.line, runtime=runtime)
            else:
                yield declare(found.name, found.line, runtime=runtime)
                if "$" in found.name:
                    gap("missing", found.line, f"{found.name} has a variable that is not defined")

    def _is_alias(self, accessor: str) -> bool:
        """Whether it leads into a catalog, as `libs.okhttp` does."""
        catalog, dot, _ = accessor.partition(".")
        is_usual = re.fullmatch(r"libs|[a-z]\w*Libs", catalog)
        return bool(dot and (is_usual or catalog in self._build.catalogs))

    def _aliased(self, accessor: str, line: int, *, runtime: bool) -> Declarations:
        entries = self._build.resolve(accessor)
        for name, path, defined in entries or ():
            yield Dependency(name, line, accessor, runtime, origin=(path, defined))
        if entries is None:
            self._file.gap("missing", line, f"no catalog defines {accessor}", runtime=runtime)
            yield declare(accessor, line, runtime=runtime)

    def _notations(self, arguments: list[Token], *, runtime: bool) -> Iterator[_Named | None]:
        """What the arguments of a declaration name; None for each that cannot be told."""
        runs = split(arguments, ",")
        named = {run[0].text: run[2:] for run in runs if run[2:] and run[1].kind in ":="}
        if "name" in named:  # group: "g", name: "a"
            group, artifact = (self._string(named.get(key, [])) for key in ("group", "name"))
            yield self._artifact(f"{group}:{artifact}", named["name"][0].line, runtime=runtime)
        elif len(runs) > 1 and re.fullmatch(r"[\w.-]+", self._string(runs[0])):  # ("g", "a", "1")
            coordinates = ":".join(map(self._string, runs[:2]))
            yield self._artifact(coordinates, runs[1][0].line, runtime=runtime)
        else:
            for run in runs:
                yield from self._notation(run, runtime=runtime)

    def _notation(self, run: list[Token], *, runtime: bool) -> Iterator[_Named | None]:
        first, line = run[0], run[0].line
        inner = run[1].inner if run[1:] and run[1].kind == "(" else run[1:]
        function = first.text.rpartition(".")[2] if first.kind == "word" and run[1:] else ""
        if first.kind in ("[", "("):
            yield from self._notations(first.inner, runtime=runtime)
        elif function in _WRAPPERS:
            yield from self._notations([x for x in inner if x.kind != "{"], runtime=runtime)
        elif function in _FILE_CALLS:
            self._note_archives(run, runtime=runtime)
        elif name := self._name_by_call(function, inner) or self._name_by_accessor(first):
            yield _Named(name, line)
        elif first.kind == "word" and not run[1:] and (value := self._value(first.text)):
            self._steps += 1
            is_too_far = self._steps >= _MAX_STEPS
            found = [None] if is_too_far else list(self._notation(value, runtime=runtime))
            self._steps -= 1
            yield from (each and each._replace(line=line) for each in found)
        elif alias := re.search(_PROPERTY % re.escape(first.text), self._file.text):
            yield _Named(f"libs.{alias[1]}", line)
        elif inside := re.fullmatch(r"\$\{(\w+\.[\w.]+)(?:\(\))?\}", first.text):
            yield from self._notation(
                [first._replace(kind="word", text=inside[1])], runtime=runtime
            )
        elif function not in _GRADLE_ITSELF:
            yield self._artifact(self._string(run), line, runtime=runtime)

    def _name_by_call(self, function: str, arguments: list[Token]) -> str:
        """What a call such as `project(":a")` or `findLibrary("a")` names; empty for another."""
        text = next((token.text for token in arguments if token.kind == "string"), "$")
        if function in _NAME_PREFIXES:
            return _NAME_PREFIXES[function] + self._expand(text)
        # Plugins often wrap `findLibrary` in a function of their own.
        is_wrapped = function and len(arguments) == 1 and self._build.resolve(f"libs.{text}")
        return f"libs.{text}" if is_wrapped else ""

    def _name_by_accessor(self, token: Token) -> str:
        """What a word such as `projects.core` or `libs.okhttp` names; empty for another."""
        if token.kind != "word":
            return ""
        if token.text.startswith("projects."):
            module = re.sub("(?=[A-Z])", "-", token.text.removeprefix("projects"))
            return module.lower().replace(".", ":")
        if not self._is_alias(alias := _accessor(token)):
            return ""
        # Before there were catalogs, `libs` was often a map.
        return alias if self._build.resolve(alias) or not self._value(token.text) else ""

    def _artifact(self, coordinates: str, line: int, *, runtime: bool) -> _Named | None:
        found = _COORDINATES.fullmatch(coordinates)
        if found is None or not is_known(found[2]):
            return None
        if not found[1]:  # Without a group, it is a file in a `flatDir`.
            self._file.archive_gap(line, found[2], runtime=runtime)
        return _Named(f"{found[1]}:{found[2]}", line)

    def _string(self, run: list[Token]) -> str:
        """The text of strings and constants that are joined by `+`. `$` marks what is unknown."""
        terms = (term[0] for term in split(run, "+"))
        spelled = (term.text if term.kind == "string" else f"${{{term.text}}}" for term in terms)
        return self._expand("".join(spelled))

    def _expand(self, text: str) -> str:
        """Only the group and the artifact matter, so no other file is read for a version."""
        for _ in range(_MAX_STEPS):
            names = re.findall(r"\$\{([\w.]+)\}|\$(\w+)", ":".join(text.split(":")[:2]))
            values = ((name, self._value(name)) for name in map("".join, names))
            known = {name: run[0].text for name, run in values if run and run[0].kind == "string"}
            text = expand(text, known)
        return text

    def _value(self, name: str) -> list[Token]:
        name = re.sub(r"^(?:(?:rootProject|project|ext)\.)+", "", name)
        return self._values.get(name) or self._build.shared_values.get(name, [])


def _may_configure(statement: list[Token], project: str) -> bool:
    """Whether a statement of an outer script reaches into other projects, perhaps into this one."""
    for first, *rest in walk(statement):
        if any(_OTHER_PROJECTS.search(each.text) for each in (first, *rest) if each.kind == "word"):
            return True
        if first.text == "project" and rest[1:] and rest[-1].kind == "{" and rest[0].inner:
            named = rest[0].inner[0]
            if named.kind != "string" or "$" in named.text or project.endswith(named.text):
                return True
    return False


def _is_build_output(run: list[Token]) -> bool:
    words = (token.text for token in flattened(run) if token.kind == "word")
    return any(re.match(r"sourceSets\b|.*\boutputs?\b", word) for word in words)


def _accessor(token: Token) -> str:
    found = _ACCESSOR.fullmatch(token.text)
    return found[1] if found else token.text
