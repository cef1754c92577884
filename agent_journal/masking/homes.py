"""Home directories, which name a person, told from routes and from folders that are called home."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.masking.tokens import Span
from agent_journal.model.lazy_pattern import lazy_pattern

_KIND = "a home directory"

# After anything else, as in `app/(tabs)/home/` or `**/home/`, the path began earlier.
_PATH_START = r"""(?:(?<![^\s"'`=:,;(\[{|<])|(?<=file://)|(?<=\s>)|(?<=\s-[IL])|(?<=/mnt/c))"""
_NAME = r"\w(?:[\w.@-]*\w)?"
_HOME_FOLDER = lazy_pattern(
    rf"{_PATH_START}(?:/(?:home|Users)/(?P<name>{_NAME})/?|/root/)"
    rf"|\b[A-Za-z]:[\\/]+Users[\\/]+(?:(?P<folder>[\w. -]{{1,64}})[\\/]+|(?P<last>{_NAME}))"
)
# Pages of a site, stand-ins for a name, and the accounts that every such machine has.
_NOT_A_PERSON = frozenset(
    """
    about account accounts activity admin alerts all analytics api app apps assets auth banner
    billing blog calendar callback cart catalog categories chat checkout components config contact
    content create current dashboard data default delete detail details discover docs download edit
    error events explore faq favorites featured feed files gallery groups header help hero history
    home images inbox index intro invite items landing latest layout library list login logout main
    me menu messages new news notifications onboarding orders overview page pages payments popular
    posts preferences pricing privacy products profile projects public recent register reports
    search self settings setup shop signin signup start static stats status store summary support
    tabs tasks team teams terms timeline trending update users view wallet welcome widgets www
    developer example foo myuser myusername name someone user username you yourname appuser
    circleci ec2-user git jenkins jovyan linuxbrew node nonroot runner shared ubuntu vagrant vscode
    """.split()  # noqa: SIM905
)
_FILE_ENDINGS = (".html", ".js", ".json", ".md", ".php", ".ts", ".tsx", ".txt", ".vue")
_ON_DISK = lazy_pattern(
    r"\.\w|(?:src|code|dev|git|go|work|workspace|repos?|bin|tmp|venv|Desktop|Documents|Downloads"
    r"|Library|[Pp]rojects?)\b|[\w./-]{0,200}\.(?!html?\b|aspx\b|php\b)[a-z]{1,4}\b"
)
_ROUTE_BEFORE = lazy_pattern(
    r"(?:\b(?:GET|PUT|POST|PATCH|DELETE|HEAD)|(?i:\b(?:redirect|route|navigat|endpoint|url|href|link"
    r"|xpath|visit|land|page)\w*(?:\W+\w+){0,3}))\W*\Z"
)
_ROUTE_AFTER = lazy_pattern(r"[\w/-]{0,200}+(?:[?#]\w|\W{1,3}(?:route|page|endpoint|screen|tab)\b)")


def find(text: str, own: str) -> Iterator[Span]:
    """`own` is the user's, without a closing slash. It is known, and so needs no other sign."""
    if len(own) > 1 and own in text:
        start = r"(?<![\w.\])}-])" if re.search(r".[/\\]", own) else _PATH_START
        for match in re.finditer(rf"{start}{re.escape(own)}(?:[/\\]|(?![\w-]|\.\w))", text):
            yield Span(*match.span(), _KIND)
    for match in _HOME_FOLDER.finditer(text):
        if _names_a_person(match):
            yield Span(*match.span(), _KIND)


def _names_a_person(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    name = match["name"] or match["folder"] or match["last"]
    is_on_disk = match[0].endswith("/") and _ON_DISK.match(text, end) is not None
    if name is None:
        return is_on_disk
    if name.lower() in _NOT_A_PERSON or name.isdigit() or name.endswith(_FILE_ENDINGS):
        return False
    if is_on_disk or not match["name"]:
        return True
    before = text[max(start - 60, 0) : start]
    return not (_ROUTE_BEFORE.search(before) or _ROUTE_AFTER.match(text, end))
