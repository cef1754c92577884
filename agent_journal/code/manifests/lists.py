"""Manifests that are plain lists of packages: those of npm, Composer, Cargo and Go."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.data import GoDirective, Setting, parse_go_mod
from agent_journal.code.manifests.reading import Declarations, Dependency, File, declare, join

# package.json, with the catalogs and overrides of its workspace, and composer.json.

# To Yarn, `npm:^1.2` is a range of the package itself.
_ALIASED = re.compile(r"(?:npm:|jsr:(?=@)|workspace:(?=.+@))(?![~^<>=*]|[0-9]+\.)(@?[^@]+)")
# The repository, archive or folder that stands in place of a version.
_FETCHED = re.compile(
    r"(?:(?!npm:|jsr:)[^#]*/|file:|(?=[\w.-]+\.tgz))([A-Za-z][\w.-]*?)"
    r"(?:-v?[0-9]+\.[\w.-]*|\.git|\.tgz|\.tar\.gz)?/?(?:#.*)?"
)
_SECTIONS = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
_WORKSPACE_FILES = ("pnpm-workspace.yaml", ".yarnrc.yml", "package.json")
_OVERRIDES = ("overrides", "resolutions", "pnpm.overrides")
_PHP_TOOLCHAIN = re.compile(r"(?:php|hhvm|composer)(?:-[\w-]+)?", re.IGNORECASE)


def read_npm(file: File) -> Declarations:
    document = file.settings
    workspace = [file, *file.above(*_WORKSPACE_FILES)]
    aliases = {key: alias for each in reversed(workspace) for key, alias in _aliases(each).items()}
    has_catalog = any(re.search(rb'catalogs?"?\s*:\s', each.source.text) for each in workspace)
    for section in _SECTIONS:
        for key, value in document.at(section).members().items():
            if key.startswith(("//", "#", "_")):
                continue  # JSON has no comments, so people write them as keys
            runtime = _is_runtime(document, section, key)
            version = value.data if isinstance(value.data, str) else ""
            aliased = _ALIASED.match(version)
            found = declare(aliased[1] if aliased else key, value.line, runtime=runtime, alias=key)
            if version.startswith("catalog:"):
                if not has_catalog:
                    file.gap("missing", value.line, "its catalog was not found", runtime=runtime)
                tables = _catalog_tables(version.removeprefix("catalog:").strip() or "default")
                for name, origin in filter(None, (aliases.get(f"{at}.{key}") for at in tables)):
                    found = found._replace(name=name, origin=origin)
            yield found
            yield from found.perhaps(_fetched(file, key, version))
            # What overrides it is what gets installed.
            for name, origin in filter(None, (aliases.get(f"{at}.{key}") for at in _OVERRIDES)):
                if name != found.name:
                    override = declare(name, value.line, runtime=runtime, alias=key)
                    yield override._replace(origin=origin)


def _fetched(file: File, key: str, version: str) -> str:
    """The name of the folder's package, the archive or the repository that stands for a version."""
    fetched = _FETCHED.fullmatch(version)
    if fetched is None:
        return ""
    folder = re.sub(r"^(?:file|link|portal|workspace):", "", version)
    if package := file.beside(folder, "package.json"):
        with package.parsing():
            return package.settings.at("name").string()
    # `@acme/ui` is packed as acme-ui-1.0.tgz, and may be kept in the repository `ui`.
    own_names = (key.rpartition("/")[2], key.lstrip("@").replace("/", "-"))
    return "" if fetched[1] in own_names else fetched[1]


def _is_runtime(document: Setting, section: str, key: str) -> bool:
    if section == "peerDependencies":
        return not document.at("peerDependenciesMeta", key).option("optional").data
    return section == "dependencies" and key not in document.at("optionalDependencies").members()


def _catalog_tables(catalog: str) -> list[str]:
    tables = [f"catalogs.{catalog}", *(["catalog"] if catalog == "default" else [])]
    return [*tables, *(f"workspaces.{table}" for table in tables)]


def _aliases(file: File) -> dict[str, tuple[str, tuple[str, int]]]:
    """By dotted key, each package that a workspace's file gives another name, and its place."""
    found = {}
    if re.search(rb"(?<!\w)(?:npm|jsr|workspace):@?\w", file.source.text):
        with file.parsing():
            for key, text, line in _texts(file.settings):
                if aliased := _ALIASED.match(text):
                    found[key] = (aliased[1], (file.path, line))
    return found


