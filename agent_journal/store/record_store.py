"""The records of one version of the journal. Each is parsed once ever, and loaded on demand.

Indexes lead from keys to the blobs of records. An index is one checksummed value of the cache, so
it is whole or absent: a lost row cannot hide a record.
"""

from __future__ import annotations

import os
import posixpath
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import workers
from agent_journal.git.objects import (
    FILE,
    FOLDER,
    NOT_IN_CLONE,
    SYMLINK,
    Node,
    TooLarge,
    Unavailable,
)
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model import ids, kinds, refs
from agent_journal.model.errors import Problem
from agent_journal.model.ids import fold
from agent_journal.model.kinds import KINDS, Settings, workspace_of
from agent_journal.model.records import Dependencies, Json, Pin, Record, cited_items, pin_of
from agent_journal.model.wording import Progress
from agent_journal.store.cache import Cache

if TYPE_CHECKING:
    from agent_journal.store.yaml_text import ParsedYaml

_ALL = ""  # the key under which an index lists every blob that it has seen
_BATCH = 20  # records that a worker parses between two messages
_SPARE = 2000  # blobs of other branches stay, so that switching back costs nothing
# A file may change again within its timestamp's tick, so a fresh timestamp proves nothing.
_SETTLED_NS = 2_500_000_000
_SIGNATURES = "signatures"


# First the files are listed with their object ids, from a tree or as they lie in the checkout.


class JournalFiles(NamedTuple):
    records: dict[str, str]  # path to object id
    config: tuple[str, str] | None  # path and object id
    problems: list[Problem]
    read: Callable[[str, str], bytes]  # by path and object id; raises Unavailable


def unreadable(path: str, error: Unavailable) -> Problem:
    if error.code == NOT_IN_CLONE:
        return Problem(path, 1, str(error), "not-fetched")
    limit = f"larger than {kinds.MAX_BYTES // 2**20} MiB: " if isinstance(error, TooLarge) else ""
    return Problem(path, 1, f"{limit}{error}")


def from_tree(snapshot: Snapshot) -> JournalFiles:
    files: dict[str, str] = {}
    problems: list[Problem] = []
    try:
        _collect(snapshot.files(kinds.JOURNAL_FOLDER), files, problems)
    except Unavailable as error:
        problem = unreadable(kinds.JOURNAL_FOLDER, error)
        is_partial = snapshot.repo.objects.is_partial
        problems.append(problem._replace(code="not-fetched") if is_partial else problem)
    return _classified(files, problems, lambda _, oid: _stored(snapshot, oid))


def from_checkout(worktree: WorktreeSnapshot, cache: Cache) -> JournalFiles:
    """A file is read only if the cache lacks its signature: its path, times, size and inode."""
    known: dict[str, str] = cache.get(_SIGNATURES) or {}  # object ids by signature
    signatures: dict[str, str] = {}
    files: dict[str, str] = {}
    problems: list[Problem] = []
    fresh: dict[str, bytes] = {}
    blob_id = worktree.repo.objects.blob_id
    settled = time.time_ns() - _SETTLED_NS
    for path, status in _walk(worktree.root, problems):
        facts = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        signature = f"{path} {hash(facts)}"  # Numbers have the same hash in every run.
        if oid := known.get(signature):
            files[path] = signatures[signature] = oid
            continue
        try:
            content = read_file(os.path.join(worktree.root, path), kinds.MAX_BYTES)
        except Unavailable as error:
            problems.append(unreadable(path, error))
            continue
        files[path] = oid = blob_id(content)
        fresh[oid] = content
        if max(status.st_mtime_ns, status.st_ctime_ns) < settled:
            signatures[signature] = oid
    if signatures != known:
        cache.put(_SIGNATURES, signatures)

    left_out = {
        path: node
        for path, node in worktree.skipped.items()
        if path.startswith(kinds.JOURNAL_FOLDER + "/") and path not in files and node.kind != FOLDER
    }
    _collect(left_out, files, problems)

    def read(path: str, oid: str) -> bytes:
        if path in left_out:
            return _stored(worktree, oid)
        if oid in fresh:
            return fresh.pop(oid)
        content = read_file(os.path.join(worktree.root, path), kinds.MAX_BYTES)
        if blob_id(content) != oid:
            raise Unavailable("it changed while it was being read")
        return content

    return _classified(files, problems, read)


