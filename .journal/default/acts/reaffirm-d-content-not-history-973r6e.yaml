kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: Only parameters and types changed.
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  change: 'context: Context, entry: Record, citation: → context: Context, citation:; verdict(entry, citation) → verdict(citation)'
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: 577eb70617ec6d81cdad2fdd8e1e212164ee2b07, fingerprint: 'v2:da1b0f.b0ef1fa3ac.73dba86fff.669d449eba.0.679e5ffe05a8b4fa.9', reads: [_UNCHANGED b7b41bd8a1, BY_SYNTAX f12d130a9f]}
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: d5173f9bd3b19f5b9b4dad26c6dad54c239e8cdb, fingerprint: 'v2:da1b0f.4477418acf.892adf648f.9ce930a479.0.76c7281ddf78348a.9', reads: [KINDS 49ebe674a6]}
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  pin: {path: agent_journal/citations/moves/symbols.py, symbol: SymbolSearch._stood_beside, blob: e1e2789954852cb79feef7db82bbbfb90c5c207b, fingerprint: 'v1:da1b0f.8491bd1d19.b0f78178b4.9c438b47de.0.f923466fca69d4b7.9'}
replaces: [reaffirm-d-content-not-history-c45025]
author: agent
time: '2027-01-03T02:02:30.398Z'
id: reaffirm-d-content-not-history-973r6e
base: 25f47a412ad1d809276e9f3795ed826f917a2dc9
schema: 3
