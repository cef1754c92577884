"""`decay --online` against hosts on loopback that take their time."""

import contextlib
import sys

from agent_journal import Journal
from agent_journal.remote.client import AT_ONCE
from tests.benchmarks.timing import DECAY, measure, row
from tests.benchmarks.workload import call
from tests.support.repos import decision
from tests.support.servers import reply, serving

HOSTS, URLS, SECONDS = 10, 500, 0.1


def run(workload, runs):
    repo = workload.folder / "online"
    call(workload.folder, "git", "init", "-q", repo)
    page = reply(body="<p>Words to read." * 1000, delay=SECONDS)
    with contextlib.ExitStack() as stack:
        # Only Linux answers at every loopback address. Elsewhere the ports tell the hosts apart.
        addresses = [f"127.0.0.{1 + n * (sys.platform == 'linux')}" for n in range(HOSTS)]
        servers = [stack.enter_context(serving(otherwise=page, address=a)) for a in addresses]
        call(repo, "git", "config", "journal.allowHost", " ".join(addresses))
        urls = (f"url:decisive:{servers[n % HOSTS].url}/{n}" for n in range(URLS))
        Journal(repo).record_many([decision(f"d-{n}", url) for n, url in enumerate(urls)])
        figure = measure(repo, (*DECAY, "--online", "--refresh"), min(runs, 5))
    assert f'"checked": {URLS},' in figure.output and '"failing"' not in figure.output
    waiting = URLS / HOSTS / AT_ONCE * SECONDS
    work = f"`decay --online`, {URLS} URLs on {HOSTS} hosts, to the waiting alone"
    row(work, figure.seconds / waiting, "times", 3, figure)
    row("the most requests at once on a host", max(s.most_at_once for s in servers), "", 4)
