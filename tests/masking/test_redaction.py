import hashlib
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_journal.masking import Redactor, find_secrets, labelled, tokens
from agent_journal.store import yaml_text
from tests.support import made_up_secrets

BEGIN, END = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
WEAK = "hunter" + "2"


@pytest.mark.parametrize(
    "text",
    [
        "the token: rotated every night",
        "password:\n  secretKeyRef:\n    name: db2\nif not token:\n    return\n",
        "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}\nif password:\n    self.oauth2_login()\n",
        "password = get_password2(user)",
        "token=$TOKEN_2024 and secret=<your-key-1>",
        "we use sk-learn-compatible-estimators-everywhere",
        "commit 0d9a41be77c3f2a85e6b1c04d7f9e2a3b8c56d10",
        "src/home/index.ts and https://example.com/Users/list",
        "Bearer authentication is required",
        "postgres://user:password@localhost and ssh://git@example.com:22/x",
        "GET /home/feed and /Users/{id}?active",
        "password: argon2id-hashed, token: sha256-hashed, secret=base64url",
        "lexer.rs:Token::Utf8String",
        "The access token: 15-minute expiry. Refresh token: 30d-sliding, API key: per-tenant-v2",
        "Password: 12-character minimum; password: bcrypt-12, secret: AES-256-GCM",
        "token: OAuth2-based, token=2026-09-01, max_token=1000000, secret: k8s-managed",
        "class Login:\n    password: SecretStr\n    def f(self):\n        password = candidate",
        "{\n  password: entered,\n  oldPassword: userInput\n}\n  password: string\n",
        'token = getenv("E2E_TOKEN", ""), password = input("Who goes there")',
        'fields = ("password", "username"), secret: "db-credentials", token = "identifier"',
        'value app.py:TOKEN_KIND == "a8Fj29dk", TOKEN_URL = "https://example.com/oauth2"',
        "password=None, password=user_password, password=args.password2, token=self.token2",
        '{"password": "Enter your password"} and password: "required"',
        "secret=/run/secrets/db2 and token: https://example.com/oauth2/token",
        "password=${DB_PASSWORD}, password={{ pw1 }}, redis://:$PASS@cache, password: !secret",
        "See [password storage](https://example.com/a1b2) and npm:jsonwebtoken:20150331",
        "Pull docker://alpine:3.19@sha256:abc from https://example.com:8080/@scope/name",
        "A field for htpasswd (@ada1815)",
        r"no match password=[A-Za-z0-9]{8,} and token=\w{20,40} or ://\w+:[^@]+@db",
        "mysql -P3306 -p shop, and the password is hashed, and the token is 256-bit",
        f"{BEGIN} is the header we match. The rest explains why.",
        f"All between {BEGIN} and {END} is dropped.",
        "app/(tabs)/home/index.tsx, app/[lang]/home/ada/x.ts, **/home/ada/**, ${ROOT}/Users/ada/x",
        "Redirect to /home/dashboard after login",
        "The tabs are /home/settings/profile and /Users/42/orders; we link to /home/wardrobe",
        "the /home/wardrobe route, and /home/wardrobe?tab=2",
        "the XPath /root/item, /home/runner/work/x and C:\\Users\\Public\\x",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert Redactor("/nowhere").text(text) == text


@pytest.mark.parametrize(
    "secret",
    [
        f"{BEGIN}\nMIIEow\nabc\n{END}",
        "sk-ant-api03-" + "Ab3" * 12,
        "sk-" + "a" * 48,
        "xoxb-" + "1234567890-abcdefghij",
        "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0In0.dBjftJeZ4CVPmB92K27u",
        "github_pat_" + "1A" * 20,
        "AIza" + "x9" * 17 + "_",
    ],
)
def test_a_secret_is_masked_whole_and_only_once(secret):
    masked = Redactor("/nowhere").text(f"key: {secret} end")
    assert masked == "key: [REDACTED] end"
    assert not list(find_secrets(masked))


@pytest.mark.parametrize("group", made_up_secrets.GROUPS)
def test_each_well_known_shape_is_masked_whole_in_each_place(group):
    shapes, places = made_up_secrets.GROUPS[group]
    seeded = random.Random(0)
    for shape in shapes:
        for place in places:
            text = place.format(made_up_secrets.make(shape, seeded))
            assert Redactor("/nowhere").text(text) == place.format("[REDACTED]"), text


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ('password="{}"', f"p@ss.{WEAK}"),
        ('password="{}"', f"my.{WEAK}"),
        ("password='{}' and more", "correct horse battery staple"),
        ("password={} and more", f"Tr0ub4dor&{WEAK}"),
        ("password={}", f"x7Q({WEAK})z"),
        ("password: {}", "summer-2024"),
        ('password = "{}"', "the-quick-brown-fox"),
        ("secret: token: {}", WEAK * 2),
        ("VAULT_TOKEN={}", f"hvs.CAES{WEAK}abcdef"),
        ("postgres://u:{}@h/db", f"p@{WEAK}"),
        ("postgres://ada@example.com:{}@h/db", f"p/{WEAK}"),
        ("{}\nThe rest explains why.", f"{BEGIN}\n{'Ab3' * 20}\nAb3="),
    ],
)
def test_a_secret_ends_where_it_ends(place, secret):
    assert Redactor("/nowhere").text(place.format(secret)) == place.format("[REDACTED]")


