# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-stored-data-opens-77v637
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: c-stored-data-opens
note: The code lies in its feature's folder now.
replaces:
- reaffirm-c-stored-data-opens-3q016q
citations:
- type: codebase
  ref: agent_journal/model/kinds.py:SCHEMA
  to: agent_journal/model/validation.py:schema_for
  pin:
    path: agent_journal/model/validation.py
    symbol: schema_for
    blob: 25f11362319a185eaca6294c52ed750b5f77894b
    fingerprint: v2:da1b0f.83f988406d.4c51fb2644.87036c3652.0.ec0f02971f4990e2.9
    reads:
    - NEWEST 64b91b45fc
    - OLDEST 7d6b8617bf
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
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
