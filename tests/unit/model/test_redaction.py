import pytest

from agent_journal.model.redaction import Redactor, find_secrets


@pytest.mark.parametrize(
    "text",
    [
        "the token: rotated every night",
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
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert Redactor("/nowhere").text(text) == text


@pytest.mark.parametrize(
    "secret",
    [
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nabc\n-----END RSA PRIVATE KEY-----",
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
