"""package.json, with the catalogs and overrides of its workspace, and composer.json."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.data.documents import Setting, parse_json
from agent_journal.code.manifests.reading import Declarations, File, declare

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


def read_package(file: File) -> Declarations:
    document = parse_json(file.text)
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
    if package := file.reading.open(file.folder, folder, "package.json"):
        with package.parsing():
            return parse_json(package.text).at("name").string()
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
            for key, text, line in _texts(_parsed(file)):
                if aliased := _ALIASED.match(text):
                    found[key] = (aliased[1], (file.path, line))
    return found


def _parsed(file: File) -> Setting:
    if file.name.lower().endswith(".json"):
        return parse_json(file.text)
    from agent_journal.code.data.yaml import parse_yaml

    return parse_yaml(file.text)


def _texts(table: Setting, prefix: str = "") -> Iterator[tuple[str, str, int]]:
    """The dotted key, text and line of each string below a table."""
    for key, value in table.members().items():
        if isinstance(value.data, dict):
            yield from _texts(value, f"{prefix}{key}.")
        elif isinstance(value.data, str):
            yield prefix + key, value.data, value.line


def read_composer(file: File) -> Declarations:
    document = parse_json(file.text)
    for section in ("require", "require-dev"):
        for name, value in document.at(section).members().items():
            if not _PHP_TOOLCHAIN.fullmatch(name):
                yield declare(name, value.line, runtime=section == "require")
    merging = document.at("extra").option("merge-plugin")
    for merged in (*merging.option("include").items(), *merging.option("require").items()):
        # The plugin takes globs, and what `include` names need not exist.
        if "*" in merged.string():
            file.gap("missing", merged.line, "the files that it merges are not followed")
        elif other := file.reading.open(file.folder, merged.string()):
            yield from file.reading.follow(other, read_composer(other), merged.line)
