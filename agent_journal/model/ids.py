"""Ids and workspace names, which have to be file names on Linux, macOS and Windows."""

from __future__ import annotations

import re
import unicodedata

MAX_BYTES = 200
SUFFIX_LENGTH = 6
LONGEST_MADE = 40

_SAFE = re.compile(r"\w[\w.-]*(?<!\.)")
_DEVICES = {"con", "prn", "aux", "nul"} | {f"{d}{n}" for d in ("com", "lpt") for n in range(10)}
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
FILLER = {
    *("a", "an", "and", "are", "be", "do", "does", "for", "how", "in", "is", "it", "of", "on"),
    *("our", "should", "that", "the", "to", "we", "what", "which", "why", "with"),
}


def fold(name: str) -> str:
    """What two names share if they are the same name."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def invalid_reason(name: str) -> str | None:
    """Why `name` cannot be an id or a workspace, if it cannot."""
    if not _SAFE.fullmatch(unicodedata.normalize("NFC", name)):
        return "use letters, digits, '_', and inside it '-' and '.'"
    if len(name.encode()) > MAX_BYTES:
        return f"it is longer than {MAX_BYTES} bytes"
    if name.partition(".")[0].lower() in _DEVICES:
        return "Windows reserves that file name"
    return None


def generate(prefix: str, title: str, noise: bytes) -> str:
    """A slug of the title and a random suffix, so that branches never pick the same id."""
    plain = unicodedata.normalize("NFKD", title[:400]).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z0-9]+", plain) if word not in FILLER]
    room = LONGEST_MADE - len(prefix) - SUFFIX_LENGTH - 2
    slug = ("-".join(words[:5]) + "-")[: room + 1].rpartition("-")[0]
    suffix = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in noise[:SUFFIX_LENGTH])
    return "-".join(part for part in (prefix, slug, suffix) if part)
