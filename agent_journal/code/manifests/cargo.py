"""Cargo.toml."""

from __future__ import annotations

from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.documents import Value, read_toml
from agent_journal.code.source import SourceText

_OTHER_TABLES = ("dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies")


def read(path: str, source: SourceText) -> Declarations:
    document = read_toml(source)
    shared = document.at("workspace", "dependencies")
    for parent in (document, *document.find("target", "*")):
        yield from _crates(parent.at("dependencies"), shared, runtime=True)
        for table in _OTHER_TABLES:
            yield from _crates(parent.at(table), shared, runtime=False)
    # The member that inherits one of these says what it is for.
    yield from _crates(shared, shared, runtime=False)


def _crates(table: Value, shared: Value, *, runtime: bool) -> Declarations:
    for key, value in table.members().items():
        definition = shared.at(key) if value.option("workspace").data else value
        name = definition.option("package").string() or key
        optional = value.option("optional").data
        yield declare(name, value.line, runtime=runtime and not optional, alias=key)
