"""`watch`: a report on the working files each time that it changes."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from agent_journal.check.decay import decay
from agent_journal.citations.profiles import Profile
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs
from agent_journal.model.errors import JournalError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.wording import Warn
from agent_journal.session import Session
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results

_QUIET_SECONDS = 0.08  # a save is several events
_LONGEST_BURST_SECONDS = 0.5
_LONGEST_GIT_SECONDS = 5.0
_RECONCILE_SECONDS = 3.0
_POLL_SECONDS = 0.5  # when some folder has no watch
_MAX_WATCHES = 40  # each costs two threads and one of the user's 128 inotify instances
# Without opens and closes: our own reading would wake us.
_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]
_GIT_FILES = ("HEAD", "logs/HEAD", "packed-refs", "reftable/tables.list", "refs/heads")


class WatchState(NamedTuple):
    """The paths that can change a report on the working files."""

    root: str
    git_dirs: tuple[str, ...]
    cited: frozenset[str]  # from the root
    rule_folders: frozenset[str]  # any file under these can change the report
    uncommitted: Callable[[], list[str]]

    def covers(self, other: WatchState) -> bool:
        return self.cited >= other.cited and self.rule_folders >= other.rule_folders


def reports(
    open_session: Callable[[], Session], profile: Profile, complain: Warn
) -> Iterator[results.DecayResult]:
    """The first report, then each one that differs from the last. It never ends by itself."""

    def see() -> tuple[WatchState, results.DecayResult]:
        with open_session() as session:
            session.repo.worktree("watch")
            report = decay(session, profile, worktree=True)
            return watch_state(session, session.current_journal), report

    state, last, failure = see()[0], None, ""
    with contextlib.closing(Watcher(state)) as watcher:
        while True:
            # Arm first and look second, so that no save falls between the two.
            watcher.arm(state)
            try:
                armed, (state, report), failure = state, see(), ""
            except (JournalError, OSError) as error:
                if not os.path.isdir(state.root):
                    raise
                if str(error) != failure:  # git may be halfway through something
                    complain(failure := str(error))
            else:
                if not armed.covers(state):
                    continue
                if report != last:
                    yield (last := report)
            watcher.wait()


def watch_state(session: Session, view: View) -> WatchState:
    root = session.repo.worktree("watch")
    cited = {
        path for path in view.store.cited_paths() if not refs.leaves(path) and "\0" not in path
    }
    for path in list(cited):
        with contextlib.suppress(Unavailable):
            place = session.worktree.locate(path)
            if place.kind == "outside":
                cited.discard(path)
            else:
                cited.add(place.path)
    git_dirs = dict.fromkeys(map(os.path.realpath, (session.repo.git_dir, session.repo.common_dir)))
    roots = {path for path in view.store.cited_roots() if not refs.leaves(path)}
    cited |= roots - {""}
    if "" in roots:
        # Watching the root itself with all below it would take in git's and ignored folders.
        roots |= {path.partition("/")[0] for path in session.worktree.files()}
    return WatchState(
        root, tuple(git_dirs), frozenset(cited), frozenset(roots), session.repo.uncommitted
    )


class Watcher(events.FileSystemEventHandler):
    """Notices saves, commits, checkouts and changes to the journal. `lsp` uses it too."""

    def __init__(self, state: WatchState) -> None:
        self._state = state
        self._relevant: set[str] = set()
        self._relevant_folders: tuple[str, ...] = ()
        self._woken = threading.Event()
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        self._lost: set[str] = set()
        self._complete = True
        self._signatures: list[object] = []
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # An atomic save is only a move, with the file as its destination.
        for path in map(os.fsdecode, (event.src_path, event.dest_path)):
            if event.is_directory and event.event_type != "created":
                self._lost.add(path)
            if path in self._relevant or self._is_in_relevant_folder(path):
                self._woken.set()

    def arm(self, state: WatchState) -> None:
        self._state = state
        near = {folder for path in state.cited for folder in refs.folders_of(path)} | state.cited
        self._relevant = {_native(state.root, path) for path in near} | set(self._git_files())
        self._relevant_folders = tuple(
            _native(state.root, folder) + os.sep for folder in (JOURNAL_FOLDER, *state.rule_folders)
        )
        self._woken.clear()
        wanted, lost, self._lost = self._folders(), self._lost, set()
        # A folder that was deleted and made again has silently lost its watch.
        for place in list(self._watches):
            if place not in wanted or any(_is_within(place[0], p) for p in lost if p):
                with contextlib.suppress(KeyError):
                    self._observer.unschedule(self._watches.pop(place))
        for folder, recursive in wanted[:_MAX_WATCHES]:
            if (folder, recursive) not in self._watches:
                with contextlib.suppress(OSError):
                    self._watches[folder, recursive] = self._observer.schedule(
                        self, folder, recursive=recursive, event_filter=_EVENTS
                    )
        self._complete = len(self._watches) == len(wanted)
        self._signatures = self._stat_all()

    def wait(self) -> None:
        """Until something has changed and settled. The timer catches what events miss."""
        while not self._woken.wait(_RECONCILE_SECONDS if self._complete else _POLL_SECONDS):
            if self._stat_all() != self._signatures:
                break
        start = time.monotonic()
        while True:
            self._woken.clear()
            is_busy = self._woken.wait(_QUIET_SECONDS)
            # A checkout writes thousands of files under this lock, and moves HEAD last.
            locked = os.path.exists(_native(self._state.git_dirs[0], "index.lock"))
            patience = _LONGEST_GIT_SECONDS if locked else _LONGEST_BURST_SECONDS
            if not (is_busy or locked) or time.monotonic() - start > patience:
                return

    def close(self) -> None:
        self._woken.set()  # Another thread may be waiting.
        self._observer.stop()
        self._observer.join()

    def _is_in_relevant_folder(self, path: str) -> bool:
        # Our own cache lies in git's folder, and each report writes to it.
        in_git = any((path + os.sep).startswith(d + os.sep) for d in self._state.git_dirs)
        return not in_git and (path + os.sep).startswith(self._relevant_folders)

    def _folders(self) -> list[tuple[str, bool]]:
        """What to watch, and whether with all below it; the most needed first."""
        root, git_dir = self._state.root, self._state.git_dirs[0]
        cited = sorted({folder for path in self._state.cited for folder in refs.folders_of(path)})
        places = [(root, False), (_native(root, JOURNAL_FOLDER), True)]
        places += [(_native(git_dir), False), (_native(git_dir, "logs"), False)]
        ruled = sorted(self._state.rule_folders - {""})
        places += [
            (_native(root, folder), True)
            for folder in ruled
            if set(refs.folders_of(folder)).isdisjoint(ruled)
        ]
        if len(places) + len(cited) <= _MAX_WATCHES:
            places += [(_native(root, folder), False) for folder in cited]
        else:
            places += [(_native(root, top), True) for top in cited if "/" not in top]
        return [(p, deep) for p, deep in places if os.path.isdir(p) and os.path.realpath(p) == p]

    def _git_files(self) -> list[str]:
        return [_native(folder, name) for folder in self._state.git_dirs for name in _GIT_FILES]

    def _stat_all(self) -> list[object]:
        root = self._state.root
        paths = [_native(root, path) for path in sorted(self._state.cited)] + self._git_files()
        paths += [folder for folder, _, _ in os.walk(_native(root, JOURNAL_FOLDER))]
        if self._state.rule_folders:
            with contextlib.suppress(JournalError):
                paths += [_native(root, path) for path in self._state.uncommitted()]
        return [_signature(path) for path in paths]


def _native(*parts: str) -> str:
    """A path as events spell it. git and refs use `/` on Windows too."""
    return os.path.normpath(os.path.join(*parts))


def _is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _signature(path: str) -> tuple[int, ...] | None:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
