import json
import re
from itertools import product

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from agent_journal.model import schemas, sentences
from agent_journal.model.kinds import KINDS, kinds_of, spelled
from tests.support.repos import PUSH, decision

TOKEN = "ghp_" + "a1B2" * 9


def stored(repo, id, workspace="default"):
    return YAML(typ="safe").load(repo.read(f".journal/{workspace}/{id}.yaml"))


def value_for(field):
    return field.choices[0] if field.choices else "2031-02-03" if field.form == "date" else "3.10"


@pytest.mark.parametrize("kind", kinds_of("entry") + kinds_of("observation"), ids=lambda k: k.name)
def test_each_field_has_a_flag_and_is_stored_as_text(project, kind):
    flags = [w for f in kind.fields for w in (f"--{spelled(f.name, '-')}", value_for(f))]
    verb, said = ("record", "recorded") if kind.family == "entry" else ("observe", "observed")
    assert project.run(verb, "--kind", kind.name, "--id", "x", *flags).stdout == f"{said} x\n"
    record = stored(project, "x")
    assert record["schema"] == 3
    assert (record["kind"], record["author"], record["base"]) == (
        kind.name,
        "human",
        project.head(),
    )
    for field in kind.fields:
        assert record[field.name] == ([value_for(field)] if field.repeats else value_for(field))


def test_all_that_we_write_validates_against_the_published_schemas(project):
    project.run("init", "--no-hooks")
    project.run("observe", "--kind", "environment", "--id", "obs")
    project.decide("d-a", PUSH, "model_knowledge:considered", more=["--anchor", "environment:obs"])
    project.decide("d-b", "src", more=["--living", "src", "--tier", "durable", "--subject", "no"])
    project.commit()
    project.edit("pop(0)", "pop()")
    api = project.api
    api.reaffirm("d-a", "fine")
    api.confirm("d-a", "held")
    api.keep("d-a")
    api.forget("d-a", "decayed")
    api.invalidate("d-a", "wrong")
    api.restore("d-a")
    project.record_all([decision("big", rationale="x" * 2**20)], exit=2)
    schema = json.loads(project.read(".journal-schema/record.schema.json"))
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    records = [YAML(typ="safe").load(f) for f in project.path.glob(".journal/*/**/*.yaml")]
    for record in records:
        validator.validate(record)
    assert {KINDS[record["kind"]].name for record in records} >= {
        kind.name for kind in kinds_of("act") + kinds_of("void")
    }
    assert not validator.is_valid({"schema": 1, "id": "x", "kind": "decision", "question": "q"})
    config = json.loads(project.read(".journal-schema/config.schema.json"))
    Draft202012Validator(config).validate(
        YAML(typ="safe").load(project.read(".journal/config.yaml"))
    )


@pytest.mark.parametrize("key", ["rules", "until"])
def test_the_schema_and_the_reader_agree_on_how_a_sentence_starts(key):
    validator = Draft202012Validator(
        json.loads(schemas.files()[".journal-schema/record.schema.json"])
    )
    ends = {
        "layers": "a > b",
        "cycle": "in src",
        "change": "a.py needs docs",
        "value": "a.py:X == 1",
        "version": "a.toml:x >= 1",
        "date": "2030-01-01",
        "closed": "#12",
    }
    for subject, before in product(sentences.FORMS, ("", "no ")):
        sentence = f"{before}{subject} {ends.get(subject, 'name')}"
        record = {"schema": 3, "id": "p", "kind": "progress", "note": "n", key: [sentence]}
        is_read = sentences.invalid_reason(sentence, under_until=key == "until") is None
        assert validator.is_valid(record) == is_read, sentence