def _texts(table: Setting, prefix: str = "") -> Iterator[tuple[str, str, int]]:
    """The dotted key, text and line of each string below a table."""
    for key, value in table.members().items():
        if isinstance(value.data, dict):
            yield from _texts(value, f"{prefix}{key}.")
        elif isinstance(value.data, str):
            yield prefix + key, value.data, value.line


def read_composer(file: File) -> Declarations:
    document = file.settings
    for section in ("require", "require-dev"):
        for name, value in document.at(section).members().items():
            if not _PHP_TOOLCHAIN.fullmatch(name):
                yield declare(name, value.line, runtime=section == "require")
    merging = document.at("extra").option("merge-plugin")
    for merged in (*merging.option("include").items(), *merging.option("require").items()):
        # The plugin takes globs, and what `include` names need not exist.
        if "*" in merged.string():
            file.gap("missing", merged.line, "the files that it merges are not followed")
        elif other := file.beside(merged.string()):
            yield from other.follow(read_composer(other), merged.line)


# Cargo.toml, and what it inherits from its workspace.

_OTHER_TABLES = ("dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies")


def read_cargo(file: File) -> Declarations:
    document = file.settings
    parents = (document, *document.find("target", "*"))
    tables = [(parent.at("dependencies"), True) for parent in parents]
    tables += [(parent.at(name), False) for parent in parents for name in _OTHER_TABLES]
    # The member that inherits one of these says what it is for.
    tables.append((document.at("workspace", "dependencies"), False))
    for table, runtime in tables:
        for key, value in table.members().items():
            needed = runtime and not value.option("optional").data
            name = value.option("package").string() or key
            found = declare(name, value.line, runtime=needed, alias=key)
            yield _inherited(file, document, found) if value.option("workspace").data else found


def _inherited(file: File, document: Setting, crate: Dependency) -> Dependency:
    """The crate under its own name, which the workspace may have changed."""
    if root := _workspace_root(file, document):
        with root.parsing():
            shared = root.settings.at("workspace", "dependencies", crate.name)
            name = shared.option("package").string() or crate.name
            if shared.line and root is file:
                return declare(name, crate.line, runtime=crate.runtime, alias=crate.name)
            if shared.line:
                return crate._replace(name=name, origin=(root.path, shared.line))
    file.gap("missing", crate.line, f"no workspace defines {crate.name}", runtime=crate.runtime)
    return crate


def _workspace_root(file: File, document: Setting) -> File | None:
    if document.at("workspace").line:
        return file
    if folder := document.at("package", "workspace").string():
        return file.beside(folder, "Cargo.toml")
    for outer in file.above("Cargo.toml"):
        with outer.parsing():
            if outer.settings.at("workspace").line:
                return outer
    return None


# go.mod, and the replacements that go.work makes in it.

_INDIRECT = re.compile(r"//\s*indirect\s*(?:;|$)")
_OTHER_VERBS = ("module", "go", "toolchain", "godebug", "exclude", "retract", "ignore")


def read_go(file: File) -> Declarations:
    directives = list(parse_go_mod(file.text))
    is_direct: dict[str, bool] = {}
    for directive in directives:
        verb, words, line, comment = directive
        if verb == "require" and len(words) == 2:
            direct = is_direct[words[0]] = not _INDIRECT.match(comment)
            yield declare(words[0], line, runtime=direct, indirect=not direct)
        elif verb == "tool" and len(words) == 1:
            yield declare(words[0], line, runtime=False)
        elif verb not in _OTHER_VERBS and not directive.replacement:
            file.gap("malformed", line, f"line {line} is not a directive of go.mod")
    yield from _forks(directives, is_direct)
    if workspace := next(file.above("go.work"), None):
        yield from workspace.follow(_workspace_forks(workspace, file, is_direct), 1)


def _workspace_forks(workspace: File, module: File, is_direct: dict[str, bool]) -> Declarations:
    directives = list(parse_go_mod(workspace.text))
    used = (join(workspace.folder, *each.words) for each in directives if each.verb == "use")
    if module.folder in used:
        yield from _forks(directives, is_direct)


def _forks(directives: list[GoDirective], is_direct: dict[str, bool]) -> Declarations:
    """A fork is what gets built. A replacement without a version is a folder."""
    for each in directives:
        if len(each.replacement) > 1:
            old, new = each.words[0], each.replacement[0]
            if old in is_direct and new != old:
                direct = is_direct[old]
                yield declare(new, each.line, runtime=direct, alias=old, indirect=not direct)
