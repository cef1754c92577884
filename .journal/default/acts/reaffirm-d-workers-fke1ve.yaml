kind: reaffirmation
target: d-workers
title: How does a run use every core, and survive a grammar that crashes or hangs?
note: Only the clock that it reads changed.
citations:
- type: codebase
  ref: agent_journal/workers.py:each
  change: time.thread_time → _cpu_seconds (2 times)
  pin: {path: agent_journal/workers.py, symbol: each, blob: 13f1608355b51ca55cc6d09874e0308e4b7064a2, line: '55', fingerprint: 'v2:da1b0f.1ef287821d.2e96096780.e51165ed4a.0.7eff24e1f72ca555.9', reads: [_SECONDS_BEFORE_FORK 77d447ad9d, _SECONDS_BEFORE_SPAWN 6b30c4a5a1, _MIN_ITEMS 16103c8c6a, is_worker f507f2d9eb], around: none, core: 55d4ea1dc651.6a7.4f5.3b7}
author: agent
time: '2027-01-03T03:12:06.772Z'
id: reaffirm-d-workers-fke1ve
base: 5a5fb2039e586ca2c6197242f993f1fcc5676aac
schema: 3
