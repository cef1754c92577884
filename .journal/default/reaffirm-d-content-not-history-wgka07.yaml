# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-content-not-history-wgka07
kind: reaffirmation
time: '2026-12-25T15:23:11.984Z'
author: agent
target: d-content-not-history
note: The pinned blob is only read again for a pin whose earlier rules misread the file. Without it, the fingerprint decides.
replaces:
- reaffirm-d-content-not-history-7m2qjj
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/checks/drift.py:against_pin
  pin:
    path: agent_journal/checks/drift.py
    symbol: against_pin
    blob: a9af9a60e906b5f1a392cb9e3e8201060231681a
    fingerprint: v2:da1b0f.b64756dfdb.d4a8e47b17.7c8aadb573.0.9035b69067872a7b.9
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
  to: agent_journal/checks/moves/symbols.py:SymbolSearch._stood_beside
  pin:
    path: agent_journal/checks/moves/symbols.py
    symbol: SymbolSearch._stood_beside
    blob: f5dc4a5fd75e6fe861ea5d0a5964003d937f24f2
    fingerprint: v1:da1b0f.8491bd1d19.b0f78178b4.9c438b47de.0.f923466fca69d4b7.9
base: a81c3d995374a05bc677fa8d7db6e6e068469aed
