# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: decision
question: How does a run use every core, and survive a grammar that crashes or hangs?
chosen: Workers do long work themselves and return results and cache rows. What one fails to do is done in the caller, whose own parses are first tried in one lasting worker.
rationale: Scanners are C, and a segfault cannot be caught. Trees cannot cross processes, so the work has to go to the tree. Only short work is parsed twice.
rejected:
- multiprocessing, which runs a user's unguarded script again and loses a whole pool to one crash
- A guard for each known crash, which misses the next one
supersedes:
- d-parse-on-trial
influences:
- type: codebase
  role: decisive
  ref: agent_journal/workers.py:each
  pin: {path: agent_journal/workers.py, symbol: each, blob: 918b579e03561980dd7399b2bf3425856d805ffe, fingerprint: 'v2:da1b0f.1ef287821d.2e96096780.a2f8400349.0.3121a50524e7ce68.9', reads: [_SECONDS_BEFORE_FORK 77d447ad9d, _SECONDS_BEFORE_SPAWN 6b30c4a5a1, _MIN_ITEMS 16103c8c6a, is_worker f507f2d9eb], around: none, core: e83e06ccbaac.6a7.4f5.3b7, dirty: true, line: '55'}
- type: codebase
  role: decisive
  ref: agent_journal/code/syntax/parsing.py:is_safe
  pin: {path: agent_journal/code/syntax/parsing.py, symbol: is_safe, blob: 2a97a2d8675b5169cd4eb1b9442ddfb0a4c31306, fingerprint: 'v2:da1b0f.0867a7ccc5.f3f7a9d67c.e7a9e26ba5.0.4b74d5dac8faed17.9', reads: [_HARMLESS_SIZE 55c903b538, _WITHOUT_SCANNER 7a75b2b80f], around: none, core: d6fa4ca49bde.4f5.4f5.3b7, line: '97'}
author: agent
time: '2027-01-03T02:45:28.234Z'
id: d-workers
base: 738a7b49eaea766a732bc2778035f8b3600c7679
schema: 3
