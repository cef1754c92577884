"""The memory of one MCP server over a long session. Needs Linux."""

import json
import re
import subprocess
from pathlib import Path

from tests.benchmarks.timing import row
from tests.benchmarks.workload import ENV

CALLS = 2000


def run(workload, runs):
    for calls, megabytes in session(workload.repository(1000), workload.refs(1000)):
        row(f"MCP server, most memory after {calls:,} calls", megabytes, "MB", 150)


def session(repo, refs, program="agent-journal"):
    """Each round edits a cited file, and asks about it. Gives the peak memory along the way."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, "mcp"], cwd=repo, env=ENV, **pipes) as server:

        def send(method, **message):
            line = json.dumps({"jsonrpc": "2.0", "method": method, **message})
            print(line, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        client = {"capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        send("initialize", id=0, params={"protocolVersion": "2025-06-18", **client})
        send("notifications/initialized")
        for number, ref in enumerate(refs[: CALLS // 4]):
            file = repo / ref.partition(":")[0]
            original = file.read_bytes()
            file.write_bytes(original + b"\nEDIT = %d\n" % number)
            for tool, arguments in (
                ("why", {"path": ref}),
                ("search", {"query": ref.partition(":")[2]}),
                ("show", {"id": f"d-{number // 3}"}),
                ("decay", {"changed": True}),
            ):
                params = {"name": f"journal_{tool}", "arguments": arguments}
                assert not send("tools/call", id=1, params=params).get("isError")
            file.write_bytes(original)
            if (calls := 4 * (number + 1)) in (200, CALLS // 2, CALLS):
                status = Path(f"/proc/{server.pid}/status").read_text()
                yield calls, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
