"""A journal that gives a site every kind of page, and a reader of such pages."""

from html.parser import HTMLParser

from tests.support.repos import BACKOFF, PUSH, decision, ruled

# Each would be markup if it were not escaped.
HOSTILE = (
    '<script>window.ran = 1</script><img src=x onerror="window.ran = 1">',
    '"><svg onload="window.ran = 1"></title></textarea> \' onfocus=\'window.ran = 1',
    "`<b>bold</b>` {{ 7 * 7 }} &lt;i&gt; <!-- ]]>",
)
ODD_FILE = 'lib/<b onclick=x>"#?% &.py'


def fill(project):
    """`d-ring` has drifted, `c-no-broker` fails, and `d-list` is superseded."""
    project.git("remote", "add", "origin", "git@github.example.com:acme/queue.git")
    project.commit({"src/net/client.py": "def send():\n    pass\n", ODD_FILE: "x = '</pre><b>'\n"})
    project.add(
        decision("d-list", question="Keep a list?", chosen="A list", time="2026-01-05T10:00:00Z"),
        ruled("c-no-broker", "no import redis in src", statement="The queue needs no broker"),
        decision(
            *("d-ring", PUSH, "journal:supporting:c-no-broker"),
            supersedes=["d-list"],
            rationale="Memory must stay flat.\n- It is `O(1)`\n- It is simple",
            rejected=["Redis, which needs a server"],
            reversibility="hard",
        ),
        decision("d-backoff", BACKOFF, question="How long between retries?", chosen="A minute"),
        decision("d-send", "src/net/client.py:send", question="Which café policy?", chosen="None"),
        *(
            decision(
                *(f"d-odd-{number}", ODD_FILE, "journal:supporting:d-send"),
                *(f"person:considered:{text}", "document:considered:javascript:window.ran=1"),
                **dict.fromkeys(("question", "chosen", "rationale", "subject"), text),
                rejected=[text],
            )
            for number, text in enumerate(HOSTILE)
        ),
    )
    project.edit("pop(0)", "pop()")
    project.commit({"src/store.py": "import redis  # <b>\n"})
    return project


def build(project, *flags, **options):
    project.run("site", "--out", "../site", *flags, **options)
    return project.path.parent / "site"


class Html(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self._texts = [], []
        self.feed(path.read_text())
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._texts.append(data)

    def values(self, *names):
        return [found[name] for _, found in self.tags for name in names if name in found]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
