# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: constraint
statement: Nothing prints
rules:
- no call print in app
- no import redis in src
accepted:
- rule: no call print in app
  violations:
  - path: app/store.py
    text: print(url, end="")
    blob: d9ea691f1340262b2e71573bca7f26defb7cd789
    fingerprint: cf363af7b6@894
- rule: no import redis in src
  violations:
  - path: src/legacy.py
    text: import redis
    blob: 1a472c13070549ed311b09847814b7d33ab3035f
    fingerprint: e1c501bf25@267
author: human
time: '2027-01-03T03:03:01.753Z'
id: c-accepted
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
