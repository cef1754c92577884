kind: reaffirmation
target: d-workers
title: How does a run use every core, and survive a grammar that crashes or hangs?
note: is_safe moved to tree.py, and a grammar is now named by its package. The trial in a worker is as it was.
citations:
- type: codebase
  ref: agent_journal/code/syntax/parsing.py:is_safe
  to: agent_journal/code/syntax/tree.py:is_safe
  change: 'moved and changed: now agent_journal/code/syntax/tree.py:is_safe, with its body changed: _HARMLESS_SIZE or grammar.__module__.partition(".")[0] in _WITHOUT_SCANNER: → _HARMLESS_SIZE or grammar in _WITHOUT_SCANNER:; and 1 more edit'
  pin: {path: agent_journal/code/syntax/tree.py, symbol: is_safe, blob: 1a9bbbf11911569b0df770927f4e842e70762b65, line: '87', fingerprint: 'v2:da1b0f.0867a7ccc5.f3f7a9d67c.9439953bac.0.49b6f827c197a046.9', reads: [_HARMLESS_SIZE 55c903b538, _WITHOUT_SCANNER 7a75b2b80f], around: none, core: f9806b98367f.4f5.4f5.3b7}
- type: codebase
  ref: agent_journal/workers.py:each
  pin: {path: agent_journal/workers.py, symbol: each, blob: 6556055d5d740088a702ca26e496e7176a6d3329, line: '55', fingerprint: 'v2:da1b0f.1ef287821d.2e96096780.e51165ed4a.0.7eff24e1f72ca555.9', reads: [_SECONDS_BEFORE_FORK 77d447ad9d, _SECONDS_BEFORE_SPAWN 6b30c4a5a1, _MIN_ITEMS 16103c8c6a, is_worker f507f2d9eb], around: none, core: 55d4ea1dc651.6a7.4f5.3b7}
replaces: [reaffirm-d-workers-fke1ve, reaffirm-d-workers-z8k2f6]
author: human
time: '2027-01-04T10:51:32.450Z'
id: reaffirm-d-workers-b1cmwt
base: c918aa46e7ed5e8e138127108cc4b5b1aef1ab17
schema: 3
