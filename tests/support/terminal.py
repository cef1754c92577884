"""Programs run on a pseudo-terminal."""

import contextlib
import os
import pty
import re
import subprocess
import termios

PROGRESS = re.compile(r"\r[^\r\n]*\r(?!\n)")


def at_terminal(repo, *args, **options):
    return on_terminal(repo, ["agent-journal", *args], **options)


def on_terminal(repo, command, typed="", env=None, size=(0, 0), progress=False):
    """`size` is rows and columns. A terminal that has none gets neither wrapping nor a pager.

    Whether progress is drawn depends on the machine's speed, so it is left out unless asked for.
    """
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
    return process.wait(), screen.decode() if progress else PROGRESS.sub("", screen.decode())
