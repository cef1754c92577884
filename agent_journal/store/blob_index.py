"""An index from keys to the record blobs that have them, kept as one value of the cache.

Being one checksummed value, it is whole or absent: a lost row cannot hide a record.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from agent_journal.store.cache import Cache

_ALL = ""
_SPARE = 2000  # blobs of other branches stay, so that switching back costs nothing

KeysOf = Callable[[list[str]], Iterable[tuple[str, Iterable[str]]]]


def load(cache: Cache, name: str, blobs: Collection[str], keys_of: KeysOf) -> dict[str, str]:
    """Space-separated blobs by key, for all of `blobs` and perhaps others.

    `keys_of` is asked only for blobs that were never indexed.
    """
    index: dict[str, str] = cache.get(f"catalog:{name}") or {}
    known = set(index.get(_ALL, "").split())
    missing = [blob for blob in blobs if blob not in known]
    if not missing:
        return index
    if len(known) > 2 * len(blobs) + _SPARE:
        index, missing = {}, list(blobs)
    added: dict[str, list[str]] = {}
    for blob, keys in keys_of(missing):
        for key in (_ALL, *keys):
            added.setdefault(key, []).append(blob)
    for key, new in added.items():
        index[key] = " ".join([index[key], *new] if key in index else new)
    cache.put(f"catalog:{name}", index)
    return index
