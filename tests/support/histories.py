"""Random edits to a small project and its journal, for properties over whole histories."""

import contextlib

from hypothesis import strategies as st

from agent_journal import UsageError

FILES = ["a.py", "pkg/b.py", "pkg/deep/c.py"]
NAMES = ["f", "g"]
IDS = ["e0", "e1", "e2", "e3"]
REFS = [
    *(f"codebase:decisive:{path}:{name}" for path in FILES for name in NAMES),
    *(f"codebase:supporting:{path}" for path in ("a.py", "pkg", "pkg/deep")),
    *(f"journal:decisive:{id}" for id in IDS),
]
BODIES = [
    "def {}(x):\n    return x + 1 * 7\n",
    "def {}(x):\n    return x + 2 * 7\n",
    "def {}(x: int):\n    return x + 1 * 7\n",
    "def {}(x):  # why\n    return (x + 1 * 7)\n",
    "",
]

files, ids, bodies = st.sampled_from(FILES), st.sampled_from(IDS), st.sampled_from(BODIES)
citations = st.lists(st.sampled_from(REFS), min_size=1, max_size=3, unique=True)
edits = st.one_of(
    st.tuples(st.just("write"), files, bodies, bodies),
    st.tuples(st.just("write"), files, bodies, bodies),
    st.tuples(st.just("delete"), files),
    st.tuples(st.just("record"), ids, citations, st.lists(ids, max_size=1)),
    st.tuples(st.sampled_from(["invalidate", "restore", "forget", "reaffirm"]), ids),
    st.tuples(st.just("remove"), st.integers(0, 9)),
    st.tuples(st.just("config"), st.sampled_from(["[]", "[body]"])),
)
beginnings = st.lists(citations, min_size=3, max_size=3)
commits = st.lists(st.lists(edits, min_size=1, max_size=3), min_size=2, max_size=4)


def begin(repo, cited):
    repo.write(dict.fromkeys(FILES, "".join(BODIES[0].format(name) for name in NAMES)))
    for id, refs in zip(IDS, cited, strict=False):
        apply(repo, ("record", id, refs, []))
    repo.commit()


def apply(repo, edit):
    verb, subject, *more = edit
    if verb == "write":
        repo.write({subject: "".join(b.format(n) for b, n in zip(more, NAMES, strict=True))})
    elif verb == "delete":
        (repo.path / subject).unlink(missing_ok=True)
    elif verb == "config":
        repo.write({".journal/config.yaml": f"ignore_changes: {subject}\n"})
    elif verb == "remove":
        records = sorted((repo.path / ".journal/default").rglob("*.yaml"))
        for path in records[subject : subject + 1]:
            path.unlink()
    else:
        with contextlib.suppress(UsageError):  # such as restoring what was never withdrawn
            if verb == "record":
                repo.api.record(
                    "progress", id=subject, note="n", influences=more[0], supersedes=more[1]
                )
            elif verb == "restore":
                repo.api.restore(subject)
            else:
                getattr(repo.api, verb)(subject, "decayed")
