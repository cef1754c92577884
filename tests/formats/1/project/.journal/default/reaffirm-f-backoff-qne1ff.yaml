schema: 1
id: reaffirm-f-backoff-qne1ff
kind: reaffirmation
time: '2026-12-25T05:12:06.819Z'
author: human
target: f-backoff
note: Never needed
replaces:
- reaffirm-f-backoff-mjn0t8
citations:
- type: codebase
  ref: src/queue.py:backoff
  pin:
    path: src/queue.py
    symbol: backoff
    blob: 0061095e5294729a88d7e1173b3fc592436da696
    fingerprint: v1:da1b0f.294b0b4d87.0.44c29eb829.0.c9513de291e3e259.8
- type: codebase
  ref: src/queue.py:RetryQueue.drain
  to: src/queue.py:RetryQueue.flush
  pin:
    path: src/queue.py
    symbol: RetryQueue.flush
    blob: 0061095e5294729a88d7e1173b3fc592436da696
    fingerprint: v1:da1b0f.68278a9c72.0.8d73c52811.0.6acd1b39712471fb.7
- type: codebase
  ref: missing.py
  drop: true
base: 5e63ef56592c48d958557b6a350b95684611fbb4
