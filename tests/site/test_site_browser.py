"""The site in a real Chromium, from disk and from a subpath on loopback."""

import contextlib

import pytest

from tests.support import browser
from tests.support.repos import Repo, decision, ruled
from tests.support.sites import HOSTILE, build, fill

pytestmark = pytest.mark.skipif(not browser.executable(), reason=browser.MISSING)

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
RING, RETRIES = "How is the queue bounded?", "How long between retries?"


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    project = fill(Repo.create(tmp_path_factory.mktemp("browser") / "repo").seed())
    project.write({".journal/default/torn.yaml": "["})
    project.run("site", "--out", "../www/team docs/site", exit=1)
    return project.path.parent / "www/team docs/site"


@contextlib.contextmanager
def visiting(chromium, root, **options):
    """A tab on the overview. It may load nothing from outside `root`, and log no error."""
    faults = []

    def check(route):
        if route.request.url.startswith(root):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with chromium.new_context(**{"viewport": WIDE} | options) as context:
        context.route("**/*", check)
        tab = context.new_page()
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", faults.append)
        tab.goto(f"{root}index.html")
        yield tab
    assert faults == []


@pytest.fixture(params=["disk", "subpath"])
def tab(request, chromium, folder):
    with browser.serving(folder.parents[1]) as address:
        root = f"{folder.as_uri()}/" if request.param == "disk" else f"{address}team%20docs/site/"
        with visiting(chromium, root) as opened:
            yield opened


def titles(tab):
    return tab.locator("#results h2").all_text_contents()


def test_search_and_filters(tab):
    tab.keyboard.press("/")
    tab.keyboard.type("retry")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/entries.html?q=retry")
    assert titles(tab)[0] == RETRIES
    for query, best in {
        "brokers": "The queue needs no broker",
        "cafe policies": "Which café policy?",
        "RetryQueue.push": RING,
        "flat memo": RING,
        "why do we wait a minute in production": RETRIES,
    }.items():
        tab.fill("#query", query)
        assert titles(tab)[0] == best, query
    assert "No entry has all of these words" in tab.inner_text("#count")
    for query in ("zebra", "(*["):
        tab.fill("#query", query)
        assert (titles(tab), tab.inner_text("#count")) == ([], "No entry matches.")

    tab.click("#clear")
    assert len(titles(tab)) == 8
    tab.select_option("[name=kind]", "constraint")
    assert titles(tab) == ["The queue needs no broker"]
    tab.select_option("[name=status]", "drifted")
    assert titles(tab) == []
    tab.select_option("[name=kind]", "")
    assert titles(tab) == [RING]

    tab.focus("#query")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/entry/d-ring.html")
    tab.go_back()
    assert titles(tab) == [RING] and tab.input_value("[name=status]") == "drifted"


def test_the_pictures_are_links(tab):
    def click(selector):
        tab.locator(selector).first.click()
        tab.wait_for_load_state()

    click(".statuses a.drifted")
    assert titles(tab) == [RING]
    click("text=Overview")
    click(".timeline a")
    assert titles(tab) == ["Keep a list?"]
    click("nav >> text=Code map")
    click(".treemap.wide a[aria-label^='queue.py']")
    assert tab.inner_text("h1") == "queue.py"
    click(f"#here >> text={RING}")
    assert "self.items.pop(0)" in tab.inner_text("del")
    click("nav >> text=Graph")
    click("a.node.withdrawn")
    assert tab.inner_text("h1") == "Keep a list?"


def test_hostile_titles_stay_text(tab):
    tab.click("nav >> text=Entries")
    tab.wait_for_load_state()
    shown = {title.replace("`", "") for title in HOSTILE}
    assert shown < set(titles(tab))
    tab.select_option("[name=kind]", "decision")  # Now the script makes the rows.
    assert shown < set(titles(tab))
    tab.fill("#query", HOSTILE[0])
    assert tab.evaluate("window.ran") is None
    tab.click("#results a")
    assert tab.inner_text("h1") == HOSTILE[0] and tab.evaluate("window.ran") is None


