"""The entry of an agent's hooks. It loads no click and always exits 0: 2 would block the agent."""

from __future__ import annotations

import contextlib
import json
import os
import sys

from agent_journal.agents import events
from agent_journal.agents.events import Event
from agent_journal.git.repository import Repository, checkout_around
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Json


def agent_hook(arguments: list[str]) -> int:
    try:
        options, payload = _options(arguments), _payload()
        event = events.read(payload)
        if text := _answer(event, options):
            # A stream of its own, so that a closed pipe fails here and not on the way out.
            with open(sys.stdout.fileno(), "w", encoding="ascii", closefd=False) as out:
                print(json.dumps(events.reply(payload, event, text)), file=out)
    except (Exception, KeyboardInterrupt) as error:
        cause = str(error) if isinstance(error, JournalError) else repr(error)
        _warn(f"agent-journal has nothing for the agent: {cause}")
    return 0


def _options(arguments: list[str]) -> dict[str, str]:
    options, words = {}, iter(arguments)
    for word in words:
        flag, joined, value = word.partition("=")
        if flag in ("--repo", "--workspace") and (value := value if joined else next(words, "")):
            options[flag] = value
        elif word == "--remind":
            options[word] = ""
        else:
            _warn(f"agent hook ignores {word!r} (see git journal agent hook -h)")
    return options


def _payload() -> Json:
    sent = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    with contextlib.suppress(ValueError, RecursionError):
        payload = json.loads(sent.decode("utf-8-sig", "surrogateescape"))
        if isinstance(payload, dict):
            return payload
    raise UsageError("agent hook takes a hook's JSON object on stdin")


def _answer(event: Event, options: dict[str, str]) -> str:
    if not event.needs_answer:
        return ""
    roots, files = _roots_and_files(event, options.get("--repo"))
    if not roots:
        return ""
    from agent_journal.agents.notices import answer

    return answer(event, roots, files, options.get("--workspace"), "--remind" in options)


def _roots_and_files(event: Event, repo: str | None) -> tuple[list[str], list[str]]:
    """The worktrees that may answer, the nearest first, and the event's files in that one."""
    chosen = _journal_root(os.path.realpath(os.path.expanduser(repo))) if repo else None
    if repo and not chosen:
        return [], []
    if not (event.is_about_tool and event.files):
        return [chosen] if chosen else _journal_roots(event.folder), []
    # A file's own worktree answers, which need not be the one the agent stands in.
    paths = (os.path.realpath(os.path.join(event.folder, file)) for file in event.files)
    roots = {path: _journal_root(path) for path in paths if not os.path.isdir(path)}
    root = chosen or next(filter(None, roots.values()), None)
    files = [path for path in roots if roots[path] == root]
    return [root] if root and files else [], files


def _journal_roots(folder: str) -> list[str]:
    """Those that an agent in `folder` may have worked in, the nearest first.

    They are its own, the repositories that have it as a submodule, and the client's project.
    """
    tops = [checkout_around(os.path.realpath(folder))]
    while (inner := tops[-1]) and (outer := checkout_around(os.path.dirname(inner))):
        has_submodules = outer != inner and os.path.exists(os.path.join(outer, ".gitmodules"))
        path = os.path.relpath(inner, outer).replace(os.sep, "/")
        tops.append(outer if has_submodules and Repository(outer).tracks(path) else None)
    tops.append(os.environ.get("CLAUDE_PROJECT_DIR"))  # Its shell may `cd` anywhere.
    roots = (_journal_root(os.path.realpath(top)) for top in tops if top)
    return list(dict.fromkeys(filter(None, roots)))


def _journal_root(inside: str) -> str | None:
    """The root of the worktree around a real path, if that has a journal. Writes nothing."""
    path = checkout_around(inside)
    if path is None:
        return None
    if os.path.lexists(os.path.join(path, JOURNAL_FOLDER)):
        return path
    repo = Repository(path)
    return path if repo.sparse and repo.tracks(JOURNAL_FOLDER) else None


def _warn(message: str) -> None:
    from agent_journal.output.terminal import safe

    with contextlib.suppress(OSError):
        os.write(2, f"warning: {safe(message)}\n".encode())
