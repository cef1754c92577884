"""setup.cfg, which configparser would read without its lines."""

from __future__ import annotations

import re

from agent_journal.code.manifests.dependencies import Declarations, MalformedManifest
from agent_journal.code.manifests.requirements import requirement
from agent_journal.code.source import SourceText

_LISTS = ("install_requires", "setup_requires", "tests_require")


def read(path: str, source: SourceText) -> Declarations:
    section = key = ""
    key_margin = 0
    for number, line in enumerate(source.text.decode().split("\n"), 1):
        value = line.strip()
        if not value or value.startswith(("#", ";")):
            continue
        margin = len(line) - len(line.lstrip())
        if not key or margin <= key_margin:
            if header := re.match(r"\[(.+)\]", value):
                section, key = header[1], ""
                continue
            pair = re.match(r"([^=:]+)[=:]\s*(.*)", value)
            if not (pair and section):
                raise MalformedManifest
            key, value, key_margin = pair[1].strip().replace("-", "_"), pair[2], margin
        is_list = section == "options.extras_require" or (section == "options" and key in _LISTS)
        if is_list and not value.startswith(("file:", "%(")):
            # On one line, a semicolon parts two requirements, unless a marker follows it.
            for text in re.split(r";(?![^;]*[\"'])", re.split(r"(?:^|\s)#", value)[0]):
                yield from requirement(text, number, runtime=key == "install_requires")
