"""Programs run on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import termios


def at_terminal(repo, *args, **options):
    return on_terminal(repo, ["agent-journal", *args], **options)


def on_terminal(repo, command, typed="", env=None, size=(0, 0)):
    """`size` is rows and columns. A terminal that has none gets neither wrapping nor a pager."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, size)
    process = subprocess.Popen(
        command,
        cwd=repo.path,
        env=os.environ | (env or {}),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    os.write(ours, typed.encode())
    screen = b""
    with contextlib.suppress(OSError):  # how Linux says that the other side has closed
        while chunk := os.read(ours, 65536):
            screen += chunk
    os.close(ours)
    return process.wait(), screen.decode()
