import pytest

from tests.support.repos import PUSH, QUEUE, Repo, decision, ruled


def hits(repo, *words):
    return [(hit["id"], hit["match"]) for hit in repo.json("search", *words)["hits"]]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("search") / "repo").seed()
    repo.add(
        decision("e1", question="Should the café cache be naïve?", chosen="Größe zählt"),
        decision("e2", question="Rename", chosen="Call parseHTTPResponse from max_retry_count"),
        decision("e3", PUSH, question="Bound", chosen="Ring", rejected=["A Redis list"]),
        decision("e4", question="重试队列的容量", chosen="キューを使う"),
        decision("e5", question="Do NOT use C++ near main", chosen="x"),
    )
    return repo


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("NAIVE cafe", "e1"),
        ("cafe\u0301 grösse", "e1"),
        ("cach naï", "e1"),
        ("http response", "e2"),
        ("parsehttpresponse", "e2"),
        ("maxRetryCount", "e2"),
        ("retry_count", "e2"),
        ("src/queue.py", "e3"),
        ("RetryQueue.push()", "e3"),
        ("redis ring", "e3"),
        ("队列", "e4"),
        ("量", "e4"),
        ("キュー", "e4"),
        ('"redis', "e3"),
        ("redis AND (ring* -", "e3"),
        ("title: kafka", None),
        ("rust NEAR/2", None),
        ("NOT", "e5"),
        ("'; DROP TABLE doc; --", None),
        ('"*^', None),
        ("", None),
    ],
)
def test_search_takes_what_people_type(library, query, found):
    assert [id for id, _ in hits(library, "--no-track", "--", query)] == [found] * bool(found)


def test_tiers_and_that_use_never_lifts_a_hit_out_of_its_own(repo):
    repo.add(
        decision("p", question="a", rejected=["Kafka"]),
        decision("s", question="b", rationale="Since Kafka is here. " + "Padding. " * 50),
        decision("t", question="c Kafka"),
        decision("d-kafka", question="d"),
        decision("Kafka", question="e"),
    )
    for _ in range(50):
        repo.api.show("s")
    found = repo.json("search", "kafka")["hits"]
    assert [(hit["id"], hit["match"]) for hit in found] == [
        ("Kafka", "exact-id"),
        ("d-kafka", "id"),
        ("t", "title"),
        ("s", "summary"),
        ("p", "properties"),
    ]
    assert [round(hit["strength"]) for hit in found] == [0, 0, 0, 50, 0]
    assert found[3]["snippet"].startswith("Since Kafka") and found[4]["snippet"] == "Kafka"
    limited = repo.json("search", "kafka", "--limit", "2")
    assert (len(limited["hits"]), limited["more"]) == (2, True)


def test_a_tier_is_in_title_order_until_use_puts_one_first(repo):
    titles = {"x": "Zebra queue", "y": "apple queue", "z": "Émile queue"}
    repo.add(*(decision(id, question=title) for id, title in titles.items()))
    assert [id for id, _ in hits(repo, "queue", "--no-track")] == ["y", "z", "x"]
    for _ in range(3):
        repo.run("search", "zebra")
    found = repo.json("search", "queue")["hits"]
    assert [(h["id"], h["vitality"]) for h in found] == [("x", "hot"), ("y", "cold"), ("z", "cold")]
    assert repo.json("stats")["vitality"] == {"hot": 1, "warm": 2, "cold": 0}


def test_hits_say_whether_their_citations_hold(project):
    project.add(decision("d", PUSH, "README.md"))
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    assert project.json("search", "ring")["hits"][0]["status"] == "drifted"
    assert "drifted, used lately, match: summary" in project.text("search", "ring")


def test_all_adds_what_is_withdrawn_or_gone(repo):
    repo.add(*map(decision, ("archived", "gone", "old")), decision("new", supersedes="old"))
    repo.run("forget", "archived", "--reason", "forgotten")
    repo.write({".journal/default/gone.yaml": None})
    assert hits(repo, "ring") == [("new", "summary")]
    states = {hit["id"]: hit["state"] for hit in repo.json("search", "ring", "--all")["hits"]}
    assert states == {
        "archived": "archived",
        "gone": "tombstoned",
        "old": "superseded",
        "new": "live",
    }


def test_an_edited_entry_is_found_by_its_new_words_only(repo):
    repo.add(decision("d"))
    assert hits(repo, "ring")
    repo.edit("ring", "linked", ".journal/default/d.yaml")
    assert (hits(repo, "ring", "--all"), hits(repo, "linked")) == ([], [("d", "summary")])


def test_syntax_of_the_index_is_only_words(library):
    assert hits(library, "--no-track", "title: redis") == [("e3", "partial")]
    assert sorted(hits(library, "--no-track", "redis café")) == [
        ("e1", "partial"),
        ("e3", "partial"),
    ]


def test_rules_conditions_and_reasons_are_searched(project):
    project.add(
        ruled("c", "no import flask in src", until=["date 2999-01-01"]),
        decision("d", rationale="Brokers are costly"),
    )
    found = [hits(project, word) for word in ("flask", "2999", "broker")]
    assert found == [[("c", "properties")], [("c", "properties")], [("d", "summary")]]
