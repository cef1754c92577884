"""A process that has loaded the program once, and forks a child for each command.

Most of a short command's time goes to starting Python and importing. A forked child skips that,
and still runs the installed script with its own arguments, folder, variables, pipes and exit code.
`tests.support.processes` is the client, and decides when a fork will not do.
"""

import atexit
import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import socket
import sys
import threading

# The program loads these on first use. One that is not listed still works, only slower.
LIBRARIES = ("pygit2", "ruamel.yaml", "tree_sitter", "tree_sitter_python")
# Few commands use these, and every fork would pay for their memory.
NOT_LOADED = {"__main__", "lsp", "mcp", "watch"}


def load(name):
    """Import a module, and all below it."""
    module = importlib.import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if child.name not in NOT_LOADED:
            load(f"{name}.{child.name}")


def serve(connection):
    """Fork for each request, and reply with the pid and then the exit code. A child returns."""
    with connection, connection.makefile("rb") as requests:
        connection.sendall(b"\0")  # Ready.
        while True:
            waiting, pipes, _, _ = socket.recv_fds(connection, 1, 3)
            if not waiting:
                sys.exit()
            request = marshal.load(requests)
            if (child := os.fork()) == 0:
                return pipes, request
            for pipe in pipes:
                os.close(pipe)
            connection.sendall(marshal.dumps(child))
            connection.sendall(marshal.dumps(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))


def become(pipes, request):
    """Take on what a new process would have been started with."""
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    sys.argv[:], folder, variables = request
    os.chdir(folder)
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def main():
    descriptor, script = sys.argv[1:]
    with open(script, "rb") as file:
        code = compile(file.read(), script, "exec")
    load("agent_journal")
    for name in LIBRARIES:
        # For example, pygit2 needs the program's help on a machine without certificates.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    # Otherwise a child's collector writes to every object, and so copies every page.
    gc.freeze()
    become(*serve(socket.socket(fileno=int(descriptor))))
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit as end:
        if not isinstance(end.code, int) or threading.active_count() > 1:
            raise
        # The usual way out, except for freeing every module, which takes longer than most commands.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(end.code)


if __name__ == "__main__":
    main()
