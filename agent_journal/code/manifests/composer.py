"""composer.json."""

from __future__ import annotations

import re

from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.documents import read_json
from agent_journal.code.source import SourceText

_TOOLCHAIN = re.compile(r"(?:php|hhvm|composer)(?:-[\w-]+)?", re.IGNORECASE)


def read(path: str, source: SourceText) -> Declarations:
    document = read_json(source)
    for section in ("require", "require-dev"):
        for name, value in document.at(section).members().items():
            if not _TOOLCHAIN.fullmatch(name):
                yield declare(name, value.line, runtime=section == "require")
