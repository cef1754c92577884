schema: 1
id: reaffirm-d-content-not-history-7dgm27
kind: reaffirmation
time: '2026-12-25T10:34:25.500Z'
author: agent
target: d-content-not-history
note: The code moved or its names changed; it does what it did.
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  pin:
    path: agent_journal/checks/codebase.py
    symbol: _against_pin
    blob: 8369e5eb698bbe54b9d8ee5a7542b93a3065fe9b
    fingerprint: v1:da1b0f.b0ef1fa3ac.a6e0ed3b13.6eea9707ca.0.5c3ec07780f0b1fc.9
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/checks/moves/finder.py:_Search._stood_beside
  pin:
    path: agent_journal/checks/moves/finder.py
    symbol: _Search._stood_beside
    blob: e2e74eb47348b4d20dab1bdc873393d0a3582bdb
    fingerprint: v1:da1b0f.53884edff7.f664b93f0b.c0fcc8dcf5.0.30339376d3d081c7.9
base: 63088da2931834f02db81803c79768d89fc1e15d