def test_a_generated_id_is_a_slug_and_a_random_suffix(repo):
    flags = [
        "--kind",
        "decision",
        "--question",
        "How do we bound the retry queue?",
        "--chosen",
        "x",
    ]
    first, second = (repo.run("record", *flags).stdout for _ in range(2))
    assert re.fullmatch(r"recorded d-bound-retry-queue-[0-9a-z]{6}\n", first)
    assert first != second
    chinese = repo.run("record", "--kind", "progress", "--note", "重试队列").stdout
    assert re.fullmatch(r"recorded p-[0-9a-z]{6}\n", chinese)


@pytest.mark.parametrize(
    "id", ["../x", "a/b", "a b", "CON", "nul.x", ".x", "x.", "a:b", "", "x" * 201]
)
def test_an_id_that_is_no_portable_file_name_is_refused(repo, id):
    assert " id" in repo.decide(id, exit=2).stderr
    assert repo.records() == {}


def test_an_id_is_unique_whatever_its_case_or_file(repo):
    repo.decide("d-one")
    repo.write({".journal/default/old/x.yml": "schema: 1\nid: p-two\nkind: progress\nnote: n\n"})
    before = repo.records()
    assert "already exists" in repo.decide("D-ONE", exit=2).stderr
    assert ".journal/default/old/x.yml" in repo.decide("p-two", exit=2).stderr
    assert repo.records() == before


def test_a_damaged_file_is_never_overwritten(repo):
    repo.write({".journal/default/D-a.yaml": "{"})
    assert "already exists" in repo.decide("d-a", exit=2).stderr
    assert repo.records() == {".journal/default/D-a.yaml": b"{"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--kind", "decision", "--question", "q"], "missing chosen"),
        (["--kind", "decision", "--question", " ", "--chosen", "c"], "missing question"),
        (["--question", "q"], "--kind"),
        (["--kind", "progress", "--note", "n", "--claim", "c"], "no field claim"),
        (["--kind", "progress", "--note", "n", "--nope"], "No such option"),
        (["--kind", "progress", "--note", "n", "--influence", "url:decisive"], "needs a ref"),
        (["--kind", "progress", "--note", "n", "--influence", "code:decisive:x"], "mean codebase"),
        (["--kind", "progress", "--note", "n", "--influence", "codebase:a.py"], "role 'a.py'"),
        (["--kind", "progress", "--note", "n", "--anchor", "commit"], "missing ref"),
        (["--kind", "progress", "--note", "n", "--living", "a.py:f"], "--living a.py:f"),
        (["--kind", "progress", "--note", "n", "--id", "p", "--supersedes", "p"], "itself"),
        (["--kind", "progress", "--note", "caf\udce9"], "not valid Unicode"),
        (["--kind", "constraint", "--statement", "s", "--expiry", "1/2/2030"], "YYYY-MM-DD"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(repo, flags, cause):
    assert cause in repo.run("record", *flags, exit=2).stderr
    assert repo.records() == {}


def test_citations_split_on_their_first_colons(repo):
    repo.decide("d", "url:supporting:https://example.com:8/a", more=["--anchor", "external:a:b"])
    record = stored(repo, "d")
    assert record["influences"][0]["ref"] == "https://example.com:8/a"
    assert record["anchors"] == [{"type": "external", "ref": "a:b"}]


def test_paths_are_stored_from_the_root_however_they_were_typed(project, tmp_path):
    (tmp_path / "link").symlink_to(project.path)
    typed = ["queue.py", "./queue.py", "../src/queue.py", "src/queue.py", "src\\queue.py"]
    typed += [f"{project.path}/src/queue.py", f"{tmp_path}/link/src/queue.py", "src//queue.py"]
    done = project.decide("d", *(f"{path}:backoff" for path in typed), cwd="src")
    assert done.stderr == ""
    assert {c["ref"] for c in stored(project, "d")["influences"]} == {"src/queue.py:backoff"}


def test_what_is_not_here_yet_is_written_with_a_warning(project):
    refs = ["journal:decisive:d-other", "src/queu.py", "src/queue.py:RetryQueue.psh"]
    done = project.decide("d", *refs, more=["--supersedes", "d-old"])
    assert done.stdout == "recorded d\n"
    for part in ("d-other is not in", "d-old is not in", "mean src/queue.py?", "RetryQueue.push"):
        assert part in done.stderr
    assert "another branch" in project.run("invalidate", "d-none", "--reason", "r").stderr


def test_secrets_and_homes_are_masked_and_never_echoed(repo):
    told = f"use {TOKEN} at postgres://app:hunter2@db/x from /home/ada/src and C:\\Users\\Ada L\\x"
    flags = ["--influence", f"url:supporting:https://example.com/home/ada/?token={TOKEN}"]
    done = repo.run("record", "--kind", "finding", "--claim", told, *flags)
    ((name, content),) = repo.records().items()
    for text in (done.stdout, done.stderr, name, content.decode()):
        assert "a1B2" not in text and "a1b2" not in text and "hunter2" not in text
    assert "GitHub token" in done.stderr
    (entry,) = repo.json("show")["entries"]
    assert entry["claim"] == (
        "use [REDACTED] at postgres://app:[REDACTED]@db/x from /[REDACTED]/src and /[REDACTED]/x"
    )
    assert entry["influences"][0]["ref"] == "https://example.com/home/ada/?token=[REDACTED]"
    repo.run("validate")


def test_the_config_can_allow_a_false_secret(repo):
    repo.write({".journal/config.yaml": f"allowed_secrets: [{TOKEN}]\n"})
    assert repo.decide("d", question=TOKEN).stderr == ""
    assert repo.entry("d")["question"] == TOKEN


def nested(depth):
    return {"deeper": nested(depth - 1)} if depth else "sensitive"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rationale": "sensitive " * 110_000}, "1 MiB"),
        ({"rationale": "sensitive" + "\x01" * 300_000}, "1 MiB"),
        (
            {"influences": [{"type": "person", "role": "considered", "ref": "sensitive"}] * 1001},
            "1,000",
        ),
        ({"extra": nested(16)}, "16 levels"),
    ],
    ids=["size", "size when escaped", "citations", "depth"],
)
def test_a_write_past_a_limit_leaves_a_void_without_its_content(repo, fields, cause):
    assert cause in repo.record_all([decision("d-ok"), decision("d", **fields)], exit=2).stderr
    (content,) = repo.records().values()
    assert b"kind: void" in content and b"sensitive" not in content
    assert cause in repo.json("coverage")["voids"][0]["title"]


