"""Run a program to its end. `agent-journal` is forked from a warm server where that is the same."""

import contextlib
import marshal
import os
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("agent-journal")
TIMEOUT_SECONDS = 120
# Python or a library reads these once, as it loads, so a fork would not see a change.
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "SSL_", "LD_", "TMPDIR")

_server = None


def run(command, cwd, env, stdin=b"", fresh=False, **options):
    """Like `subprocess.run`, with the output as bytes. `fresh` insists on a new interpreter."""
    if _server and not fresh and not options and _server.can_run(command, env):
        return _server.run(command, cwd, env, stdin)
    options = {"input": stdin, "capture_output": True, "timeout": TIMEOUT_SECONDS} | options
    return subprocess.run(command, cwd=cwd, env=env, **options)


@contextlib.contextmanager
def forking():
    """Within this, `run` may fork."""
    global _server
    outer, _server = _server, ForkServer()
    try:
        yield
    finally:
        _server.stop()
        _server = outer


class ForkServer:
    """The client of `fork_server.py`, which starts with the first command."""

    def __init__(self):
        self._env = dict(os.environ)
        self._process = None

    def can_run(self, command, env):
        return (
            command[0] == PROGRAM.name
            and shutil.which(PROGRAM.name, path=env.get("PATH", "")) == str(PROGRAM)
            and _read_at_start(env) == _read_at_start(self._env)
            # The server takes one command at a time, and threads mean to race.
            and threading.current_thread() is threading.main_thread()
        )

    def run(self, command, cwd, env, data):
        if self._process is None:
            self._start()
        (their_in, stdin), (stdout, their_out), (stderr, their_err) = (_pipe() for _ in range(3))
        with stdin, stdout, stderr:
            with their_in, their_out, their_err:
                theirs = [pipe.fileno() for pipe in (their_in, their_out, their_err)]
                socket.send_fds(self._connection, [b"\0"], theirs)
            request = [str(PROGRAM), *command[1:]], os.path.abspath(cwd), env
            self._connection.sendall(marshal.dumps(request))
            child = marshal.load(self._replies)
            try:
                outputs = _communicate(data, stdin, stdout, stderr)
                return subprocess.CompletedProcess(command, marshal.load(self._replies), *outputs)
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
                self.stop()
                raise

    def _start(self):
        self._connection, theirs = socket.socketpair()
        self._connection.settimeout(TIMEOUT_SECONDS)
        self._replies = self._connection.makefile("rb")
        script = Path(__file__).with_name("fork_server.py")
        with theirs:
            # Python looks at its streams as it starts, so the server's are pipes like a child's.
            self._process = subprocess.Popen(
                [sys.executable, "-P", script, str(theirs.fileno()), PROGRAM],
                env=self._env,
                pass_fds=[theirs.fileno()],
                **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
            )
        if not self._replies.read(1):
            raise RuntimeError(f"the program does not load:\n{self.stop()}")

    def stop(self):
        """End the server, and give what it wrote to stderr."""
        if self._process is None:
            return ""
        process, self._process = self._process, None
        self._replies.close()
        self._connection.close()
        return process.communicate()[1].decode(errors="replace")


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


def _pipe():
    reading, writing = os.pipe()
    return open(reading, "rb", buffering=0), open(writing, "wb", buffering=0)


def _communicate(data, stdin, stdout, stderr):
    """Write `data` and read both outputs to their end, without letting a full pipe block."""
    outputs = {stdout: bytearray(), stderr: bytearray()}
    unsent, deadline = memoryview(data), time.monotonic() + TIMEOUT_SECONDS
    os.set_blocking(stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(stdin, selectors.EVENT_WRITE)
        for pipe in outputs:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(PROGRAM.name, TIMEOUT_SECONDS)
            for (pipe, *_), _ in selector.select(deadline - time.monotonic()):
                if pipe is stdin:
                    try:
                        more = unsent = unsent[stdin.write(unsent) or 0 :]
                    except BrokenPipeError:
                        more = None
                else:
                    outputs[pipe] += (more := pipe.read(65536))
                if not more:
                    selector.unregister(pipe)
                    pipe.close()
    return outputs.values()
