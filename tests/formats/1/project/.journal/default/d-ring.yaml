schema: 1
id: d-ring
kind: decision
time: '2026-12-25T05:12:06.381Z'
author: agent
subject: queue
question: How is the queue bounded?
chosen: A ring buffer
rationale: |
  Dropping is measurable.
  Blocking is not: "ask" \ café 队列
rejected:
- 'Redis: a broker'
- 'no'
reversibility: hard
blastRadius: Every sender
supersedes:
- d-old
influences:
- type: codebase
  role: decisive
  ref: src/queue.py:RetryQueue.push
  pin:
    path: src/queue.py
    symbol: RetryQueue.push
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.d5ce0b729b.0.9a93a1e0cc.0.29cee62726410c86.9
- type: codebase
  role: decisive
  ref: src/queue.py:SLOTS
  pin:
    path: src/queue.py
    symbol: SLOTS
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.2bf2779a08.0.0.27f07afbee.970083fc7a6835bd.1
- type: codebase
  role: decisive
  ref: web/send.ts:send
  pin:
    path: web/send.ts
    symbol: send
    blob: 9b50ecccee3075de18e0c44570a53e9263c63846
    fingerprint: v1:93c6cc.f444559936.96b09aa59d.153463f4f8.0.76fec92d5639363d.7
- type: codebase
  role: decisive
  ref: settings.toml:queue.slots
  pin:
    path: settings.toml
    symbol: queue.slots
    blob: 9757a532543b548722e1c1d82c66d3e70130a57d
    fingerprint: v1:1c0cf1.0.0.0.59a4cbf140.59a4cbf1408beef4.1
- type: codebase
  role: decisive
  ref: jobs.lua:run
  pin:
    path: jobs.lua
    symbol: run
    blob: c542bb3082f9a811d17827a73d1b1472c4be1d72
- type: codebase
  role: decisive
  ref: src
  pin:
    path: src
    blob: 21b091f725959c385387831d851b3f11edb2e76e
- type: codebase
  role: decisive
  ref: src/queue.py:RetryQueue
  living: true
  pin:
    path: src/queue.py
    symbol: RetryQueue
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v1:da1b0f.6e62695284.0.47dfe073ad.0.b669f0904d5c2c60.9
- type: document
  role: supporting
  ref: design.md#retries
  pin:
    path: design.md
    symbol: Retries
    blob: ced70a1934c92eed3a7b6915f62eb02a2d71ea84
    fingerprint: v1:728cfb.0.0.6c75f9fe74.0.6c75f9fe74a275e2.3
- type: tool_result
  role: supporting
  ref: obs-result
- type: journal
  role: contradicted
  ref: d-old
- type: url
  role: considered
  ref: https://example.com/rings
- type: ticket
  role: considered
  ref: OPS-1
- type: person
  role: considered
  ref: operations
- type: conversation
  role: considered
  ref: planning
- type: model_knowledge
  role: considered
anchors:
- type: environment
  ref: obs-zig
- type: file
  ref: design.md
  pin:
    path: design.md
    blob: ced70a1934c92eed3a7b6915f62eb02a2d71ea84
- type: tool_use
  ref: obs-call
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
