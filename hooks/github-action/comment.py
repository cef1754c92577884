"""Keep one comment on a pull request up to date with the report in the file that is named.

A failure only warns: the job summary has the same report, and a fork's token may not write.
"""

import itertools
import json
import os
import sys
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

MARKER = "<!-- agent-journal -->\n"
NOTHING_TO_SAY = "## Decision journal\n\nThis change does not affect the journal."
PAGE = 100


def call(method: str, path: str, body: str | None = None) -> object:
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def own_login() -> str | None:
    """None for the token of a workflow or an app, which belongs to no user."""
    try:
        return call("GET", "/user")["login"]
    except HTTPError:
        return None


def earlier_comment(comments: str) -> dict | None:
    """Anyone can type the marker, so the author has to fit too."""
    login = own_login()
    for page in itertools.count(1):
        found = call("GET", f"{comments}?per_page={PAGE}&page={page}")
        for comment in found:
            user = comment["user"] or {}
            is_ours = user.get("login") == login if login else user.get("type") == "Bot"
            if is_ours and comment["body"].startswith(MARKER.strip()):
                return comment
        if len(found) < PAGE:
            break
    return None


def post(report: str) -> None:
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{os.environ['PULL_REQUEST']}/comments"
    if earlier := earlier_comment(comments):
        if earlier["body"] != MARKER + report:
            call("PATCH", f"{issues}/comments/{earlier['id']}", MARKER + report)
    elif "\n### " in report or not report.startswith(NOTHING_TO_SAY):
        call("POST", comments, MARKER + report)


def main() -> None:
    report = Path(sys.argv[1]).read_text(encoding="utf-8").strip()
    try:
        if report:
            post(report)
    except (OSError, HTTPException, ValueError) as error:
        denied = isinstance(error, HTTPError) and error.code in (401, 403, 404)
        cause = "the token may not write to pull requests" if denied else "GitHub did not take it"
        print(f"::notice title=Decision journal::No comment, as {cause}: see the job summary")


if __name__ == "__main__":
    main()
