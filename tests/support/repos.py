"""Real git repositories, driven through the real command."""

import json
import os
from pathlib import Path

from agent_journal import Journal
from tests.support import processes

PROJECT = Path(__file__).parents[2]

QUEUE = '''\
SLOTS = 256


class RetryQueue:
    """Holds what has to be sent again."""

    def push(self, item):
        if len(self.items) >= SLOTS:
            self.items.pop(0)
        self.items.append(item)

    def drain(self, send):
        while self.items:
            send(self.items.pop())


def backoff(attempt):
    return min(2**attempt, 60) + jitter()
'''
PUSH = "src/queue.py:RetryQueue.push"
BACKOFF = "src/queue.py:backoff"
WITHOUT_BACKOFF, _, _BACKOFF = QUEUE.partition("def backoff")
BACKOFF_CODE = "def backoff" + _BACKOFF
RENAMED = BACKOFF_CODE.replace("backoff", "delay")


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        Path(path).mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", *options)
        return repo

    def seed(self):
        self.commit({"src/queue.py": QUEUE, "README.md": "# Queue\n"})
        return self

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    @property
    def api(self):
        return Journal(self.path)

    def call(self, *command, exit=0, cwd=".", env=None, stdin="", **options):
        """Run a program in the repository, and insist on its exit code unless that is None.

        `agent-journal` is forked, with its modules loaded and one hash seed for all runs. Pass
        `fresh=True` where the test is about start-up, or about what may differ between runs.
        """
        words = [str(word) for word in command]
        data = stdin.encode("utf-8", "surrogateescape")
        done = processes.run(words, self.path / cwd, os.environ | (env or {}), data, **options)
        done.stdout, done.stderr = _text(done.stdout), _text(done.stderr)
        assert "Traceback" not in done.stderr, done.stderr
        assert exit in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def git(self, *args, **options):
        return self.call("git", *args, **options)

    def run(self, *args, **options):
        return self.call("agent-journal", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.run(*args, **options).stdout)

    def text(self, *args, **options):
        return self.run(*args, "--format", "text", **options).stdout

    def write(self, files):
        """Write text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_text()

    def edit(self, old, new, name="src/queue.py"):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def commit(self, files=None, message="change", **options):
        """Commit everything. The result's stderr holds what the hooks said."""
        self.write(files or {})
        self.git("add", "-A")
        return self.git("commit", "-q", "--allow-empty", "-m", message, **options)

    def head(self):
        return self.git("rev-parse", "HEAD").stdout.strip()

    def add(self, *records):
        """Write records in this process: the set-up of a test that is not about `record`."""
        return self.api.record_many(list(records))

    def decide(self, id, *refs, question="How is the queue bounded?", more=(), **options):
        """Record a decision. A ref that names no type and role is decisive code."""
        flags = [word for ref in refs for word in ("--influence", influence(ref))]
        fields = ["--id", id, "--question", question, "--chosen", "A ring buffer"]
        return self.run("record", "--kind", "decision", *fields, *flags, *more, **options)

    def record_all(self, records, *flags, **options):
        lines = "".join(json.dumps(record) + "\n" for record in records)
        return self.run("record", "--from", "-", *flags, stdin=lines, **options)

    def findings(self, *flags, **options):
        return self.json("decay", *flags, **options)["findings"]

    def verdicts(self, *flags, **options):
        return [(f["status"], f["reason"]) for f in self.findings(*flags, **options)]

    def entry(self, id):
        return self.json("show", id, "--no-track")["entries"][0]

    def records(self):
        """The content of every file of the journal."""
        files = (self.path / ".journal").rglob("*")
        return {str(f.relative_to(self.path)): f.read_bytes() for f in files if f.is_file()}


def _text(output):
    """As `subprocess` decodes text, with universal newlines."""
    return output.decode("utf-8", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")


def committed_verdicts(repo):
    repo.commit()
    return [[f["entryId"], f["ref"], f["status"], f["reason"]] for f in repo.findings()]


def unsummarised(findings):
    """What is the same in any clone: a summary needs the pinned file."""
    return [{key: value for key, value in f.items() if key != "summary"} for f in findings]


def influence(ref):
    roles = ("decisive", "supporting", "considered", "contradicted")
    return ref if [*ref.split(":"), ""][1] in roles else f"codebase:decisive:{ref}"


def decision(id, *refs, **fields):
    """A record for `Repo.add` and `Repo.record_all`, with refs as for `Repo.decide`."""
    cited = [influence(ref).split(":", 2) for ref in refs]
    influences = [dict(zip(("type", "role", "ref"), parts, strict=False)) for parts in cited]
    return {
        "id": id,
        "kind": "decision",
        "question": "How is the queue bounded?",
        "chosen": "A ring buffer",
        "influences": influences,
        **fields,
    }


def ruled(id, *rules, **fields):
    """A constraint with rules, for `Repo.add` or `Repo.record_all`."""
    return {
        "id": id,
        "kind": "constraint",
        "statement": "Core stands alone",
        "rules": rules,
        **fields,
    }


def commit_on(repo, day, files, *message):
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T00:00:00Z")
    repo.commit(files, *message, env=dates)
