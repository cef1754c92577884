# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-c-stored-data-opens-f3zve6
kind: reaffirmation
time: '2027-01-03T01:26:10.152Z'
author: agent
target: c-stored-data-opens
note: Version 1 of the usage log is migrated, with a test.
replaces:
- reaffirm-c-stored-data-opens-m970q4
citations:
- type: codebase
  ref: agent_journal/model/kinds.py:SCHEMA
  drop: true
- type: codebase
  ref: agent_journal/store/usage.py:VERSION
  pin:
    path: agent_journal/store/usage.py
    symbol: VERSION
    blob: a332b091e1441d9fc2e0b52e1806c94bebb377d0
    fingerprint: v2:da1b0f.2bf2779a08.0.0.64b91b45fc.343a0d5c45fca742.1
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
