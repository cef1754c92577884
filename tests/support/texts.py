"""Hypothesis strategies for awkward text."""

from hypothesis import strategies as st

AWKWARD = [
    *" \t\n\r\\\"'#:-|>&*!%@`[]{},?\x1b\x85\u2028\ufeff\0\xa0é😀",
    "---",
    "...",
    "<<<<<<< ",
    "no",
    "1e3",
]
texts = st.one_of(st.text(), st.lists(st.sampled_from(AWKWARD)).map("".join)).filter(str.strip)


ref_texts = st.lists(
    st.sampled_from(
        [
            *"/\\.:#~ \0\n-",
            "..",
            "::",
            "()",
            "src",
            "queue.py",
            "push",
            "L1",
            "7",
            "é",
            "C:",
            "://",
            ".git",
        ]
    ),
    min_size=1,
    max_size=8,
).map("".join)


# The name of its here-document overflows the state of the grammar's scanner.
CRASHES_RUBY = "def f\n g(<<{0})\nx\n{0}\nend\n".format("A" * 1019)
