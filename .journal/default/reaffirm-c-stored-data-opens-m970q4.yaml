# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-c-stored-data-opens-m970q4
kind: reaffirmation
time: '2027-01-03T01:26:10.027Z'
author: agent
target: c-stored-data-opens
note: New records always have the newest schema.
replaces:
- reaffirm-c-stored-data-opens-77v637
citations:
- type: codebase
  ref: agent_journal/model/kinds.py:SCHEMA
  drop: true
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
base: d687e76742f35f3d8f79284bb392a67a65441418
