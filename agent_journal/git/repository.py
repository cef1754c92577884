"""Finds a repository, and asks git about it: its config, its index and the attributes of files."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, Node, Objects, kind_of, node_of
from agent_journal.git.process import Batch, error_message, run_git, start_git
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
    *("--revs-only", "HEAD^{commit}"),  # It prints nothing before the first commit.
)
_INDEX = ("ls-files", "-z", "-v", "--stage")
_STATUS = (
    *("status", "--porcelain=v2", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=dirty"),
)
# Where a line has HEAD's mode, HEAD's id and the path: for a change, and for a conflict.
_STATUS_FIELDS = {"1 ": (3, 6, 8), "u ": (4, 8, 10)}
_C_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
_OFF = ("false", "no", "off", "0")
_ON = ("true", "yes", "on", "1", "")
_NO_VALUE = ("unspecified", "unset", "set")  # of an attribute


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
        done = run_git(_PROBE, start, env | inherited if in_hook else env)
        if done.returncode and path is None and inherited:
            done = run_git(_PROBE, start, env | inherited)
        if done.returncode:
            _refuse_jujutsu_workspace(start, None)
            # git's own message is in the user's language, so the folders tell what is wrong.
            if not checkout_around(start) and not os.path.exists(f"{start}/HEAD"):
                raise UsageError(
                    f"{start} is not in a git repository: cd into one, or pass --repo",
                    code=NO_REPOSITORY,
                )
            raise UsageError(f"git cannot open {start}: {error_message(done)}")
        lines = os.fsdecode(done.stdout).split("\n")
        if not os.path.isabs(lines[0]):
            raise MachineError("agent-journal needs git 2.31 or later")
        self.git_dir, self.common_dir, hashing, shallow, inside, *rest = lines
        self.shallow = shallow == "true"
        self.root = os.path.normpath(os.path.join(start, rest[0])) if inside == "true" else None
        self.head = next(filter(str.isalnum, rest), None)  # None before the first commit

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
        return self.start(*args, stdin=stdin)()

    def start(self, *args: str, stdin: bytes = b"") -> Callable[[], str]:
        """Let git work meanwhile. The function that this gives waits for its output."""
        wait = start_git(args, self.root or self.git_dir, self._env, stdin)

        def output() -> str:
            done = wait()
            if done.returncode:
                raise MachineError(f"git {args[0]} failed: {error_message(done)}")
            return os.fsdecode(done.stdout)

        return output

    def ask(self, *args: str) -> str | None:
        """Like `run`, but gives None if git fails, and strips the last newline."""
        done = run_git(args, self.root or self.git_dir, self._env)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def paths(self, *args: str) -> list[str]:
        """Like `run`, for a command that lists paths with `-z`."""
        return self.run(*args).split("\0")[:-1]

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

    def config(self, key: str, *, local: bool = False) -> str | None:
        """With `local`, only what this repository's own config says."""
        scope = ["--local"] if local else []
        return self.ask("config", *scope, "--get", key)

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

    def editor(self) -> str:
        if command := self.ask("var", "GIT_EDITOR"):
            return command
        raise UsageError("git has no editor: set one with git config --global core.editor NAME")

    def pager(self) -> str | None:
        own = self.config("pager.journal") or ""
        if own.lower() in _OFF:
            return None
        if own.lower() in _ON or "GIT_PAGER" in os.environ:
            own = self.ask("var", "GIT_PAGER") or "cat"
        return None if own == "cat" else own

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
        return self.paths("ls-files", "-z", "-co", "--exclude-standard", "--", folder or ".")

    def ignored_in(self, folder: str) -> list[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return self.paths("ls-files", *options, "--", folder or ".")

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
        return run_git(args, self.root or self.git_dir, env).returncode == 0

    def start_unstaged(self, folder: str) -> Callable[[], list[str]]:
        """Like `start`, for files under `folder` that are untracked or differ from the index."""
        listed = self.start("ls-files", "-z", "-om", "--exclude-standard", "--", folder or ".")
        return lambda: sorted(set(listed().split("\0")[:-1]))

    def uncommitted(self) -> list[str]:
        """The paths in `WorktreeSnapshot.status`, as they are at this moment."""
        return list(self.start_status()()) if self.root else []

    def start_status(self) -> Callable[[], dict[str, Node | None]]:
        """Like `start`, for what `WorktreeSnapshot.status` is."""
        status, index = self.start(*_STATUS), self.start(*_INDEX)
        return lambda: self.hidden_changes(Index(index())) | _at_head(status())

    def index(self, folder: str = "") -> Index:
        return Index(self.run(*_INDEX, "--", folder or "."))

    def hidden_changes(self, index: Index) -> dict[str, Node]:
        """What the index has for each changed file that `git status` is told not to look at."""
        changed, files, skipped = {}, {}, index.skipped()
        for path, node in (index.assumed_unchanged() | skipped).items():
            full = f"{self.root}/{path}"
            # To git, a skip-worktree file that is not on disk is unchanged.
            if node.kind == SUBMODULE or (path in skipped and not os.path.lexists(full)):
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


def _at_head(status: str) -> dict[str, Node | None]:
    """What HEAD has at each path that `git status` lists."""
    before: dict[str, Node | None] = {}
    for line in status.split("\0"):
        if places := _STATUS_FIELDS.get(line[:2]):
            fields = line.split(" ", places[-1])
            mode, oid, path = (fields[place] for place in places)
            before[path] = node_of(mode, oid)
        elif line.startswith("? ") and not line.endswith("/"):  # That is another repository.
            before.setdefault(line[2:], None)
    return before


class Index:
    """Files in git's index, as `ls-files -v --stage` lists them. Each method gives them by path."""

    def __init__(self, listing: str) -> None:
        self._listing = "\0" + listing

    def files(self) -> dict[str, Node]:
        return self._select()

    def skipped(self) -> dict[str, Node]:
        """Those that are skip-worktree, as is all that a sparse checkout leaves out."""
        return self._select(tag="[Ss]")

    def assumed_unchanged(self) -> dict[str, Node]:
        return self._select(tag="[a-z]")

    def submodules(self) -> dict[str, Node]:
        return self._select(mode="160000")

    def _select(self, tag: str = ".", mode: str = r"\d+") -> dict[str, Node]:
        lines = re.findall(rf"\0{tag} ({mode}) (\w+) \d\t([^\0]+)", self._listing)
        return {path: Node(kind_of(int(bits, 8)), oid) for bits, oid, path in lines}


class Conversion(NamedTuple):
    """The attributes that make the bytes which git stores differ from those of a working file."""

    filter: str = ""  # the driver's name; only git ever runs it
    ident: bool = False
    encoding: str = ""

    def as_stored(self, working: bytes) -> bytes:
        """What git makes of a working file, apart from its filter and its line ends."""
        if self.encoding:
            name = self.encoding.lower().removesuffix("-bom")
            with contextlib.suppress(LookupError, ValueError):
                text = working.decode(name)
                working = (text.removeprefix("\ufeff") if "utf" in name else text).encode()
        return re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", working) if self.ident else working


class Attributes:
    """Gives the `Conversion` of any file. One git process answers for all, until `close`."""

    def __init__(self, cwd: str, env: dict[str, str], run: Callable[..., str]) -> None:
        self._run = run
        asked = ("filter", "ident", "working-tree-encoding")
        self._git = Batch(("check-attr", "--stdin", "-z", *asked), cwd, env)
        self._known: dict[str, Conversion] = {}

    def close(self) -> None:
        self._git.close()

    def of(self, path: str) -> Conversion:
        if path not in self._known:
            self._known[path] = self._ask(path)
        return self._known[path]

    def filters(self, paths: Collection[str]) -> dict[str, str]:
        """The driver of each of the paths that has one. For many, this is quicker than `of`."""
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        words = self._run("check-attr", "--stdin", "-z", "filter", stdin=asked).split("\0")
        drivers = zip(words[::3], words[2::3], strict=False)
        return {path: driver for path, driver in drivers if driver not in _NO_VALUE}

    def _ask(self, path: str) -> Conversion:
        said = b""
        with contextlib.suppress(OSError, ValueError):
            answers = self._git.ask(os.fsencode(path) + b"\0")
            while said.count(b"\0") < 9 and (more := answers.read1()):
                said += more
        match os.fsdecode(said).split("\0"):  # each of three answers is a path, a name and a value
            case [about, _, driver, _, _, ident, _, _, encoding, ""] if about == path:
                driver, encoding = ("" if v in _NO_VALUE else v for v in (driver, encoding))
                return Conversion(driver, ident == "set", encoding)
        # A record may name what is no file of the repository, at which git exits or gets out of
        # step. A new process has to answer for the next file.
        self._git.close()
        return Conversion()
