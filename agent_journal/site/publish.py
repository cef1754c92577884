"""Write the site into a folder, and touch no file there that an earlier run did not write.

A file counts as ours if the folder's list names it and it still starts with the site's mark.
"""

from __future__ import annotations

import contextlib
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from agent_journal import workers
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.wording import Progress, Warn, count, listing
from agent_journal.output import phrases
from agent_journal.output.terminal import Page
from agent_journal.session import Session
from agent_journal.site.gathering import gather
from agent_journal.site.pages import FRONT_PAGE, MARK, SiteFiles, files_of
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results

LIST = ".journal-site"

_HEADER = f"# {MARK}. The next run replaces or deletes these files, and no others."
_MARK_WITHIN = 256  # bytes
_NO_JEKYLL = ".nojekyll"
# What a folder that waits for a site may hold, such as a checkout of a `gh-pages` branch.
_FOR_HOSTING = {".git", ".gitignore", ".gitkeep", _NO_JEKYLL, ".DS_Store", "CNAME"}
# The list may have been committed, so it is not trusted to stay inside the folder.
_NAME = re.compile(r"(?:\w+/)?\.?\w[\w.~-]*")


def publish(session: Session, out: str | None, in_browser: bool) -> results.SiteResult:
    folder = _destination(session, out)
    _written_before(folder)  # A refusal should not wait for the checks.
    session.current_journal.require_workspace()
    site = gather(session)
    pages = files_of(site)
    removed = _write_files(folder, pages, session.progress, session.warn)
    front_page = os.path.join(folder, FRONT_PAGE)
    if in_browser:
        import webbrowser

        if not webbrowser.open(Path(front_page).as_uri()):
            session.warn(f"no browser could be started: open {front_page} yourself")
    return {
        "folder": folder,
        "index": front_page,
        "entries": len(site.cards),
        "files": len(pages),
        "removed": removed,
        "against": session.head.describe(),
        **session.problems(session.current_journal),
    }


def _destination(session: Session, out: str | None) -> str:
    repo = session.repo
    if out is None:
        return os.path.join(repo.state_folder, "site")
    if not out or "\0" in out:
        raise UsageError("--out takes the name of a folder, such as public")
    folder = os.path.realpath(os.path.expanduser(out))
    if folder == repo.root:
        raise UsageError(f"{out} is the checkout itself; nothing was written")
    if repo.root and Path(folder).is_relative_to(Path(repo.root, JOURNAL_FOLDER)):
        raise UsageError(f"{out} would be read as part of the journal; nothing was written")
    return folder


def _written_before(folder: str) -> set[str]:
    """The names that earlier runs wrote. Refuses a folder that is in use for something else."""
    if not os.path.lexists(folder):
        return set()
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder; nothing was written")
    with files.failures(folder):
        present = sorted(os.listdir(folder))
        if _FOR_HOSTING.issuperset(present):
            return set()
        if LIST not in present or not _is_marked(os.path.join(folder, LIST)):
            raise UsageError(
                f"{folder} holds files that git journal site did not write ({listing(present, 3)})"
                "; nothing was written. Give --out a new or an empty folder"
            )
        with open(os.path.join(folder, LIST), encoding="utf-8", errors="replace") as file:
            return set(filter(_NAME.fullmatch, file.read().splitlines()))


def _write_files(folder: str, site: SiteFiles, progress: Progress, warn: Warn) -> int:
    """Gives the number of files that were deleted because the site no longer has them."""
    listed = _written_before(folder)
    with files.failures(folder):
        subfolders = {os.path.dirname(name) for name in (*listed, *site)} - {""}
        odd = {name for name in subfolders if not _may_be_folder(os.path.join(folder, name))}
        present = {n for n in {*listed, *site} if os.path.lexists(os.path.join(folder, n))}
        ours = {
            name
            for name in present & listed
            if os.path.dirname(name) not in odd and _is_marked(os.path.join(folder, name))
        }
        if _NO_JEKYLL in present - ours:  # Any such file will do, so the user's own stays.
            site = {name: make for name, make in site.items() if name != _NO_JEKYLL}
            present.remove(_NO_JEKYLL)
        needed = {*site, *map(os.path.dirname, site)}
        if in_the_way := sorted(((present - ours) | odd) & needed):
            raise UsageError(
                f"the site would replace what git journal site did not write in {folder}: "
                f"{listing(in_the_way)}; nothing was written"
            )
        for name in sorted(present - ours):
            warn(f"{name} is no longer part of the site, but was changed, so it stays")
        os.makedirs(folder, exist_ok=True)
        # Listed before they are written, so that a run which is cut short can be run again.
        _write_list(folder, {*ours, *site})
        stale = ours - site.keys()
        for name in stale:
            os.unlink(os.path.join(folder, name))
        for name in subfolders - odd:
            if name in needed:
                os.makedirs(os.path.join(folder, name), exist_ok=True)
            else:
                with contextlib.suppress(OSError):
                    os.rmdir(os.path.join(folder, name))
    pages = list(site.items())
    for done, (name, text) in enumerate(workers.each(lambda p: (p[0], p[1]().encode()), pages)):
        progress("writing pages", done, len(site))
        _write_file(os.path.join(folder, name), text, name in ours)
    if stale:
        _write_list(folder, site)
    return len(stale)


def _write_list(folder: str, names: Iterable[str]) -> None:
    files.replace(os.path.join(folder, LIST), "\n".join([_HEADER, *sorted(names), ""]).encode())


def _may_be_folder(path: str) -> bool:
    return not os.path.lexists(path) or stat.S_ISDIR(os.lstat(path).st_mode)


def _is_marked(path: str) -> bool:
    """An empty file counts too: a full disk leaves one, and it has nothing to lose."""
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return False
    with open(path, "rb") as file:
        start = file.read(_MARK_WITHIN)
    return not start or MARK.encode() in start


def _write_file(path: str, content: bytes, exists: bool) -> None:
    """A file that is already right keeps its time, so that uploads and caches can skip it."""
    with files.failures(path):
        if exists:
            with open(path, "rb") as old:
                if old.read() == content:
                    return
            os.unlink(path)
        with open(path, "xb") as new:
            new.write(content)


def written(page: Page, result: results.SiteResult) -> None:
    entries = count(result["entries"], "entry", "entries")
    removed = f", and removed {count(result['removed'], 'old file')}" if result["removed"] else ""
    page.line(f"wrote the site of {entries} {phrases.checked_at(result['against'])}{removed}")
    page.line(("open: ", "faint"), (_from_here(result["index"]), "command"))


def _from_here(path: str) -> str:
    """Relative, if it lies under the current folder."""
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return path
