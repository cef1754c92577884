kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: Only names changed.
citations:
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  change: self._territory → _state
  pin: {path: agent_journal/citations/moves/symbols.py, symbol: SymbolSearch._stood_beside, blob: 57bfea657915b405d82153c51f0103cd59ac4abb, line: '244', fingerprint: 'v2:da1b0f.8491bd1d19.b0f78178b4.f029ca0a22.0.aa835d701602eae0.9', around: none, core: ceb1c28a8e7f.0c4.4f5.aa9, dirty: true}
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: 60ccc958959c42dfdc0a195ee1fa58f64fc094fe, line: '40', fingerprint: 'v2:da1b0f.b64756dfdb.d4a8e47b17.d69c4118ea.0.12b94d5602eb20f7.9', reads: [_UNCHANGED b7b41bd8a1, BY_SYNTAX f12d130a9f], around: none, core: b4687138e1e0.d89.4f5.aa9}
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: b09e6d3285a94ce0a155959fc33c25c6e11a1b89, line: '77', fingerprint: 'v2:da1b0f.4477418acf.892adf648f.9ce930a479.0.76c7281ddf78348a.9', reads: [KINDS 49ebe674a6], around: none, core: 7eab4f2eeffc.d53.4f5.aa9}
replaces: [reaffirm-d-content-not-history-432t3y]
author: agent
time: '2027-01-03T02:38:50.616Z'
id: reaffirm-d-content-not-history-wna2ms
base: fd9e6146eb879b06f3e3803c1a10cd408e531ffb
schema: 3
