"""Python's requirements: one of them, and the files that pip reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_journal.code.manifests.dependencies import Declarations, declare
from agent_journal.code.manifests.purposes import mentions_other_purpose, names_other_purpose
from agent_journal.code.source import SourceText

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*+"
_NAMED = re.compile(
    rf"({_NAME})\s*+(?:\[[\w\s,.-]*+\]\s*+)?"
    r"(?:\(?(?:\s*+(?:[<>]=?|[=!~]==?)\s*+[\w.*+!${}-]++\s*+,?)++\)?\s*+)?"
    r"(?:$|[;@]|(?<=\s)--|\{)"
)
_EDITABLE = re.compile(r"(?:-e|--editable=?)\s*")
_LOCATION = re.compile(r"[a-z][a-z0-9+]*+:(?=\S)|[./\\~]|\$\{|\{root|[\w.-]++[/\\]", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:whl|zip|egg|tgz|tar(?:\.\w+)?)$")


def read(path: str, source: SourceText) -> Declarations:
    *folders, name = path.lower().split("/")
    runtime = not (
        mentions_other_purpose(name.replace("requirements", "-"))
        or any(names_other_purpose(folder.strip("._")) for folder in folders)
    )
    for line, text in _logical_lines(source.text.decode()):
        yield from requirement(text, line, runtime=runtime)


def requirement(text: str, line: int, *, runtime: bool) -> Declarations:
    """What one requirement declares. Options, and the project's own folder, declare nothing."""
    text = text.strip()
    if editable := _EDITABLE.match(text):
        text = text[editable.end() :].strip("\"'")
    if not text or re.match(r"--?[a-z]", text):
        return
    named, word = _NAMED.match(text), text.split()[0]
    if named and not _ARCHIVE.search(named[1]) and not word.startswith("git@"):
        yield declare(named[1], line, runtime=runtime)
    elif named or _LOCATION.match(word):
        if name := _name_in_location(unquote(word.rstrip(";"))):
            yield declare(name, line, runtime=runtime) if re.fullmatch(_NAME, name) else None
    else:
        yield None


def _name_in_location(location: str) -> str:
    """The name that a URL or path gives; else that of its archive, repository or folder."""
    if egg := re.search(rf"[#&]egg=({_NAME})", location):
        return re.split(r"-(?=v?[0-9]+\.)", egg[1])[0]
    if subdirectory := re.search(r"[#&]subdirectory=([^&]+)", location):
        location = subdirectory[1]
    location = re.split(r"[#?\[]", location.replace("\\", "/"))[0]
    location = re.sub(r"^(?:[\w+]+://[^/]*|file:|git@[^:]*:|\$?\{[^}]*\})", "", location)
    location = re.split(r"(?<=[^/])@|/(?:-/)?(?:archive|tarball|zipball)/", location)[0]
    name = location.rstrip("/").rpartition("/")[2].removesuffix(".git")
    if _ARCHIVE.search(name):
        return re.split(r"-(?=v?[0-9])", _ARCHIVE.sub("", name))[0]
    return name.strip(".")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, joined where they end in a backslash."""
    pieces: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        is_comment = line.lstrip().startswith("#")
        pieces.append("" if is_comment else line.removesuffix("\\"))
        if is_comment or not line.endswith("\\"):
            yield number - len(pieces) + 1, re.split(r"\s#", "".join(pieces))[0]
            pieces = []
