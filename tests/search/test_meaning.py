"""Weak hits, and search by meaning with a tiny model from a folder or from a hub on loopback."""

import hashlib
import subprocess
import sys

import pytest

from agent_journal import Journal
from agent_journal.search import meaning
from tests.support.mcp_client import connected
from tests.support.models import model_files
from tests.support.repos import PUSH, decision
from tests.support.servers import reply

TOPICS = ("secrets vault passwords", "queue backlog", "font typeface")
FILES = model_files(*TOPICS)
ASKED = "Where do passwords go?"


@pytest.fixture
def journal(project):
    project.add(
        decision("d-vault", question="Storage of secrets", chosen="A vault on its own machine"),
        decision("d-queue", PUSH, question="Bound on the queue", chosen="A ring"),
    )
    return project


def install(repo, files=FILES):
    folder = repo.path.parent / "model"
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    repo.git("config", "journal.model", str(folder))


def found(result, key="hits"):
    return [(hit["id"], hit["match"]) for hit in result[key]]


@pytest.fixture
def hub(serve, tmp_path, monkeypatch):
    server = serve(otherwise=reply(404, X_Error_Code="EntryNotFound"))
    for name, content in FILES.items():
        headers = {"ETag": hashlib.sha1(content).hexdigest(), "X_Repo_Commit": "c0" * 20}
        server.routes[f"/{meaning.DEFAULT}/resolve/main/{name}"] = reply(body=content, **headers)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return server


def test_weak_hits_are_shown_as_such_and_are_no_use(journal):
    question = "Which machine compiles nightly firmware images?"
    result = journal.json("search", question)
    assert (found(result), found(result, "weak")) == ([], [("d-vault", "partial")])
    text = journal.run("search", question, "--format", "text").stdout
    assert text.index("No entry matches") < text.index("Weak matches") < text.index("d-vault")
    assert journal.json("stats")["uses"] == 0
    assert journal.json("search", "vault")["weak"] == []


def test_a_model_finds_other_words_through_every_way_in(journal):
    install(journal)
    with connected(journal.path) as agent:
        over_mcp = agent.ask("search", query=ASKED)
    for result in (over_mcp, journal.json("search", ASKED), Journal(journal.path).search(ASKED)):
        assert found(result) == [("d-vault", "meaning")] and result["searched"]["model"]
    assert found(journal.json("search", "Which typeface?")) == []
    both = journal.json("search", "ring passwords")
    assert found(both) == [("d-vault", "meaning"), ("d-queue", "partial")]
    assert "model" not in journal.json("search", "vault")["searched"]
    journal.run("forget", "d-vault", "--reason", "forgotten")
    assert found(journal.json("search", ASKED)) == []
    assert found(journal.json("search", ASKED, "--all")) == [("d-vault", "meaning")]


def test_a_vector_is_made_once_for_each_blob_and_model(journal, monkeypatch):
    install(journal)
    texts, load = [], meaning._load

    def noting(*files):
        embed = load(*files)
        return lambda text: texts.append(text) or embed(text)

    def entries_read():
        texts.clear()
        Journal(journal.path).search(ASKED)
        return len(texts) - 1

    monkeypatch.setattr(meaning, "_load", noting)
    assert [entries_read(), entries_read()] == [2, 0]
    journal.add(decision("d-font", question="The font", chosen="Inter"))
    assert entries_read() == 1
    install(journal, model_files("secrets", "queue passwords"))
    assert entries_read() == 3
    assert found(journal.json("search", ASKED)) == [("d-queue", "meaning")]


def test_only_the_flag_downloads_and_the_advice_comes_once(journal, hub):
    journal.write({f"{meaning.DEFAULT}/{name}": "committed" for name in FILES})
    first, second = (journal.json("search", ASKED) for _ in range(2))
    assert "--fetch-model" in first["warnings"][0] and second["warnings"] == []
    assert not first["hits"] and hub.connections == 0
    assert "has read 2 entries" in journal.run("search", "--fetch-model", "--format=text").stdout
    hub.requests.clear()
    assert found(journal.json("search", ASKED)) == [("d-vault", "meaning")]
    assert "model" not in journal.json("search", "пароли passwords")["searched"]
    assert not hub.requests
    journal.git("config", "journal.model", "some/other")
    assert "some/other needs git journal" in journal.json("search", ASKED)["warnings"][0]
    assert "has no tokenizer.json" in journal.run("search", "--fetch-model", exit=2).stderr
    hub.otherwise = reply(403)
    assert "could not be downloaded" in journal.run("search", "--fetch-model", exit=4).stderr


@pytest.mark.parametrize("damaged", FILES)
def test_a_damaged_model_is_named_and_words_are_still_searched(journal, damaged):
    install(journal, FILES | {damaged: b"half a file"})
    result = journal.json("search", "vault quue")
    assert result["hits"] and "only words were searched: the model" in result["warnings"][0]
    assert "fails" in journal.run("search", "--fetch-model", exit=2).stderr


def test_without_the_extra_search_says_what_to_install(journal, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    (advice,) = Journal(journal.path).search(ASKED)["warnings"]
    assert "[semantic]" in advice
    install(journal)
    result = Journal(journal.path).search("vault quue")
    assert result["hits"] and "[semantic]" in result["warnings"][0]


def test_no_hook_and_no_full_match_loads_the_model(journal, monkeypatch):
    install(journal)
    journal.run("init")
    journal.commit()
    journal.edit("pop(0)", "pop()")
    journal.git("add", "-A")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    start = f'{{"hook_event_name":"SessionStart","session_id":"s","cwd":"{journal.path}"}}'

    def imports(*words):
        command = (sys.executable, "-m", "agent_journal", *words)
        options = {"cwd": journal.path, "input": start, "capture_output": True, "text": True}
        return subprocess.run(command, check=True, **options).stderr

    for command in ("hooks run pre-commit", "agent hook", "search vault"):
        assert "numpy" not in imports(*command.split())
    loaded = imports("search", ASKED)
    assert "onnxruntime" in loaded and "huggingface_hub" not in loaded
