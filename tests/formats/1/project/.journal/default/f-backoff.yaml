schema: 1
id: f-backoff
kind: finding
time: '2026-12-25T05:12:06.578Z'
author: human
claim: Jitter halves retry storms
evidence:
- A load test
premise:
- Clients retry
scope: senders
influences:
- type: codebase
  role: decisive
  ref: src/queue.py:backoff
  pin:
    path: src/queue.py
    symbol: backoff
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.294b0b4d87.0.420ee841b5.0.fd9614a5d83018e2.8
- type: codebase
  role: decisive
  ref: src/queue.py:RetryQueue.drain
  pin:
    path: src/queue.py
    symbol: RetryQueue.drain
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.68278a9c72.0.8d73c52811.0.6acd1b39712471fb.7
- type: codebase
  role: decisive
  ref: missing.py
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
