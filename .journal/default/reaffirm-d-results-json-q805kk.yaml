schema: 1
id: reaffirm-d-results-json-q805kk
kind: reaffirmation
time: '2026-12-25T10:34:27.168Z'
author: agent
target: d-results-are-json
note: Results are typed, and still plain dicts.
citations:
- type: codebase
  ref: agent_journal/journal.py:Journal._run
  to: agent_journal/results.py:Result
  pin:
    path: agent_journal/results.py
    symbol: Result
    blob: e6da1531e1630e081642fefc0c1b6dd431fd997f
    fingerprint: v1:da1b0f.4f29b3dc71.530a4c3207.87a0346f29.0.d09dfbb9cc033ea4.5
base: 63088da2931834f02db81803c79768d89fc1e15d
