import pytest

from agent_journal.remote import forge


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/c0/x%20y.py#L2-L3"),
        ("ssh://git@ssh.github.com:443/a/b", "https://github.com/a/b/blob/c0/x%20y.py#L2-L3"),
        ("https://me:pw@gitlab.com/a/g/b/", "https://gitlab.com/a/g/b/-/blob/c0/x%20y.py#L2-3"),
        ("http://git.corp:81/a/b", "http://git.corp:81/a/b/-/blob/c0/x%20y.py#L2-3"),
        ("http://git.corp:82/a/b", "http://git.corp:82/a/b/src/commit/c0/x%20y.py#L2-L3"),
        ("git@codeberg.org:a/b", "https://codeberg.org/a/b/src/commit/c0/x%20y.py#L2-L3"),
        ("git@bitbucket.org:a/b", "https://bitbucket.org/a/b/src/c0/x%20y.py#lines-2:3"),
        ("https://unknown.example/a/b", None),
        ("https://github.com/a/b?token=1", None),
        ("/srv/github.com/a/b", None),
        ("C:/a/b", None),
    ],
)
def test_the_address_of_some_lines(remote, link):
    found = forge.of_remote(remote, {"git.corp": "gitlab", "git.corp:82": "Forgejo"})
    assert (found and found.file_url("c0", "x y.py", 2, 3)) == link


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("git@GitHub.com:1234/b.git", ("", "github.com", "", "1234/b")),
        ("https://me:p@ss@git.corp:81/a/b/", ("https", "git.corp", ":81", "a/b")),
        ("ssh://git@[::1]:22/a/b", ("ssh", "[::1]", ":22", "a/b")),
        ("file://github.com/a/b", None),
        ("backups/12:00/b", None),
    ],
)
def test_the_parts_of_a_remote(url, parts):
    assert forge.parse_remote(url) == parts


@pytest.mark.parametrize(
    ("url", "sections", "parts"),
    [
        ("https://a.test/o/tree/blob/v1/a.py#L2", forge.FILES, ("o/tree", "blob", "v1/a.py")),
        ("https://a.test/g/s/p/-/tree/main/?a=/b", forge.FILES, ("g/s/p", "tree", "main")),
        ("https://a.test/o/issues/issues/3/x", forge.TICKETS, ("o/issues", "issues", "3/x")),
        ("https://a.test/g/p/-/blob/main/issues/3", forge.TICKETS, None),
        ("https://a.test?@b.test/o/r/issues/3", forge.TICKETS, None),
        ("ssh://a.test/o/r/issues/3", forge.TICKETS, None),
    ],
)
def test_the_parts_of_a_page(url, sections, parts):
    assert forge.parse_page(url, sections) == parts
