"""Gradle's version catalogs, such as libs.versions.toml."""

from __future__ import annotations

import re

from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.documents import read_toml
from agent_journal.code.source import SourceText

# Only the build files say what a library is for. It counts as runtime unless its name says no.
_FOR_TESTS_OR_THE_BUILD = re.compile(
    r"\b(?:test(?:s|ing|containers|ng)?|junit[45]?|mockito|mockk|mockwebserver3?|assertj|assertk"
    r"|hamcrest|truth|kotest|spock|espresso|robolectric|jmh|gradle|gradleplugin|plugin|lint)\b"
)


def read(path: str, source: SourceText) -> Declarations:
    document = read_toml(source)
    for alias, value in document.at("libraries").members().items():
        if isinstance(value.data, str):
            parts = value.data.split(":")[:2]
        elif module := value.at("module").string():
            parts = module.split(":")
        else:
            parts = [value.at("group").string(), value.at("name").string()]
        name = ":".join(parts)
        runtime = not _FOR_TESTS_OR_THE_BUILD.search(f"{alias} {name}".lower())
        yield declare(name, value.line, runtime=runtime) if len(parts) == 2 and all(parts) else None
    for value in document.at("plugins").members().values():
        plugin = (value.option("id").string() or value.string()).partition(":")[0]
        yield declare(plugin, value.line, runtime=False) if plugin else None
