"""The parts of a Gradle build: scripts as tokens, version catalogs and the build's own plugins."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from agent_journal.code.data import ParseError, fold, parse_ini
from agent_journal.code.manifests.reading import File, join
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, SLASH_COMMENTS

SCRIPTS = ("build.gradle.kts", "build.gradle")
_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_CATALOG_FILE = re.compile(r"""(\w++)["')\s]*+\{\s*+from[\s(]*+files\(["']([^"']++)""")
_INCLUDED_BUILD = re.compile(r"""includeBuild[\s(]*+["']([^"']++)""")
_FROM_FOLDER = re.compile(r"^\$\{?[\w.]*(?:Dir|Project)\}?/|^/")  # as `$rootDir/` is
_ACCESSOR = re.compile(r"(?:rootProject\.|project\.)?((\w+)\.[\w.]+?)(?:\.get|\.asProvider)*")
_PLUGIN_PROJECT = re.compile(rb"kotlin-dsl|-gradle-plugin|gradlePlugin\s*\{")

_MAX_DEPTH = 100
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_INTERPOLATION = rb'\$\{(?:[^{}"\n]|"[^"\n]*+"|\{[^{}\n]*+\})*+\}'
_STRING = (
    rb'"""(?s:.*?)"{3,}'
    rb"|'''(?s:.*?)'''"
    rb'|"(?!"")(?:%b|[^"\\\n]|\\(?s:.))*+"' % _INTERPOLATION
) + rb"|'(?!'')(?:[^'\\\n]|\\(?s:.))*+'|`[^`\n]*+`"
# Groovy's /text/ is told from a division by what stands before it.
_SLASHY = rb"(?:(?<=[~(,=:\[])|(?<=[~(,=:\[] ))/(?:[^/\\\n]|\\.)++/|\$/(?s:.*?)(?:/\$|\Z)"


class Token(NamedTuple):
    kind: str  # "word", "string", an opening bracket, or the mark itself; ";" ends a statement
    text: str
    line: int
    inner: list[Token]


def tokens(file: File) -> list[Token]:
    return _tokens(file.text, is_kotlin=file.path.lower().endswith((".kts", ".kt")))


@lru_cache(maxsize=64)  # many modules apply the same plugins
def _tokens(script: str, *, is_kotlin: bool) -> list[Token]:
    source = SourceText(script.encode())
    pattern = re.compile(
        rb"(?P<comment>\A#![^\n]*|\\\n|%b)|(?P<string>%b)|(?P<word>[\w$\x80-\xff]++(?:\.\w++)*+)"
        rb"|\+=|\S|\n"
        % ((NESTING_COMMENTS, _STRING) if is_kotlin else (SLASH_COMMENTS, _STRING + b"|" + _SLASHY))
    )
    open_brackets = [Token("{", "", 0, [])]
    for match in pattern.finditer(source.text):
        text, parent = match[0].decode(), open_brackets[-1]
        kind = match.lastgroup or text.replace("\n", ";")
        is_unclosed = text.startswith("/*") and not text.endswith("*/")
        if is_unclosed or kind in ('"', "'") or len(open_brackets) > _MAX_DEPTH:
            raise ParseError(f"what opens on line {source.line(match.start())} is not closed")
        if kind in _CLOSERS.values():
            if kind != _CLOSERS[open_brackets.pop().kind] or not open_brackets:
                raise ParseError(f"the bracket on line {source.line(match.start())} closes nothing")
        elif kind != "comment" and (text != "\n" or _ends_statement(parent)):
            text = text.strip("\"'`") if kind == "string" else text
            parent.inner.append(Token(kind, text, source.line(match.start()), []))
            if kind in _CLOSERS:
                open_brackets.append(parent.inner[-1])
    if len(open_brackets) > 1:
        raise ParseError(f"the bracket on line {open_brackets[-1].line} is not closed")
    return open_brackets[0].inner


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """The runs of tokens between separators."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == separator:
            runs.append([])
        else:
            runs[-1].append(token)
    return list(filter(None, runs))


def arguments_of(call: list[Token]) -> list[Token]:
    """What follows a function's name, in brackets or not, without the block that it is given."""
    arguments = call[1].inner if call[1:] and call[1].kind == "(" else call[1:]
    return [token for token in arguments if token.kind != "{"]


def accessor(token: Token) -> str:
    """`libs.okhttp` for `project.libs.okhttp.get`."""
    found = _ACCESSOR.fullmatch(token.text)
    return found[1] if found else token.text


def _ends_statement(bracket: Token) -> bool:
    """Whether a line break at this place in a bracket does."""
    return bracket.kind == "{" and bool(bracket.inner) and bracket.inner[-1].kind not in ",:+=."


def walk(block: list[Token]) -> Iterator[list[Token]]:
    """The statements of a block, and those in its brackets at any depth."""
    yield from split(block, ";")
    for token in block:
        if token.inner:
            yield from walk(token.inner)


def flattened(block: list[Token]) -> Iterator[Token]:
    """The tokens of a block, and those in its brackets at any depth."""
    for token in block:
        yield token
        yield from flattened(token.inner)


def assignments(block: list[Token], prefix: str = "") -> Iterator[tuple[str, list[Token]]]:
    """What names are given: `name = …`, `deps = [name: …]` or `object Deps { val name = … }`."""
    for statement in split(block, ";"):
        for at, (name, mark) in enumerate(pairwise(statement[:-1])):
            if name.kind == "word" and mark.kind in ("=", "+="):
                yield from _assigned(prefix + name.text.rpartition("ext.")[2], statement[at + 2 :])
                break
        is_object = statement[0].text in ("object", "class") and len(statement) > 2
        for token in statement:
            if token.kind == "{":
                inner = f"{prefix}{statement[1].text}." if is_object else prefix
                yield from assignments(token.inner, inner)


def _assigned(name: str, value: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    yield name, value
    for entry in split(value[0].inner, ",") if value[0].kind == "[" else ():
        if entry[2:] and entry[1].kind == ":":
            yield from _assigned(f"{name}.{entry[0].text}", entry[2:])


class CatalogEntry(NamedTuple):
    name: str
    path: str
    line: int


def catalog_entries(file: File) -> dict[str, list[CatalogEntry]]:
    """What each alias of a catalog stands for, by its folded name: `okhttp`, `plugins-ksp`."""
    document = file.settings
    entries: dict[str, list[CatalogEntry]] = {}
    for table, prefix, size in (("libraries", "", 2), ("plugins", "plugins-", 1)):
        for alias, value in document.at(table).members().items():
            if isinstance(value.data, str):
                parts = value.data.split(":")[:size]
            elif whole := value.at("id" if prefix else "module").string():
                parts = whole.split(":")[:size]
            else:
                parts = [value.at("group").string(), value.at("name").string()]
            if len(parts) == size and all(parts):
                entry = CatalogEntry(":".join(parts), file.path, value.line)
                entries[prefix + fold(alias)] = [entry]
            else:
                file.gap("malformed", value.line, f"{alias} names no package")
    for alias, bundle in document.at("bundles").members().items():
        members = [entries.get(fold(item.string()), []) for item in bundle.items()]
        entries[f"bundles-{fold(alias)}"] = [entry for member in members for entry in member]
        if not all(members):
            file.gap("missing", bundle.line, f"{alias} holds a library that is not defined")
    return entries


class Code(NamedTuple):
    """A plugin or a function of the build itself."""

    file: File
    body: list[Token]
    lists: bool = False  # whether it runs inside `dependencies { }`


def _definitions(file: File, body: list[Token]) -> Iterator[tuple[str, Code]]:
    """The functions and classes of a source file. A script is one plugin, named after its file."""
    statements = split(body, ";")
    if ".gradle" in file.name:
        package = [each[1].text for each in statements if each[0].text == "package" and each[1:]]
        yield ".".join([*package[:1], file.name.rpartition(".gradle")[0]]), Code(file, body)
        return
    for statement in statements:
        words = [token.text for token in statement if token.kind == "word"]
        defined = [word for keyword, word in pairwise(words) if keyword in ("class", "fun")]
        if defined:
            receiver, _, name = defined[0].rpartition(".")
            lists = receiver.startswith("DependencyHandler")
            yield name, Code(file, statement[-1].inner if lists else statement, lists)


class Build:
    """What surrounds a script. Each part is read when it is first needed."""

    def __init__(self, script: File) -> None:
        self._script, self._reading = script, script.reading
        self.project = script.folder  # from which relative paths start, also those of its plugins

    @cached_property
    def settings(self) -> list[File]:
        return list(self._script.above(*_SETTINGS))

    @property
    def root(self) -> str:
        return self.settings[0].folder if self.settings else ""

    def outer_scripts(self) -> list[File]:
        """The scripts of the projects that this one lies in, the nearest first."""
        return [each for each in self._script.above(*SCRIPTS) if len(each.folder) >= len(self.root)]

    @cached_property
    def catalogs(self) -> dict[str, dict[str, list[CatalogEntry]]]:
        files: dict[str, File | None] = {}
        for settings in self.settings[:1]:
            for name, path in _CATALOG_FILE.findall(settings.source.text.decode()):
                files[name] = self._reading.open(settings.folder, _FROM_FOLDER.sub("", path))
        if "libs" not in files:
            files["libs"] = next(self._script.above("gradle/libs.versions.toml"), None)
        catalogs = {}
        for name, file in files.items():
            if file:
                with file.parsing():
                    catalogs[name] = catalog_entries(file)
        return catalogs

    def resolve(self, name: str) -> list[CatalogEntry] | None:
        """What `libs.okhttp` stands for; None if no catalog has it."""
        catalog, _, alias = name.partition(".")
        return self.catalogs.get(catalog, {}).get(fold(alias))

    def plugin_id(self, token: Token) -> str:
        """The id that a token spells, or that it looks up in a catalog."""
        entries = self.resolve(accessor(token)) if ".plugins." in token.text else None
        return entries[0].name if entries else token.text

    @cached_property
    def _plugin_projects(self) -> dict[File, list[File]]:
        """The script and the sources of each project in buildSrc, or that makes plugins."""
        folders = [join(self.root, "buildSrc")]
        for settings in self.settings[:1]:
            included = _INCLUDED_BUILD.findall(settings.source.text.decode())
            folders += [join(self.root, folder) for folder in included]
        projects: dict[File, list[File]] = {}
        for folder in folders:
            for path in self._reading.paths(folder):
                project, found, _ = f"/{path}".partition("/src/main/")
                if found and path.endswith((".kt", ".kts", ".gradle", ".groovy", ".java")):
                    scripts = (self._reading.open(project[1:], name) for name in SCRIPTS)
                    script = next(filter(None, scripts), None)
                    makes_plugins = script and _PLUGIN_PROJECT.search(script.source.text)
                    if makes_plugins or folder == folders[0]:
                        sources = projects.setdefault(script or self._script, [])
                        sources += filter(None, [self._reading.open(path)])
        return projects

    @cached_property
    def _sources(self) -> list[tuple[File, list[Token]]]:
        """Each source file of the build's own plugins, with its tokens."""
        found = []
        for file in (file for files in self._plugin_projects.values() for file in files):
            with file.parsing():
                found.append((file, tokens(file)))
        return found

    @cached_property
    def callables(self) -> dict[str, list[Code]]:
        """The build's own functions and classes by name, and its plugins by id."""
        found: dict[str, list[Code]] = defaultdict(list)
        for file, body in self._sources:
            for name, code in _definitions(file, body):
                found[name].append(code)
        for script in self._plugin_projects:
            with script.parsing():
                for plugin_id, class_name in self._registered(tokens(script)):
                    found[plugin_id] += found.get(class_name, [])
        return dict(found)

    def _registered(self, script: list[Token]) -> Iterator[tuple[str, str]]:
        """The id and the class of each plugin that a script registers."""
        plugin_id = class_name = ""
        for statement in walk(script):
            if statement[0].text == "id" and statement[2:] and statement[1].kind == "=":
                plugin_id = self.plugin_id(statement[2])
            elif statement[0].text == "implementationClass":
                class_name = statement[-1].text.rpartition(".")[2]
            if plugin_id and class_name:
                yield plugin_id, class_name
                plugin_id = class_name = ""

    @cached_property
    def shared_values(self) -> dict[str, list[Token]]:
        """What the plugins, gradle.properties and the outer scripts assign."""
        values = {name: value for _, body in self._sources for name, value in assignments(body)}
        for properties in reversed(list(self._script.above("gradle.properties"))):
            for setting in parse_ini(properties.source.text.decode()):
                values[setting.key] = [Token("string", setting.text, 1, [])]
        for outer in reversed(self.outer_scripts()):
            with outer.parsing():
                applied = (self.applied(outer, each) for each in walk(tokens(outer)))
                for file in (*filter(None, applied), outer):
                    with file.parsing():
                        values.update(assignments(tokens(file)))
        return values

    def applied(self, file: File, statement: list[Token]) -> File | None:
        """The script that a statement such as `apply from: "x.gradle"` runs."""
        if not is_apply_from(statement):
            return None
        inside = list(flattened(statement))
        path = _FROM_FOLDER.sub("", "".join(each.text for each in inside if each.kind == "string"))
        from_root = any(re.search(r"root(Dir|Project)", each.text) for each in inside)
        return self._reading.open(self.root if from_root else file.folder, path) if path else None


def is_apply_from(statement: list[Token]) -> bool:
    """`apply from: "a"`, `apply(from = "a")` or `apply { from("a") }`."""
    first, *rest = statement
    return first.text == "apply" and bool(rest) and (rest[0].inner or rest)[0].text == "from"