def test_the_limits_themselves_are_allowed(repo):
    many = [{"type": "model_knowledge", "role": "considered"}] * 1000
    repo.record_all([decision("d", influences=many, extra=nested(15))])
    assert len(repo.findings()) == 1000


def test_from_validates_all_before_it_writes_any(project):
    pinned = decision(
        "d-3",
        influences=[{"type": "codebase", "role": "decisive", "ref": "a", "pin": {"blob": "1"}}],
    )
    done = project.record_all(
        [decision("d-1"), {"kind": "finding"}, pinned, decision("D-1")], exit=2
    )
    for part in ("line 2: missing claim", "line 3: leave out pin", "line 4: the id d-1"):
        assert part in done.stderr
    broken = json.dumps(decision("d-1")) + "\n\n{oops\n"
    assert (
        "line 3: not valid JSON"
        in project.run("record", "--from", "-", stdin=broken, exit=2).stderr
    )
    assert project.records() == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_from_reads_files_as_windows_saves_them(project, encoding):
    lines = [json.dumps(decision("d-1", PUSH, time="2020-01-02", author="agent")), ""]
    lines.append('{"kind": "environment", "id": "e", "interpreter": "python", "version": 3.10}')
    project.write({"in.jsonl": "\r\n".join(lines).encode(encoding)})
    assert project.run("record", "--from", "in.jsonl").stdout == "recorded d-1\nrecorded e\n"
    record = stored(project, "d-1")
    assert (record["time"], record["author"]) == ("2020-01-02T00:00:00.000Z", "agent")
    assert record["influences"][0]["pin"]["symbol"] == "RetryQueue.push"
    assert stored(project, "e")["version"] == "3.10"


