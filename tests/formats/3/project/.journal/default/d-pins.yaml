# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: decision
question: What do pins cover?
chosen: All that decides
influences:
- type: codebase
  role: decisive
  ref: app/fetch.py:lock
  pin: {path: app/fetch.py, symbol: lock, blob: 40a3cdba4d1f6b0187b1079a6733fd734cb4db91, fingerprint: 'v2:da1b0f.3b379890df.0.13d9334b5f.0.7cf8cb89b4affc5d.2', around: e1b3f3e670, core: 7b2a8d5a254a.4f5.4f5.e54, line: '9'}
- type: codebase
  role: decisive
  ref: app/fetch.py:key
  pin: {path: app/fetch.py, symbol: key, blob: 40a3cdba4d1f6b0187b1079a6733fd734cb4db91, fingerprint: 'v2:da1b0f.bef4437bc8.0.3e72c7d56e.0.9434e10a7654100d.9', reads: [TRIES e7ad13f3c7], around: none, core: 089f42c79b9d.682.4f5.e54, line: '13'}
- type: codebase
  role: decisive
  ref: app/fetch.py:get about timeout
  pin: {path: app/fetch.py, symbol: get, blob: 40a3cdba4d1f6b0187b1079a6733fd734cb4db91, fingerprint: 'v2:da1b0f.ca075145bf.0.f3f225eba0.0.b517372997e3d3ae.9', about: timeout, pieces: 'v2:da1b0f.ca2fd00fa0.0.a2e5f6c5d8.0.a17e6703e260ec4a.6', around: 935c3b397e, core: eea4dd836b2c.085.4f5.e54, quote: 'return fetch(url, timeout=limit)', line: '23'}
- type: codebase
  role: decisive
  ref: src/queue.py:push about pop
  pin: {path: src/queue.py, symbol: RetryQueue.push, blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c, fingerprint: 'v2:da1b0f.d5ce0b729b.0.9a93a1e0cc.0.29cee62726410c86.9', about: pop, pieces: 'v2:da1b0f.ca2fd00fa0.0.3661511e9d.0.c346745e11f4a4d0.9', reads: [SLOTS 27f07afbee], around: none, core: 9f4331ab1478.4f5.4f5.e54, quote: "if len(self.items) >= SLOTS:\nself.items.pop(0)", line: '9'}
- type: codebase
  role: decisive
  ref: Dockerfile:2
  pin: {path: Dockerfile, blob: 0133c04d0d7e0fd6a926b9a029c4f0cc2d42fa23, lines: 1 1 9d544c f49487 402185, pieces: 'v2:000000.0.0.9d544ce1e6.0.9d544ce1e6a7996e.2', quote: USER app, line: '2'}
- type: codebase
  role: decisive
  ref: NOTICE:*
  pin: {path: NOTICE, blob: 8ee2dc9a69f4ab8d8edf22e6396e4a23000f5a77, pieces: 'v2:000000.0.0.27c3d0b3d5.0.27c3d0b3d5ebfd8d.4', line: '1'}
author: human
time: '2027-01-03T03:03:01.616Z'
id: d-pins
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
