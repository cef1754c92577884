"""The text of a record's file: a clean one, and damaged ones with the line and cause to report."""

CLEAN = """\
schema: 1
id: d-hand
kind: decision
time: '2026-09-01T00:00:00.000Z'
question: '3.10'
chosen: 'no'
rejected:
  - 'Redis: a broker'
influences:
  - type: codebase
    role: decisive
    ref: src/queue.py:backoff
"""
HEAD = CLEAN.partition("influences")[0]
DAMAGE = {
    "empty": ("", 1, "empty"),
    "prose": ("just some words\n", 1, "not a record"),
    "list": ("- a\n", 1, "not a record"),
    "conflict": (CLEAN + "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n", 13, "merge conflict"),
    "colon": (CLEAN + "rationale: because: why\n", 13, "in quotes"),
    "open quote": (CLEAN + "rationale: 'never\nclosed\n", 13, "invalid YAML"),
    "tab": (CLEAN + "anchors:\n\t- a\n", 14, "tabs"),
    "duplicate key": (CLEAN + "chosen: twice\n", 13, "appears twice"),
    "alias": (CLEAN + "a: &x [1]\nb: *x\n", 13, "aliases"),
    "tag": (CLEAN + "a: !!python/object/apply:os.getcwd []\n", 13, "tags"),
    "two documents": (CLEAN + "---\n" + CLEAN, 14, "second YAML document"),
    "deep": (CLEAN + "a: " + "[" * 100_000, 13, "16 levels"),
    "binary": (bytes(range(1, 256)), 2, "UTF-8"),
    "nul": (CLEAN + "a: \0\n", 13, "U+0000"),
    "latin-1": ((CLEAN + "rationale: café\n").encode("latin-1"), 13, "UTF-8"),
    "half an emoji": (CLEAN + 'rationale: "\\ud83d"\n', 1, "invalid YAML"),
    "oversized": (CLEAN + "#" * 2**20, 1, "1 MiB"),
    "too many citations": (
        HEAD + "influences:\n" + "- model_knowledge:considered\n" * 1001,
        9,
        "1,000",
    ),
    "newer": (CLEAN.replace("schema: 1", "schema: 4"), 1, "upgrade"),
    "no schema": (CLEAN.replace("schema: 1\n", ""), 1, "missing schema"),
    "kind": (CLEAN.replace("decision", "descision"), 3, "did you mean decision?"),
    "role": (CLEAN.replace("decisive", "main"), 11, "role 'main'"),
    "slip": (CLEAN.replace("chosen", "choosen"), 1, "missing chosen (is 'choosen'"),
    "date": (CLEAN.replace("2026-09-01T00:00:00.000Z", "01/02/2026"), 4, "YYYY-MM-DD"),
    "id": (CLEAN.replace("d-hand", "../up"), 2, "not a valid id"),
    "structure": (CLEAN.replace("'no'", "[a, b]"), 6, "must be text"),
}
