"""What Gradle's scripts and catalogs declare.

A script is a program, so it is read twice. The usual ways to declare give dependencies that are
certain. Any other library that the script names at all is a dependency in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.code.manifests.gradle_build import (
    Build,
    Token,
    accessor,
    arguments_of,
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
    Reading,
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
_ARCHIVE = re.compile(r"(?<!-wrapper)\.[ja]ar$")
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
    name: str  # `group:artifact`, a project's path, or an alias; empty if it cannot be told
    line: int
    is_archive: bool = False  # then the name is that of a file


def read(file: File) -> Declarations:
    build = Build(file)
    found = list(_Script(file, build, {}).declared())
    if file.name.startswith("build.gradle"):
        for outer in (*build.outer_scripts(), *build.settings[:1]):
            declared = _Script(outer, build, {}).for_subproject(file.folder)
            found += outer.follow(declared, 1, "subprojects")
    certain = {each.name for each in found if not each.doubt}
    yield from (each for each in found if not (each.doubt and each.name in certain))


def read_catalog(file: File) -> Declarations:
    entries, is_runtime = catalog_entries(file), _uses(file)
    for alias, members in entries.items():
        for name, _, line in () if alias.startswith("bundles-") else members:
            guess = ":" in name and not _FOR_TESTS_OR_THE_BUILD.search(f"{alias} {name}".lower())
            yield declare(name, line, runtime=is_runtime.get(name, guess))


def _uses(catalog: File) -> dict[str, bool]:
    """For each library that the build's scripts and plugins use, whether any does at runtime."""
    reading = Reading(catalog.reading.files)  # A script's gaps are reported with that script.
    is_runtime: dict[str, bool] = {}
    for path in reading.paths(re.sub(r"(?:^|/)gradle$", "", catalog.folder)):
        if path.endswith((".gradle", ".gradle.kts")) and (script := reading.open(path)):
            with script.parsing():
                for each in (each for each in read(script) if not each.doubt):
                    is_runtime[each.name] = each.runtime or is_runtime.get(each.name, False)
    return is_runtime