def _stored(snapshot: Snapshot, oid: str) -> bytes:
    return snapshot.repo.objects.blob(oid, kinds.MAX_BYTES)


def _collect(nodes: dict[str, Node], files: dict[str, str], problems: list[Problem]) -> None:
    for path, (kind, oid) in nodes.items():
        if kind != FILE or path == kinds.JOURNAL_FOLDER:
            if "/." not in path:
                problems.append(_wrong_kind(path, kind))
        elif not oid:
            problems.append(Problem(path, 1, "an unresolved merge conflict"))
        elif kinds.is_yaml(path):
            files[path] = oid


def _wrong_kind(path: str, kind: str) -> Problem:
    if kind == FILE:
        return Problem(path, 1, "a file, where the journal's folder should be")
    return Problem(path, 1, f"a {kind}, which is never followed: put the records themselves here")


def _walk(root: str, problems: list[Problem]) -> Iterator[tuple[str, os.stat_result]]:
    top = os.path.join(root, kinds.JOURNAL_FOLDER)
    if os.path.islink(top) or os.path.isfile(top):
        problems.append(_wrong_kind(kinds.JOURNAL_FOLDER, SYMLINK if os.path.islink(top) else FILE))
        return
    folders = [kinds.JOURNAL_FOLDER]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as scan:
                children = list(scan)
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(Problem(folder, 1, f"it cannot be read: {error.strerror}"))
            continue
        for child in children:
            path = f"{folder}/{child.name}"
            if child.name[0] == ".":
                continue
            if child.is_symlink():
                problems.append(_wrong_kind(path, SYMLINK))
            elif child.is_dir():
                folders.append(path)
            elif kinds.is_yaml(path):
                try:
                    yield path, child.stat()
                except FileNotFoundError:
                    continue
                except OSError as error:
                    problems.append(Problem(path, 1, f"it cannot be read: {error.strerror}"))


def _classified(
    files: dict[str, str], problems: list[Problem], read: Callable[[str, str], bytes]
) -> JournalFiles:
    """Takes out of `files` the config, and what lies in no valid workspace."""
    folders = {path.rpartition("/")[0] for path in files}
    at_top = [p for p in files if p.count("/") == 1] if kinds.JOURNAL_FOLDER in folders else []
    config = None
    for path in sorted(at_top):
        oid = files.pop(path)
        if not kinds.is_config(path):
            message = (
                f"in no workspace: move it to {kinds.JOURNAL_FOLDER}/{kinds.DEFAULT_WORKSPACE}/"
            )
            problems.append(Problem(path, 1, message))
        elif config:
            problems.append(Problem(path, 1, f"a second config, beside {config[0]}"))
        else:
            config = path, oid
    for workspace in set(map(workspace_of, folders - {kinds.JOURNAL_FOLDER})):
        if why := ids.invalid_reason(workspace):
            folder = f"{kinds.JOURNAL_FOLDER}/{workspace}"
            problems.append(Problem(folder, 1, f"not a valid workspace: {why}"))
            files = {path: oid for path, oid in files.items() if workspace_of(path) != workspace}
    return JournalFiles(files, config, problems, read)


# Then records are found and loaded by those ids.

# Takes a citation's type, ref and pin. The caller supplies it, as the citation types lie above.
DependenciesOf = Callable[[str, str, Pin | None], Dependencies]

# Each of these prefixes is followed by a folded id, a kind or a path.
ID = "id:"
ACTS_ON = "on:"
CITES = "cites:"
KIND = "kind:"
PATH = "path:"
UNDER = "under:"
SCOPE = "scope:"

LAYOUT = "layout"
HISTORY = "history"
HAS_PROBLEM = "trouble"  # the file has an error or a warning


