kind: reaffirmation
target: d-workers
title: How does a run use every core, and survive a grammar that crashes or hangs?
note: The time of git commands now counts towards starting a pool.
citations:
- type: codebase
  ref: agent_journal/workers.py:each
  change: time.thread_time → _cpu_seconds (2 times)
  pin: {path: agent_journal/workers.py, symbol: each, blob: 6556055d5d740088a702ca26e496e7176a6d3329, line: '55', fingerprint: 'v2:da1b0f.1ef287821d.2e96096780.e51165ed4a.0.7eff24e1f72ca555.9', reads: [_SECONDS_BEFORE_FORK 77d447ad9d, _SECONDS_BEFORE_SPAWN 6b30c4a5a1, _MIN_ITEMS 16103c8c6a, is_worker f507f2d9eb], around: none, core: 55d4ea1dc651.6a7.4f5.3b7}
author: agent
time: '2027-01-03T03:12:13.772Z'
id: reaffirm-d-workers-z8k2f6
base: d90803d1cfc4070dcbd891943f848719fe0411ba
schema: 3
