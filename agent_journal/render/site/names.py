"""The names of the site's files: safe on every file system and host, and never the same twice."""

from __future__ import annotations

import hashlib
import re

from agent_journal.model.kinds import DEFAULT_WORKSPACE

_PLAIN = re.compile(r"[a-z0-9][a-z0-9_.-]{0,79}")


def of_entry(workspace: str, folded_id: str) -> str:
    """An address that lasts as long as the entry, and is its id where that can be."""
    parts = [folded_id] if workspace == DEFAULT_WORKSPACE else [workspace, folded_id]
    if all(map(_PLAIN.fullmatch, parts)):
        return f"entry/{'~'.join(parts)}.html"
    return f"entry/{_hashed('/'.join(parts))}.html"


def of_code(path: str) -> str:
    return f"code/{_hashed(path)}.html" if path else "map.html"


def numbered(stem: str, page: int) -> str:
    return f"{stem}.html" if page == 1 else f"{stem}-{page}.html"


def _hashed(name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:10]
    slug = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-60:].lstrip("-")
    return f"{slug or 'x'}~~{digest}"