class RecordStore:
    """Finds records by id, by what they cite or by any derived key, and loads only those."""

    def __init__(
        self,
        files: JournalFiles,
        cache: Cache,
        progress: Progress,
        dependencies_of: DependenciesOf,
    ) -> None:
        self.files = files
        self._dependencies_of = dependencies_of
        self._cache = cache
        self._progress = progress
        self._parsed: dict[str, ParsedYaml] = {}
        self._records: dict[str, list[Record]] = {}
        self._derived: dict[str, dict[str, str]] = {}
        self._unavailable: dict[str, Unavailable] = {}
        # A blob nearly always lies at one path. Any further ones are in `_copies`.
        self._path_of = {oid: path for path, oid in files.records.items()}
        self._copies: dict[str, list[str]] = {}
        if len(self._path_of) < len(files.records):
            for path, oid in files.records.items():
                if self._path_of[oid] != path:
                    self._copies.setdefault(oid, []).append(path)

    def all(self) -> list[Record]:
        return sorted(self.with_blobs(self._path_of), key=lambda record: record.order)

    def with_id(self, record_id: str) -> list[Record]:
        return self._find(ID + fold(record_id))

    def with_ids(self, record_ids: Iterable[str]) -> list[Record]:
        return self._find_any(ID + fold(record_id) for record_id in record_ids)

    def acting_on(self, record_id: str) -> list[Record]:
        """The acts that have this id as their target, and the entries that supersede it."""
        return self._find(ACTS_ON + fold(record_id))

    def citing(self, record_id: str) -> list[Record]:
        return self._find(CITES + fold(record_id))

    def constraints(self) -> list[Record]:
        return self._find(KIND + "constraint")

    def invalidations(self) -> list[Record]:
        return self._find(KIND + "invalidation")

    def citing_paths(self, paths: Iterable[str]) -> list[Record]:
        return self._find_any(PATH + path for path in paths)

    def reaching(self, paths: Iterable[str], *, below: bool = False) -> list[Record]:
        """The records that depend on all that is under some folder around one of the paths.

        With `below`, the paths are folders, and a folder inside one counts too.
        """
        return self._find_any(self._keys_around(UNDER, paths, below))

    def scoped_to(self, paths: Iterable[str], *, below: bool = False) -> list[Record]:
        """As `reaching`, for the entries whose `scope` may cover one of the paths."""
        return self._find_any(self._keys_around(SCOPE, paths, below))

    def cited_roots(self) -> list[str]:
        return self._names(UNDER)

    @property
    def cites_layout(self) -> bool:
        return LAYOUT in self._index

    def citing_layout(self) -> list[Record]:
        return self._find(LAYOUT)

    def citing_history(self) -> list[Record]:
        return self._find(HISTORY)

    def known_ids(self) -> list[str]:
        """Folded. Like the next two lists, it may hold some that only other branches have."""
        return self._names(ID)

    def referenced_ids(self) -> list[str]:
        """The folded ids that some record cites or acts on."""
        return self._names(ACTS_ON) + self._names(CITES)

    def cited_paths(self) -> list[str]:
        return self._names(PATH)

    def entry_files_newest_first(self) -> list[tuple[str, str]]:
        """The blob and the path of every entry, without loading any."""

        def place_in_time(data: Json) -> list[str]:
            is_entry = KINDS[data["kind"]].family == "entry"
            return [f"{data.get('time', '')} {data['id']}"] if is_entry else []

        timeline = self.derived_index("timeline", place_in_time)
        return [
            (blob, path)
            for key in sorted(filter(None, timeline), reverse=True)
            for blob in timeline[key].split()
            for path in self.paths_of(blob)
        ]

    def with_traits(
        self, name: str, traits_of: Callable[[Json], Iterable[str]], wanted: Iterable[str]
    ) -> list[Record]:
        """The records for which `traits_of` gives any of `wanted`. It is cached under `name`."""
        index = self.derived_index(name, traits_of)
        return self.with_blobs({blob for key in wanted for blob in index.get(key, "").split()})

    def derived_index(self, name: str, keys: Callable[[Json], Iterable[str]]) -> dict[str, str]:
        """Space-separated blobs by key, some perhaps of other branches. Cached under `name`."""
        if name not in self._derived:
            self._derived[name] = self._cached_index(
                name, lambda parsed: keys(parsed["data"]) if "data" in parsed else ()
            )
        return self._derived[name]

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
    def digest(self) -> str:
        """A name for this version of the records."""
        import hashlib

        text = "\0".join([*self.files.records, *self.files.records.values()])
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()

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
        for path, parsed in self._with_problems():
            found += [Problem(path, *parsed["error"])] if "error" in parsed else []
        for blob, error in self._unavailable.items():
            found += [unreadable(path, error) for path in self.paths_of(blob)]
        return sorted(found)

    @cached_property
    def warnings(self) -> list[Problem]:
        return sorted(
            Problem(path, *warning)
            for path, parsed in self._with_problems()
            for warning in parsed.get("warnings", ())
        )

    def damaged_file(self, workspace: str, record_id: str) -> str | None:
        """The unreadable file that is named after this id, if there is one."""
        return self._damaged_names.get((workspace, fold(record_id)))

    def _find(self, key: str) -> list[Record]:
        blobs = self._index.get(key)  # This runs for every entry, and mostly finds nothing.
        return self.with_blobs(blobs.split()) if blobs else []

    def _find_any(self, keys: Iterable[str]) -> list[Record]:
        return self.with_blobs({blob for key in keys for blob in self._index.get(key, "").split()})

    def _keys_around(self, prefix: str, paths: Iterable[str], below: bool) -> set[str]:
        paths = set(map(refs.composed, paths))
        roots = {root for path in paths for root in ("", *refs.folders_of(path), path)}
        if below:
            roots.update(r for r in self._names(prefix) if any(refs.is_inside(r, p) for p in paths))
        return {prefix + root for root in roots}

    def _names(self, prefix: str) -> list[str]:
        return [key[len(prefix) :] for key in self._index if key.startswith(prefix)]

    @cached_property
    def _damaged_names(self) -> dict[tuple[str, str], str]:
        return {
            (workspace_of(path), fold(posixpath.splitext(posixpath.basename(path))[0])): path
            for path in (problem.path for problem in self.damage)
            if path.count("/") > 1
        }

    @cached_property
    def _index(self) -> dict[str, str]:
        def keys_of(parsed: ParsedYaml) -> set[str]:
            data = parsed.get("data")
            keys = index_keys(data, self._dependencies_of) if data else set()
            return keys | {HAS_PROBLEM} if "warnings" in parsed or not data else keys

        return self._cached_index("records", keys_of)

    def _cached_index(
        self, name: str, keys_of: Callable[[ParsedYaml], Iterable[str]]
    ) -> dict[str, str]:
        """Space-separated blobs by key. Only blobs that were never indexed are parsed."""
        cache_key = f"catalog:{name}{self._masking_key}"
        index: dict[str, str] = self._cache.get(cache_key) or {}
        known = set(index.get(_ALL, "").split())
        missing = [blob for blob in self._path_of if blob not in known]
        if not missing:
            return index
        if len(known) > 2 * len(self._path_of) + _SPARE:
            index, missing = {}, list(self._path_of)
        added: dict[str, list[str]] = {}
        for blob, parsed in self._parsed_of(missing):
            for key in (_ALL, *keys_of(parsed)):
                added.setdefault(key, []).append(blob)
        for key, new in added.items():
            index[key] = " ".join([index[key], *new] if key in index else new)
        self._cache.put(cache_key, index)
        return index

    def _with_problems(self) -> Iterator[tuple[str, ParsedYaml]]:
        blobs = [blob for blob in self._index.get(HAS_PROBLEM, "").split() if blob in self._path_of]
        for blob, parsed in self._parsed_of(blobs):
            yield from ((path, parsed) for path in self.paths_of(blob))
        if self.files.config:
            yield self.files.config[0], self._config

    def _duplicates(self) -> Iterator[Problem]:
        suspects = set(self._copies)
        for key, blobs in self._index.items():
            has_several_blobs = " " in blobs
            if has_several_blobs and key.startswith(ID):
                here = [blob for blob in blobs.split() if blob in self._path_of]
                suspects.update(here if len(here) > 1 else ())
        first: dict[tuple[str, str], Record] = {}
        for record in sorted(self.with_blobs(suspects), key=lambda record: record.path):
            other = first.setdefault(record.key, record)
            if other is not record:
                message = f"duplicate id {record.id}: {other.path} has it too"
                line = self._parsed[record.blob]["idLine"]
                yield Problem(record.path, line, message, "duplicate-id", other.path)

    @cached_property
    def _config(self) -> ParsedYaml:
        if self.files.config is None:
            return {}
        path, oid = self.files.config
        parsed: ParsedYaml | None = self._cache.get(f"config:{oid}")
        if parsed is None:
            from agent_journal.store.yaml_text import parse_config

            try:
                parsed = parse_config(self.files.read(path, oid))
            except Unavailable as error:
                problem = unreadable(path, error)
                return {"error": (problem.line, problem.message, problem.code)}
            self._cache.put(f"config:{oid}", parsed)
        return parsed

    @cached_property
    def _masking_key(self) -> str:
        """A part of cache keys, since the config decides what is masked in a cached record."""
        allowed = self.settings.allowed_secrets
        return f"{zlib.crc32(ascii(allowed).encode()):x}" if allowed else ""

    def _parsed_of(self, blobs: list[str]) -> list[tuple[str, ParsedYaml]]:
        """A blob that cannot be read now is left out, and is tried again in the next run."""
        prefix = f"record{self._masking_key}:"
        self._load(prefix, blobs)
        if new := [b for b in blobs if b not in self._parsed and b not in self._unavailable]:
            from agent_journal.store.yaml_text import parse_for_cache

            contents = []
            for blob in new:
                try:
                    contents.append((blob, self.files.read(self._path_of[blob], blob)))
                except Unavailable as error:
                    self._unavailable[blob] = error
            batches = [contents[at : at + _BATCH] for at in range(0, len(contents), _BATCH)]
            parse = partial(parse_for_cache, allowed=self.settings.allowed_secrets)
            for done, parsed in enumerate(workers.each(parse, batches)):
                self._progress("reading records", done * _BATCH, len(contents))
                self._cache.add_learned({prefix + blob: value for blob, value in parsed})
            self._load(prefix, new)
        return [(blob, self._parsed[blob]) for blob in blobs if blob in self._parsed]

    def _load(self, prefix: str, blobs: list[str]) -> None:
        rows = self._cache.get_many(prefix + blob for blob in blobs if blob not in self._parsed)
        self._parsed.update((key[len(prefix) :], value) for key, value in rows)


def index_keys(data: Json, dependencies_of: DependenciesOf) -> set[str]:
    """The keys under which a record is found without reading the others."""
    keys = {ID + fold(data["id"])}
    if data["kind"] in ("constraint", "invalidation"):
        keys.add(KIND + data["kind"])
    keys.update(ACTS_ON + fold(old) for old in data.get("supersedes", ()))
    if "target" in data:
        keys.add(ACTS_ON + fold(data["target"]))
    for item, ref in cited_items(data):
        needs = dependencies_of(item["type"], ref, pin_of(item))
        keys.update(PATH + path for path in needs.paths)
        keys.update(UNDER + root for root in needs.roots)
        if needs.layout:
            keys.add(LAYOUT)
        if needs.record:
            keys.add(CITES + fold(needs.record))
        if needs.history:
            keys.add(HISTORY)
    if "scope" in data:
        from agent_journal.model.globs import scope_in

        scope = scope_in(data["scope"])
        keys.update(SCOPE + root for root in (scope.roots if scope else ()))
    return keys
