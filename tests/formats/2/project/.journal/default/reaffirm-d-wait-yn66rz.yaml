# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-wait-yn66rz
kind: reaffirmation
time: '2026-12-25T15:58:48.533Z'
author: agent
target: d-wait
note: Only the cap matters
citations:
- type: codebase
  ref: src/queue.py:backoff
  to: src/queue.py:backoff about min
  pin:
    path: src/queue.py
    symbol: backoff
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v2:da1b0f.294b0b4d87.0.420ee841b5.0.fd9614a5d83018e2.8
    about: min
    pieces: v2:da1b0f.ca2fd00fa0.0.8217ad823a.0.95299767cdf6cd0a.9
    quote: return min(2**attempt, 60) + jitter()
base: 11a06c816aebcaacd2171b338f98047a10f06193
