kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: The same comparison, now shared with differences().
citations:
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  change: '- old, new = _parse(pinned), _parse(current) if old is None or new is None: retur… (9 lines); + kinds = differences(pinned, current) return None if kinds and _parse(pinned).ta… (2 lines)'
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: d64856523dff6822796ded11c22de6528412ed37, line: '164', fingerprint: 'v2:da1b0f.4477418acf.892adf648f.70fbcc7146.0.50a4268c35fc11e6.9', around: none, core: f2af14ad6ca8.d35.4f5.aa9, dirty: true}
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: 60ccc958959c42dfdc0a195ee1fa58f64fc094fe, line: '40', fingerprint: 'v2:da1b0f.b64756dfdb.d4a8e47b17.d69c4118ea.0.12b94d5602eb20f7.9', reads: [_UNCHANGED b7b41bd8a1, BY_SYNTAX f12d130a9f], around: none, core: b4687138e1e0.d89.4f5.aa9}
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  pin: {path: agent_journal/citations/moves/symbols.py, symbol: SymbolSearch._stood_beside, blob: 57bfea657915b405d82153c51f0103cd59ac4abb, line: '244', fingerprint: 'v2:da1b0f.8491bd1d19.b0f78178b4.f029ca0a22.0.aa835d701602eae0.9', around: none, core: ceb1c28a8e7f.0c4.4f5.aa9}
replaces: [reaffirm-d-content-not-history-wna2ms]
author: agent
time: '2027-01-03T04:33:26.259Z'
id: reaffirm-d-content-not-history-xc9enf
base: 0763a6a1319b83d5b933eb0b6962ca912d8c2eda
schema: 3
