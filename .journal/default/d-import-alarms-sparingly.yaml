# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: d-import-alarms-sparingly
kind: decision
time: '2026-12-25T19:50:26.749Z'
author: human
question: Which code that went before an import raises an alarm?
chosen: Only what the decision states, or what came with the record; the rest is listed once
rationale: In model-labelled samples, alarms for code that was older than its record were mostly trivial, and a first run full of those gets the tool uninstalled. The list keeps the others from going unseen.
rejected:
- An alarm for every mention that is gone
influences:
- type: codebase
  role: decisive
  ref: agent_journal/operations/importing/salience.py:against_an_alarm
  pin:
    path: agent_journal/operations/importing/salience.py
    symbol: against_an_alarm
    blob: e4b3a99f003c7a13e4234aa532cdda15d9c90f78
    fingerprint: v1:da1b0f.d4e7cf3e86.be5900bc1a.a3ef1b09a2.0.42a9329b3245c85f.9
base: c07767c6655a2366dbb6b296fc8c55480cb37e83
