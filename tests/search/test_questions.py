"""Search forgives: inflections, sentences and typos find an entry, and other topics find none."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.repos import Repo, decision

TEXTS = [
    ("Which item does a full queue drop?", "The oldest"),
    ("How often do we retry a failed request?", "Three times, with exponential backoff"),
    ("Which database holds the orders?", "PostgreSQL, for its transactions"),
    ("How do clients authenticate?", "Bearer tokens, which are serialized once"),
    ("Where do we cache rendered pages?", "In Redis, behind a health check"),
    ("What is the size limit for uploads?", "10 MB, checked in parseMultipartBody"),
    ("How is the site built?", "From one config file"),
    ("重试队列的容量如何限制", "使用环形缓冲区 丢弃最旧的消息"),
    ("订单数据存放在哪个数据库", "使用 MySQL 主从集群"),
    ("リトライキューの上限をどう決めるか", "リングバッファで古いメッセージを捨てる"),
    ("ログの形式は何にするか", "収集サーバーが解析しやすい形で出力する"),
    ("จะจำกัดขนาดคิวอย่างไร", "ใช้บัฟเฟอร์วงแหวนและทิ้งข้อความเก่าที่สุด"),
    ("เก็บคำสั่งซื้อในฐานข้อมูลใด", "ใช้ฐานข้อมูลเชิงสัมพันธ์"),
    ("대기열의 크기를 어떻게 제한합니까", "링 버퍼를 사용한다"),
    ("Где хранятся настройки?", "В репозитории"),
    ("How do we bound memory?", "With a pool"),
]
ENTRIES = [decision(f"e{n}", question=q, chosen=c) for n, (q, c) in enumerate(TEXTS)]
QUESTIONS = [
    ("full queues", 0, "title"),
    ("dropping items", 0, "title"),
    ("bounded", 15, "title"),
    ("retries", 1, "title"),
    ("caching", 4, "title"),
    ("authentication", 3, "title"),
    ("serialisation", 3, "summary"),
    ("building", 6, "title"),
    ("multipart_bodies", 5, "summary"),
    ("why do we drop old items", 0, "partial"),
    ("queue limit", 0, "partial"),
    ("what happens when the queue overflows?", 0, "partial"),
    ("quue", 0, "partial"),
    ("retyr policy", 1, "partial"),
    ("cahcing", 4, "partial"),
    ("parseMultipartBdy", 5, "partial"),
    ("настрйоки", 14, "partial"),
    ("is there a back off", 1, "partial"),
    ("healthchecks", 4, "partial"),
    ("why postgres", 2, "partial"),
    ("configuration", 6, "partial"),
    ("为什么队列要有容量限制", 7, "partial"),
    ("为什么选择MySQL而不是MongoDB", 8, "partial"),
    ("キューがいっぱいになったらどうなりますか", 9, "partial"),
    ("ログはどんなフォーマットですか", 10, "partial"),
    ("ทำไมเราต้องจำกัดขนาดของคิว", 11, "partial"),
    ("เราใช้ฐานข้อมูลอะไร", 12, "partial"),
    ("대기열 크기는 왜 제한하나요", 13, "partial"),
]
UNRELATED = [
    "how do I bake bread",
    "what is the speed limit on motorways",
    "is the moon full tonight",
    "which font do we use",
    "why do we do this at all",
    "cat pictures",
    "今天天气怎么样",
    "おいしいラーメンの作り方を教えてください",
    "ร้านอาหารอร่อยอยู่ที่ไหน",
]


def found(repo, query, **options):
    result = repo.api.search(query, **{"track": False} | options)
    return [(hit["id"], hit["match"]) for hit in result["hits"]]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("questions") / "repo")
    repo.add(*ENTRIES)
    return repo


@pytest.mark.parametrize(("query", "number", "match"), QUESTIONS)
def test_the_right_entry_is_first(library, query, number, match):
    assert found(library, query)[0] == (f"e{number}", match)


@pytest.mark.parametrize("query", UNRELATED)
def test_an_unrelated_question_finds_nothing(library, query):
    assert found(library, query) == []


def test_a_journal_of_one_entry_answers_the_same(repo):
    for number, entry in enumerate(ENTRIES):
        repo.add(entry)
        for query, _, match in (row for row in QUESTIONS if row[1] == number):
            assert found(repo, query) == [(entry["id"], match)], query
        repo.write({f".journal/default/{entry['id']}.yaml": None})
    repo.add(ENTRIES[0])
    assert [query for query in UNRELATED if found(repo, query)] == []


def test_an_entry_with_every_word_keeps_the_others_out(repo):
    repo.add(
        decision("both", question="a", rejected=["Kafka topics"]), decision("one", question="Kafka")
    )
    assert found(repo, "kafka topic") == [("both", "properties")]


def test_stop_words_in_a_long_entry_do_not_hide_the_one_that_was_asked_about(repo):
    repo.add(
        decision("long", question="Migration", chosen="What moves is the hosting, and a platform"),
        decision("short", question="Hosting platforms", chosen="One cloud"),
    )
    assert found(repo, "what is the hosting platform") == [
        ("short", "partial"),
        ("long", "summary"),
    ]


def test_only_the_first_partial_hit_is_used_and_use_only_breaks_ties(repo):
    titles = {"best": "Kafka topic", "x": "Kafka alpha", "y": "Kafka omega"}
    repo.add(*(decision(id, question=title) for id, title in titles.items()))
    query = "why kafka topics"
    assert [id for id, _ in found(repo, query, track=True)] == ["best", "x", "y"]
    assert [round(repo.entry(id)["strength"]) for id in titles] == [1, 0, 0]
    for _ in range(20):
        repo.api.show("y")
    assert [id for id, _ in found(repo, query)] == ["best", "y", "x"]


def test_it_says_what_it_looked_for(library):
    result = library.json("search", "How do I bake the bread?")
    assert result["searched"] == {
        "words": ["bake", "bread"],
        "corrected": {},
        "entries": len(ENTRIES),
        "withdrawn": 0,
    }
    assert "Looked for bake, bread in 16 entries" in library.text("search", "How to bake bread")
    text = library.text("search", "--no-track", "why redsi")
    assert "The closest for redsi (as redis):" in text and "In Redis, behind" in text


def test_no_hit_names_the_withdrawn_entries_that_match(repo):
    repo.add(decision("old", chosen="Kafka"), decision("new", supersedes="old"))
    assert "Add --all to see 1 withdrawn entry" in repo.text("search", "why kafka")
    assert found(repo, "why kafka", all=True) == [("old", "partial")]


def test_a_withdrawn_entry_with_every_word_does_not_hide_a_live_one(repo):
    repo.add(
        decision("old", question="Kafka topics"),
        decision("new", question="Kafka", supersedes="old"),
    )
    assert found(repo, "kafka topics") == [("new", "partial")]


def test_words_that_only_the_cache_or_another_workspace_has_change_nothing(repo):
    repo.add(decision("d", question="Broker"), decision("gone", question="Borker"))
    assert found(repo, "borker") == [("gone", "title")]
    repo.write({".journal/default/gone.yaml": None})
    assert found(repo, "borker") == [("d", "partial")]
    repo.decide("other", question="Borker", more=["--workspace", "web"])
    narrowed = repo.json("search", "borker", "--workspace", "default")
    assert ([hit["id"] for hit in narrowed["hits"]], narrowed["searched"]["entries"]) == (["d"], 1)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_the_starts_of_an_entrys_words_find_it_as_a_full_match(library, data):
    entry = data.draw(st.sampled_from(ENTRIES))
    words = f"{entry['id']} {entry['question']} {entry['chosen']}".lower().split()
    chosen = data.draw(st.lists(st.sampled_from(words), min_size=1, max_size=4))
    query = " ".join(word[: data.draw(st.integers(1, len(word)))] for word in chosen)
    assert dict(found(library, query, limit=99))[entry["id"]] != "partial"


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.text(st.characters() | st.sampled_from("\"*[]?' _-:队คーAa\0\ud800"), max_size=30))
def test_any_text_is_a_query(library, text):
    assert "e0" in dict(found(library, f"{text} " + "full queue drop item oldest " * 2, limit=99))


@pytest.mark.parametrize(
    "query",
    ["x" * 100_000, "aB" * 50_000, "队列" * 50_000, " ".join(f"word{n}Part" for n in range(5000))],
    ids=["word", "identifier", "run", "words"],
)
def test_a_huge_query_has_a_short_answer(library, query):
    assert len(str(library.api.search(query, track=False)["searched"])) < 10_000


def test_thai_question_words_are_dropped_however_they_are_normalised(library):
    searched = library.api.search("ทำไมเราใช้ฐานข้อมูล", track=False)["searched"]
    assert searched["words"] == ["ฐานข้อมูล"]


def test_unused_entries_of_one_tier_come_in_the_order_of_relevance(repo):
    filler = " ".join(f"word{n}" for n in range(80))
    repo.add(
        decision("passing", question="Alpha", chosen=f"Kafka {filler}"),
        decision("about", question="Omega", chosen="Kafka, since Kafka keeps the order"),
    )
    assert found(repo, "kafka") == [("about", "summary"), ("passing", "summary")]
    repo.api.show("passing")
    assert found(repo, "kafka")[0] == ("passing", "summary")


def test_a_better_answer_that_lacks_only_stop_words_comes_first(repo):
    filler = " ".join(f"word{n}" for n in range(80))
    repo.add(
        decision("long", question="Tests", chosen=f"How is a seed node tested? {filler}"),
        decision("short", question="Modes", chosen="Seed nodes only crawl"),
    )
    assert found(repo, "how is a seed node") == [("short", "partial"), ("long", "summary")]
