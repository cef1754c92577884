"""The records of one version of the journal. Each is parsed once ever, and loaded on demand."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from agent_journal.git.objects import Unavailable
from agent_journal.model.ids import fold
from agent_journal.model.records import Json, Problem, Record, lookup_keys
from agent_journal.model.settings import Settings
from agent_journal.store import blob_index
from agent_journal.store.cache import Cache
from agent_journal.store.journal_files import JournalFiles, unreadable, workspace_of

Progress = Callable[[str, int, int], None]

_TROUBLE = "trouble"  # the key of blobs with an error or a warning


class RecordStore:
    def __init__(self, source: JournalFiles, cache: Cache, progress: Progress) -> None:
        self.files = source
        self._cache = cache
        self._progress = progress
        self._parsed: dict[str, Json] = {}
        self._records: dict[str, list[Record]] = {}
        self._unavailable: dict[str, Unavailable] = {}
        self._path_of = {oid: path for path, oid in source.records.items()}
        self._copies: dict[str, list[str]] = {}
        if len(self._path_of) < len(source.records):
            for path, oid in source.records.items():
                if self._path_of[oid] != path:
                    self._copies.setdefault(oid, []).append(path)

    def all(self) -> list[Record]:
        return sorted(self.with_blobs(self._path_of), key=lambda record: record.order)

    def find(self, key: str) -> list[Record]:
        """The records that have one of `lookup_keys`."""
        blobs = self._index.get(key)
        return self.with_blobs(blobs.split()) if blobs else []

    def find_any(self, keys: Iterable[str]) -> list[Record]:
        return self.with_blobs({blob for key in keys for blob in self._index.get(key, "").split()})

    def keys(self, relation: str) -> list[str]:
        """What follows `relation:` in the keys. Some may belong to other branches."""
        start = relation + ":"
        return [key[len(start) :] for key in self._index if key.startswith(start)]

    def index(self, name: str, keys: Callable[[Json], Iterable[str]]) -> dict[str, str]:
        """A further index, by keys that an upper floor derives from a record's data."""

        def keys_of(blobs: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
            for blob, parsed in self._parsed_of(blobs):
                yield blob, keys(parsed["data"]) if "data" in parsed else ()

        return blob_index.load(self._cache, name, self._path_of, keys_of)

    def with_blobs(self, blobs: Iterable[str]) -> list[Record]:
        wanted = [blob for blob in blobs if blob in self._path_of]
        new = [blob for blob in wanted if blob not in self._records]
        for blob, parsed in self._parsed_of(new) if new else ():
            data = parsed.get("data", {})
            self._records[blob] = [
                Record(workspace_of(path), data["id"], data["kind"], path, blob, data)
                for path in (self.paths_of(blob) if data else ())
            ]
        return [record for blob in wanted for record in self._records.get(blob, ())]

    def paths_of(self, blob: str) -> list[str]:
        if blob not in self._path_of:
            return []
        return [self._path_of[blob], *self._copies.get(blob, ())]

    @property
    def blobs(self) -> Iterable[str]:
        return self._path_of.keys()

    @cached_property
    def workspaces(self) -> list[str]:
        return sorted({workspace_of(path) for path in self.files.records})

    @cached_property
    def settings(self) -> Settings:
        values = self._config.get("data", {})
        frozen: Json = {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()}
        return Settings(**frozen)

    @cached_property
    def damage(self) -> list[Problem]:
        found = [*self.files.problems, *self._duplicates()]
        for path, parsed in self._troubled():
            found += [Problem(path, *parsed["error"])] if "error" in parsed else []
        for blob, error in self._unavailable.items():
            found += [unreadable(path, error) for path in self.paths_of(blob)]
        return sorted(found)

    @cached_property
    def warnings(self) -> list[Problem]:
        return sorted(
            Problem(path, *warning)
            for path, parsed in self._troubled()
            for warning in parsed.get("warnings", ())
        )

    def damaged_file(self, workspace: str, record_id: str) -> str | None:
        """The unreadable file that is named after this id, if there is one."""
        return self._damaged_names.get((workspace, fold(record_id)))

    @cached_property
    def _damaged_names(self) -> dict[tuple[str, str], str]:
        return {
            (workspace_of(path), fold(posixpath.splitext(posixpath.basename(path))[0])): path
            for path, _, _ in self.damage
            if path.count("/") > 1
        }

    @cached_property
    def _index(self) -> dict[str, str]:
        def keys_of(blobs: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
            for blob, parsed in self._parsed_of(blobs):
                keys = lookup_keys(parsed["data"]) if "data" in parsed else set()
                yield blob, keys | {_TROUBLE} if "warnings" in parsed or not keys else keys

        return blob_index.load(self._cache, "records", self._path_of, keys_of)

    def _troubled(self) -> Iterator[tuple[str, Json]]:
        blobs = [blob for blob in self._index.get(_TROUBLE, "").split() if blob in self._path_of]
        for blob, parsed in self._parsed_of(blobs):
            yield from ((path, parsed) for path in self.paths_of(blob))
        if self.files.config:
            yield self.files.config[0], self._config

    def _duplicates(self) -> Iterator[Problem]:
        suspects = set(self._copies)
        for key, blobs in self._index.items():
            if len(blobs) > 40 and key.startswith("id:"):
                here = [blob for blob in blobs.split() if blob in self._path_of]
                suspects.update(here if len(here) > 1 else ())
        first: dict[tuple[str, str], Record] = {}
        for record in sorted(self.with_blobs(suspects), key=lambda record: record.path):
            other = first.setdefault(record.key, record)
            if other is not record:
                message = f"duplicate id {record.id}: {other.path} has it too"
                yield Problem(record.path, self._parsed[record.blob]["idLine"], message)

    @cached_property
    def _config(self) -> Json:
        if self.files.config is None:
            return {}
        path, oid = self.files.config
        parsed: Json | None = self._cache.get(f"config:{oid}")
        if parsed is None:
            from agent_journal.store.codec import parse_config

            try:
                parsed = parse_config(self.files.read(path, oid))
            except Unavailable as error:
                return {"error": unreadable(path, error)[1:]}
            self._cache.put(f"config:{oid}", parsed)
        return parsed

    def _parsed_of(self, blobs: list[str]) -> list[tuple[str, Json]]:
        """Leaves out blobs that cannot be read now: that is nothing to remember."""
        wanted = [f"record:{blob}" for blob in blobs if blob not in self._parsed]
        self._parsed.update((key[-40:], value) for key, value in self._cache.get_many(wanted))
        new = [b for b in blobs if b not in self._parsed and b not in self._unavailable]
        if new:
            from agent_journal.store.codec import parse_record

            for done, blob in enumerate(new):
                self._progress("reading records", done, len(new))
                try:
                    content = self.files.read(self._path_of[blob], blob)
                except Unavailable as error:
                    self._unavailable[blob] = error
                    continue
                self._parsed[blob] = parse_record(content)
                self._cache.put(f"record:{blob}", self._parsed[blob])
        return [(blob, self._parsed[blob]) for blob in blobs if blob in self._parsed]
