# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: decision
question: How long?
chosen: Five seconds
influences:
- type: codebase
  role: decisive
  ref: app/store.py:note
  pin: {path: app/store.py, symbol: note, blob: d9ea691f1340262b2e71573bca7f26defb7cd789, fingerprint: 'v2:da1b0f.ca075145bf.0.0465f0d805.0.0bd515c06bb6dfbd.5', around: none, core: 8b3752f8f486.4f5.4f5.654, line: '1'}
author: agent
time: '2027-01-03T03:03:02.091Z'
id: d-wait
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
