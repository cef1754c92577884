"""Find a repository and ask git about it."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from functools import cached_property

from agent_journal.git.attributes import Attributes
from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, Node, Objects, kind_of, node_of
from agent_journal.model.errors import NO_REPOSITORY, MachineError, UsageError

STATE_FOLDER = "journal"  # ours, inside a git directory
# What a hook or `git --git-dir` exports, and what must not follow us into another repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)
_FIXED_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    # A partial clone fetches what it lacks unless told not to; older gits need the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_PROBE = (
    *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
    *("--show-object-format", "--is-shallow-repository", "--is-inside-work-tree", "--show-cdup"),
)
_STATUS = (
    *("status", "--porcelain=v2", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=dirty"),
)
# Where a line has HEAD's mode, HEAD's id and the path: for a change, and for a conflict.
_STATUS_FIELDS = {"1 ": (3, 6, 8), "u ": (4, 8, 10)}
# In `ls-files -v --stage`, a lowercase tag is assume-unchanged, and S or s is skip-worktree.
_FLAGGED = r"\0([a-zS]) (\d+) (\w+) 0\t([^\0]+)"
_C_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def _git(
    args: tuple[str, ...], cwd: str, env: dict[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ("git", *args), cwd=cwd, env=env, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError:
        cause = "git is not on PATH" if os.path.isdir(cwd) else f"{cwd} no longer exists"
        raise MachineError(cause) from None


def _error_message(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")


def is_checkout(folder: str) -> bool:
    """Whether this is the root of a git worktree or of a jujutsu workspace."""
    return os.path.lexists(f"{folder}/.git") or os.path.lexists(f"{folder}/.jj/repo")


def checkout_around(path: str) -> str | None:
    while not is_checkout(path):
        path, name = os.path.split(path)
        if not name:
            return None
    return path


def _refuse_jujutsu_workspace(start: str, root: str | None) -> None:
    """git does not see a workspace without `.git`, and would answer for the checkout above it."""
    checkout = checkout_around(start)
    if checkout and checkout != root and not os.path.lexists(f"{checkout}/.git"):
        raise UsageError(
            f"{checkout} is a jujutsu workspace without .git, which git cannot read: "
            "run this in a workspace that is colocated with git"
        )


class Repository:
    """One worktree of a repository, or a bare one. HEAD is read once: open it again per request."""

    def __init__(self, path: str | None = None, *, in_hook: bool = False) -> None:
        """Open the repository around `path`, or the one we stand in.

        In a hook git's variables are the truth: they name the index being committed.
        """
        start = os.path.realpath("." if path is None else path)
        if not os.path.isdir(start):
            raise UsageError(f"{path} is not a folder")
        env = {
            key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES
        } | _FIXED_VARIABLES
        inherited = {key: os.environ[key] for key in _REPOSITORY_VARIABLES[:2] if key in os.environ}
        done = _git(_PROBE, start, env | inherited if in_hook else env)
        if done.returncode and path is None and inherited:
            done = _git(_PROBE, start, env | inherited)
        if done.returncode:
            _refuse_jujutsu_workspace(start, None)
            # git's own message is in the user's language, so the folders tell what is wrong.
            if not checkout_around(start) and not os.path.exists(f"{start}/HEAD"):
                raise UsageError(
                    f"{start} is not in a git repository: cd into one, or pass --repo",
                    code=NO_REPOSITORY,
                )
            raise UsageError(f"git cannot open {start}: {_error_message(done)}")
        lines = os.fsdecode(done.stdout).split("\n")
        if not os.path.isabs(lines[0]):
            raise MachineError("agent-journal needs git 2.31 or later")
        self.git_dir, self.common_dir, hashing, shallow, inside, up = lines[:6]
        self.shallow = shallow == "true"
        self.root = os.path.normpath(os.path.join(start, up)) if inside == "true" else None

        self._env = env | {"GIT_DIR": self.git_dir}
        if self.root:
            _refuse_jujutsu_workspace(start, self.root)
            self._env["GIT_WORK_TREE"] = self.root
        index = os.environ.get("GIT_INDEX_FILE")
        ours = os.path.realpath(self.git_dir)
        if index and (in_hook or os.path.dirname(os.path.realpath(index)) == ours):
            self._env["GIT_INDEX_FILE"] = os.path.abspath(index)
        self.attributes = Attributes(self.root or self.git_dir, self._env, self.run)
        self.objects = Objects(os.path.join(self.common_dir, "objects"), hashing, self._env)

    @property
    def state_folder(self) -> str:
        """Where this worktree's cache and drafts lie. No commit takes them along."""
        return os.path.join(self.git_dir, STATE_FOLDER)

    def worktree(self, purpose: str) -> str:
        """The root of the working files, which `purpose` cannot do without."""
        if self.root is None:
            raise UsageError(f"{purpose} needs working files, and {self.git_dir} is bare")
        return self.root

    def run(self, *args: str, stdin: bytes = b"") -> str:
        done = _git(args, self.root or self.git_dir, self._env, stdin)
        if done.returncode:
            raise MachineError(f"git {args[0]} failed: {_error_message(done)}")
        return os.fsdecode(done.stdout)

    def ask(self, *args: str) -> str | None:
        """Like `run`, but gives None if git fails, and strips the last newline."""
        done = _git(args, self.root or self.git_dir, self._env)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if this clone has it."""
        if not revision or revision.startswith(("-", "^")) or "\0" in revision:
            return None
        return self.ask("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        found = self.resolve(revision)
        if found is None:
            hint = "; the clone is shallow, so fetch it first" if self.shallow else ""
            raise UsageError(f"{revision!r} names no commit in this repository{hint}")
        return found

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.resolve("HEAD")

    def config(self, key: str, *, local: bool = False) -> str | None:
        """With `local`, only what this repository's own config says."""
        return self.ask("config", *["--local"] * local, "--get", key)

    def config_under(self, section: str) -> list[tuple[str, str]]:
        """Each key with a value, in the order in which git reads them."""
        listed = self.ask("config", "--null", "--get-regexp", rf"^{section}\.") or ""
        return [item.partition("\n")[::2] for item in listed.split("\0") if item]

    def origin_urls(self) -> tuple[str, ...]:
        """As it is written, and as `url.*.insteadOf` rewrites it."""
        urls = (self.config("remote.origin.url"), self.ask("remote", "get-url", "origin"))
        return tuple(dict.fromkeys(filter(None, urls)))

    def set_config(self, key: str, value: str) -> None:
        self.run("config", key, value)

    def unset_config(self, key: str) -> None:
        self.ask("config", "--local", "--unset", key)

    def remote_urls(self) -> list[str]:
        return [value for key, value in self.config_under("remote") if key.endswith(".url")]

    def hooks_folder(self) -> str:
        found = self.run("rev-parse", "--path-format=absolute", "--git-path", "hooks")
        return os.path.realpath(found.removesuffix("\n"))

    def worktrees(self) -> list[str]:
        lines = self.run("worktree", "list", "--porcelain").split("\n")
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]

    def merge_heads(self) -> list[str]:
        """The other parents of a merge that is under way."""
        return (self._state_file("MERGE_HEAD") or "").split()

    def tip_before_rebase(self) -> str | None:
        # A reset during the rebase overwrites ORIG_HEAD; the rebase's own note stays true.
        notes = (self._state_file(f"rebase-{kind}/orig-head") for kind in ("merge", "apply"))
        return next(filter(None, notes), None) or self.resolve("ORIG_HEAD")

    def tracks(self, path: str) -> bool:
        """Whether the index has the file, or any file under the folder."""
        return bool(self.run("ls-files", "--", path))

    def listed_files(self, folder: str) -> list[str]:
        """Those under `folder` that git has, or does not ignore. None of them is opened."""
        listed = self.run("ls-files", "-z", "-co", "--exclude-standard", "--", folder or ".")
        return listed.split("\0")[:-1]

    def ignored_in(self, folder: str) -> list[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return self.run("ls-files", *options, "--", folder or ".").split("\0")[:-1]

    def _state_file(self, name: str) -> str | None:
        """The text of one of git's own files, such as MERGE_HEAD."""
        try:
            with open(os.path.join(self.git_dir, name), encoding="ascii") as file:
                return file.read().strip()
        except (OSError, ValueError):
            return None

    def stage(self, paths: list[str]) -> None:
        names = b"\0".join(map(os.fsencode, paths))
        add = ("add", "--pathspec-from-file=-", "--pathspec-file-nul")
        # From git 2.34, which brought this flag, a path outside a sparse checkout needs it.
        flags = ("--sparse",) if self.sparse and self._version() >= (2, 34) else ()
        self.run(*add, *flags, stdin=names)

    def _version(self) -> tuple[int, ...]:
        return tuple(map(int, self.run("version").split()[2].split(".")[:2]))

    def ignores(self, path: str) -> bool:
        env = self._env | {"GIT_LITERAL_PATHSPECS": "0"}
        args = ("check-ignore", "--quiet", "--no-index", "--", f"./{path}")
        return _git(args, self.root or self.git_dir, env).returncode == 0

    @contextlib.contextmanager
    def unstaged(self, folder: str) -> Iterator[list[str]]:
        """The files under `folder` that are untracked, or differ from the index.

        git has to look at every one, so it does that meanwhile: the list is filled on leaving.
        """
        found: list[str] = []

        def work() -> None:
            listed = self.ask("ls-files", "-z", "-om", "--exclude-standard", "--", folder) or ""
            found.extend(sorted(set(listed.split("\0")[:-1])))

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield found
        finally:
            thread.join()

    def uncommitted(self) -> list[str]:
        return list(self.status()) if self.root else []

    def status(self) -> dict[str, Node | None]:
        """What HEAD has at each path that differs in the index or on disk, or is untracked."""
        before: dict[str, Node | None] = {}
        for line in self.run(*_STATUS).split("\0"):
            if places := _STATUS_FIELDS.get(line[:2]):
                fields = line.split(" ", places[-1])
                mode, oid, path = (fields[place] for place in places)
                before[path] = node_of(mode, oid)
            elif line.startswith("? ") and not line.endswith("/"):  # That is another repository.
                before.setdefault(line[2:], None)
        return self.hidden_changes() | before

    def hidden_changes(self, folder: str = "") -> dict[str, Node]:
        """What the index has for each changed file that is assume-unchanged or skip-worktree."""
        changed, files = {}, {}
        listed = self.run("ls-files", "-z", "-v", "--stage", "--", folder or ".")
        for tag, mode, oid, path in re.findall(_FLAGGED, "\0" + listed):
            node, full = Node(kind_of(int(mode, 8)), oid), f"{self.root}/{path}"
            # To git, a skip-worktree file that is not on disk is unchanged.
            if node.kind == SUBMODULE or (tag in "Ss" and not os.path.lexists(full)):
                continue
            if os.path.islink(full):
                target = os.fsencode(os.readlink(full))
                if node != Node(SYMLINK, self.objects.blob_id(target)):
                    changed[path] = node
            elif node.kind == FILE and os.path.isfile(full) and os.access(full, os.R_OK):
                files[path] = node
            else:
                changed[path] = node
        if files:
            quoted = "".join(f'"{path.translate(_C_ESCAPES)}"\n' for path in files)
            ids = self.run("hash-object", "--stdin-paths", stdin=os.fsencode(quoted)).split()
            hashed = zip(files.items(), ids, strict=True)
            changed |= {path: node for (path, node), oid in hashed if oid != node.oid}
        return changed

    @cached_property
    def sparse(self) -> bool:
        return os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout"))
