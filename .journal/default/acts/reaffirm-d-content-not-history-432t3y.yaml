kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: A pin's surroundings are compared by content too, and the entry is passed only for its words.
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  change: 'context: Context, citation: → context: Context, entry: Record, citation:; - if _is_intact(file, pin):; + if _is_intact(file, pin) and not covered.surroundings_differ(file, pin, pin.sym…; and 2 more edits'
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: 60ccc958959c42dfdc0a195ee1fa58f64fc094fe, line: '40', fingerprint: 'v2:da1b0f.b64756dfdb.d4a8e47b17.d69c4118ea.0.12b94d5602eb20f7.9', reads: [_UNCHANGED b7b41bd8a1, BY_SYNTAX f12d130a9f], around: none, core: b4687138e1e0.d89.4f5.aa9}
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  change: none; it is only pinned anew
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: b09e6d3285a94ce0a155959fc33c25c6e11a1b89, line: '77', fingerprint: 'v2:da1b0f.4477418acf.892adf648f.9ce930a479.0.76c7281ddf78348a.9', reads: [KINDS 49ebe674a6], around: none, core: 7eab4f2eeffc.d53.4f5.aa9}
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  change: none; it is only pinned anew
  pin: {path: agent_journal/citations/moves/symbols.py, symbol: SymbolSearch._stood_beside, blob: 2504f43ffc67d591c2c2b50e5c2ade26c08cce39, line: '536', fingerprint: 'v2:da1b0f.8491bd1d19.b0f78178b4.9c438b47de.0.f923466fca69d4b7.9', around: none, core: 8612f7dedb91.0c4.4f5.aa9}
replaces: [reaffirm-d-content-not-history-973r6e]
author: agent
time: '2027-01-03T02:26:12.200Z'
id: reaffirm-d-content-not-history-432t3y
base: c869eb0b1a726cf5b8869b40a38407eb2cf3f21b
schema: 3
