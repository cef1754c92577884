"""pyproject.toml and Pipfile."""

from __future__ import annotations

from agent_journal.code.manifests import names
from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.documents import Value, read_toml
from agent_journal.code.manifests.requirements import requirement
from agent_journal.code.source import SourceText

_RUNTIME_LISTS = ("project.dependencies", "tool.flit.metadata.requires")
_OTHER_LISTS = (
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.flit.metadata.requires-extra.*",
    "tool.hatch.build.dependencies",
    "tool.hatch.build.hooks.*.dependencies",
    "tool.hatch.build.targets.*.dependencies",
    "tool.hatch.build.targets.*.hooks.*.dependencies",
    "tool.hatch.env.requires",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.rye.dev-dependencies",
    "tool.uv.dev-dependencies",
)


def read_pyproject(path: str, source: SourceText) -> Declarations:
    document = read_toml(source)
    own_name = document.at("project", "name").string()
    for found in (*_listed(document), *_poetry(document.at("tool", "poetry"))):
        # An extra names its own project to include another extra.
        if not (found and names.folded(own_name, found.name)):
            yield found


def read_pipfile(path: str, source: SourceText) -> Declarations:
    for category, table in read_toml(source).members().items():
        if category not in ("source", "requires", "scripts", "pipenv", "pipfile"):
            for name, value in table.members().items():
                yield declare(name, value.line, runtime=category == "packages")


def _listed(document: Value) -> Declarations:
    for keys in (*_RUNTIME_LISTS, *_OTHER_LISTS):
        for found in document.find(*keys.split(".")):
            for item in found.items():
                if not item.option("include-group").data:
                    yield from requirement(item.string(), item.line, runtime=keys in _RUNTIME_LISTS)


def _poetry(poetry: Value) -> Declarations:
    groups = poetry.at("group").members()
    tables = [
        (poetry.at("dependencies"), True),
        (poetry.at("dev-dependencies"), False),
        (poetry.at("requires-plugins"), False),
        *((group.at("dependencies"), name == "main") for name, group in groups.items()),
    ]
    for table, is_main in tables:
        for name, value in table.members().items():
            choices = value.data if isinstance(value.data, list) else [value]
            optional = all(choice.option("optional").data for choice in choices)
            if name.lower() != "python":
                yield declare(name, value.line, runtime=is_main and not optional)
