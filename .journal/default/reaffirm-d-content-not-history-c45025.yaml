# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-content-not-history-c45025
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: d-content-not-history
note: The code lies in its feature's folder now.
replaces:
- reaffirm-d-content-not-history-9gdevg
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  pin:
    path: agent_journal/citations/drift.py
    symbol: against_pin
    blob: bf1b901b0bc22f1d89b5417f71183e239a1152c7
    fingerprint: v2:da1b0f.b64756dfdb.d4a8e47b17.a0c9dc0303.0.c5d1508550a7f6f4.9
    reads:
    - _UNCHANGED b7b41bd8a1
    - BY_SYNTAX f12d130a9f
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
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  pin:
    path: agent_journal/citations/moves/symbols.py
    symbol: SymbolSearch._stood_beside
    blob: e1e2789954852cb79feef7db82bbbfb90c5c207b
    fingerprint: v1:da1b0f.8491bd1d19.b0f78178b4.9c438b47de.0.f923466fca69d4b7.9
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
