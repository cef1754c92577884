# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: d-pins
kind: decision
time: '2026-12-25T15:58:34.413Z'
author: agent
question: Which item does a full queue drop?
chosen: The oldest
influences:
- type: codebase
  role: decisive
  ref: src/queue.py:push about pop
  pin:
    path: src/queue.py
    symbol: RetryQueue.push
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v2:da1b0f.d5ce0b729b.0.9a93a1e0cc.0.29cee62726410c86.9
    about: pop
    pieces: v2:da1b0f.ca2fd00fa0.0.3661511e9d.0.c346745e11f4a4d0.9
    reads:
    - SLOTS 27f07afbee
    quote: |-
      if len(self.items) >= SLOTS:
      self.items.pop(0)
- type: codebase
  role: decisive
  ref: src/queue.py:push about append
  pin:
    path: src/queue.py
    symbol: RetryQueue.push
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v2:da1b0f.d5ce0b729b.0.9a93a1e0cc.0.29cee62726410c86.9
    about: append
    pieces: v2:da1b0f.ca2fd00fa0.0.8e84fda44a.0.d4e000956f89aba1.6
    quote: self.items.append(item)
- type: codebase
  role: decisive
  ref: src/queue.py:RetryQueue.push
  pin:
    path: src/queue.py
    symbol: RetryQueue.push
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v2:da1b0f.d5ce0b729b.0.9a93a1e0cc.0.29cee62726410c86.9
    reads:
    - SLOTS 27f07afbee
- type: codebase
  role: decisive
  ref: src/queue.py:backoff.attempt
  pin:
    path: src/queue.py
    symbol: backoff.attempt
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    fingerprint: v2:da1b0f.9d18de3d62.0.0.0.1b56be43f206f4b2.0
- type: codebase
  role: decisive
  ref: src/queue.py:jitter
  pin:
    path: src/queue.py
    symbol: jitter
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
    pieces: v2:da1b0f.ca2fd00fa0.0.55cd828330.0.cf63abb71dc04768.9
    quote: return min(2**attempt, 60) + jitter()
- type: codebase
  role: decisive
  ref: Dockerfile:2
  pin:
    path: Dockerfile
    blob: 0133c04d0d7e0fd6a926b9a029c4f0cc2d42fa23
    lines: 1 1 9d544c f49487 402185
    pieces: v2:000000.0.0.9d544ce1e6.0.9d544ce1e6a7996e.2
    quote: USER app
- type: codebase
  role: decisive
  ref: setup.cfg:flake8
  pin:
    path: setup.cfg
    symbol: flake8
    blob: 8190c01d48eeae89f840a47c63565d0032fdb0e6
    pieces: v2:000000.0.0.a3fa5fde69.0.a3fa5fde69b1dff1.1
    quote: |-
      [flake8]
      max-line-length = 100
- type: codebase
  role: decisive
  ref: NOTICE:*
  pin:
    path: NOTICE
    blob: 8ee2dc9a69f4ab8d8edf22e6396e4a23000f5a77
    pieces: v2:000000.0.0.27c3d0b3d5.0.27c3d0b3d5ebfd8d.4
- type: codebase
  role: decisive
  ref: pyproject.toml:project.dependencies.httpcore
  pin:
    path: pyproject.toml
    symbol: project.dependencies.httpcore
    blob: 495bd6b40d44efa8a62a3ad2f9aa1c9698944d44
    fingerprint: v2:1c0cf1.0.0.0.ed37c142c7.ed37c142c7b377d5.2
base: c46977d2288220f9e9133bc745e118385e092bb0
