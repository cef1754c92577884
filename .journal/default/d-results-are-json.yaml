schema: 1
id: d-results-are-json
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: What does the Python interface return?
chosen: Plain dicts, in the shape of the JSON output
rationale: The command line, MCP and Python then share one contract, and no class of ours becomes a promise.
rejected:
- Result classes, which would double the public surface
influences:
- type: codebase
  role: decisive
  ref: agent_journal/journal.py:Journal._run
  pin:
    path: agent_journal/journal.py
    symbol: Journal._run
    blob: 541f4d68c8895040597ef095218f0c8e7006b7d3
    fingerprint: v1:da1b0f.60bd589009.bfd8a64077.1e57eb9f5a.0.a27a71c4aa55a435.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
