# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-content-not-history-s4t74q
kind: reaffirmation
time: '2026-12-25T11:22:51.809Z'
author: agent
target: d-content-not-history
note: The twin is now read by the pin's revision.
replaces:
- reaffirm-d-content-not-history-p479wx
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
  ref: agent_journal/code/fingerprint.py:changes
  pin:
    path: agent_journal/code/fingerprint.py
    symbol: changes
    blob: d5173f9bd3b19f5b9b4dad26c6dad54c239e8cdb
    fingerprint: v2:da1b0f.4477418acf.892adf648f.9ce930a479.0.76c7281ddf78348a.9
    reads:
    - KINDS 49ebe674a6
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/checks/moves/finder.py:_Search._stood_beside
  pin:
    path: agent_journal/checks/moves/finder.py
    symbol: _Search._stood_beside
    blob: 8fd53b6f31999d9a6f649202035db838ba55e493
    fingerprint: v1:da1b0f.53884edff7.f664b93f0b.0ab9dd130a.0.a9b4d05471219bda.9
    dirty: true
base: 842853d59078034c376f7209634c4b8602485ddd