@pytest.mark.parametrize(
    "place",
    [
        "db:\n  password: {}\n  port: 1",
        "db:\r\n  POSTGRES_PASSWORD: {}  # local\r\n",
        "[db]\npassword = {}\n",
        "ENV DB_PASSWORD {}",
        "- name: DB_PASSWORD\n  value: {}\n",
        "JWT_SECRET={}",
        'SECRET_KEY = "{}"',
    ],
)
@pytest.mark.parametrize("words", ["swordfish", "correct-horse-battery"])
def test_a_setting_of_plain_words_is_masked(place, words):
    assert Redactor().text(place.format(words)) == place.format("[REDACTED]")


@pytest.mark.parametrize(
    "place",
    [
        'LABEL: Final[str] = "{}"',
        'const LABEL: &\'static str = "{}";',
        'var LABEL string = "{}"',
        'char LABEL[] = "{}";',
        'LABEL = b"{}"',
        'LABEL = @"{}";',
        'LABEL = """{}"""',
        "LABEL ?= {}",
        'LABEL_V2 = "{}"',
        'LABEL = SecretStr("{}")',
        'LABEL := []byte("{}")',
        'x = os.environ.get("LABEL", "{}")',
        "LABEL = env('LABEL', default='{}')",
        'x = os.getenv("LABEL") or "{}"',
        "x = process.env.LABEL ?? '{}'",
        '<add key="LABEL" value="{}"/>',
        'setLABEL("{}");',
        'if LABEL == "{}":',
    ],
)
@pytest.mark.parametrize(("label", "secret"), [("PASSWORD", WEAK), ("API_KEY", WEAK * 3)])
def test_a_secret_is_masked_however_code_ties_it_to_its_label(place, label, secret):
    place = place.replace("LABEL", label)
    assert Redactor().text(place.format(secret)) == place.format("[REDACTED]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("see /home/ada and /Users/ada.l/notes", "see /[REDACTED]/ and /[REDACTED]/notes"),
        ("the page is in /home/ada/src/a.py", "the page is in /[REDACTED]/src/a.py"),
        ("PATH=/bin:/home/ada/bin, /root/.ssh", "PATH=/bin:/[REDACTED]/bin, /[REDACTED]/.ssh"),
        ("file:///home/ada/x C:/Users/Ada L/x", "file:///[REDACTED]/x /[REDACTED]/x"),
        ("GET /srv/own/x, not (tabs)/srv/own/x", "GET /[REDACTED]/x, not (tabs)/srv/own/x"),
    ],
)
def test_homes_are_masked(text, masked):
    assert Redactor("/srv/own/").text(text) == masked


def test_a_key_of_a_mapping_is_the_label_of_its_value():
    masked = Redactor("/nowhere").tree({"password": WEAK, "note": [WEAK]})
    assert masked == {"password": "[REDACTED]", "note": [WEAK]}


@pytest.mark.parametrize(
    ("text", "as_first_released"),
    [
        (f"token={WEAK * 2}", WEAK * 2),
        (f"password=Tr0ub4dor&{WEAK}", "Tr0ub4dor"),
        (f"postgres://u:p@{WEAK}@h/db", "p"),
        (f"{BEGIN}\n{'Ab3' * 20}\nis a sample", f"{BEGIN}\n{'Ab3' * 20}\nis a sample"),
    ],
)
def test_what_a_config_of_the_first_release_allows_stays_allowed(text, as_first_released):
    digest = "sha256:" + hashlib.sha256(as_first_released.encode()).hexdigest()[:16]
    assert list(find_secrets(text, ["sha256:0"]))
    assert not list(find_secrets(text, [digest]))
    assert not list(find_secrets(text, [as_first_released]))


PIECES = [
    *("password", "token", "Bearer ", "=", ": ", " is ", "a://u:", "@h", BEGIN, END, "/home/ada"),
    *("(", ", ", " = ", "_secret", "swordfish", " == "),
    *(WEAK, "word", "'", '"', " ", "\n", "\t", "&", ".", "\\"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_validate_finds_nothing_in_what_was_masked_and_written(text):
    written = yaml_text.dump(Redactor("/nowhere").tree({"note": text, "base": "a1b2" * 10}))
    assert not list(find_secrets(written.decode())), written


LABELS = """Password passwd PASSPHRASE pwd _pass secret token credentials _auth key_base key-data
?sig -signature sessionid session_id apiKey APP_KEY access-key account_key client_key encryption_key
licence_key license_key master_key private_key service_key signing_key subscription-key""".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*PIECES, *LABELS, "IDENTIFIED BY", "api key", "İé"]), max_size=9))
def test_the_quick_search_for_labels_misses_none(pieces):
    text = "".join(pieces)
    starts = labelled._label_starts(text.encode("ascii", "replace").lower())
    for pattern in (labelled._LABEL, labelled._LABEL_AT_LINE_END):
        assert {at for at in range(len(text)) if pattern.match(text, at)} <= set(starts)


@given(st.data())
def test_the_quick_search_for_tokens_misses_none(data):
    # Lookarounds only narrow a shape, and few texts would be drawn that meet them.
    shape = data.draw(st.sampled_from([*tokens._TOKENS.values()])).replace("}+", "}")
    token = data.draw(
        st.from_regex(re.compile(re.sub(r"\(\?=[^)]*\)", "", shape), re.A), fullmatch=True)
    )
    before = data.draw(st.sampled_from(["", "é", "a\n", "a=", r"a\n", "/bot"]))
    assert tokens._may_have_token(before + token)


def test_an_arrow_assigns_too():
    assert Redactor().text(f'password <- "{WEAK}"') == 'password <- "[REDACTED]"'
