# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: decision
question: Keys are hashes
chosen: '`app/store.py` notes each URL.'
extractOf: adr/0001-keys.md
influences:
- type: document
  role: decisive
  ref: adr/0001-keys.md
  pin: {path: adr/0001-keys.md, blob: 11c896420785e9a3eb90c5a8569506b6bfb5232e}
- type: codebase
  role: supporting
  ref: app/store.py
  pin: {path: app/store.py, blob: d9ea691f1340262b2e71573bca7f26defb7cd789}
author: human
time: '2026-01-05T00:00:00.000Z'
id: 0001-keys
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
