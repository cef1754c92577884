"""Gradle's build scripts. They are programs, so this reads the usual ways to declare."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.manifests.dependencies import Declarations, Dependency, declare
from agent_journal.code.manifests.gradle_tokens import Token, split, tokens
from agent_journal.code.manifests.variables import expand, is_known
from agent_journal.code.source import SourceText

_RUNTIME = re.compile(r"(?:^|(?<=[a-z0-9]))(?i:api|implementation|compile|runtime(?:Only)?)$")
_NOT_RUNTIME = re.compile(
    r"(?:^|(?=[A-Z]))(?i:test|debug|jmh|benchmark|optional|provided|compileOnly|development"
    r"|annotationProcessor|classpath|kapt|ksp)(?![a-z])"
)
_COORDINATES = re.compile(r"([^\s:/]*+):([^\s:/@]++)(?:[:@].*)?")
# Blocks whose coordinates constrain or replace, and declare nothing.
_CONSTRAINTS = ("constraints", "components", "modules", "dependencyManagement", "versionCatalogs")
_CONTROL = ("if", "else", "for", "while", "when", "switch", "try", "catch", "finally")
_WRAPPERS = ("platform", "enforcedPlatform", "testFixtures", "variantOf", "create")
_NO_PACKAGE = re.compile(r"file(s|Tree)?|gradle(Api|TestKit|KotlinDsl)|localGroovy")
_CATALOG = re.compile(r"(?:rootProject\.|project\.)?((?:libs|\w+Libs)\.[\w.]+?)(?:\.get)?")
_KOTLIN = "org.jetbrains.kotlin"


def read(path: str, source: SourceText) -> Declarations:
    script = tokens(source, is_kotlin=path.lower().endswith(".kts"))
    return _Script(dict(_constants(script))).block(script, listing=False, runtime=True)


class _Script:
    def __init__(self, constants: dict[str, str]) -> None:
        self._constants = constants

    def block(self, block: list[Token], *, listing: bool, runtime: bool) -> Declarations:
        """`listing` is whether the block is in `dependencies { }`, where calls declare."""
        for statement in split(block, ";"):
            head = statement[0].text if statement[0].kind in ("word", "string") else ""
            parent, _, call = head.rpartition(".")
            if call in _CONSTRAINTS or parent.endswith(_CONSTRAINTS):
                continue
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
                yield from self._plugins(token.inner)
            elif token.kind in ("{", "("):
                is_listing = token.kind == "{" and (listing or name == "dependencies")
                yield from self.block(token.inner, listing=is_listing, runtime=runtime)

    def _declaration(self, call: str, rest: list[Token], *, runtime: bool) -> Declarations:
        """What a call such as `api "g:a:1"` or `add("api", "g:a:1")` declares."""
        arguments = rest[0].inner if rest and rest[0].kind == "(" else rest
        arguments = [token for token in arguments if token.kind != "{"]
        if (
            call in _CONTROL
            or not arguments
            or arguments[0].kind not in ("word", "string", "[", "(")
        ):
            return
        if call in ("add", "addProvider"):
            call, arguments = arguments[0].text, arguments[2:]
        if call in ("def", "val", "var", "println", "because", "exclude"):
            return
        is_runtime, is_other = _RUNTIME.search(call), _NOT_RUNTIME.search(call)
        for found in self._notations(arguments):
            # A name that cannot be told matters only if the call is known to declare one.
            if found:
                yield found._replace(runtime=runtime and bool(is_runtime) and not is_other)
            elif is_runtime or is_other:
                yield None

    def _notations(self, arguments: list[Token]) -> Declarations:
        runs = split(arguments, ",")
        named = {run[0].text: run[2:] for run in runs if run[2:] and run[1].kind in ":="}
        if "name" in named:  # group: "g", name: "a"
            group, artifact = (self._string(named.get(key, [])) for key in ("group", "name"))
            yield _artifact(f"{group}:{artifact}", named["name"][0].line)
        elif len(runs) > 1 and re.fullmatch(r"[\w.-]+", self._string(runs[0])):  # ("g", "a", "1")
            yield _artifact(":".join(map(self._string, runs[:2])), runs[1][0].line)
        else:
            for run in runs:
                yield from self._notation(run)

    def _notation(self, run: list[Token]) -> Declarations:
        first, inner = run[0], run[1].inner if run[1:] and run[1].kind == "(" else run[1:]
        function = first.text.rpartition(".")[2] if first.kind == "word" and run[1:] else ""
        strings = [token.text for token in inner if token.kind == "string"] or ["$"]
        if first.kind in ("[", "("):
            yield from self._notations(first.inner)
        elif function in _WRAPPERS:
            yield from self._notations([token for token in inner if token.kind != "{"])
        elif function == "project":
            yield declare(expand(strings[0], self._constants), first.line, runtime=False)
        elif function in ("kotlin", "embeddedKotlin"):
            yield _artifact(f"{_KOTLIN}:kotlin-{strings[0]}", first.line)
        elif function == "npm":
            yield declare(strings[0], first.line, runtime=False)
        elif function in ("findLibrary", "findBundle"):
            yield declare(f"libs.{strings[0]}", first.line, runtime=False)
        elif first.kind == "word" and first.text.startswith("projects."):
            module = re.sub("(?=[A-Z])", "-", first.text.removeprefix("projects")).lower()
            yield declare(module.replace(".", ":"), first.line, runtime=False)
        elif first.kind == "word" and (alias := _CATALOG.fullmatch(first.text)):
            yield declare(alias[1], first.line, runtime=False)
        elif not (_NO_PACKAGE.fullmatch(function) or first.text.startswith("sourceSets")):
            yield _artifact(self._string(run), first.line)

    def _plugins(self, block: list[Token]) -> Declarations:
        for first, *rest in split(block, ";"):
            argument = (rest[0].inner or rest)[0] if rest else first
            if first.text in ("id", "kotlin") and argument.kind == "string":
                prefix = f"{_KOTLIN}." if first.text == "kotlin" else ""
                yield declare(prefix + argument.text, argument.line, runtime=False)

    def _string(self, run: list[Token]) -> str:
        """The text of strings and constants that are joined by `+`. `$` marks what is unknown."""
        terms = (term[0] for term in split(run, "+"))
        spelled = (term.text if term.kind == "string" else f"${{{term.text}}}" for term in terms)
        return expand("".join(spelled), self._constants)


def _artifact(coordinates: str, line: int) -> Dependency | None:
    found = _COORDINATES.fullmatch(coordinates)
    if found is None or not is_known(found[2]):
        return None
    return declare(f"{found[1]}:{found[2]}", line, runtime=False)


def _constants(block: list[Token], prefix: str = "") -> Iterator[tuple[str, str]]:
    """The names that are given a string: `name = "text"`, or `deps = [name: "text"]`."""
    for name, mark, value in zip(block, block[1:], block[2:], strict=False):
        if name.kind in ("word", "string") and mark.kind == (":" if prefix else "="):
            key = prefix + name.text.rpartition("ext.")[2]
            if value.kind == "string":
                yield key, value.text
            elif value.kind == "[":
                yield from _constants(value.inner, f"{key}.")
    for token in block:
        if token.kind == "{":
            yield from _constants(token.inner)
