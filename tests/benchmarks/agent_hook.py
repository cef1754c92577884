"""`agent hook` at each moment of a session, in a journal of 10,000 entries."""

import json
from itertools import count
from uuid import uuid4

from tests.benchmarks.timing import measure, timed
from tests.benchmarks.workload import call


def run(repo, function, runs):
    """`function` is the ref of a cited one. Each run is a new session, so all is news to it."""
    path, _, name = function.partition(":")
    original, numbers = (repo / path).read_text(), count()

    def payload(event, tool=None, edit=False):
        def before():
            if edit:  # Each is new, so nothing about its content is cached.
                changed = original.replace(f"def {name}(", f"def {name}(new{next(numbers)}, ")
                (repo / path).write_text(changed)
            given = {"command": "ls"} if tool == "Bash" else {"file_path": str(repo / path)}
            sent = {"hook_event_name": event, "session_id": str(uuid4()), "cwd": str(repo)}
            return json.dumps(sent | ({"tool_name": tool, "tool_input": given} if tool else {}))

        return before

    for moment, before, expect in (
        ("a session starts", payload("SessionStart"), "left out"),
        ("a cited file is read", payload("PostToolUse", "Read"), "Recorded notes on"),
        ("a shell command changes nothing", payload("PostToolUse", "Bash"), ""),
        ("an edit raises an alarm", payload("PostToolUse", "Edit", True), "Your change raised"),
        ("the agent stops with it open", payload("Stop", edit=True), "Before you stop"),
    ):
        figure = measure(repo, ("agent-journal", "agent", "hook"), runs, before)
        assert expect or not figure.output, figure.output
        timed(f"`agent hook`, {moment}, 10,000 entries", figure, 2.5, expect)
    call(repo, "git", "reset", "-q", "--hard")
