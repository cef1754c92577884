"""When each commit reached the main line of history, and what its message says."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from agent_journal.git.repository import Repository

_LOG = ("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
_FORMAT = "--format=%H %ct %P%n%B"
_LONGEST_MESSAGE = 2000


class MainLine:
    """Steps are the first parents of `tip`, oldest first. A merge is one, with all it brings."""

    def __init__(self, repo: Repository, tip: str) -> None:
        parents, times, messages = {}, {}, {}
        for logged in filter(None, (repo.ask(*_LOG, _FORMAT, tip, "--") or "").split("\0")):
            head, _, message = logged.partition("\n")
            commit, time, *parents[commit] = head.split()
            times[commit], messages[commit] = int(time), message[:_LONGEST_MESSAGE]
        self.commits = [tip]
        while parents.get(self.commits[-1]):
            self.commits.append(parents[self.commits[-1]][0])
        self.commits.reverse()
        # A clock that was set back does not make time run backwards.
        self.times = list(accumulate((times.get(commit, 0) for commit in self.commits), max))
        self.step_of: dict[str, int] = {}
        self.messages: list[list[str]] = []  # by step
        for step, commit in enumerate(self.commits):
            self.messages.append([])
            pending = [commit]
            while pending:
                if (brought := pending.pop()) not in self.step_of:
                    self.step_of[brought] = step
                    self.messages[step].append(messages.get(brought, ""))
                    pending += parents.get(brought, ())

    def last_within(self, seconds: float, step: int) -> int:
        return bisect_right(self.times, self.times[step] + seconds) - 1