class _Script(NamedTuple):
    """A place in a script, or in a source file of one of the build's own plugins."""

    file: File
    build: Build
    variables: dict[str, list[list[Token]]]  # each value that each is given, once `declared` runs
    runtime: bool = True  # whether what is declared here can be for runtime
    listing: bool = False  # whether it is in `dependencies { }`, where calls declare

    def for_runtime_if(self, condition: object) -> _Script:
        return self._replace(runtime=self.runtime and bool(condition))

    def declared(self, body: list[Token] | None = None) -> Declarations:
        """What the file, or one body in it, declares."""
        file = self.file
        for name, value in () if self.variables else assignments(tokens(file)):
            self.variables.setdefault(name, []).append(value)
        if file.path.endswith(".java"):
            file.whole_gap("unknown", "plugins in Java have no reader")
        # What the build's own plugins are compiled against is not shipped.
        builds_plugins = "buildSrc" in file.folder.split("/") or "`kotlin-dsl`" in file.text
        script = self.for_runtime_if(not builds_plugins or "src/main/" in file.path)
        body = tokens(file) if body is None else body
        yield from script.in_block(body)
        yield from script.mentioned(body)

    def for_subproject(self, folder: str) -> Declarations:
        """What this script declares for the project in a folder below it."""
        name = ":" + folder.removeprefix(self.build.root).strip("/").replace("/", ":")
        for statement in split(tokens(self.file), ";"):
            first, *rest = statement
            arguments = [each.text for each in arguments_of(statement)]
            is_named = first.text == "project" and arguments == [name]
            if rest and (is_named or first.text in ("subprojects", "allprojects")):
                yield from self.declared(rest[-1].inner)
            elif applied := self.build.applied(self.file, statement):
                declared = _Script(applied, self.build, {}).for_subproject(folder)
                yield from applied.follow(declared, first.line, "subprojects")
            elif _may_configure(statement, name):
                for each in self.declared(statement):
                    doubt = f"{self.file.path}:{each.line} adds {each.name} to some projects"
                    yield each._replace(doubt=doubt)

    # What is in doubt.

    def mentioned(self, block: list[Token]) -> Declarations:
        """Each library that the code names at all: a program has countless ways to declare one."""
        for statement in split(block, ";"):
            first = statement[0]
            inner = self.for_runtime_if(not _NOT_RUNTIME.search(first.text))
            if re.search(r"(?i:classpath)$|^artifacts\b", first.text):
                for path in self._archives(statement, may_be_any=False):
                    self.file.archive_gap(first.line, path, runtime=self.runtime)
            if any(token.kind in ("=", "+=") for token in statement[1:5]):
                continue  # a variable counts where it is used
            is_skipped = False
            for token in statement:
                if token.kind == "word" and not is_skipped:
                    is_skipped = not _NOT_DECLARING.isdisjoint(token.text.split("."))
                if not is_skipped:
                    yield from inner.mentioned(token.inner)
                    for name in self._libraries(token):
                        doubt = f"{self.file.path}:{token.line} names {name}, and may declare it"
                        yield Dependency(name, token.line, name, inner.runtime, doubt=doubt)
                is_skipped = is_skipped and not token.inner

    def _libraries(self, token: Token, *, through_variable: bool = True) -> list[str]:
        if token.kind == "string" and (found := _LIBRARY.fullmatch(token.text)):
            return [found[1]]
        if token.kind != "word" or ".plugins." in token.text:
            return []
        if self._is_alias(alias := accessor(token)) and (entries := self.build.resolve(alias)):
            return [each.name for each in entries]
        name = token.text if token.text in self.variables else token.text.partition(".")[0]
        values = self.variables.get(name, []) if through_variable else []
        inside = (each for value in values for each in flattened(value))
        return [name for each in inside for name in self._libraries(each, through_variable=False)]

    def _archives(self, call: list[Token], *, may_be_any: bool = True) -> list[str]:
        """The jars that a call such as `fileTree("libs")` can take in."""
        inside, reading = list(flattened(call[1:])), self.file.reading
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
            below = reading.paths(self.build.project) if places else []
            paths = [p for p in below if any(f"/{at}/" in f"/{p}/" or not at for at in places)]
        paths += (each for each in strings if may_be_any and "*" not in each)
        return [path for path in paths if _ARCHIVE.search(path)]

    # What is certain.

    def in_block(self, block: list[Token]) -> Declarations:
        for statement in split(block, ";"):
            head = statement[0].text if statement[0].kind in ("word", "string") else ""
            parent, _, call = head.rpartition(".")
            if call in _CONSTRAINTS or parent.endswith(_CONSTRAINTS):
                continue
            yield from self._called(statement)
            may_declare = self.listing or parent.endswith("dependencies")
            declared = list(self._declaration(call, statement)) if may_declare else []
            # The block of a declaration holds exclusions and versions.
            yield from declared or self._inner_blocks(statement)

    def _inner_blocks(self, statement: list[Token]) -> Declarations:
        name, inner = "", self
        for token in statement:
            # `buildscript { }` and `commonTest { }` say what the dependencies in them are for.
            labels = [token, *token.inner[:1]] if token.kind != "{" and not self.listing else []
            if any(re.search(r"buildscript|(?:\btest|Test)(?![a-z])", x.text) for x in labels):
                inner = self._replace(runtime=False)
            if token.kind == "word":
                name = token.text.rpartition(".")[2]
            elif token.kind == "{" and name == "plugins":
                yield from inner.plugins(token.inner)
            elif token.kind in ("{", "("):
                listing = token.kind == "{" and (self.listing or name == "dependencies")
                yield from inner._replace(listing=listing).in_block(token.inner)

    def _called(self, statement: list[Token]) -> Declarations:
        """What a statement declares by applying a script or a plugin, or by calling a function."""
        first, *rest = statement
        function, line, runtime = first.text.rpartition(".")[2], first.line, self.runtime
        if other := self.build.applied(self.file, statement):
            script = _Script(other, self.build, {}, runtime)
            yield from other.follow(script.declared(), line, f"{runtime}")
            self.variables.update(script.variables | self.variables)
        elif is_apply_from(statement):
            self.file.gap("missing", line, "the script is not in the repository", runtime=runtime)
        elif function == "apply":
            for token in flattened(rest[:1] if rest and rest[0].kind == "(" else rest):
                yield from self._own_code(self.build.plugin_id(token), line)
        elif first.kind == "word" and rest and rest[0].kind in ("(", "{"):
            yield from self._own_code(function, line)

    def _own_code(self, name: str, line: int) -> Declarations:
        """What a plugin or a function of the build itself declares."""
        for file, body, lists in self.build.callables.get(name, []):
            script = _Script(file, self.build, {}, self.runtime, lists)
            yield from file.follow(script.declared(body), line, f"{name} {self.runtime}")

    def plugins(self, block: list[Token]) -> Declarations:
        for first, *rest in split(block, ";"):
            argument = (rest[0].inner or rest)[0] if rest else first
            plugins: list[Dependency] = []
            if first.text in ("id", "kotlin") and argument.kind == "string":
                prefix = f"{_KOTLIN}." if first.text == "kotlin" else ""
                plugins = [declare(prefix + argument.text, argument.line, runtime=False)]
            elif first.text in ("id", "alias") and argument.kind == "word" and rest:
                aliased = self._aliased(accessor(argument), argument.line, runtime=False)
                plugins = [each for each in aliased if each.origin]
            yield from plugins
            if "false" not in (token.text for token in flattened(rest)):  # apply false
                for name in [each.name for each in plugins] or [first.text]:
                    yield from self._own_code(name, first.line)

    def _declaration(self, call: str, statement: list[Token]) -> Declarations:
        """What a call such as `api "g:a:1"` or `add("api", "g:a:1")` declares."""
        file, arguments = self.file, arguments_of(statement)
        if not arguments or arguments[0].kind not in ("word", "string", "[", "("):
            return
        if call in ("add", "addProvider"):
            call, arguments = arguments[0].text, arguments[2:]
        extended = rf"\b(?:api|implementation|runtime\w+)\b.*extendsFrom.*\b{re.escape(call)}\b"
        is_extended = "extendsFrom" in file.text and re.search(extended, file.text)
        is_runtime, is_other = _RUNTIME.search(call) or is_extended, _NOT_RUNTIME.search(call)
        runtime = self.runtime and bool(is_runtime) and not is_other
        for name, line, is_archive in () if call in _NO_CONFIGURATION else self._named(arguments):
            if is_archive:
                file.archive_gap(line, name, runtime=runtime)
            elif ":" not in name and self._is_alias(name):
                yield from self._aliased(name, line, runtime=runtime)
            elif name:
                yield declare(name, line, runtime=runtime)
                if "$" in name:
                    reason = f"{name} has a variable that is not defined"
                    file.gap("missing", line, reason, runtime=runtime)
            # A name that cannot be told matters only if the call is known to declare one.
            elif (is_runtime or is_other) and not _is_build_output(statement[1:]):
                reason = "a program works out the name"
                file.gap("computed", arguments[0].line, reason, runtime=runtime)

    def _is_alias(self, name: str) -> bool:
        """Whether it leads into a catalog, as `libs.okhttp` does."""
        catalog, dot, _ = name.partition(".")
        is_usual = re.fullmatch(r"libs|[a-z]\w*Libs", catalog)
        return bool(dot and (is_usual or catalog in self.build.catalogs))

    def _aliased(self, alias: str, line: int, *, runtime: bool) -> Declarations:
        entries = self.build.resolve(alias)
        for name, path, defined in entries or ():
            yield Dependency(name, line, alias, runtime, origin=(path, defined))
        if entries is None:
            self.file.gap("missing", line, f"no catalog defines {alias}", runtime=runtime)
            yield declare(alias, line, runtime=runtime)

    # What the arguments of a declaration name.

    def _named(self, arguments: list[Token], steps: int = 0) -> Iterator[_Named]:
        runs = split(arguments, ",")
        named = {run[0].text: run[2:] for run in runs if run[2:] and run[1].kind in ":="}
        if "name" in named:  # group: "g", name: "a"
            group, artifact = (self._string(named.get(key, [])) for key in ("group", "name"))
            yield from _artifact(f"{group}:{artifact}", named["name"][0].line)
        elif len(runs) > 1 and re.fullmatch(r"[\w.-]+", self._string(runs[0])):  # ("g", "a", "1")
            yield from _artifact(":".join(map(self._string, runs[:2])), runs[1][0].line)
        else:
            for run in runs:
                yield from self._named_by_one(run, steps)

    def _named_by_one(self, run: list[Token], steps: int) -> Iterator[_Named]:
        first, line = run[0], run[0].line
        function = first.text.rpartition(".")[2] if first.kind == "word" and run[1:] else ""
        if steps >= _MAX_STEPS:
            yield _Named("", line)
        elif first.kind in ("[", "(") or function in _WRAPPERS:
            yield from self._named(arguments_of(run) if function else first.inner, steps)
        elif function in _FILE_CALLS:
            yield from (_Named(path, line, is_archive=True) for path in self._archives(run))
        elif name := self._by_call(function, arguments_of(run)) or self._by_accessor(first):
            yield _Named(name, line)
        elif first.kind == "word" and not run[1:] and (value := self._value(first.text)):
            yield from (each._replace(line=line) for each in self._named_by_one(value, steps + 1))
        elif alias := re.search(_PROPERTY % re.escape(first.text), self.file.text):
            yield _Named(f"libs.{alias[1]}", line)
        elif inside := re.fullmatch(r"\$\{(\w+\.[\w.]+)(?:\(\))?\}", first.text):
            yield from self._named_by_one([first._replace(kind="word", text=inside[1])], steps)
        elif function not in _GRADLE_ITSELF:
            yield from _artifact(self._string(run), line)

    def _by_call(self, function: str, arguments: list[Token]) -> str:
        """What a call such as `project(":a")` or `findLibrary("a")` names; empty for another."""
        text = next((token.text for token in arguments if token.kind == "string"), "$")
        if function in _NAME_PREFIXES:
            return _NAME_PREFIXES[function] + self._expand(text)
        # Plugins often wrap `findLibrary` in a function of their own.
        is_wrapped = function and len(arguments) == 1 and self.build.resolve(f"libs.{text}")
        return f"libs.{text}" if is_wrapped else ""

    def _by_accessor(self, token: Token) -> str:
        """What a word such as `projects.core` or `libs.okhttp` names; empty for another."""
        if token.kind == "word" and token.text.startswith("projects."):
            module = re.sub("(?=[A-Z])", "-", token.text.removeprefix("projects"))
            return module.lower().replace(".", ":")
        if token.kind != "word" or not self._is_alias(alias := accessor(token)):
            return ""
        # Before there were catalogs, `libs` was often a map.
        return alias if self.build.resolve(alias) or not self._value(token.text) else ""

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
        """The last that a variable is given."""
        name = re.sub(r"^(?:(?:rootProject|project|ext)\.)+", "", name)
        own = self.variables.get(name)
        return own[-1] if own else self.build.shared_values.get(name, [])


def _artifact(coordinates: str, line: int) -> Iterator[_Named]:
    found = _COORDINATES.fullmatch(coordinates)
    group, artifact = found.groups() if found and is_known(found[2]) else ("", "")
    if artifact and not group:  # It is a file in a `flatDir`.
        yield _Named(artifact, line, is_archive=True)
    yield _Named(artifact and f"{group}:{artifact}", line)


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
