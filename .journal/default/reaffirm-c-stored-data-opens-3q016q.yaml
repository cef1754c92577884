# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-stored-data-opens-3q016q
kind: reaffirmation
time: '2026-12-25T11:22:52.062Z'
author: agent
target: c-stored-data-opens
note: Fingerprints of the first revision read as before, and new pins ask for schema 2.
replaces:
- reaffirm-c-stored-data-opens-fg4w32
citations:
- type: codebase
  ref: agent_journal/model/kinds.py:SCHEMA
  to: agent_journal/model/format_version.py:schema_for
  pin:
    path: agent_journal/model/format_version.py
    symbol: schema_for
    blob: 0263500f38f0f758df6a2e9be8aca26d159b12eb
    fingerprint: v2:da1b0f.83f988406d.4c51fb2644.87036c3652.0.ec0f02971f4990e2.9
    reads:
    - NEWEST 64b91b45fc
    - OLDEST 7d6b8617bf
    dirty: true
- type: codebase
  ref: agent_journal/code/fingerprint.py:_FORMAT
  pin:
    path: agent_journal/code/fingerprint.py
    symbol: _FORMAT
    blob: d5173f9bd3b19f5b9b4dad26c6dad54c239e8cdb
    fingerprint: v2:da1b0f.2bf2779a08.0.0.3d1c185d3e.57a713d0f91ff3fd.9
    reads:
    - _PART f446ec0910
    - _ABSENT 957e6edc75
base: 842853d59078034c376f7209634c4b8602485ddd
