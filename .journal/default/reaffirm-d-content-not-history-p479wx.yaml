# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-content-not-history-p479wx
kind: reaffirmation
time: '2026-12-25T11:22:51.448Z'
author: agent
target: d-content-not-history
note: The comparison moved to drift.py. Verdicts still rest on the pin's hashes.
replaces:
- reaffirm-d-content-not-history-7dgm27
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/checks/drift.py:against_pin
  pin:
    path: agent_journal/checks/drift.py
    symbol: against_pin
    blob: 1ca29f649fe7661563c5e90c67839463dc3f0c4b
    fingerprint: v2:da1b0f.b64756dfdb.d4a8e47b17.700f0f7bc5.0.ab1208e592785de6.9
    reads:
    - _UNCHANGED b7b41bd8a1
    - BY_SYNTAX f12d130a9f
    dirty: true
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/checks/moves/finder.py:_Search._stood_beside
  pin:
    path: agent_journal/checks/moves/finder.py
    symbol: _Search._stood_beside
    blob: e2e74eb47348b4d20dab1bdc873393d0a3582bdb
    fingerprint: v1:da1b0f.53884edff7.f664b93f0b.c0fcc8dcf5.0.30339376d3d081c7.9
base: 842853d59078034c376f7209634c4b8602485ddd
