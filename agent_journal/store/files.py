"""Write files whole or not at all, and never through a symlink out of the repository."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from collections.abc import Iterator

from agent_journal.git.objects import Unavailable
from agent_journal.git.worktree import read_file
from agent_journal.model import refs
from agent_journal.model.errors import STALE, MachineError, UsageError
from agent_journal.model.ids import fold


def make_folders(root: str, path: str) -> None:
    """Make the folders that hold `path`, refusing any that is a symlink or a file."""
    for folder in refs.folders_of(path):
        full = os.path.join(root, folder)
        with failures(folder), contextlib.suppress(FileExistsError):
            os.mkdir(full)
        if os.path.islink(full) or not os.path.isdir(full):
            raise UsageError(f"{folder} is a symlink or a file, not a folder; nothing was written")


def create_all(root: str, contents: dict[str, bytes]) -> None:
    """Create every file, by its path from `root`, or none. Nothing is ever overwritten."""
    folders = {os.path.dirname(path): path for path in contents}
    for path in folders.values():
        make_folders(root, path)
    created: list[str] = []
    # The lock keeps apart writers whose names differ only in case, as Windows does by itself.
    with lock(os.path.join(root, min(contents).partition("/")[0])):
        taken = {each: set(map(fold, os.listdir(os.path.join(root, each)))) for each in folders}
        try:
            for path, content in contents.items():
                folder, name = os.path.split(path)
                with failures(path):
                    if fold(name) in taken[folder]:
                        raise FileExistsError
                    # Like git, a bulk write does not wait for the disk after each file.
                    _create(os.path.join(root, path), content, durable=len(contents) < 20)
                created.append(path)
        except BaseException:
            for path in created:
                os.unlink(os.path.join(root, path))
            raise


def replace(path: str, content: bytes, mode: int | None = None) -> None:
    """Put `content` at `path`, keeping the mode of a file that is there."""
    with failures(path), _temporary_file(path, content) as temporary:
        if mode is None and os.path.isfile(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
        if mode is not None:
            os.chmod(temporary, mode)
        os.replace(temporary, path)


def replace_if_unchanged(root: str, path: str, old: bytes, new: bytes) -> None:
    """Replace a file that still holds `old`, so that nobody's change is overwritten."""
    full = os.path.join(root, path)
    make_folders(root, path)
    with lock(os.path.join(root, path.partition("/")[0])):
        try:
            is_unchanged = read_file(full, len(old)) == old
        except Unavailable:
            is_unchanged = False
        if not is_unchanged:
            raise UsageError(f"{path} changed meanwhile; nothing was written", code=STALE)
        replace(full, new)


@contextlib.contextmanager
def failures(path: str) -> Iterator[None]:
    """Turn an OSError into an error that names the path."""
    try:
        yield
    except FileExistsError:
        raise UsageError(f"{path} already exists; nothing was written") from None
    except OSError as error:
        raise MachineError(f"cannot write {path}: {error.strerror}") from error


def _create(path: str, content: bytes, durable: bool) -> None:
    if _link_unnamed(path, content, durable):
        return
    with _temporary_file(path, content) as temporary:
        try:
            os.link(temporary, path)
        except FileExistsError:
            raise
        except OSError:  # No hard links here; the lock has made sure that the name is free.
            os.rename(temporary, path)


def _link_unnamed(path: str, content: bytes, durable: bool) -> bool:
    """On Linux a file can be written before it has a name, so a kill leaves nothing behind."""
    try:
        handle = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        return False
    with open(handle, "wb") as file:
        file.write(content)
        file.flush()
        if durable:
            os.fsync(handle)
        try:
            # Any dir_fd makes Python call linkat, which follows the link in /proc.
            os.link(f"/proc/self/fd/{handle}", path, src_dir_fd=handle)
        except FileExistsError:
            raise
        except OSError:
            return False
    return True


@contextlib.contextmanager
def _temporary_file(path: str, content: bytes) -> Iterator[str]:
    temporary = os.path.join(os.path.dirname(path), f".{os.urandom(6).hex()}.tmp")
    try:
        if not _link_unnamed(temporary, content, durable=True):
            with open(temporary, "xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        yield temporary
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)


@contextlib.contextmanager
def lock(folder: str) -> Iterator[None]:
    """One process at a time, and no file is left behind. Windows has no such lock."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
