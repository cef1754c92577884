# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: d-wait
kind: decision
time: '2026-12-25T15:58:35.015Z'
author: agent
question: How long between retries?
chosen: A minute at most
influences:
- type: codebase
  role: decisive
  ref: src/queue.py:backoff
  pin:
    path: src/queue.py
    symbol: backoff
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.294b0b4d87.0.420ee841b5.0.fd9614a5d83018e2.8
base: c46977d2288220f9e9133bc745e118385e092bb0
