"""Which files are vendored or generated. They are full of look-alikes, and no code moves there."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import path_kinds

ATTRIBUTES_FILE = ".gitattributes"

_VENDORED, _GENERATED = "linguist-vendored", "linguist-generated"
_BY_PATH = {_VENDORED: path_kinds.is_vendored, _GENERATED: path_kinds.is_generated}
_HEAD_SIZE = 4096
# What may stand before the first line of code. A generator has its mark further down, in a string.
_PREAMBLE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|(?://|#|--|;|<\?|package |['\"]use )[^\n]*"
    rb"|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|\"\"\".*?(?:\"\"\"|\Z))*+",
    re.DOTALL,
)
_MARK = re.compile(
    rb"(?m:^\W*(?:@generated\b|<?auto-?generated(?:\s*/?>|\W*$| (?:by|from|file|code)\b)))"
    rb"|\bthis (?:\w+ )?(?:file|code|class|module) (?:is|was|has been) (?:auto\w*[- ]?)?generated\b"
    rb"|(?m:^\W*(?:\w+[ -]){0,2}(?:auto)?generated\b)[^\0]{0,200}?\bdo not (?:edit|modify)\b"
    rb"|(?m:^\W*do not (?:edit|modify)\b)[^\0]{0,100}?generated\b"
)
_MINIFIED_LINE = 300  # the mean length of a line
_ATTRIBUTE_LINE = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^#\s]\S*))\s+(.*)')
_MAX_ATTRIBUTES_SIZE = 2**20


class _Setting(NamedTuple):
    matches: Callable[[str], bool]  # takes a path from the folder of its attributes file
    attribute: str
    value: bool | None  # None takes back what an earlier line said


class VendoredFiles:
    """`.gitattributes` has the last word, either way. It is read from the snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._settings: dict[str, list[tuple[int, _Setting]]] = {}
        self.was_pinned_in_one = cache(self._was_pinned_in_one)

    def by_path(self, path: str) -> bool:
        said = self._attributes(path)
        return any(
            is_named_so(path) if (value := said.get(attribute)) is None else value
            for attribute, is_named_so in _BY_PATH.items()
        )

    def by_content(self, path: str, content: bytes) -> bool:
        preamble = _PREAMBLE.match(content, 0, _HEAD_SIZE)
        head = preamble[0].lower() if preamble else b""
        is_marked = b"generated" in head and _MARK.search(head) is not None
        is_generated = is_marked or is_minified(path, content)
        return is_generated and self._attributes(path).get(_GENERATED) is not False

    def _was_pinned_in_one(self, path: str, oid: str) -> bool:
        """For the file or folder that was at `path`, and had this id."""
        objects = self._snapshot.repo.objects
        if self.by_path(f"{path}/_" if objects.is_tree(oid) else path):
            return True
        try:
            return self.by_content(path, objects.blob(oid, MAX_PARSED))
        except Unavailable:
            return False

    def _attributes(self, path: str) -> dict[str, bool | None]:
        return {
            setting.attribute: setting.value
            for start, setting in self._settings_for(path.rpartition("/")[0])
            if setting.matches(path[start:])
        }

    def _settings_for(self, folder: str) -> list[tuple[int, _Setting]]:
        """Those of the folders around it come first. Each has the length of its folder's path."""
        if folder not in self._settings:
            outer = self._settings_for(folder.rpartition("/")[0]) if folder else []
            prefix = f"{folder}/" if folder else ""
            own = _parse(self._read(prefix + ATTRIBUTES_FILE))
            self._settings[folder] = outer + [(len(prefix), each) for each in own] if own else outer
        return self._settings[folder]

    def _read(self, path: str) -> str:
        try:
            node = self._snapshot.node(path)
            is_file = node is not None and node.kind == FILE
            content = self._snapshot.read(path, _MAX_ATTRIBUTES_SIZE) if is_file else b""
        except Unavailable:
            return ""
        return content.decode("utf-8-sig", "replace")


def is_minified(path: str, content: bytes) -> bool:
    return path.endswith((".js", ".mjs", ".css")) and len(content) > max(
        _HEAD_SIZE, _MINIFIED_LINE * content.count(b"\n")
    )


def _parse(text: str) -> list[_Setting]:
    settings = []
    for line in text.splitlines():
        if "linguist-" not in line or not (parts := _ATTRIBUTE_LINE.match(line)):
            continue
        for word in parts[3].split():
            attribute, _, value = word.lstrip("-!").partition("=")
            if attribute in _BY_PATH:
                is_set = None if word[0] == "!" else word[0] != "-" and value != "false"
                settings.append(_Setting(_matcher(parts[1] or parts[2] or ""), attribute, is_set))
    return settings


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Unlike in git, a pattern that names a folder covers its files, which is what was meant."""
    from agent_journal.model.globs import matcher

    return matcher(pattern if "/" in pattern.rstrip("/") else f"**/{pattern}")