def test_without_scripts_all_can_be_read_and_no_control_is_dead(chromium, folder):
    with visiting(chromium, f"{folder.as_uri()}/", java_script_enabled=False) as tab:
        tab.click("nav >> text=Entries")
        tab.wait_for_load_state()
        assert len(titles(tab)) == 8
        assert tab.locator("input:visible, select:visible, button:visible").count() == 0
        tab.click("nav >> text=Drifted")
        tab.click("#results a")
        assert "Memory must stay flat." in tab.inner_text("article")


def test_search_reaches_past_the_first_page(chromium, project):
    project.add(*(decision(f"d-{n}", question=f"Question {n}?") for n in range(130)))
    project.run("site", "--out", "../site")
    with visiting(chromium, f"{(project.path.parent / 'site').as_uri()}/") as tab:
        tab.fill("#query", "questions")
        tab.keyboard.press("Enter")
        for _ in range(2):
            tab.click("#more")
        assert len(set(titles(tab))) == 130 and not tab.is_visible("#more")
        late = tab.locator("#results a").nth(110)
        late.scroll_into_view_if_needed()
        top = tab.evaluate("scrollY")
        late.click()
        tab.wait_for_url("**/entry/*")
        tab.go_back()
        assert len(titles(tab)) == 130 and tab.evaluate("scrollY") == top > 5000


def test_a_filter_that_fits_nothing_says_so(chromium, folder):
    with visiting(chromium, f"{folder.as_uri()}/") as tab:
        tab.goto(f"{folder.as_uri()}/entries.html?kind=blocker")
        assert titles(tab) == []
        assert tab.inner_text("#count") == "No entry matches with the kind blocker."
        tab.click("#clear")
        assert len(titles(tab)) == 8


def test_the_page_and_the_command_answer_questions_alike(chromium, project):
    texts = {
        "DNS infrastructure": "One zone for each stack",
        "Internal DNS zones": "Private names for services",
        "Load balancer health checks": "They handle failing hosts, and what we do about them",
        "Where are secrets kept?": "In a separate repository, which is encrypted",
        "How are database backups made?": "A nightly dump is written to a bucket",
        "Which queue do workers use?": "Redis, with a limit on retries",
        "为什么使用消息队列": "削峰",
    }
    project.add(*(decision(f"d-{n}", question=q, chosen=texts[q]) for n, q in enumerate(texts)))
    project.add(ruled("c", "no import redis in src"))
    project.commit({"src/billing.py": "import redis\n"})
    questions = (
        *("How do we handle DNS?", "dns", "where do we keep the secrets", "who writes the backup?"),
        *("What is the retry limit?", "How do we check the health of a host?", "encrypting"),
        *("Why did we choose Redis for the queue?", "which font do we use?", "我们为什么选择队列"),
    )
    with visiting(chromium, f"{build(project).as_uri()}/") as tab:
        tab.click("nav >> text=Entries")
        tab.wait_for_load_state()
        for question in questions:
            tab.fill("#query", question)
            hits = [hit["title"] for hit in project.json("search", question, "--no-track")["hits"]]
            best = 2 if "dns" in question.lower() else 1
            assert set(titles(tab)[:best]) == set(hits[:best]), question
        tab.fill("#query", "billing.py")
        assert titles(tab) == ["Core stands alone"]


@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_each_kind_of_page_fits_and_axe_finds_no_fault(chromium, folder, viewport, scheme):
    from axe_playwright_python.sync_playwright import Axe

    names = ("index", "entries", "map", "graph", "damage", "code/src-queue*")
    with visiting(chromium, f"{folder.as_uri()}/", viewport=viewport, color_scheme=scheme) as tab:
        for name in (*names, "entry/d-ring", "entry/c-no-broker", "entry/d-odd-1"):
            tab.goto(next(folder.glob(f"{name}.html")).as_uri())
            assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"], name
            # Without `preload`, axe would fetch the style sheet, which the pages' policy forbids.
            found = Axe().run(tab, options={"preload": False, "resultTypes": ["violations"]})
            assert found.violations_count == 0, f"{name}: {found.generate_report()}"
