"""package.json."""

from __future__ import annotations

import re

from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.documents import read_json
from agent_journal.code.source import SourceText

_ALIASED = re.compile(r"(?:npm:|jsr:(?=@)|workspace:(?=.+@))(@?[^@]+)")


def read(path: str, source: SourceText) -> Declarations:
    document = read_json(source)
    for section in ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies"):
        for key, value in document.at(section).members().items():
            if key.startswith(("//", "#", "_")):
                continue  # JSON has no comments, so people write them as keys
            if section == "peerDependencies":
                runtime = not document.at("peerDependenciesMeta", key).option("optional").data
            else:
                optional = key in document.at("optionalDependencies").members()
                runtime = section == "dependencies" and not optional
            aliased = _ALIASED.match(value.data) if isinstance(value.data, str) else None
            # To Yarn, `npm:^1.2` is a range of the package itself.
            name = aliased[1] if aliased and not re.match(r"[~^<>=*]|[0-9]+\.", aliased[1]) else key
            yield declare(name, value.line, runtime=runtime, alias=key)