def test_an_unknown_key_is_kept_and_the_near_miss_named(repo):
    assert "did you mean rationale?" in repo.record_all([decision("d", rational="why")]).stderr
    assert stored(repo, "d")["rational"] == "why"


def test_stage_adds_the_record_and_nothing_else(project):
    project.write({"other.txt": "x"})
    project.decide("d", more=["--stage"])
    assert project.git("diff", "--cached", "--name-only").stdout == ".journal/default/d.yaml\n"


def test_a_record_or_a_cited_file_that_git_ignores_gets_a_warning(project):
    project.write({".gitignore": "*.yaml\nbuild\n", "build/a.py": ""})
    said = project.decide("d", "build/a.py").stderr
    assert "git ignores .journal/default/d.yaml" in said and "git ignores build/a.py" in said


def test_workspaces(repo):
    repo.decide("d-a")
    repo.decide("d-a", more=["--workspace", "web"])
    repo.decide("d-b", "journal:decisive:d-a", more=["--workspace", "WEB"])
    repo.decide("d-c", "journal:decisive:d-b")
    listed = [(e["workspace"], e["id"]) for e in repo.json("show")["entries"]]
    assert listed == [("default", "d-a"), ("web", "d-a"), ("web", "d-b"), ("default", "d-c")]
    assert [(f["workspace"], f["status"]) for f in repo.findings()] == [
        ("web", "passing"),
        ("default", "failing"),
    ]
    assert len(repo.findings("--workspace", "web")) == 1
    for command in (["show", "d-a"], ["trace", "d-a"], ["invalidate", "d-a", "--reason", "r"]):
        assert "--workspace" in repo.run(*command, exit=2).stderr
    repo.run("invalidate", "d-b", "--reason", "r")
    assert repo.entry("d-b")["outcome"] == "invalidated"
    assert "did you mean web?" in repo.run("show", "--workspace", "webb").stderr
    assert "not a valid workspace" in repo.run("show", "--workspace", "../x", exit=2).stderr


def test_init_keeps_the_config_and_is_quiet_the_second_time(repo):
    assert "wrote .journal/config.yaml" in repo.run("init", "--no-hooks").stdout
    assert repo.run("validate").stderr == ""
    assert not (repo.path / ".git/hooks/pre-commit").exists()
    uncommented = re.sub(r"(?m)^# (?=\w+:|  )", "", repo.read(".journal/config.yaml"))
    repo.write({".journal/config.yaml": uncommented})
    again = repo.run("init", "--no-hooks")
    assert (again.stdout, repo.run("validate").stderr) == ("", "")
    assert "\nreview:\n" in repo.read(".journal/config.yaml")


@pytest.mark.parametrize("path", ["app/(tabs)/home/ada/a.py", "data/token=a1b2c3d4e5/a.py"])
def test_a_path_of_the_repository_is_never_masked(repo, path):
    repo.write({path: "def f(): pass\n"})
    assert repo.decide("d", path, f"{path}:f").stderr == ""
    repo.write({path: "def f(): return 1\n"})
    repo.run("reaffirm", "d")
    repo.commit()
    assert {(f["ref"], f["status"]) for f in repo.findings()} == {
        (path, "passing"),
        (f"{path}:f", "passing"),
    }
    repo.run("validate")
    repo.edit("A ring buffer", TOKEN, ".journal/default/d.yaml")
    repo.run("validate", exit=1)


def test_any_author_is_kept_and_a_date_is_stored_in_one_spelling(repo):
    constraint = {"kind": "constraint", "id": "c", "statement": "s", "expiry": "4 March 2027"}
    repo.record_all([constraint | {"author": "Ada"}])
    assert "author: Ada" in repo.read(".journal/default/c.yaml")
    assert "expiry: '2027-03-04'" in repo.read(".journal/default/c.yaml")
