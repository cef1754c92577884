# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: reaffirm-d-import-alarms-sparingly-ngfk0j
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: d-import-alarms-sparingly
note: The code lies in its feature's folder now.
citations:
- type: codebase
  ref: agent_journal/operations/importing/salience.py:against_an_alarm
  to: agent_journal/adopt/citing.py:against_an_alarm
  pin:
    path: agent_journal/adopt/citing.py
    symbol: against_an_alarm
    blob: 95c7428989ef632bbc4675d9534b6144e1b66269
    fingerprint: v1:da1b0f.d4e7cf3e86.be5900bc1a.a3ef1b09a2.0.42a9329b3245c85f.9
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
